// SPDX-License-Identifier: GPL-2.0
/* The importer of an index: its targets, with their symbols and types. */
#include "import/index-reader.h"

const char *index_string(struct index_part *part, u64 number)
{
	const struct symbols *symbols = &part->target.symbols;
	struct cursor c;

	if (number <= symbols->count)
		return number ? symbols->items[number - 1].name : NULL;
	number -= symbols->count + 1;
	if (number >= part->tables[TABLE_STRINGS].record_count)
		return NULL;
	if (!part->strings[number]) {
		c = index_record(part, TABLE_STRINGS, number);
		part->strings[number] =
			arena_string(&part->info.arena,
				     span_between((const char *)c.at, (const char *)c.end));
	}
	return part->strings[number];
}

static void read_members(struct index_part *part, struct cursor *c, u64 fresh_name,
			 struct ctype *type)
{
	u64 fresh_type = 0, offset = 0;

	type->member_count = cursor_count(c);
	type->members = arena_new(&part->info.arena, struct member, type->member_count);
	array_for_each(member, type->members, type->member_count) {
		member->name = index_string(part, cursor_reference(c, &fresh_name));
		offset += cursor_folded(c);
		member->bit_offset = offset;
		if (type->kind == CTYPE_ENUM) {
			member->name = member->name ?: "";
			continue;
		}
		member->type = cursor_reference(c, &fresh_type);
		member->bit_size = cursor_uleb(c);
	}
}

static bool read_type(struct debuginfo *info, type_id id, struct ctype *type)
{
	struct index_part *part = part_of(info);
	struct cursor c = index_record(part, TABLE_TYPES, id - 1);
	u64 name, flags = cursor_u8(&c);

	type->kind = flags >> 2;
	type->is_signed = flags & 1;
	type->is_incomplete = flags & 2;
	name = cursor_uleb(&c);
	type->name = index_string(part, name);
	type->size = cursor_uleb(&c);
	type->target = cursor_uleb(&c);
	type->count = cursor_uleb(&c);
	read_members(part, &c, name + 1, type);
	return !c.failed && type->kind <= CTYPE_QUALIFIER;
}

static struct unit *unit_at(struct debuginfo *info, u64 address)
{
	struct index_part *part = part_of(info);
	struct unit_span span = {};
	size_t at;

	if (!part->spans.count) {
		for (struct cursor c = index_record(part, TABLE_UNIT_RANGES, 0); cursor_left(&c);) {
			span.start = span.end + cursor_uleb(&c);
			span.end = span.start + cursor_uleb(&c);
			span.unit += cursor_folded(&c);
			vector_add(&part->spans, span);
		}
		index_forget(part, TABLE_UNIT_RANGES);
	}
	at = lower_bound(part->spans.items, part->spans.count, end, address + 1);
	if (at == part->spans.count)
		return NULL;
	span = part->spans.items[at];
	return span.start <= address && span.unit < info->unit_count ?
		       debuginfo_unit(info, span.unit) :
		       NULL;
}

static const struct debuginfo_ops ops = {
	.type = read_type,
	.lookup = index_lookup,
	.each_definition = index_each_definition,
	.units_of_routine = index_units_of_routine,
	.units_of_file = index_units_of_file,
	.unit_at = unit_at,
	.each_routine_name = index_each_routine_name,
	.each_file_name = index_each_file_name,
	.load_lines = index_load_lines,
	.load_loose_rows = index_load_loose_rows,
	.load_functions = index_load_functions,
	.load_children = index_load_children,
	.load_variables = index_load_variables,
	.load_branches = index_load_branches,
	.hoist_at = index_hoist_at,
	.may_inline = index_may_inline,
	.frame_rule = index_frame_rule,
};

static void find_obstacles(struct target *target, struct range range)
{
	struct index_part *part = target->importer;
	struct obstacle read = {};
	size_t at;

	if (!part->obstacles.count) {
		for (struct cursor c = index_record(part, TABLE_OBSTACLES, 0); cursor_left(&c);) {
			read.address += cursor_uleb(&c);
			read.kind = cursor_u8(&c) % (OBSTACLE_PREFIXED_CALL + 1);
			read.target = cursor_folded(&c);
			read.target += read.target ? read.address : 0;
			vector_add(&part->obstacles, read);
		}
		index_forget(part, TABLE_OBSTACLES);
	}
	at = lower_bound(part->obstacles.items, part->obstacles.count, address, range.start);
	for (; at < part->obstacles.count && part->obstacles.items[at].address < range.end; at++)
		vector_add(&target->obstacles, part->obstacles.items[at]);
}

static void find_code_marks(struct target *target)
{
	struct cursor c = index_record(target->importer, TABLE_CODE_MARKS, 0);
	struct code_mark mark = {};

	while (cursor_left(&c)) {
		mark.address += cursor_uleb(&c);
		mark.kind = cursor_u8(&c);
		vector_add(&target->code_marks, mark);
	}
}

static void read_segments(struct index_part *part)
{
	for (struct cursor c = index_record(part, TABLE_SEGMENTS, 0); cursor_left(&c);) {
		struct segment segment = { cursor_uleb(&c) };
		u8 flags;

		segment.size = cursor_uleb(&c);
		flags = cursor_u8(&c);
		segment.is_code = flags & SEGMENT_IS_CODE;
		if (flags & SEGMENT_HAS_NAME)
			segment.section = arena_string(&part->info.arena,
						       span_of(cursor_string(&c)));
		vector_add(&part->target.segments, segment);
	}
}

/* Their names stay in the table's one block. */
static void read_symbols(struct index_part *part)
{
	struct cursor names = index_record(part, TABLE_SYMBOL_NAMES, 0);
	struct cursor c = index_record(part, TABLE_SYMBOLS, 0);
	struct symbols *symbols = &part->target.symbols;
	u64 end = 0;

	symbols->room = symbols->count = cursor_count(&c);
	symbols->items = xcalloc(symbols->count, sizeof(*symbols->items));
	vector_for_each(symbol, symbols) {
		u64 flags = cursor_u8(&c);

		symbol->name = cursor_string(&names);
		symbol->kind = flags >> 2;
		symbol->is_global = flags & 1;
		symbol->is_thumb = flags & 2;
		symbol->address = end + cursor_folded(&c);
		symbol->size = cursor_uleb(&c);
		end = symbol->address + symbol->size;
	}
	index_forget(part, TABLE_SYMBOLS);
}

static void load_part(struct index_part *part)
{
	struct target *target = &part->target;

	part->is_loaded = true;
	part->info.ops = &ops;
	part->info.format = "index";
	part->info.unit_count = part->tables[TABLE_UNIT_FILES].record_count;
	part->strings = xcalloc(part->tables[TABLE_STRINGS].record_count, sizeof(*part->strings));
	part->files = xcalloc(part->tables[TABLE_FILES].record_count, sizeof(*part->files));
	target->info = &part->info;
	target->importer = part;
	target->find_obstacles = find_obstacles;
	target->find_code_marks = find_code_marks;
	read_segments(part);
	read_symbols(part);
}

void index_release_part(struct index_part *part)
{
	struct symbols *symbols = &part->target.symbols;
	void *owned[] = { part->strings,
			  part->files,
			  part->spans.items,
			  part->obstacles.items,
			  part->excerpts.items,
			  part->open.positions.items,
			  part->open.shapes.items,
			  part->open.scopes.items,
			  part->open.bounds.items,
			  part->target.segments.items,
			  part->target.obstacles.items,
			  part->target.code_marks.items,
			  symbols->items };

	array_for_each(each, owned, ARRAY_SIZE(owned))
		free(*each);
	symbols_forget(symbols);
	for (int table = 0; table < TABLE_COUNT; table++)
		index_forget(part, table);
	array_for_each(entry, part->info.units.entries, part->info.units.room)
		if (entry->value)
			unit_release(entry->value);
	map_free(&part->info.units);
	map_free(&part->info.types);
	arena_free(&part->info.arena);
}

static struct index_part *part_named(struct index *index, const char *module)
{
	array_for_each(part, index->parts, index->part_count)
		if (module ? part->target.kind == TARGET_MODULE &&
				     !strcmp(part->target.name, module) :
			     part->target.kind == TARGET_KERNEL)
			return part;
	return NULL;
}

const char *index_build_id(struct index *index, const char *module)
{
	struct index_part *part = part_named(index, module);

	return part ? part->target.build_id : NULL;
}

struct target *index_target(struct index *index, const char *module)
{
	struct index_part *part = part_named(index, module);

	if (part && !part->is_loaded)
		load_part(part);
	return part ? &part->target : NULL;
}

void index_list_modules(struct index *index, struct name_list *out)
{
	array_for_each(part, index->parts, index->part_count)
		if (part->target.kind == TARGET_MODULE)
			vector_add(out, part->target.name);
}
