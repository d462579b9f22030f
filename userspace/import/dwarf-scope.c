// SPDX-License-Identifier: GPL-2.0
/* A unit's functions, and the inlined copies and blocks inside them. */
#include "import/dwarf.h"

struct loader {
	struct dwarf *dw;
	struct unit *unit;
	Dwarf_Die *root;
	bool qualifies_names; /* C++ */
	struct map prefixes; /* a declaration's handle to "ns::Class::" */
	VECTOR(Dwarf_Die) sources, copies;
	size_t folded_count;
};

static struct loader loader_for(struct unit *unit)
{
	struct dwarf *dw = dwarf_of(unit->info);

	return (struct loader){ dw, unit, unit_root(dw, unit->number) };
}

/* The arrays double, so they are full whenever their count is a power of 2. */
static void *with_room(struct unit *unit, void *items, size_t count, size_t size)
{
	void *larger;

	if (count & (count - 1))
		return items;
	larger = arena_alloc(&unit->arena, (count * 2 ?: 1) * size);
	return count ? memcpy(larger, items, count * size) : larger;
}

/* An entry of another unit numbers its files by that unit's table. */
static unsigned int declaring_file(struct loader *l, Dwarf_Die *die)
{
	struct unit *unit = l->unit, *other;
	Dwarf_Attribute attribute;
	const char *path = NULL;
	Dwarf_Word file;
	Dwarf_Die root;

	if (!dwarf_attr_integrate(die, DW_AT_decl_file, &attribute) ||
	    dwarf_formudata(&attribute, &file))
		return UINT16_MAX;
	if (attribute.cu == l->root->cu)
		return file;
	if (dwarf_cu_getdwarf(attribute.cu) != l->dw->handle) {
		path = dwarf_decl_file(die);
	} else if (dwarf_cu_die(attribute.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL)) {
		other = debuginfo_unit(unit->info, unit_number_at(l->dw, root.addr));
		unit_load_lines(other);
		path = unit_path(other, file);
	}
	for (size_t i = 0; path && i < unit->file_count; i++)
		if (!strcmp(path_base(unit->files[i].name), path_base(path)) &&
		    (path_ends_with(path, unit_path(unit, i)) ||
		     path_ends_with(unit_path(unit, i), path)))
			return i;
	return UINT16_MAX;
}

static const char *routine_name(struct loader *l, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die) ?: "", *prefix;
	Dwarf_Die declaration = *die;

	if (!l->prefixes.count)
		return name;
	die_follow(die, DW_AT_specification, &declaration);
	prefix = map_get(&l->prefixes, die_handle(&declaration));
	return prefix ? arena_printf(&l->unit->arena, "%s%s", prefix, name) : name;
}

static bool has_code(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

/* Nearly every routine has its own attributes, and one pass over them is twice as quick. */
static int read_own_attribute(Dwarf_Attribute *attribute, void *context)
{
	struct routine *routine = context;
	Dwarf_Word number = 0;
	Dwarf_Die type;

	switch (attribute->code) {
	case DW_AT_specification:
	case DW_AT_abstract_origin:
		return DWARF_CB_ABORT;
	case DW_AT_name:
		routine->name = dwarf_formstring(attribute) ?: "";
		break;
	case DW_AT_decl_file:
		routine->file = dwarf_formudata(attribute, &number) ? UINT16_MAX : number;
		break;
	case DW_AT_decl_line:
		routine->line = dwarf_formudata(attribute, &number) ? 0 : number;
		break;
	case DW_AT_type:
		routine->result = dwarf_formref_die(attribute, &type) ? die_handle(&type) : 0;
		break;
	case DW_AT_low_pc:
	case DW_AT_ranges:
		routine->is_inlined = false;
	}
	return DWARF_CB_OK;
}

static struct routine *add_routine(struct loader *l, Dwarf_Die *die)
{
	struct unit *unit = l->unit;
	struct routine *routine = arena_new(&unit->arena, struct routine, 1);

	*routine = (struct routine){ "", UINT16_MAX, .is_inlined = true };
	if (l->prefixes.count || die->cu != l->root->cu ||
	    dwarf_getattrs(die, read_own_attribute, routine, 0) != 1)
		*routine = (struct routine){
			.name = routine_name(l, die),
			.file = declaring_file(l, die),
			.line = die_number(die, DW_AT_decl_line, 0),
			.result = die_type(die),
			.is_inlined = !has_code(die),
		};
	routine->handle = die_handle(die);
	unit->routines = with_room(unit, unit->routines, unit->routine_count,
				   sizeof(struct routine *));
	unit->routines[unit->routine_count++] = routine;
	return routine;
}

static int compare_handle(const void *handle, const void *routine)
{
	return COMPARE(*(const u64 *)handle, (*(struct routine *const *)routine)->handle);
}

static struct routine *routine_of(struct loader *l, Dwarf_Die *copy)
{
	Dwarf_Die origin = die_origin(copy);
	struct unit *unit = l->unit;
	u64 handle = die_handle(&origin);
	struct routine **found = NULL;

	/* They are in order, but for any that were met only as an origin. */
	if (unit->routine_count)
		found = bsearch(&handle, unit->routines, unit->routine_count,
				sizeof(struct routine *), compare_handle);
	if (found)
		return *found;
	array_for_each(routine, unit->routines, unit->routine_count)
		if ((*routine)->handle == handle)
			return *routine;
	return add_routine(l, &origin);
}

static void read_ranges(struct loader *l, Dwarf_Die *die, struct scope *scope)
{
	VECTOR(struct range) ranges = {};
	Dwarf_Addr base, start, end;
	ptrdiff_t at = 0;

	while ((at = dwarf_ranges(die, at, &base, &start, &end)) > 0)
		if (start <= end && is_code_address(l->dw, start))
			vector_add(&ranges, (struct range){ start, end });
	scope->range_count = ranges.count;
	scope->ranges = vector_settle(&ranges, &l->unit->arena);
}

static void read_entry(struct loader *l, Dwarf_Die *die, struct scope *scope)
{
	Dwarf_Attribute attribute;
	Dwarf_Addr address;

	if (dwarf_attr(die, DW_AT_entry_pc, &attribute) && !dwarf_formaddr(&attribute, &address) &&
	    is_code_address(l->dw, address)) {
		scope->has_entry = true;
		scope->entry.address = address;
		if (dwarf_hasattr(die, DW_AT_GNU_entry_view))
			scope->entry.view = die_number(die, DW_AT_GNU_entry_view, 0);
	} else if (scope->kind == SCOPE_FUNCTION && scope->range_count) {
		/* The first range is the hot part, wherever the cold one is. */
		scope->has_entry = true;
		scope->entry.address = scope->ranges->start;
	}
}

static void read_scope(struct loader *l, Dwarf_Die *die, enum scope_kind kind, struct scope *scope)
{
	*scope = (struct scope){ .kind = kind, .handle = die_handle(die) };
	read_ranges(l, die, scope);
	if (kind == SCOPE_BLOCK)
		return;
	scope->routine = routine_of(l, die);
	read_entry(l, die, scope);
	if (kind == SCOPE_INLINED) {
		scope->routine->is_inlined = true;
		scope->call_file = die_number(die, DW_AT_call_file, UINT16_MAX);
		scope->call_line = die_number(die, DW_AT_call_line, 0);
	}
}

static void read_children(struct loader *l, Dwarf_Die *parent_die, struct scope *parent,
			  unsigned int depth)
{
	struct scope **link = &parent->child;
	Dwarf_Die die;

	die_for_each_child(&die, parent_die) {
		int tag = dwarf_tag(&die);
		struct scope *scope;

		if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)
			continue;
		scope = arena_new(&l->unit->arena, struct scope, 1);
		read_scope(l, &die, tag == DW_TAG_lexical_block ? SCOPE_BLOCK : SCOPE_INLINED,
			   scope);
		scope->parent = parent;
		*link = scope;
		link = &scope->sibling;
		if (depth < DIE_MOST_DEPTH)
			read_children(l, &die, scope, depth + 1);
	}
}

void dwarf_load_children(struct unit *unit, struct scope *function)
{
	struct loader l = loader_for(unit);
	Dwarf_Die die;

	if (die_from_handle(l.dw, function->handle, &die))
		read_children(&l, &die, function, 0);
}

/* gcc describes no code for a function that it found to be the same as another. */
static bool is_folded(Dwarf_Die *die)
{
	return !dwarf_hasattr(die, DW_AT_inline) && !has_code(die);
}

static void note_subprogram(struct loader *l, Dwarf_Die *die, const char *prefix)
{
	if (*prefix)
		map_put(&l->prefixes, die_handle(die), (void *)prefix);
	if (dwarf_hasattr(die, DW_AT_declaration))
		return;
	if (!dwarf_hasattr(die, DW_AT_abstract_origin))
		vector_add(&l->sources, *die);
	if (has_code(die))
		vector_add(&l->copies, *die);
	else
		l->folded_count += !dwarf_hasattr(die, DW_AT_inline);
}

static void find_subprograms(struct loader *l, Dwarf_Die *parent, const char *prefix,
			     unsigned int depth)
{
	void *first = depth || l->qualifies_names ?
			      NULL :
			      map_get(&l->dw->first_subprograms, l->unit->number);
	Dwarf_Die die;
	bool more = first ? die_from_handle(l->dw, (uintptr_t)first, &die) :
			    !dwarf_child(parent, &die);

	for (; more; more = !dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		const char *inner = prefix, *name;

		if (tag == DW_TAG_subprogram)
			note_subprogram(l, &die, prefix);
		if (!l->qualifies_names || depth == DIE_MOST_DEPTH || dwarf_haschildren(&die) <= 0)
			continue;
		/* A lambda's code is in a class inside a function. */
		name = tag == DW_TAG_enumeration_type ? NULL : dwarf_diename(&die);
		if (name)
			inner = arena_printf(&l->unit->arena, "%s%s::", prefix, name);
		find_subprograms(l, &die, inner, depth + 1);
	}
}

static bool has_namespaces(Dwarf_Die *root)
{
	switch (dwarf_srclang(root)) {
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
	case DW_LANG_Rust:
		return true;
	default:
		return false;
	}
}

static int note_style(Dwarf_Attribute *attribute, void *context)
{
	struct unit *unit = context;

	if (attribute->code == DW_AT_GNU_locviews || attribute->code == DW_AT_GNU_entry_view)
		unit->marks_statements = true;
	else if (attribute->code == DW_AT_location &&
		 (attribute->form == DW_FORM_sec_offset || attribute->form == DW_FORM_loclistx))
		unit->is_optimized = true;
	return DWARF_CB_OK;
}

/* Only an optimizing compiler needs location lists, or views. */
static void find_style(struct loader *l)
{
	struct unit *unit = l->unit;
	Dwarf_Attribute attribute;
	const char *producer, *level;
	Dwarf_Die die;

	vector_for_each(copy, &l->copies) {
		die_for_each_child(&die, copy)
			dwarf_getattrs(&die, note_style, unit, 0);
		if (unit->marks_statements || unit->is_optimized)
			break;
	}
	producer = dwarf_formstring(dwarf_attr(l->root, DW_AT_producer, &attribute));
	for (level = producer; level && (level = strstr(level, " -O")); level++)
		unit->is_optimized = level[3] != '0';
	if (unit->is_optimized && producer && !strncmp(producer, "GNU C", 5))
		for (size_t i = 0; i < unit->row_count; i++)
			unit->marks_statements |= unit->rows[i].view > 0;
}

static void add_folded(struct loader *l, Dwarf_Die *die, struct routine *routine)
{
	struct unit *unit = l->unit;
	const struct symbol *symbol = NULL;

	if (!is_folded(die))
		return;
	while ((symbol = symbols_named(&l->dw->target->symbols, routine->name, symbol))) {
		struct range range = { symbol->address, symbol->address + symbol->size };
		size_t row = unit_row_from(unit, range.start);

		if (row == unit->row_count || unit->rows[row].address >= range.end ||
		    unit_function_at(unit, unit->rows[row].address))
			continue;
		unit->functions[unit->function_count++] = (struct scope){
			SCOPE_FUNCTION,
			routine,
			.ranges = arena_copy(&unit->arena, &range, sizeof(range)),
			.range_count = 1,
			.entry.address = range.start,
			.has_entry = true,
			.has_children = true,
			.handle = routine->handle,
		};
		return;
	}
}

static bool has_rows_of_no_function(struct unit *unit)
{
	size_t claimed = 0;

	array_for_each(function, unit->functions, unit->function_count)
		array_for_each(range, function->ranges, function->range_count)
			claimed += rows_in(unit, range).count;
	return claimed != unit->row_count;
}

void dwarf_load_functions(struct unit *unit)
{
	struct loader l = loader_for(unit);

	l.qualifies_names = has_namespaces(l.root);
	find_subprograms(&l, l.root, "", 0);
	find_style(&l);
	vector_for_each(die, &l.sources)
		add_routine(&l, die);
	unit->functions = arena_new(&unit->arena, struct scope, l.copies.count + l.folded_count);
	vector_for_each(die, &l.copies) {
		struct scope *function = &unit->functions[unit->function_count];

		read_scope(&l, die, SCOPE_FUNCTION, function);
		if (!function->range_count)
			continue;
		unit->function_count++;
		/* Only its copies tell of a routine from another unit. */
		function->has_children = l.dw->is_entangled;
		if (function->has_children)
			read_children(&l, die, function, 0);
	}
	if (has_rows_of_no_function(unit))
		for (size_t i = 0; i < l.sources.count; i++)
			add_folded(&l, &l.sources.items[i], unit->routines[i]);
	free(l.sources.items);
	free(l.copies.items);
	map_free(&l.prefixes);
}

/* A copy has the routine's offset in it, which is quick to look for. */
bool dwarf_may_inline(struct unit *unit, const struct scope *function,
		      const struct routine *routine)
{
	struct dwarf *dw = dwarf_of(unit->info);
	Dwarf_Die die, next, origin;
	u32 offset;

	if (dw->is_entangled || !die_from_handle(dw, function->handle, &die) ||
	    !die_from_handle(dw, routine->handle, &origin) || dwarf_siblingof(&die, &next))
		return true;
	offset = dwarf_cuoffset(&origin);
	/* dwz shortens references to one or two bytes. */
	if (offset <= UINT16_MAX && dw->entries.size < DWARF_SMALL)
		return true;
	return bytes_have_offset((struct bytes){ die.addr, (u8 *)next.addr - (u8 *)die.addr },
				 offset, dw->file->big_endian);
}
