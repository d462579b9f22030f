// SPDX-License-Identifier: GPL-2.0
/*
 * On arm and arm64, gcc schedules across branches, and takes the marks of statements along. The
 * mark of a line that an "if" guards is then before the branch of that "if", on both paths.
 */
#include "model/target.h"

#define MOST_INSTRUCTIONS 24
#define MOST_ROWS 64
#define MOST_LINES_OF_TEST 4

/* The instructions from a statement's mark to the end of its block. */
struct block_end {
	u64 branch, next, target;
	u32 writes;
	bool is_plain, is_thumb;
};

static bool find_block_end(struct target *target, u64 at, struct block_end *end)
{
	struct instruction in;

	for (int left = MOST_INSTRUCTIONS;
	     left && target_decode(target, at, end->is_thumb, &in) && !in.is_call; left--) {
		if (in.flow != FLOW_NEXT) {
			end->branch = at;
			end->next = at + in.size;
			end->target = in.target;
			return in.flow == FLOW_BRANCH && in.target;
		}
		end->writes |= in.writes;
		end->is_plain &= in.is_plain;
		at += in.size;
	}
	return false;
}

/* What follows the first statement that is past the test's own line was hoisted with it. */
static const struct row *first_hoisted(struct unit *unit, const struct row *row,
				       const struct row *test, const struct row **start)
{
	const struct row *first = NULL;

	for (int left = MOST_ROWS; left && row >= unit->rows; left--, row--) {
		if (!unit_same_file(unit, row->file, test->file))
			continue;
		*start = row;
		if (row->line <= test->line)
			return test->line - row->line < MOST_LINES_OF_TEST ? first : NULL;
		first = row;
	}
	return NULL;
}

static bool is_one_block(struct unit *unit, struct scope *function, u64 start, u64 next)
{
	function_branches(unit, function);
	array_for_each(branch, function->branches, function->branch_count)
		if ((branch->next > start && branch->next < next) ||
		    (branch->target > start && branch->target < next))
			return false;
	return scope_contains(function, start);
}

/* Whether the block at the address has an instruction of one of the statements. */
static bool has_their_code(struct target *target, struct unit *unit, u64 at,
			   struct row_span statements, bool is_thumb)
{
	struct instruction in = {};
	struct row own;

	for (int left = MOST_INSTRUCTIONS;
	     left && in.flow == FLOW_NEXT && target_decode(target, at, is_thumb, &in);
	     left--, at += in.size) {
		size_t next = unit_row_from(unit, at);

		/* Another statement may be a second copy of the same line. */
		if (next < unit->row_count && unit->rows[next].address == at &&
		    left < MOST_INSTRUCTIONS)
			return false;
		if (!unit->info->ops->line_at(unit, at, &own))
			return false;
		array_for_each(row, statements.rows, statements.count)
			if (row->line == own.line && unit_same_file(unit, row->file, own.file))
				return true;
	}
	return false;
}

/* The side that the statements came from, if that is clear and nothing else leads there. */
static u64 guarded_side(struct target *target, struct unit *unit, struct scope *function,
			struct row_span statements, const struct block_end *end)
{
	bool falls = has_their_code(target, unit, end->next, statements, end->is_thumb);
	bool jumps = scope_contains(function, end->target) &&
		     has_their_code(target, unit, end->target, statements, end->is_thumb);

	if (falls == jumps || !end->is_plain)
		return 0;
	if (falls)
		return function_jumps_to(unit, function, end->next) ? 0 : end->next;
	return function_jumps_to(unit, function, end->target) == 1 &&
			       !function_falls_into(unit, function, end->target) ?
		       end->target :
		       0;
}

static const struct row *row_at(struct unit *unit, struct position at)
{
	struct row_span here = rows_in(unit, &(struct range){ at.address, at.address + 1 });

	array_for_each(row, here.rows, here.count)
		if (row->view == at.view)
			return row;
	return NULL;
}

bool target_find_hoist(struct target *target, struct unit *unit, struct scope *function,
		       struct position at, struct hoist *out)
{
	struct block_end end = { .is_plain = true };
	const struct row *row, *first, *start, *stop;
	const struct symbol *symbol = NULL;
	struct row test;

	if (target->arch == &arch_x86_64 || !unit->marks_statements)
		return false;
	if (target->arch == &arch_arm)
		symbol = symbols_code_at(&target->symbols, at.address);
	end.is_thumb = symbol && symbol->is_thumb;
	row = row_at(unit, at);
	if (!row || !find_block_end(target, at.address, &end) ||
	    !unit->info->ops->line_at(unit, end.branch, &test))
		return false;
	first = first_hoisted(unit, row, &test, &start);
	if (!first || unit_routine_of(unit, first->file, first->line) !=
			      unit_routine_of(unit, start->file, start->line))
		return false;
	/* A loop's test comes after its body, and then has a mark of its own. */
	stop = unit->rows + unit_row_from(unit, end.next);
	for (row = first; row < stop; row++)
		if (row->line >= start->line && row->line <= test.line &&
		    unit_same_file(unit, row->file, test.file))
			return false;
	if (!is_one_block(unit, function, start->address, end.next))
		return false;
	out->writes = end.writes;
	out->guarded = guarded_side(target, unit, function,
				    (struct row_span){ first, stop - first }, &end);
	return true;
}
