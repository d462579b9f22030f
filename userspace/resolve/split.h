/* SPDX-License-Identifier: GPL-2.0 */
/* The marks that gcc leaves when it splits a part off a function. None starts a pass. */
#ifndef PROBECTL_SPLIT_H
#define PROBECTL_SPLIT_H

#include "resolve/copies.h"

bool split_is_part(struct target *target, const struct scope *function);
/* Whether the row is of the routine's name or its opening brace, as a part's first rows are. */
bool split_is_heading(const struct routine *routine, const struct row *row);
/* A part starts with the function's first line. This is such a row, of an inlined part. */
bool split_is_inlined_entry(const struct copies *copies, const struct row *row);
/* The same, of any part. */
bool split_is_entry(struct target *target, const struct copies *copies, const struct row *row);

/* How a line that starts a part which is out of line was split. */
enum split {
	SPLIT_NONE,
	SPLIT_BEFORE, /* it is all in the part, but gcc may mark the calls of that with it too */
	SPLIT_WITHIN /* its test was left behind, as a BUG_ON()'s is */
};

/* The rows are all of one line. */
enum split split_at_line(struct target *target, struct unit *unit, const struct routine *routine,
			 const struct row **rows, size_t count);
/* Whether the function is the part, and so starts with the rest of a pass through the line. */
bool split_continues_line(struct target *target, enum split split, const struct copies *copies);
/* Whether the line's rows in this copy, which may be NULL, only mark a call of the part. */
bool split_marks_call(struct target *target, enum split split, const struct copies *copies,
		      struct scope *copy);

#endif
