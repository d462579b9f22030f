/* SPDX-License-Identifier: GPL-2.0 */
/* What the parser's tests and its fuzzer share. */
#ifndef CHECK_H
#define CHECK_H

#include "spec.h"

/* describe.c: all that a spec means, in a form that owes nothing to print.c. */
void describe(struct text *out, const struct spec *spec);

/* check.c */
struct outcome {
	int err;
	enum refusal_cause cause;
	size_t column;
	const char *meaning; /* or the refusal; valid until the next parse */
};

struct outcome parse_alone(struct span line);
/* NULL if line has the properties that every line must; else what is amiss. */
const char *broken_property(struct span line);

/* random.c: a line of the grammar, which may still break a rule. */
void random_spec(struct text *out);

#endif
