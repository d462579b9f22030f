// SPDX-License-Identifier: GPL-2.0
/* uart.c and spi.c each have a static fx_reset() and a static fx_port. */
#include "fx.h"

static int fx_port __used = 10;

static fx_target void fx_reset(int unit)
{
	fx_keep(unit);
}

void fx_uart_start(void)
{
	fx_reset(1);
}
