// SPDX-License-Identifier: GPL-2.0
/* From names to the entries and units that define them. */
#include "import/dwarf.h"

/* Making a table of all routines costs about as much as this many searches. */
#define SEARCHES 8

/* One name of one kind; or all, if name is NULL. */
struct query {
	struct dwarf *dw;
	struct arena *arena;
	enum name_kind kind;
	const char *name;
	definition_visitor *visit;
	void *context;
	struct definition found;
	bool has_found, is_done;
};

static int kind_of(int tag)
{
	switch (tag) {
	case DW_TAG_variable:
		return NAME_VARIABLE;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
		return NAME_STRUCT;
	case DW_TAG_union_type:
		return NAME_UNION;
	case DW_TAG_enumeration_type:
		return NAME_ENUM;
	case DW_TAG_typedef:
	case DW_TAG_base_type:
		return NAME_TYPEDEF;
	default:
		return -1;
	}
}

static bool wants(const struct query *q, enum name_kind kind)
{
	return !q->name || q->kind == kind;
}

static const char *wanted_name(const struct query *q, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die);

	return name && (!q->name || !strcmp(name, q->name)) ? name : NULL;
}

/* A declared variable will do, unless its definition follows in the unit. */
static void report(struct query *q, const struct definition *found)
{
	if (q->visit) {
		q->visit(q->context, found);
		return;
	}
	q->is_done = !found->variable.is_external;
	if (q->is_done || !q->has_found)
		q->found = *found;
	q->has_found = true;
}

static void examine_enumerators(struct query *q, Dwarf_Die *type)
{
	Dwarf_Die die;

	die_for_each_child(&die, type) {
		struct definition found = {
			NAME_ENUMERATOR,
			{ wanted_name(q, &die), die_handle(type) },
		};

		if (!found.variable.name)
			continue;
		found.value = die_number(&die, DW_AT_const_value, 0);
		report(q, &found);
	}
}

static void examine(struct query *q, Dwarf_Die *die)
{
	int kind = kind_of(dwarf_tag(die));
	struct definition found = { kind };

	if (kind == NAME_ENUM && wants(q, NAME_ENUMERATOR))
		examine_enumerators(q, die);
	if (kind < 0 || !wants(q, kind) ||
	    (kind != NAME_VARIABLE && dwarf_hasattr(die, DW_AT_declaration)))
		return;
	found.variable = (struct variable){ wanted_name(q, die), die_handle(die) };
	if (!found.variable.name)
		return;
	if (kind == NAME_VARIABLE)
		found.variable = dwarf_variable(q->dw, q->arena, die);
	report(q, &found);
}

static void examine_children(struct query *q, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die, imported;

	die_for_each_child(&die, parent) {
		int tag = dwarf_tag(&die);

		if (depth && tag == DW_TAG_namespace)
			examine_children(q, &die, depth - 1);
		else if (depth && tag == DW_TAG_imported_unit &&
			 die_follow(&die, DW_AT_import, &imported))
			examine_children(q, &imported, depth - 1);
		else
			examine(q, &die);
		if (q->is_done)
			return;
	}
}

static void examine_unit(struct query *q, size_t unit)
{
	examine_children(q, unit_root(q->dw, unit), 6);
}

static bool examine_mention(void *query, size_t unit, Dwarf_Die *top)
{
	struct query *q = query;

	examine(q, top);
	if (q->has_found && !q->is_done)
		examine_unit(q, unit);
	return q->has_found;
}

static void examine_all(struct query *q)
{
	if (dwarf_search(q->dw, q->name, examine_mention, q))
		return;
	for (size_t i = 0; i < dwarf_unit_count(q->dw) && !q->has_found; i++)
		examine_unit(q, i);
}

bool dwarf_lookup(struct debuginfo *info, struct unit *unit, enum name_kind kind, const char *name,
		  struct definition *out)
{
	struct dwarf *dw = dwarf_of(info);
	struct query *q;
	char key[512];

	snprintf(key, sizeof(key), "%zu %d %s", unit ? unit->number + 1 : 0, kind, name);
	q = map_get_name(&dw->definitions, key);
	if (!q) {
		q = arena_new(&info->arena, struct query, 1);
		*q = (struct query){ dw, &info->arena, kind, name };
		if (unit)
			examine_unit(q, unit->number);
		else if (kind != NAME_FUNCTION)
			examine_all(q);
		map_put_name(&dw->definitions, arena_string(&info->arena, span_of(key)), q);
	}
	*out = q->found;
	return q->has_found;
}

void dwarf_each_definition(struct unit *unit, definition_visitor *visit, void *context)
{
	struct query q = { dwarf_of(unit->info), &unit->arena, .visit = visit, .context = context };

	examine_unit(&q, unit->number);
}

/* The name of a function that the entry defines, or NULL. */
static const char *defined_routine(Dwarf_Die *die)
{
	if (dwarf_tag(die) != DW_TAG_subprogram || dwarf_hasattr(die, DW_AT_declaration))
		return NULL;
	return dwarf_diename(die);
}

static void note_routines(struct dwarf *dw, size_t unit, Dwarf_Die *parent, unsigned int depth)
{
	Dwarf_Die die;

	die_for_each_child(&die, parent) {
		int tag = dwarf_tag(&die);
		const char *name = tag == DW_TAG_inlined_subroutine ? dwarf_diename(&die) :
								      defined_routine(&die);

		if (name)
			note_unit(dw, &dw->routine_units, name, unit);
		dw->has_templates |= name && strchr(name, '<');
		if (depth < DIE_MOST_DEPTH &&
		    (tag == DW_TAG_namespace ||
		     (dw->is_entangled && (name || tag == DW_TAG_lexical_block))))
			note_routines(dw, unit, &die, depth + 1);
	}
}

static struct map *routine_table(struct dwarf *dw)
{
	if (!dw->routine_units.count)
		for (size_t i = 0; i < dwarf_unit_count(dw); i++)
			note_routines(dw, i, unit_root(dw, i), 0);
	return &dw->routine_units;
}

struct routine_query {
	const char *name;
	struct map wanted; /* unit numbers */
};

static bool mark_defining_unit(void *query, size_t unit, Dwarf_Die *top)
{
	struct routine_query *q = query;
	const char *name = defined_routine(top);

	if (name && glob_matches(span_of(q->name), span_of(name)))
		map_put(&q->wanted, unit, q);
	return false;
}

static void mark_noted(const struct number_list *noted, struct map *wanted)
{
	if (noted)
		vector_for_each(unit, noted)
			map_put(wanted, *unit, wanted);
}

static void mark_matching(struct dwarf *dw, struct span glob, struct map *wanted)
{
	struct map *table = routine_table(dw);

	/* Entries have a template's arguments in its name. */
	if (!span_is_glob(glob) && !dw->has_templates) {
		mark_noted(map_get_name(table, glob.p), wanted);
		return;
	}
	array_for_each(entry, table->entries, table->room)
		if (entry->value &&
		    (glob_matches(glob, span_of(entry->name)) ||
		     span_equal(glob, span_between(entry->name, strchrnul(entry->name, '<')))))
			mark_noted(entry->value, wanted);
}

void dwarf_units_of_routine(struct debuginfo *info, const char *glob, struct unit_list *out)
{
	struct dwarf *dw = dwarf_of(info);
	struct routine_query q = { glob };

	/* An entry has only the last part of a C++ name. */
	while (strstr(q.name, "::"))
		q.name = strstr(q.name, "::") + 2;
	if (dw->routine_units.count || ++dw->routine_searches > SEARCHES ||
	    !dwarf_search(dw, q.name, mark_defining_unit, &q))
		mark_matching(dw, span_of(q.name), &q.wanted);
	for (size_t i = 0; i < dwarf_unit_count(dw); i++)
		if (map_get(&q.wanted, i))
			vector_add(out, debuginfo_unit(info, i));
	map_free(&q.wanted);
}

void dwarf_each_routine_name(struct debuginfo *info, name_visitor *visit, void *context)
{
	struct map *table = routine_table(dwarf_of(info));

	array_for_each(entry, table->entries, table->room)
		if (entry->value)
			visit(context, entry->name);
}
