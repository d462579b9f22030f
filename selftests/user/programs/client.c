// SPDX-License-Identifier: GPL-2.0
/* Calls libsum.so. */
#include "sum.h"

__asm__(".symver first_reset, reset@SUM_1");

int main(void)
{
	static const int numbers[2];
	int total = 0;

	sum_limit = 64;
	for (int i = 0; i < 5; i++)
		total += sum(numbers, 33);
	total += first_reset(10);
	return total + reset(20) != 5 * 33 + 11 + 22;
}
