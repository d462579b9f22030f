// SPDX-License-Identifier: GPL-2.0
#include "resolve/flow.h"

#include <sys/param.h>

struct block {
	struct range range;
	struct block *next, *target;
	bool leaves; /* the function, by a return or a tail call */
	bool is_indirect;
	/* No branch leads here: a case of a jump table, or a landing pad. */
	bool is_orphan;
	bool is_reached;
	u32 state;
	size_t first_mark, end_mark;
};

static int compare_marks(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;

	return position_compare(a->at, b->at) ?: COMPARE(a->role, b->role);
}

void marks_sort(struct mark_list *marks)
{
	array_sort(marks->items, marks->count, compare_marks);
}

static int compare_blocks(const void *a, const void *b)
{
	return COMPARE(((const struct block *)a)->range.start,
		       ((const struct block *)b)->range.start);
}

static int compare_address(const void *address, const void *item)
{
	const struct block *block = item;
	u64 wanted = *(const u64 *)address;

	return wanted < block->range.start ? -1 : wanted >= block->range.end;
}

static struct block *block_at(struct flow *flow, u64 address)
{
	if (!flow->blocks.count)
		return NULL;
	return bsearch(&address, flow->blocks.items, flow->blocks.count, sizeof(struct block),
		       compare_address);
}

static void start_block(struct flow *flow, u64 address)
{
	const struct scope *function = flow->function;

	array_for_each(range, function->ranges, function->range_count)
		if (address >= range->start && address < range->end)
			vector_add(&flow->blocks, (struct block){ { address, range->end } });
}

static void cut_blocks(struct flow *flow)
{
	const struct scope *function = flow->function;
	struct block *last = NULL;

	start_block(flow, function->entry.address);
	array_for_each(range, function->ranges, function->range_count)
		start_block(flow, range->start);
	array_for_each(branch, function->branches, function->branch_count) {
		start_block(flow, branch->next);
		start_block(flow, branch->target);
	}
	array_sort(flow->blocks.items, flow->blocks.count, compare_blocks);
	vector_for_each(block, &flow->blocks) {
		if (last && last->range.start == block->range.start)
			continue;
		if (last)
			last->range.end = MIN(last->range.end, block->range.start);
		last = last ? last + 1 : block;
		*last = *block;
	}
	flow->blocks.count = last ? last + 1 - flow->blocks.items : 0;
}

static void link_blocks(struct flow *flow)
{
	const struct scope *function = flow->function;

	vector_for_each(block, &flow->blocks)
		block->next = block_at(flow, block->range.end);
	array_for_each(branch, function->branches, function->branch_count) {
		struct block *block = block_at(flow, branch->next - 1);

		if (!block)
			continue;
		if (branch->flow != FLOW_BRANCH)
			block->next = NULL;
		block->target = block_at(flow, branch->target);
		block->leaves = !block->target;
		block->is_indirect = branch->flow == FLOW_INDIRECT;
		flow->has_indirect |= block->is_indirect;
	}
}

static void reach(struct block *from)
{
	VECTOR(struct block *) stack = {};

	vector_add(&stack, from);
	while (stack.count) {
		struct block *block = stack.items[--stack.count];

		for (; block && !block->is_reached; block = block->next) {
			block->is_reached = true;
			vector_add(&stack, block->target);
		}
	}
	free(stack.items);
}

static bool has_statement(struct flow *flow, const struct block *block)
{
	size_t row = unit_row_from(flow->unit, block->range.start);

	return row < flow->unit->row_count && flow->unit->rows[row].address < block->range.end;
}

/* Padding is not reached either, but has no statement and no branch. */
static bool is_padding(struct flow *flow, const struct block *block)
{
	return !has_statement(flow, block) && (!flow->has_indirect || !block->target);
}

static void build(struct flow *flow)
{
	function_branches(flow->unit, flow->function);
	cut_blocks(flow);
	link_blocks(flow);
	reach(block_at(flow, flow->function->entry.address));
	vector_for_each(block, &flow->blocks) {
		block->is_orphan = !block->is_reached && !is_padding(flow, block);
		if (block->is_orphan)
			reach(block);
	}
}

/* Returns whether the state changed. */
static bool join(u32 *state, u32 other)
{
	u32 old = *state;

	if (other != STATE_NONE)
		*state = old == STATE_NONE || old == other ? other : STATE_MIXED;
	return *state != old;
}

static void assign_marks(struct flow *flow, struct mark_list *marks)
{
	size_t i = 0;

	vector_for_each(mark, marks)
		mark->before = STATE_NONE;
	vector_for_each(block, &flow->blocks) {
		while (i < marks->count && marks->items[i].at.address < block->range.start)
			i++;
		block->first_mark = i;
		while (i < marks->count && marks->items[i].at.address < block->range.end)
			i++;
		block->end_mark = i;
		block->state = STATE_NONE;
	}
}

static u32 pass_through(const struct block *block, struct mark_list *marks)
{
	u32 state = block->state;

	for (size_t i = block->first_mark; state != STATE_NONE && i < block->end_mark; i++) {
		marks->items[i].before = state;
		state = marks->items[i].sets ?: state;
	}
	return state;
}

u32 flow_propagate(struct flow *flow, struct mark_list *marks, u32 initial)
{
	u32 at_exit = STATE_NONE, at_orphans;
	struct block *entry;
	bool changed = true;

	if (!flow->blocks.count)
		build(flow);
	assign_marks(flow, marks);
	entry = block_at(flow, flow->function->entry.address);
	if (entry)
		entry->state = initial;
	at_orphans = flow->has_indirect ? STATE_NONE : initial;
	while (changed) {
		changed = false;
		vector_for_each(block, &flow->blocks) {
			u32 state;

			if (block->is_orphan)
				join(&block->state, at_orphans);
			state = pass_through(block, marks);
			if (block->next)
				join(&block->next->state, state);
			/* What goes forward is seen later in this same round. */
			if (block->target && join(&block->target->state, state))
				changed |= block->target <= block;
			if (block->is_indirect)
				changed |= join(&at_orphans, state);
			if (block->leaves)
				join(&at_exit, state);
		}
	}
	return at_exit;
}

bool flow_is_side_block(struct flow *flow, u64 address)
{
	const struct block *block;

	if (!flow->blocks.count)
		build(flow);
	block = block_at(flow, address);
	return block && !has_statement(flow, block) && !block->is_indirect &&
	       !(block->next && (block->target || block->leaves));
}

void flow_free(struct flow *flow)
{
	free(flow->blocks.items);
	*flow = (struct flow){};
}
