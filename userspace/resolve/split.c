// SPDX-License-Identifier: GPL-2.0
#include "resolve/split.h"

#include "model/target.h"

bool split_is_part(struct target *target, const struct scope *function)
{
	const struct symbol *symbol = symbols_code_at(&target->symbols, function->entry.address);

	return symbol && symbol_is_fragment(symbol->name);
}

bool split_is_heading(const struct routine *routine, const struct row *row)
{
	return row->line <= routine->line + 1;
}

bool split_is_inlined_entry(const struct copies *copies, const struct row *row)
{
	vector_for_each(copy, &copies->scopes)
		if (row->line == (*copy)->routine->line && scope_is_inlined_part(*copy) &&
		    !position_compare((*copy)->entry, row_position(row)))
			return true;
	return false;
}

bool split_is_entry(struct target *target, const struct copies *copies, const struct row *row)
{
	const struct scope *function = copies->flow->function;

	if (row->view || row->address != function->entry.address)
		return split_is_inlined_entry(copies, row);
	return split_is_part(target, function) && split_is_heading(function->routine, row);
}

static unsigned int first_statement(struct unit *unit, const struct scope *part)
{
	for (size_t i = unit_row_from(unit, part->entry.address); i < unit->row_count; i++) {
		const struct row *row = &unit->rows[i];

		if (!scope_contains(part, row->address) ||
		    !unit_same_file(unit, row->file, part->routine->file))
			break;
		if (!split_is_heading(part->routine, row))
			return row->line;
	}
	return 0;
}

/* A loop is often entered by a jump to its test, which then comes first. */
static bool jumps_to_line(struct unit *unit, struct scope *part, unsigned int line)
{
	const struct branch *jump = function_branch_from(unit, part, part->entry.address + 1);
	bool is_target = false;

	if (!jump || jump->flow != FLOW_JUMP)
		return false;
	function_for_each_row(row, unit, part) {
		if (row->address >= part->entry.address && row->address < jump->next &&
		    !split_is_heading(part->routine, row))
			return false;
		is_target |= row->address == jump->target && row->line == line;
	}
	return is_target;
}

static bool starts_part(struct target *target, struct unit *unit, const struct routine *routine,
			unsigned int line)
{
	array_for_each(function, unit->functions, unit->function_count)
		if (function->routine == routine && split_is_part(target, function) &&
		    (first_statement(unit, function) == line ||
		     jumps_to_line(unit, function, line)))
			return true;
	return false;
}

/* Whether the row is outside any part, and a test of its own copy comes next. */
static bool is_before_test(struct target *target, struct unit *unit, const struct routine *routine,
			   const struct row *row)
{
	struct scope *scope = unit_function_at(unit, row->address);
	const struct branch *next;

	if (!scope || (scope->routine == routine && split_is_part(target, scope)))
		return false;
	next = function_branch_from(unit, scope, row->address + 1);
	if (!next || next->flow != FLOW_BRANCH)
		return false;
	scope = scope_innermost(function_children(unit, scope), next->next - 1, true);
	while (scope && scope->routine != routine)
		scope = scope->parent;
	return scope && !scope_is_inlined_part(scope) && scope_contains(scope, row->address);
}

enum split split_at_line(struct target *target, struct unit *unit, const struct routine *routine,
			 const struct row **rows, size_t count)
{
	if (!unit->marks_statements || !starts_part(target, unit, routine, rows[0]->line))
		return SPLIT_NONE;
	array_for_each(row, rows, count)
		if (is_before_test(target, unit, routine, *row))
			return SPLIT_WITHIN;
	return SPLIT_BEFORE;
}

static bool has_inlined_part(const struct copies *copies, struct scope *copy)
{
	vector_for_each(each, &copies->scopes)
		if (scope_is_inlined_part(*each) &&
		    (!copy || copies_outermost(copies, *each) == copies_outermost(copies, copy)))
			return true;
	return false;
}

static bool is_own_part(struct target *target, const struct copies *copies)
{
	const struct scope *function = copies->flow->function;

	return function->routine == copies->routine && split_is_part(target, function);
}

bool split_continues_line(struct target *target, enum split split, const struct copies *copies)
{
	return split == SPLIT_WITHIN && is_own_part(target, copies);
}

bool split_marks_call(struct target *target, enum split split, const struct copies *copies,
		      struct scope *copy)
{
	return split == SPLIT_BEFORE && !is_own_part(target, copies) &&
	       !has_inlined_part(copies, copy);
}
