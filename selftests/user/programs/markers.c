// SPDX-License-Identifier: GPL-2.0
/* Markers of known values. With "wait", it runs one for each line of its input. */
#define _SDT_HAS_SEMAPHORES 1
#include <stdio.h>
#include <string.h>
#include <sys/sdt.h>

#define KEPT __attribute__((noinline))
#define SEMAPHORE(name) \
	volatile unsigned short fx_##name##_semaphore __attribute__((section(".probes")))

SEMAPHORE(frame);
SEMAPHORE(slot);
SEMAPHORE(sizes);
SEMAPHORE(places);
SEMAPHORE(step);

struct item {
	long before;
	int value;
};

short table[8] = { 1, 2, 3, -7 };
int counter = 41;

KEPT void slot(short *tab, long i)
{
	STAP_PROBE1(fx, slot, tab[i]);
}

KEPT void sizes(signed char a, unsigned char b, short c, unsigned int d, long long e)
{
	STAP_PROBE5(fx, sizes, a, b, c, d, e);
}

KEPT void places(struct item *item, const char *text, long i)
{
	STAP_PROBE5(fx, places, -5, item->value, counter, table[i], text);
}

/* One marker with three sites, whose arguments differ in type. */
KEPT void steps(int small, long large)
{
	STAP_PROBE1(fx, step, 1);
	STAP_PROBE1(fx, step, (unsigned char)small);
	STAP_PROBE2(fx, step, large, small);
}

static int serve(void)
{
	int number;

	while (scanf("%d", &number) == 1) {
		if (fx_frame_semaphore)
			STAP_PROBE1(fx, frame, number);
		printf("%d\n", fx_frame_semaphore);
		fflush(stdout);
	}
	return 0;
}

int main(int argc, char **argv)
{
	struct item item = { 1, -300 };

	if (argc > 1 && !strcmp(argv[1], "wait"))
		return serve();
	slot(table, argc + 2);
	sizes(-argc, 199 + argc, -2999 - argc, 3999999999U + argc, -4999999999LL - argc);
	places(&item, "text", argc + 2);
	steps(249 + argc, -69999 - argc);
	return 0;
}
