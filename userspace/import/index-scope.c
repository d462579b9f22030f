// SPDX-License-Identifier: GPL-2.0
/* The scopes and variables of an index's units. */
#include <sys/param.h>

#include "import/index-reader.h"

#define MOST_DEPTH 256

/* The records that a unit's scopes are in. */
struct scope_reader {
	struct open_unit *open;
	struct cursor shapes, flags, starts, lengths, entries;
	u32 ancestors[MOST_DEPTH]; /* by depth */
	u32 start; /* of the scope before */
};

struct variable_reader {
	struct cursor counts, starts, lengths, expressions;
};

struct open_unit *index_open_positions(struct unit *unit)
{
	struct open_unit *open = &part_of(unit->info)->open;
	struct position at = {};

	if (open->has_positions && open->number == index_unit_number(unit))
		return open;
	open->number = index_unit_number(unit);
	open->has_positions = true;
	open->has_scopes = open->has_variables = false;
	open->positions.count = 0;
	for (struct cursor c = record_of(unit, TABLE_POSITIONS); cursor_left(&c);)
		if (!(index_next_position(&c, &at) & POSITION_IS_REPEAT))
			vector_add(&open->positions, at);
	return open;
}

struct position index_position(const struct open_unit *open, u64 number)
{
	return number < open->positions.count ? open->positions.items[number] : (struct position){};
}

/* A shape that says nothing of its variables has those of the last of its routine. */
static void read_shapes(struct unit *unit, struct open_unit *open)
{
	struct cursor c = record_of(unit, TABLE_SHAPES), lines = record_of(unit, TABLE_SHAPE_LINES);
	struct cursor variables = record_of(unit, TABLE_SHAPE_VARIABLES);
	struct cursor first_lines = record_of(unit, TABLE_SHAPE_FIRST_LINES);
	struct shape *usual = xcalloc(unit->routine_count + 1, sizeof(*usual));
	u64 fresh = 0;
	u32 line = 0, latest = 0;

	while (cursor_left(&c)) {
		u64 code = cursor_uleb(&c);
		struct shape shape;
		u32 routine;

		latest += unfold_sign(code >> 3);
		routine = (code & 3) == SCOPE_BLOCK ? unit->routine_count :
						      MIN(latest, unit->routine_count);
		shape = usual[routine];
		shape.kind = routine < unit->routine_count ? code & 3 : SCOPE_BLOCK;
		shape.routine = routine;
		shape.call_file = shape.kind == SCOPE_INLINED ? cursor_uleb(&lines) : 0;
		line += shape.kind == SCOPE_INLINED ? cursor_folded(&lines) : 0;
		shape.call_line = shape.kind == SCOPE_INLINED ? line : 0;
		if (code & 4) {
			shape.declarations = cursor_reference(&variables, &fresh);
			shape.first_line =
				cursor_folded(&first_lines) +
				(shape.kind == SCOPE_BLOCK ? line : unit->routines[routine]->line);
		}
		if (code & 4 && shape.kind == SCOPE_BLOCK)
			line = shape.first_line;
		if (shape.kind != SCOPE_BLOCK)
			usual[routine] = shape;
		vector_add(&open->shapes, shape);
	}
	free(usual);
}

static void read_ranges(struct scope_reader *r, u64 flags, struct flat_scope *scope)
{
	struct open_unit *open = r->open;
	u32 end = r->start;

	if (flags & SCOPE_LIKE_PARENT && scope->depth) {
		scope->first_range = open->scopes.items[r->ancestors[scope->depth - 1]].first_range;
		scope->range_count = open->scopes.items[r->ancestors[scope->depth - 1]].range_count;
	} else {
		scope->first_range = open->bounds.count;
		scope->range_count = flags & SCOPE_ONE_RANGE ? 1 : cursor_count(&r->lengths);
		for (size_t i = 0; i < scope->range_count; i++) {
			end += cursor_folded(&r->starts);
			vector_add(&open->bounds, end);
			end += cursor_uleb(&r->lengths);
			vector_add(&open->bounds, end);
		}
	}
	if (scope->range_count)
		r->start = open->bounds.items[scope->first_range];
}

struct open_unit *index_open_scopes(struct unit *unit)
{
	struct open_unit *open = index_open_positions(unit);
	u32 fresh = 0, shape = -1, next_depth = 0;
	struct scope_reader r = { open };

	if (open->has_scopes)
		return open;
	open->has_scopes = true;
	open->shapes.count = open->scopes.count = open->bounds.count = 0;
	read_shapes(unit, open);
	r.shapes = record_of(unit, TABLE_SCOPE_SHAPES);
	r.flags = record_of(unit, TABLE_SCOPE_FLAGS);
	r.starts = record_of(unit, TABLE_RANGE_STARTS);
	r.lengths = record_of(unit, TABLE_RANGE_LENGTHS);
	r.entries = record_of(unit, TABLE_ENTRIES);
	while (cursor_left(&r.flags)) {
		u64 flags = cursor_uleb(&r.flags), code = cursor_uleb(&r.shapes);
		struct flat_scope scope = { .depth = next_depth - (flags >> SCOPE_FLAG_BITS) };

		shape = !code ? fresh++ : code == 1 ? shape + 1 : code - 2;
		if (shape >= open->shapes.count || scope.depth > next_depth ||
		    scope.depth >= MOST_DEPTH)
			break;
		scope.shape = shape;
		read_ranges(&r, flags, &scope);
		scope.has_entry = flags & SCOPE_HAS_ENTRY;
		scope.may_lack_result = !scope.depth && flags & SCOPE_MAY_LACK_RESULT;
		scope.origin = r.start + (scope.has_entry ? cursor_folded(&r.entries) : 0);
		r.ancestors[scope.depth] = open->scopes.count;
		vector_add(&open->scopes, scope);
		next_depth = scope.depth + 1;
	}
	return open;
}

struct scope index_scope(struct unit *unit, size_t number, struct arena *for_ranges)
{
	static struct routine unknown = { "" };
	const struct open_unit *open = &part_of(unit->info)->open;
	const struct flat_scope *flat = &open->scopes.items[number];
	const struct shape *shape = &open->shapes.items[flat->shape];
	struct scope scope = {
		.kind = !flat->depth		   ? SCOPE_FUNCTION :
			shape->kind == SCOPE_BLOCK ? SCOPE_BLOCK :
						     SCOPE_INLINED,
		.ranges = arena_new(for_ranges, struct range, flat->range_count),
		.range_count = flat->range_count,
		.entry = flat->has_entry ? index_position(open, flat->origin) : (struct position){},
		.has_entry = flat->has_entry,
		.may_lack_result = flat->may_lack_result,
		.call_file = shape->call_file,
		.call_line = shape->call_line,
		.handle = number,
	};

	if (scope.kind != SCOPE_BLOCK)
		scope.routine = shape->routine < unit->routine_count ?
					unit->routines[shape->routine] :
					&unknown;
	for (size_t i = 0; i < scope.range_count; i++) {
		const u32 *bounds = &open->bounds.items[flat->first_range + 2 * i];

		scope.ranges[i] = (struct range){ index_position(open, bounds[0]).address,
						  index_position(open, bounds[1]).address };
	}
	return scope;
}

/* Whether the scope is a copy of what an excerpt is about. */
static bool is_subject(struct unit *unit, const struct excerpt *excerpt, size_t number)
{
	const struct open_unit *open = &part_of(unit->info)->open;
	u32 index = open->shapes.items[open->scopes.items[number].shape].routine;
	const struct routine *routine = index < unit->routine_count ? unit->routines[index] : NULL;

	if (!routine || excerpt->routine)
		return routine && !strcmp(routine->name, excerpt->routine);
	return !strcmp(path_base(unit_path(unit, routine->file)), excerpt->file);
}

/* The number after the last scope below this one. */
static size_t end_of_tree(const struct open_unit *open, size_t root)
{
	size_t end = root + 1;

	while (end < open->scopes.count &&
	       open->scopes.items[end].depth > open->scopes.items[root].depth)
		end++;
	return end;
}

/* An excerpt has the copies that it is about, with what is above and below them. */
static void load_tree(struct unit *unit, struct scope *parent, const struct excerpt *excerpt)
{
	const struct open_unit *open = &part_of(unit->info)->open;
	size_t end = end_of_tree(open, parent->handle);
	struct scope **link = &parent->child;

	if (excerpt && is_subject(unit, excerpt, parent->handle))
		excerpt = NULL;
	for (size_t child = parent->handle + 1, next; child < end; child = next) {
		bool is_wanted = !excerpt;

		next = end_of_tree(open, child);
		for (size_t i = child; i < next && !is_wanted; i++)
			is_wanted = is_subject(unit, excerpt, i);
		if (!is_wanted)
			continue;
		*link = arena_new(&unit->arena, struct scope, 1);
		**link = index_scope(unit, child, &unit->arena);
		(*link)->parent = parent;
		load_tree(unit, *link, excerpt);
		link = &(*link)->sibling;
	}
}

void index_load_children(struct unit *unit, struct scope *function)
{
	index_open_scopes(unit);
	load_tree(unit, function, excerpt_of(unit));
}

bool index_may_inline(struct unit *unit, const struct scope *function,
		      const struct routine *routine)
{
	const struct open_unit *open = index_open_scopes(unit);

	for (size_t i = function->handle + 1; i < open->scopes.count && open->scopes.items[i].depth;
	     i++)
		if (open->shapes.items[open->scopes.items[i].shape].routine == routine->handle)
			return true;
	return false;
}

struct bytes index_expression(struct cursor *c)
{
	u8 code = cursor_u8(c);

	if (code >= EXPRESSION_ALONE)
		return (struct bytes){ c->at - 1, 1 };
	return cursor_bytes(c, code + 1 < EXPRESSION_ALONE ? code : cursor_uleb(c));
}

/* Keeps the locations in the unit, or with none only passes over them. */
static void read_locations(struct variable_reader *r, struct unit *unit, u32 origin,
			   struct variable *variable)
{
	u64 count = cursor_uleb(&r->counts);

	count = MIN(count, cursor_left(&r->lengths));
	if (unit)
		variable->locations = arena_new(&unit->arena, struct location, count);
	while (count--) {
		u64 length = cursor_uleb(&r->lengths);
		struct location location = { .end.address = ADDRESS_MAX,
					     .expression = index_expression(&r->expressions) };

		origin += length ? cursor_folded(&r->starts) : 0;
		if (unit && length) {
			location.start = index_position(&part_of(unit->info)->open, origin);
			location.end = index_position(&part_of(unit->info)->open,
						      (u32)(origin + length));
		}
		origin += length;
		if (!unit || !location.expression.size)
			continue;
		location.expression.data = arena_copy(&unit->arena, location.expression.data,
						      location.expression.size);
		variable->locations[variable->location_count++] = location;
	}
}

static struct variable_reader variables_of(struct unit *unit)
{
	return (struct variable_reader){ record_of(unit, TABLE_LOCATION_COUNTS),
					 record_of(unit, TABLE_LOCATION_STARTS),
					 record_of(unit, TABLE_LOCATION_LENGTHS),
					 record_of(unit, TABLE_EXPRESSIONS) };
}

/* Notes how much of each record is left at each scope. */
static void survey_variables(struct unit *unit, struct open_unit *open)
{
	struct variable_reader r = variables_of(unit);

	open->has_variables = true;
	vector_for_each(scope, &open->scopes) {
		size_t count;

		scope->counts = cursor_left(&r.counts);
		scope->starts = cursor_left(&r.starts);
		scope->lengths = cursor_left(&r.lengths);
		scope->expressions = cursor_left(&r.expressions);
		count = open->shapes.items[scope->shape].declarations ? cursor_count(&r.counts) : 0;
		for (count += !scope->depth; count; count--)
			read_locations(&r, NULL, 0, NULL);
	}
}

static void read_declarations(struct unit *unit, const struct shape *shape, struct scope *scope)
{
	struct index_part *part = part_of(unit->info);
	struct cursor c = index_record(part, TABLE_DECLARATIONS, shape->declarations - 1);
	u32 line = shape->first_line;
	u64 fresh = 0;

	array_for_each(variable, scope->variables, scope->variable_count) {
		u64 code;

		variable->name = index_string(part, cursor_reference(&c, &fresh)) ?: "";
		variable->type = cursor_uleb(&c);
		code = cursor_uleb(&c);
		line += unfold_sign(code >> 2);
		variable->line = line;
		variable->is_parameter = code & 1;
		variable->is_external = code & 2;
	}
}

void index_load_variables(struct unit *unit, struct scope *scope)
{
	struct open_unit *open = index_open_scopes(unit);
	const struct flat_scope *flat = &open->scopes.items[scope->handle];
	const struct shape *shape = &open->shapes.items[flat->shape];
	struct variable_reader r;

	if (!open->has_variables)
		survey_variables(unit, open);
	r = variables_of(unit);
	r.counts.at = r.counts.end - flat->counts;
	r.starts.at = r.starts.end - flat->starts;
	r.lengths.at = r.lengths.end - flat->lengths;
	r.expressions.at = r.expressions.end - flat->expressions;
	scope->variable_count = shape->declarations ? cursor_count(&r.counts) : 0;
	scope->variables = arena_new(&unit->arena, struct variable, scope->variable_count);
	read_declarations(unit, shape, scope);
	array_for_each(variable, scope->variables, scope->variable_count)
		read_locations(&r, unit, flat->origin, variable);
	if (!flat->depth)
		read_locations(&r, unit, flat->origin, &scope->frame_base);
}
