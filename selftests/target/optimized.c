// SPDX-License-Identifier: GPL-2.0
/* Code that the compiler rearranges. */
#include "fx.h"

static __always_inline int fx_clamp(int v)
{
	fx_keep(v);
	return v > 100 ? 100 : v;
}

#define CLAMP_CALLER(name)                   \
	static fx_target int name(int value) \
	{                                    \
		return fx_clamp(value);      \
	}

CLAMP_CALLER(fx_clamp_one)
CLAMP_CALLER(fx_clamp_two)
CLAMP_CALLER(fx_clamp_three)

int fx_clamp_thrice(int first)
{
	int sum = fx_clamp_one(first);

	sum += fx_clamp_two(first + 1);
	return sum + fx_clamp_three(first + 2);
}

/* t is dead at the last call. */
fx_target void fx_mix(int a)
{
	int t = fx_a(a);

	fx_b(t);
	fx_b(0);
}
