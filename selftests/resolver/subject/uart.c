// SPDX-License-Identifier: GPL-2.0
#include "subject.h"

static int rate = 115200;

static NOINLINE void reset(int port)
{
	put(port + rate++);
}

void run_uart(void)
{
	reset(get(1));
	clamped(get(1));
}
