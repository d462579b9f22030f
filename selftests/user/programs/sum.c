// SPDX-License-Identifier: GPL-2.0
/* A library with an IFUNC, two versions of one function, and a variable. */

int sum_limit = 1;

static int sum_fast(const int *p, int n)
{
	return n > sum_limit ? p[0] + n : n;
}

static int plain_loop(const int *p, int n)
{
	return n > sum_limit ? p[1] + n : n;
}

static void *pick_sum(void)
{
	static volatile int is_slow;

	return is_slow ? plain_loop : sum_fast;
}

int sum(const int *p, int n) __attribute__((ifunc("pick_sum")));

int old_reset(int level)
{
	return level + 1;
}

int new_reset(int level)
{
	return level + 2;
}

__asm__(".symver old_reset, reset@SUM_1");
__asm__(".symver new_reset, reset@@SUM_2");
