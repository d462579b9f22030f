// SPDX-License-Identifier: GPL-2.0
#include "subject.h"

static int rate = 50;

static NOINLINE void reset(int port)
{
	put(port + rate++);
}

void run_spi(void)
{
	reset(get(2));
	clamped(get(2));
}
