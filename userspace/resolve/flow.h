/* SPDX-License-Identifier: GPL-2.0 */
/* A function's control flow, to tell which of some positions came last. */
#ifndef PROBECTL_FLOW_H
#define PROBECTL_FLOW_H

#include "model/target.h"

/* A state is any number but these. */
#define STATE_NONE 0U /* control does not get here */
#define STATE_MIXED (~0U) /* it depends on the path */

struct mark {
	struct position at;
	u32 sets; /* the state after it; STATE_NONE leaves it as it was */
	u32 before; /* filled in by flow_propagate() */
	/* The caller's own. */
	u32 role;
	struct scope *scope;
};

struct mark_list {
	struct mark *items;
	size_t count, room;
};

/* Set unit and function, and zero the rest: it is built when first needed. */
struct flow {
	struct unit *unit;
	struct scope *function;
	VECTOR(struct block) blocks;
	bool has_indirect;
};

void marks_sort(struct mark_list *marks);
/* marks are sorted. Returns the state in which the function is left. */
u32 flow_propagate(struct flow *flow, struct mark_list *marks, u32 initial);
/*
 * Whether the address is in a block that starts no statement and decides nothing. Code there
 * cannot have been moved ahead of the test that guards it.
 */
bool flow_is_side_block(struct flow *flow, u64 address);
void flow_free(struct flow *flow);

#endif
