// SPDX-License-Identifier: GPL-2.0
/* A thousand functions, fx_many_000 to fx_many_999, each given its number. */
#include <linux/kernel.h>

#include "fx.h"

/* clang-format off */
#define TEN(X, p) \
	X(p##0) X(p##1) X(p##2) X(p##3) X(p##4) \
	X(p##5) X(p##6) X(p##7) X(p##8) X(p##9)
#define HUNDRED(X, p) \
	TEN(X, p##0) TEN(X, p##1) TEN(X, p##2) TEN(X, p##3) TEN(X, p##4) \
	TEN(X, p##5) TEN(X, p##6) TEN(X, p##7) TEN(X, p##8) TEN(X, p##9)
#define THOUSAND(X) \
	HUNDRED(X, 0) HUNDRED(X, 1) HUNDRED(X, 2) HUNDRED(X, 3) HUNDRED(X, 4) \
	HUNDRED(X, 5) HUNDRED(X, 6) HUNDRED(X, 7) HUNDRED(X, 8) HUNDRED(X, 9)
/* clang-format on */

#define DEFINE(n)                                      \
	static fx_target void fx_many_##n(long number) \
	{                                              \
		fx_keep(number);                       \
	}
#define LIST(n) fx_many_##n,

THOUSAND(DEFINE)

static void (*const functions[])(long) = { THOUSAND(LIST) };

void fx_call_many(long count)
{
	long i;

	for (i = 0; i < count && i < ARRAY_SIZE(functions); i++)
		functions[i](i);
}
