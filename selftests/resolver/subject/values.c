// SPDX-License-Identifier: GPL-2.0
#include "subject.h"

unsigned long long total = 5000000000ULL;
static const struct config settings = { 1, 5, -3 };
static const struct packed squeezed = { 1, 17, 1000000 };

static struct message last = { .len = 7, .name = "last" };

static struct message first = {
	.len = 42,
	.state = BROKEN,
	.both = 0x01010101,
	.tag = { 'f', 'u', 'l', 'l' },
	.name = "first",
	.grid = { { 1, 2, 3 }, { 4, 5, -6 } },
	.pairs = { { 1, 2, 3 }, { -4, -5, -6 } },
	.next = &last,
};

NOINLINE void configure(const struct config *c, const struct packed *p)
{
	put_address(c);
	put_address(p);
}

NOINLINE int deliver(const struct message *d, int i)
{
	static int calls = 100;

	put_address(&calls);
	put_address(d);
	return get(-i);
}

NOINLINE void mix(int a)
{
	int t = get(a);

	put(t); /* @alive */
	put(0); /* @dead */
	put(1);
}

NOINLINE void computed(int n)
{
	int less = n - 8, twice = n * 2, fixed = -77;
	int least = n < 3 ? n : 3;

	put(n); /* @computed */
	put(n);
	(void)less, (void)twice, (void)fixed, (void)least;
}

NOINLINE void forgotten(int kept)
{
	put(kept);
	put(0); /* @forgotten */
	put(1);
}

NOINLINE void by_value(struct pair p, struct config c, struct big big, int after)
{
	put(p.x + p.y + p.z);
	put(c.on + c.mode + c.trim); /* @by_value */
	put(big.words[4] + after);
	put(p.x);
	put(p.z);
	put(c.trim);
}

NOINLINE long long many(int a, long long b, char c, short d, int e, int f, int g, int h, int i,
			long long j)
{
	put(a + b + c + d);
	put(e + f + g + h); /* @many */
	put(i + j);
	return b + j;
}

NOINLINE struct pair make_pair(int x)
{
	struct pair made = { get(x), -2, 3 };

	return made;
}

NOINLINE void shadow(int v)
{
	int level = get(v);

	put(level); /* @outer */
	{
		int level = get(v + 1);

		put(level); /* @inner */
		put(level);
	}
	put(level);
}

/* gcc passes these the member in place of the pointer, and drops a result that is not used. */
static NOINLINE int result_used(const struct pair *p)
{
	return get(p->x) + 1;
}

static NOINLINE int result_unused(const struct pair *p)
{
	return get(p->x) + 2;
}

void run_values(void)
{
	static const struct big big = { { 1, 2, 3, 4, 5 } };

	configure(&settings, &squeezed);
	put(deliver(&first, 1));
	mix(9);
	computed(get(2));
	forgotten(get(33));
	by_value(first.pairs[1], settings, big, 6);
	put(many(1, -5000000000LL, 3, -4, 5, 6, 7, 8, -9, 6000000000LL));
	put(make_pair(1).z);
	shadow(1);
	if (result_used(&first.pairs[get(1)]))
		result_unused(&first.pairs[get(0)]);
	put_address(&total);
}
