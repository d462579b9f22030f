// SPDX-License-Identifier: GPL-2.0
/* Writes a unit's scopes and variables, as index-scope.c reads them. */
#include "import/index-writer.h"
#include "model/operation.h"

struct scope_writer {
	struct unit_draft *d;
	struct map routines; /* to their numbers, plus 1 */
	struct map shapes; /* by hash, likewise */
	struct shape *usual; /* for each routine, its last shape */
	u64 fresh_declarations;
	u32 shape, routine, call_line, start, next_depth;
};

u32 position_number(const struct unit_draft *d, struct position at)
{
	size_t number = lower_bound(d->positions.items, d->positions.count, address, at.address);

	while (d->positions.items[number].view < at.view)
		number++;
	return number;
}

static u32 address_number(const struct unit_draft *d, u64 address)
{
	return position_number(d, (struct position){ address });
}

static u32 declarations_of(struct unit_draft *d, const struct scope *scope)
{
	struct buffer *out = column(d, TABLE_DECLARATIONS);
	u64 fresh = 0;
	s64 line;

	if (!scope->variable_count)
		return 0;
	line = scope->variables->line;
	array_for_each(variable, scope->variables, scope->variable_count) {
		put_reference(out, &fresh, string_number(d->w, variable->name));
		put_number(out, types_number(&d->types, variable->type));
		put_number(out, fold_sign(variable->line - line) << 2 | variable->is_external << 1 |
					variable->is_parameter);
		line = variable->line;
	}
	return end_unique_record(&d->w->tables[TABLE_DECLARATIONS]) + 1;
}

static void write_new_shape(struct scope_writer *s, const struct shape *shape)
{
	struct unit_draft *d = s->d;
	struct shape *usual = &s->usual[shape->routine];
	bool has_own = shape->declarations != usual->declarations ||
		       shape->first_line != usual->first_line;
	s64 step = shape->kind == SCOPE_BLOCK ? 0 : (s64)shape->routine - s->routine;

	s->routine += step;
	put_number(column(d, TABLE_SHAPES), fold_sign(step) << 3 | has_own << 2 | shape->kind);
	if (shape->kind == SCOPE_INLINED) {
		put_number(column(d, TABLE_SHAPE_LINES), shape->call_file);
		put_folded(column(d, TABLE_SHAPE_LINES), (s64)shape->call_line - s->call_line);
		s->call_line = shape->call_line;
	}
	if (has_own) {
		put_reference(column(d, TABLE_SHAPE_VARIABLES), &s->fresh_declarations,
			      shape->declarations);
		put_folded(column(d, TABLE_SHAPE_FIRST_LINES),
			   (s64)shape->first_line -
				   (shape->kind == SCOPE_BLOCK ?
					    s->call_line :
					    d->unit->routines[shape->routine]->line));
	}
	if (has_own && shape->kind == SCOPE_BLOCK)
		s->call_line = shape->first_line;
	if (shape->kind != SCOPE_BLOCK)
		*usual = *shape;
}

/* Inlining repeats whole trees of scopes, so the next shape is mostly the one after the last. */
static void write_shape(struct scope_writer *s, const struct scope *scope)
{
	struct unit_draft *d = s->d;
	struct shape shape = { scope->kind, d->unit->routine_count,
			       .declarations = declarations_of(d, scope) };
	u32 known;
	u64 hash;

	if (scope->variable_count)
		shape.first_line = scope->variables->line;
	if (scope->routine)
		shape.routine = (uintptr_t)map_get(&s->routines, (uintptr_t)scope->routine) - 1;
	if (scope->kind == SCOPE_INLINED) {
		shape.call_file = scope->call_file < d->unit->file_count ?
					  d->file_numbers[scope->call_file] :
					  UINT16_MAX;
		shape.call_line = scope->call_line;
	}
	hash = hash_more(hash_more(hash_more(1, shape.first_line),
				   (u64)shape.routine << 32 | shape.call_file << 2 | shape.kind),
			 (u64)shape.call_line << 32 | shape.declarations);
	known = (uintptr_t)map_get(&s->shapes, hash);
	put_number(column(d, TABLE_SCOPE_SHAPES), !known		? 0 :
						  known == s->shape + 2 ? 1 :
									  known + 1);
	s->shape = known ? known - 1 : s->shapes.count;
	if (known)
		return;
	map_put(&s->shapes, hash, (void *)(s->shapes.count + 1));
	write_new_shape(s, &shape);
}

static u64 write_ranges(struct scope_writer *s, const struct scope *scope)
{
	const struct scope *parent = scope->parent;
	struct unit_draft *d = s->d;
	u32 end = s->start;

	if (scope->range_count)
		s->start = address_number(d, scope->ranges->start);
	if (parent && scope->range_count && parent->range_count == scope->range_count &&
	    !memcmp(parent->ranges, scope->ranges, scope->range_count * sizeof(*scope->ranges)))
		return SCOPE_LIKE_PARENT;
	if (scope->range_count != 1)
		put_number(column(d, TABLE_RANGE_LENGTHS), scope->range_count);
	array_for_each(range, scope->ranges, scope->range_count) {
		u32 start = address_number(d, range->start);

		put_folded(column(d, TABLE_RANGE_STARTS), (s64)start - end);
		end = address_number(d, range->end);
		put_number(column(d, TABLE_RANGE_LENGTHS), end - start);
	}
	return scope->range_count == 1 ? SCOPE_ONE_RANGE : 0;
}

/* An offset in the DWARF means nothing without it, and does not compress. */
static void write_expression(struct unit_draft *d, struct bytes expression)
{
	struct buffer *out = column(d, TABLE_EXPRESSIONS);
	struct operation op;
	struct cursor c;

	put_expression(out, expression);
	c = cursor_in((struct bytes){ out->items + out->count - expression.size, expression.size },
		      false);
	for (const u8 *at = c.at;
	     cursor_left(&c) && operation_read(&c, d->w->target->arch->word, &op); at = c.at)
		if ((*at == DW_OP_implicit_pointer || *at == DW_OP_GNU_implicit_pointer ||
		     *at == DW_OP_GNU_parameter_ref) &&
		    c.at - at > 4)
			memset((u8 *)at + 1, 0, 4);
}

static void write_locations(struct unit_draft *d, u32 origin, const struct variable *variable)
{
	put_number(column(d, TABLE_LOCATION_COUNTS), variable->location_count);
	array_for_each(location, variable->locations, variable->location_count) {
		u32 start = origin;

		if (location->end.address != ADDRESS_MAX) {
			start = position_number(d, location->start);
			put_folded(column(d, TABLE_LOCATION_STARTS), (s64)start - origin);
			origin = position_number(d, location->end);
		}
		put_number(column(d, TABLE_LOCATION_LENGTHS), origin - start);
		write_expression(d, location->expression);
	}
}

static void write_scope(struct scope_writer *s, const struct scope *scope)
{
	struct unit_draft *d = s->d;
	u32 depth = 0, origin;
	u64 flags;

	for (const struct scope *above = scope->parent; above; above = above->parent)
		depth++;
	write_shape(s, scope);
	flags = write_ranges(s, scope) | (scope->has_entry ? SCOPE_HAS_ENTRY : 0) |
		(scope->may_lack_result ? SCOPE_MAY_LACK_RESULT : 0);
	put_number(column(d, TABLE_SCOPE_FLAGS),
		   (u64)(s->next_depth - depth) << SCOPE_FLAG_BITS | flags);
	s->next_depth = depth + 1;
	origin = scope->has_entry ? position_number(d, scope->entry) : s->start;
	if (scope->has_entry)
		put_folded(column(d, TABLE_ENTRIES), (s64)origin - s->start);
	if (scope->variable_count)
		put_number(column(d, TABLE_LOCATION_COUNTS), scope->variable_count);
	array_for_each(variable, scope->variables, scope->variable_count)
		write_locations(d, origin, variable);
	if (!depth)
		write_locations(d, origin, &scope->frame_base);
}

void write_scopes(struct unit_draft *d)
{
	struct unit *unit = d->unit;
	struct scope_writer s = { d,
				  .usual = xcalloc(unit->routine_count + 1, sizeof(struct shape)),
				  .shape = -1 };

	for (size_t i = 0; i < unit->routine_count; i++)
		map_put(&s.routines, (uintptr_t)unit->routines[i], (void *)(i + 1));
	unit_for_each_scope(scope, unit)
		write_scope(&s, scope);
	map_free(&s.routines);
	map_free(&s.shapes);
	free(s.usual);
}
