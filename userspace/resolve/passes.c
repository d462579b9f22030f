// SPDX-License-Identifier: GPL-2.0
#include "resolve/passes.h"

/* Whether the pass has had its hit, and whether from the piece in question. */
enum {
	DUE = 1,
	DONE,
	DONE_HERE
};

/* Each try is a walk of the whole function. */
#define MOST_TRIES 256

static u32 propagate(struct flow *flow, struct mark_list *marks, u32 initial, u32 outside,
		     const struct mark *special)
{
	vector_for_each(mark, marks) {
		if (mark == special)
			mark->sets = DONE_HERE;
		else if (mark->role == MARK_OUTSIDE)
			mark->sets = outside;
		else
			mark->sets = mark_is_picked(mark) ? DONE : STATE_NONE;
	}
	return flow_propagate(flow, marks, initial);
}

static bool may_be(u32 state, u32 wanted)
{
	return state == wanted || state == STATE_MIXED;
}

/* Whether every pass through the piece goes on to another that is picked. */
static bool is_always_followed(struct flow *flow, struct mark_list *marks, struct mark *piece)
{
	bool followed = false;

	if (may_be(propagate(flow, marks, DONE, DONE, piece), DONE_HERE))
		return false;
	vector_for_each(mark, marks) {
		if (!may_be(mark->before, DONE_HERE) || mark->role == MARK_DROPPED)
			continue;
		if (mark->role == MARK_OUTSIDE || mark == piece)
			return false;
		followed = true;
	}
	return followed;
}

static bool note_repeats(struct flow *flow, struct mark_list *marks, u32 initial)
{
	bool any = false;

	propagate(flow, marks, initial, DUE, NULL);
	vector_for_each(mark, marks) {
		if (!mark_is_picked(mark))
			continue;
		if (mark->before == DONE)
			mark->role = MARK_DROPPED;
		else
			mark->role = mark->before == STATE_MIXED ? MARK_REPEATS : MARK_PICKED;
		any |= mark->role == MARK_REPEATS;
	}
	return any;
}

/* As in a loop's head: a later piece has to stay, so an earlier may go. */
static void drop_followed(struct flow *flow, struct mark_list *marks)
{
	unsigned int tries = 0;

	vector_for_each(mark, marks)
		if (mark->role == MARK_PICKED && tries++ < MOST_TRIES &&
		    is_always_followed(flow, marks, mark))
			mark->role = MARK_DROPPED;
}

static bool is_loop_test(struct flow *flow, u64 address)
{
	const struct scope *function = flow->function;

	if (!function_falls_into(flow->unit, flow->function, address))
		return false;
	array_for_each(branch, function->branches, function->branch_count)
		if (branch->flow == FLOW_JUMP && branch->target == address &&
		    branch->next < address)
			return true;
	return false;
}

/*
 * A loop is often entered by a jump to its test. The end of its body has that address too if it
 * left no instruction, though only the code that falls into the test has passed it.
 */
static void move_before_labels(struct flow *flow, struct mark_list *marks)
{
	u64 piece = 0;

	for (size_t i = marks->count; i--;) {
		struct mark *mark = &marks->items[i];

		if (mark->role != MARK_OUTSIDE)
			piece = mark->at.address;
		else if (mark->at.address == piece && is_loop_test(flow, piece))
			mark->at = (struct position){ piece - 1, VIEW_LAST };
	}
	marks_sort(marks);
}

static void pick_in_order(struct flow *flow, struct mark_list *marks, u32 initial)
{
	move_before_labels(flow, marks);
	if (!note_repeats(flow, marks, initial))
		return;
	drop_followed(flow, marks);
	note_repeats(flow, marks, initial);
}

/* Whether a loop that has other code in it gets back here past no other piece. */
static bool starts_each_round(struct flow *flow, struct mark_list *marks, struct mark *piece)
{
	propagate(flow, marks, DONE, STATE_NONE, piece);
	vector_for_each(mark, marks)
		if (mark->role == MARK_OUTSIDE && may_be(mark->before, DONE_HERE))
			mark->sets = DUE;
	piece->sets = DONE;
	flow_propagate(flow, marks, DUE);
	return piece->before != DONE;
}

/* Other code in between says nothing, so only a new call or round is a new pass. */
static void pick_mingled(struct flow *flow, struct mark_list *marks)
{
	for (size_t i = marks->count; i--;) {
		struct mark *mark = &marks->items[i];

		if (mark->role == MARK_PICKED && !starts_each_round(flow, marks, mark))
			mark->role = MARK_DROPPED;
	}
	drop_followed(flow, marks);
}

void passes_pick(struct flow *flow, struct mark_list *marks, enum mark_order order)
{
	const struct mark *last = NULL;
	size_t addresses = 0;

	marks_sort(marks);
	vector_for_each(mark, marks) {
		if (mark->role != MARK_PICKED)
			continue;
		addresses += !last || last->at.address != mark->at.address;
		last = mark;
	}
	if (order == MARKS_CONTINUED || (order == MARKS_IN_ORDER && addresses > 1)) {
		pick_in_order(flow, marks, order == MARKS_CONTINUED ? DONE : DUE);
		return;
	}
	if (addresses > 1) {
		pick_mingled(flow, marks);
		return;
	}
	/* One address needs no flow: its first view is the start of the pass. */
	last = NULL;
	vector_for_each(mark, marks) {
		if (mark->role == MARK_PICKED && last)
			mark->role = MARK_DROPPED;
		else if (mark->role == MARK_PICKED)
			last = mark;
	}
}
