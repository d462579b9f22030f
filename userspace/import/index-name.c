// SPDX-License-Identifier: GPL-2.0
/* From names to an index's definitions and units. */
#include "import/index-reader.h"

/* Up to this many units are simply loaded whole. */
#define FEW_UNITS 8

/* What one name stands for as one kind of thing. */
struct meaning {
	u64 string;
	u8 kind;
	u8 check; /* some bits of the name's hash */
	struct cursor numbers; /* a type, or a unit, or steps from unit to unit */
};

struct number_set {
	u64 *items;
	size_t count, room;
};

/* previous is all zeroes at first. */
static bool next_meaning(struct cursor *bucket, struct meaning *previous)
{
	u64 code;

	if (!cursor_left(bucket))
		return false;
	previous->string += cursor_uleb(bucket);
	code = cursor_u8(bucket);
	previous->kind = code % NAME_KINDS;
	previous->check = code / NAME_KINDS;
	previous->numbers = cursor_in(cursor_bytes(bucket, cursor_uleb(bucket)), false);
	return !bucket->failed;
}

static bool find_meaning(struct index_part *part, const char *name, int kind, struct meaning *out)
{
	u64 buckets = part->tables[TABLE_NAMES].record_count;
	u32 hash = index_hash(name);
	struct cursor bucket = index_record(part, TABLE_NAMES, buckets ? hash % buckets : 0);

	*out = (struct meaning){};
	while (next_meaning(&bucket, out))
		if (out->kind == kind && out->check == hash >> 29 &&
		    !strcmp(index_string(part, out->string) ?: "", name))
			return true;
	return false;
}

/* The value of an enumerator is in its type. */
static bool define_as_type(struct debuginfo *info, int kind, const char *name, type_id id,
			   struct definition *out)
{
	const struct ctype *type;

	*out = (struct definition){ kind, { name, id } };
	if (kind != NAME_ENUMERATOR)
		return true;
	type = type_get(info, id);
	array_for_each(member, type->members, type->member_count) {
		out->value = member->value;
		if (!strcmp(member->name ?: "", name))
			return true;
	}
	return false;
}

/* A definition as a unit's record has it. */
struct stored {
	u8 kind;
	bool is_external;
	u64 name, fresh_name;
	type_id type;
	struct bytes expression;
};

static bool next_stored(struct cursor *c, struct stored *s)
{
	u8 flags;

	if (!cursor_left(c))
		return false;
	flags = cursor_u8(c);
	s->kind = flags >> 1;
	s->is_external = flags & 1;
	s->name = cursor_reference(c, &s->fresh_name);
	s->type = cursor_uleb(c);
	s->expression = s->kind == NAME_VARIABLE ? index_expression(c) : (struct bytes){};
	return !c->failed && s->kind < NAME_FUNCTION;
}

static bool define(struct debuginfo *info, const struct stored *s, struct definition *out)
{
	struct location *location;

	if (!define_as_type(info, s->kind, index_string(part_of(info), s->name) ?: "", s->type,
			    out))
		return false;
	out->variable.is_external = s->is_external;
	if (!s->expression.size)
		return true;
	location = arena_new(&info->arena, struct location, 1);
	location->end.address = ADDRESS_MAX;
	location->expression.size = s->expression.size;
	location->expression.data = arena_copy(&info->arena, s->expression.data,
					       s->expression.size);
	out->variable.locations = location;
	out->variable.location_count = 1;
	return true;
}

/* A declared variable will do, unless its definition follows. */
static bool lookup_in(struct debuginfo *info, u64 unit, int kind, u64 string,
		      struct definition *out)
{
	struct cursor c = index_record(part_of(info), TABLE_DEFINITIONS, unit);
	struct stored each = {}, found = {};

	while (next_stored(&c, &each))
		if (each.kind == kind && each.name == string &&
		    (!found.name || (found.is_external && !each.is_external)))
			found = each;
	return found.name && define(info, &found, out);
}

/* A unit lists its types and enumerators only where they differ from the first. */
bool index_lookup(struct debuginfo *info, struct unit *unit, enum name_kind kind, const char *name,
		  struct definition *out)
{
	struct meaning meaning;
	u64 first;

	if (kind == NAME_FUNCTION || !find_meaning(part_of(info), name, kind, &meaning))
		return false;
	first = cursor_uleb(&meaning.numbers);
	if (unit || kind == NAME_VARIABLE)
		return lookup_in(info, unit ? index_unit_number(unit) : first, kind, meaning.string,
				 out);
	return define_as_type(info, kind, index_string(part_of(info), meaning.string) ?: "", first,
			      out);
}

void index_each_definition(struct unit *unit, definition_visitor *visit, void *context)
{
	struct cursor c = record_of(unit, TABLE_DEFINITIONS);
	/* The visitor may look up other names, and so replace the record. */
	struct bytes own = { arena_copy(&unit->arena, c.at, cursor_left(&c)), cursor_left(&c) };
	struct definition found;
	struct stored each = {};

	for (c = own.size ? cursor_in(own, false) : c; next_stored(&c, &each);)
		if (define(unit->info, &each, &found))
			visit(context, &found);
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

/* In the order that they are stored in, and not kept, as there are so many. */
static void each_name(struct index_part *part, int kind, name_visitor *visit, void *context)
{
	u64 symbols = part->target.symbols.count;
	struct number_set strings = {};
	char name[512];

	for (u64 i = 0; i < part->tables[TABLE_NAMES].record_count; i++) {
		struct cursor bucket = index_record(part, TABLE_NAMES, i);
		struct meaning meaning = {};

		while (next_meaning(&bucket, &meaning))
			if (meaning.kind == kind && meaning.string)
				vector_add(&strings, meaning.string);
	}
	array_sort(strings.items, strings.count, compare_numbers);
	vector_for_each(string, &strings) {
		struct cursor c = index_record(part, TABLE_STRINGS, *string - symbols - 1);
		struct text text = text_in(name, sizeof(name));

		text_span(&text, span_between((const char *)c.at, (const char *)c.end));
		visit(context, *string <= symbols ? index_string(part, *string) : name);
	}
	free(strings.items);
}

void index_each_routine_name(struct debuginfo *info, name_visitor *visit, void *context)
{
	each_name(part_of(info), NAME_OF_ROUTINE, visit, context);
}

void index_each_file_name(struct debuginfo *info, name_visitor *visit, void *context)
{
	each_name(part_of(info), NAME_OF_FILE, visit, context);
}

struct unit_search {
	struct index_part *part;
	const char *glob;
	struct number_set units;
	u64 string; /* of the last name that matched */
};

static void add_units_named(struct unit_search *s, const char *name, int kind)
{
	struct meaning meaning;
	u64 unit = 0;

	if (!find_meaning(s->part, name, kind, &meaning))
		return;
	s->string = meaning.string;
	while (cursor_left(&meaning.numbers)) {
		unit += cursor_uleb(&meaning.numbers);
		if (unit < s->part->info.unit_count)
			vector_add(&s->units, unit);
	}
}

static void add_if_matching(void *search, const char *name)
{
	struct unit_search *s = search;

	if (glob_matches(span_of(s->glob), span_of(name)))
		add_units_named(s, name, NAME_OF_ROUTINE);
}

static struct unit *excerpt_unit(struct index_part *part, struct excerpt wanted)
{
	size_t at = part->excerpts.count;

	while (at && memcmp(&part->excerpts.items[at - 1], &wanted, sizeof(wanted)) != 0)
		at--;
	if (!at) {
		vector_add(&part->excerpts, wanted);
		at = part->excerpts.count;
	}
	return debuginfo_unit(&part->info, part->info.unit_count + at - 1);
}

/* Hundreds of whole units would not fit in a board's memory. */
static void hand_over(struct unit_search *s, struct excerpt wanted, struct unit_list *out)
{
	bool is_whole = s->units.count <= FEW_UNITS || (!wanted.routine && !wanted.file);

	array_sort(s->units.items, s->units.count, compare_numbers);
	vector_for_each(number, &s->units) {
		wanted.unit = *number;
		if (number == s->units.items || *number != number[-1])
			vector_add(out, is_whole ? debuginfo_unit(&s->part->info, *number) :
						   excerpt_unit(s->part, wanted));
	}
	free(s->units.items);
}

void index_units_of_routine(struct debuginfo *info, const char *glob, struct unit_list *out)
{
	struct unit_search s = { part_of(info), glob };
	struct excerpt wanted = {};

	if (span_is_glob(span_of(glob))) {
		each_name(s.part, NAME_OF_ROUTINE, add_if_matching, &s);
	} else {
		add_units_named(&s, glob, NAME_OF_ROUTINE);
		wanted.routine = index_string(s.part, s.string);
	}
	hand_over(&s, wanted, out);
}

void index_units_of_file(struct debuginfo *info, const char *base, struct unit_list *out)
{
	struct unit_search s = { part_of(info) };

	add_units_named(&s, base, NAME_OF_FILE);
	hand_over(&s, (struct excerpt){ .file = index_string(s.part, s.string) }, out);
}
