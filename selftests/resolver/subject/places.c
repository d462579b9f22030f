// SPDX-License-Identifier: GPL-2.0
#include "subject.h"

#define THREE_STATEMENTS(x)     \
	do {                    \
		put(x);         \
		if (get(x))     \
			put(0); \
		put(x);         \
	} while (0)

#define PUT_OR_LEAVE(n)                            \
	do {                                       \
		if (__builtin_expect((n) < 10, 1)) \
			return;                    \
		put(n);                            \
	} while (0)

NOINLINE int scale(int v, int k)
{
	int sum = 0, i;

	for (i = 0; i < k; i++)
		sum += v << i;
	put(sum);
	return sum;
}

/* Called with one constant, so gcc renames it and drops the parameter. */
static NOINLINE int only_four(int v, int k)
{
	put(v);
	return v * k;
}

/* gcc inlines the test, and calls the rest as guarded.part.0. */
int guarded(int n)
{
	if (__builtin_expect(n < 10, 1))
		return 0;
	put(get(n)); /* @in_part */
	put(get(n + 1) + get(n + 2));
	put(get(n + 3) + get(n + 4));
	put(get(n + 5) + get(n + 6));
	put(get(n + 7) + get(n + 8));
	return get(n);
}

/* Here the part starts in the middle of a line. */
void halved(int n)
{
	PUT_OR_LEAVE(n); /* @halved */
	put(get(n + 1) + get(n + 2));
	put(get(n + 3) + get(n + 4));
	put(get(n + 5) + get(n + 6));
	put(get(n + 7) + get(n + 8));
}

/* gcc forgets the alignment of cold functions, which arm64's ftrace needs. */
static NOINLINE __attribute__((__cold__, __aligned__(8))) void complain(int code)
{
	put(code);
}

NOINLINE void pieces(int a, int b)
{
	THREE_STATEMENTS(a); /* @macro */
	if (get(a) && get(b)) /* @condition */
		put(a + b);

	/* @comment */
	if (a == 7)
		complain(b); /* @cold */
	put(a);
	put(b);
}

INLINE void step(int round)
{
	put(round);
	put(0);
}

NOINLINE void loops(int n)
{
	int i = 0;

	while (get(i) < n) { /* @loop_head */
		put(i); /* @loop_body */
		i = get(i + 1);
	}
	step(get(10));
	step(get(20));
	put(n);
}

/* gcc copies the middle line onto both paths, so as to test flag only once. */
NOINLINE void threaded(int flag)
{
	if (flag)
		put(1);
	get(5); /* @copied */
	if (flag)
		put(2);
	put(flag);
}

void run_places(void)
{
	int (*call)(int n) = guarded;

	asm("" : "+r"(call));
	put(scale(get(1), 4) + scale(get(2), get(9)));
	put(only_four(get(5), 4) + only_four(get(6), 4));
	put(guarded(get(1)) + guarded(get(11)));
	put(call(2) + call(12));
	halved(get(3));
	halved(get(13));
	halved(get(14));
	pieces(0, 1);
	pieces(1, 0);
	pieces(7, 8);
	loops(3);
	threaded(get(0));
	threaded(get(1));
	put(clamped(get(3)));
	run_uart();
	run_spi();
}
