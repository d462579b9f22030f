/* SPDX-License-Identifier: GPL-2.0 */
/* What libsum.so's client uses of it. */
int sum(const int *p, int n);
int reset(int level);
int first_reset(int level);
extern int sum_limit;
