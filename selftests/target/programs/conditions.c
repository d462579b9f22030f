// SPDX-License-Identifier: GPL-2.0
/*
 * Gives the module the expressions that the C compiler was given here, and
 * prints those on which the two disagree, then how many agree. Each is tried
 * on ROWS sets of values, as a condition and as a number.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROWS 31
#define PRIME 1000003

static const char *const texts[] = {
#define CONDITION(text, expression) text,
#include CONDITIONS
#undef CONDITION
};

#define COUNT (sizeof(texts) / sizeof(*texts))

struct memory {
	int64_t e;
	uint64_t f;
	int32_t g;
	int16_t h;
	uint8_t i;
	uint32_t row_bit; /* 24 */
};

/* [0] has a bit for each row that passes; [1] sums the values. */
static unsigned long long expected[COUNT][2], got[COUNT][2];
static int refused[COUNT];

static uint64_t random_value(void)
{
	static const int64_t edges[] = { 0,	    1,	       -1,	  2,
					 -2,	    7,	       100,	  127,
					 -128,	    255,       INT16_MIN, INT32_MAX,
					 INT32_MIN, INT64_MAX, INT64_MIN, UINT32_MAX };

	if (random() % 3)
		return edges[random() % (sizeof(edges) / sizeof(*edges))];
	return (uint64_t)random() << 33 ^ (uint64_t)random() << 11 ^ random();
}

static void note(unsigned int n, uint64_t value, uint32_t row_bit)
{
	expected[n][0] += value ? row_bit : 0;
	expected[n][1] += value % PRIME;
}

static void run_row(int fx, unsigned int row)
{
	struct memory m = { random_value(), random_value(), random_value(),
			    random_value(), random_value(), 1U << row };
	uint16_t b = random_value();
	int8_t a = b;
	int32_t c = random_value(), g = m.g;
	uint32_t d = random_value();
	int64_t e = m.e;
	uint64_t f = m.f;
	int16_t h = m.h;
	uint8_t i = m.i;
	unsigned int n = 0;

	/* The high bits of the registers are not the values' own. */
	if (dprintf(fx, "args %u %u %d %p\n", b | 0x5a0000, c, d, &m) < 0)
		err(1, "/proc/fx");
#define CONDITION(text, expression) note(n++, (expression), m.row_bit);
#include CONDITIONS
}

/* A test that its types make constant is the one fair reason to refuse. */
static void check_refusal(unsigned int n)
{
	FILE *errors = fopen("/proc/probes.d/errors", "r+");
	char text[4096] = "";

	if (!errors || !fread(text, 1, sizeof(text) - 1, errors) ||
	    !strstr(text, "make this test constant"))
		printf("refused: %s\n%s", texts[n], text);
	fputs("\n", errors);
	fclose(errors);
	refused[n] = 1;
}

static void add(unsigned int n)
{
	int fd = open("/proc/probes", O_WRONLY);
	char spec[8192];
	int len = snprintf(spec, sizeof(spec),
			   "p:c/e%u fx:fx_args " ARGS
			   " if %s do sum(+24($arg4):u32) sum((%s):u64 %% %d)\n",
			   n, texts[n], texts[n], PRIME);

	if (write(fd, spec, len) < 0)
		check_refusal(n);
	close(fd);
}

static void read_tables(void)
{
	FILE *tables = fopen("/proc/probes.d/tables", "r");
	unsigned int n = COUNT, last = COUNT, which = 0;
	char line[8192];

	while (tables && fgets(line, sizeof(line), tables)) {
		if (sscanf(line, "c/e%u", &n) == 1) {
			which = n == last;
			last = n;
		} else if (n < COUNT && line[0] != '\n') {
			got[n][which] = strtoull(line, NULL, 10);
		}
	}
}

int main(void)
{
	int fx = open("/proc/fx", O_WRONLY);
	unsigned int n, agreed = 0;

	srandom(1);
	for (n = 0; n < COUNT; n++)
		add(n);
	for (n = 0; n < ROWS; n++)
		run_row(fx, n);
	read_tables();
	for (n = 0; n < COUNT; n++) {
		if (refused[n])
			continue;
		if (!memcmp(got[n], expected[n], sizeof(got[n])))
			agreed++;
		else
			printf("%s: rows %#llx and sum %llu, not %#llx and %llu\n", texts[n],
			       got[n][0], got[n][1], expected[n][0], expected[n][1]);
	}
	printf("%u agree\n", agreed);
	return 0;
}
