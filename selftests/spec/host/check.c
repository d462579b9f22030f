// SPDX-License-Identifier: GPL-2.0
/* Properties that hold for any line, good or bad. */
#include <stdlib.h>

#include "check.h"

#define ROOM (16 * SPEC_MAX_LINE)

static struct spec spec;
static char meaning[ROOM], printed[ROOM];
static char first_meaning[ROOM], first_printed[ROOM], report[4 * ROOM];

/* The copy has no terminator, so that the sanitizer sees any read past it. */
struct outcome parse_alone(struct span line)
{
	struct text out = text_in(meaning, ROOM);
	struct text again = text_in(printed, ROOM);
	struct outcome outcome = { .meaning = meaning };
	char *copy = malloc(line.len);
	struct refusal why;

	line.p = memcpy(copy, line.p, line.len);
	outcome.err = spec_parse(&spec, line, &why);
	if (outcome.err) {
		outcome.cause = why.cause;
		outcome.column = refusal_column(&why, line);
		refusal_print(&out, &why, line);
	} else {
		describe(&out, &spec);
		if (spec.kind == SPEC_PROBE)
			spec_print(&again, &spec);
	}
	free(copy);
	return outcome;
}

static const char *broken_refusal(struct outcome outcome)
{
	struct refusal why = { .cause = outcome.cause };
	unsigned int lines = 0;

	if (outcome.cause >= ERR_COUNT || outcome.err != refusal_errno(&why))
		return "the errno is not the cause's";
	for (const char *p = outcome.meaning; *p; p++) {
		if (*p == '\n')
			lines++;
		else if (*p < ' ' || *p > '~')
			return "the refusal has a raw byte";
	}
	return lines == 4 ? NULL : "the refusal is not four lines";
}

const char *broken_property(struct span line)
{
	struct outcome outcome = parse_alone(line);

	if (outcome.err)
		return broken_refusal(outcome);
	if (!printed[0])
		return NULL;
	strcpy(first_meaning, meaning);
	strcpy(first_printed, printed);
	outcome = parse_alone(span_of(first_printed));
	/* Blanks and brackets may take a line at a limit past it. */
	if (outcome.err == -E2BIG)
		return NULL;
	if (!strcmp(first_meaning, meaning) && !strcmp(first_printed, printed))
		return NULL;
	snprintf(report, sizeof(report), "%s\n  prints as %s\n  which is %s", first_meaning,
		 first_printed, meaning);
	return report;
}
