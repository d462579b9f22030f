// SPDX-License-Identifier: GPL-2.0
/*
 * A scope's ranges say whose instructions are where. But gcc marks a statement
 * where it would have begun, often among the instructions of other code. Marks
 * do keep their order, so a statement is of the copy whose entry came last.
 */
#include "resolve/copies.h"

/* States are indexes of copies, from 1, or this. */
#define NO_KNOWN_COPY (STATE_MIXED - 1)

static bool is_copy(const struct copies *copies, const struct scope *scope)
{
	return scope->routine && scope->routine->line == copies->routine->line &&
	       unit_same_file(copies->flow->unit, scope->routine->file, copies->routine->file);
}

struct copies copies_of(struct flow *flow, const struct routine *routine)
{
	struct scope *function = function_children(flow->unit, flow->function);
	struct copies copies = { flow, routine };

	if (!routine)
		return copies;
	for (struct scope *scope = function; scope; scope = scope_next(function, scope))
		if (is_copy(&copies, scope))
			vector_add(&copies.scopes, scope);
	if (copies.scopes.count)
		copies.last_line = unit_routine_end(flow->unit, routine);
	return copies;
}

void copies_free(struct copies *copies)
{
	free(copies->scopes.items);
	free(copies->trail.items);
	*copies = (struct copies){};
}

bool copies_have_row(const struct copies *copies, const struct row *row)
{
	return copies->routine && row->line >= copies->routine->line &&
	       row->line <= copies->last_line &&
	       unit_same_file(copies->flow->unit, row->file, copies->routine->file);
}

bool scope_is_inlined_part(const struct scope *scope)
{
	return scope->kind == SCOPE_INLINED && scope->call_line == scope->routine->line &&
	       scope_copy(scope->parent)->routine == scope->routine;
}

struct scope *copies_outermost(const struct copies *copies, struct scope *copy)
{
	while (copy && copy->parent && copy->call_line == copies->routine->line &&
	       is_copy(copies, scope_copy(copy->parent)))
		copy = scope_copy(copy->parent);
	return copy;
}

static struct scope *entered_at(const struct copies *copies, struct position at)
{
	struct scope *latest = NULL;

	vector_for_each(each, &copies->scopes) {
		struct scope *copy = *each;

		if (copy->has_entry && copy->entry.address == at.address &&
		    copy->entry.view <= at.view &&
		    (!latest || copy->entry.view >= latest->entry.view))
			latest = copy;
	}
	return latest;
}

/*
 * When gcc duplicates an entry, the debug information names only one of the
 * two. The other shows as a statement on the line of the routine's name.
 */
static void lay_trail(struct copies *copies)
{
	struct flow *flow = copies->flow;
	struct mark_list *trail = &copies->trail;
	bool has_body = false;

	function_for_each_row(row, flow->unit, flow->function)
		has_body |= row->line != copies->routine->line && copies_have_row(copies, row);
	function_for_each_row(row, flow->unit, flow->function) {
		bool is_start = has_body && row->line == copies->routine->line;

		if (copies_have_row(copies, row))
			vector_add(trail, (struct mark){ row_position(row),
							 is_start ? NO_KNOWN_COPY : STATE_NONE });
	}
	for (size_t i = 0; i < copies->scopes.count; i++)
		if (copies->scopes.items[i]->has_entry)
			vector_add(trail, (struct mark){ copies->scopes.items[i]->entry, i + 1,
							 .role = 1 });
	marks_sort(trail);
	flow_propagate(flow, trail, NO_KNOWN_COPY);
}

static struct scope *entered_before(struct copies *copies, struct position at)
{
	if (!copies->trail.count)
		lay_trail(copies);
	vector_for_each(mark, &copies->trail) {
		u32 state = mark->sets ?: mark->before;

		if (!position_compare(mark->at, at))
			return state - 1 < copies->scopes.count ? copies->scopes.items[state - 1] :
								  NULL;
	}
	return NULL;
}

struct scope *copies_holding(const struct copies *copies, struct position at)
{
	struct scope *innermost = NULL;

	vector_for_each(each, &copies->scopes) {
		struct scope *copy = *each;
		bool is_ahead = copy->has_entry && copy->entry.address == at.address &&
				copy->entry.view > at.view;

		if (!is_ahead && scope_contains(copy, at.address))
			innermost = copy;
	}
	return innermost;
}

struct scope *copies_owner(struct copies *copies, struct position at)
{
	struct scope *owner = NULL;
	bool all_have_entries = true;

	if (copies->scopes.count == 1)
		return copies->scopes.items[0];
	if (!copies->scopes.count)
		return NULL;
	vector_for_each(copy, &copies->scopes)
		all_have_entries &= (*copy)->has_entry;
	if (copies->flow->unit->marks_statements) {
		owner = entered_at(copies, at);
		if (!owner)
			owner = entered_before(copies, at);
	}
	if (owner && all_have_entries)
		return owner;
	/* A copy that lost its entry leaves no trail. */
	if (owner && (copies_holding(copies, at) ?: owner)->has_entry)
		return owner;
	return copies_holding(copies, at);
}

void mark_caller(struct flow *flow, const struct scope *copy, struct mark_list *marks)
{
	const struct scope *caller = copy ? scope_copy(copy->parent) : NULL;
	struct copies text = { flow, caller ? caller->routine : NULL };

	if (!caller || caller->routine->line == copy->routine->line)
		return;
	text.last_line = unit_routine_end(flow->unit, caller->routine);
	function_for_each_row(row, flow->unit, flow->function)
		if (copies_have_row(&text, row))
			vector_add(marks, (struct mark){ row_position(row) });
}

struct scope *scope_innermost(struct scope *copy, u64 address, bool inlines)
{
	for (struct scope *scope = copy->child; scope; scope = scope->sibling) {
		struct scope *inner;

		if (scope->kind != SCOPE_BLOCK && !inlines)
			continue;
		if (scope_contains(scope, address))
			return scope_innermost(scope, address, inlines);
		/* A block with no code of its own can have some inside it. */
		inner = scope->range_count ? scope : scope_innermost(scope, address, inlines);
		if (inner != scope)
			return inner;
	}
	return copy;
}
