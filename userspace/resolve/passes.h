/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The compiler leaves a line, or an inlined call, in pieces: some follow each
 * other, and some are copies on different paths. This picks those that give
 * each pass one hit.
 */
#ifndef PROBECTL_PASSES_H
#define PROBECTL_PASSES_H

#include "resolve/flow.h"

enum mark_role {
	MARK_OUTSIDE, /* a statement of other code, which ends a pass */
	MARK_PICKED,
	MARK_REPEATS, /* picked, though some passes have been hit before it */
	MARK_DROPPED,
};

enum mark_order {
	MARKS_MINGLED, /* as instructions are */
	MARKS_IN_ORDER, /* they are passed in the order of the source */
	MARKS_CONTINUED, /* the same, but the function starts in a pass that has had its hit */
};

/* The pieces come as MARK_PICKED. */
void passes_pick(struct flow *flow, struct mark_list *marks, enum mark_order order);

static inline bool mark_is_picked(const struct mark *mark)
{
	return mark->role == MARK_PICKED || mark->role == MARK_REPEATS;
}

#endif
