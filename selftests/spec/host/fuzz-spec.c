// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's entry: any bytes, as a line, as a glob and as traced text. */
#include <stdlib.h>

#include "check.h"

static void fail(const char *what)
{
	fprintf(stderr, "%s\n", what);
	abort();
}

static void check_escapes(struct span bytes)
{
	static char escaped[4 * SPEC_MAX_LINE + 1], back[SPEC_MAX_LINE + 1];
	struct text out = text_in(escaped, sizeof(escaped));
	struct text in = text_in(back, sizeof(back));

	text_escaped(&out, bytes);
	for (size_t i = 0; i < out.len; i++)
		if (escaped[i] < ' ' || escaped[i] > '~')
			fail("escaped text has a raw byte");
	text_unescaped(&in, span_of(escaped));
	if (!span_equal(span_between(back, back + in.len), bytes))
		fail("escaped text does not come back the same");
}

int LLVMFuzzerTestOneInput(const char *data, size_t size);

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	struct span line = span_between(data, data + size);
	const char *broken = broken_property(line);

	if (broken)
		fail(broken);
	if (size <= SPEC_MAX_LINE)
		check_escapes(line);
	glob_matches(line, span_between(data + size / 2, data + size));
	return 0;
}
