// SPDX-License-Identifier: GPL-2.0
/* The lines of each unit, and the units of each source file. */
#include "import/line-program.h"

/* Making a table of all files costs about as much as this many searches. */
#define SEARCHES 3

/* A kernel's source tree is the one that its integer types come from. */
static const char *find_root(struct unit *unit)
{
	static const char *const marks[] = { "/include/uapi/asm-generic/int-ll64.h",
					     "/include/linux/types.h" };

	if (dwarf_of(unit->info)->target->kind == TARGET_PROGRAM)
		return unit->folder;
	for (size_t i = 0; i < unit->file_count; i++) {
		array_for_each(mark, marks, ARRAY_SIZE(marks)) {
			struct span path;

			if (strcmp(path_base(unit->files[i].name), path_base(*mark)))
				continue;
			path = span_of(unit_full_path(unit, i));
			if (!span_ends(path, *mark))
				continue;
			path.len -= strlen(*mark);
			return arena_string(&unit->arena, path);
		}
	}
	return unit->folder;
}

static const char *root_string(Dwarf_Die *root, unsigned int name)
{
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr(root, name, &found)) ?: "";
}

static u64 program_of(struct dwarf *dw, size_t unit)
{
	return die_number(unit_root(dw, unit), DW_AT_stmt_list, ~0ULL);
}

static bool open_program(struct unit *unit, struct line_program *p)
{
	struct dwarf *dw = dwarf_of(unit->info);
	struct cursor section = cursor_in(dw->lines, dw->file->big_endian);

	cursor_bytes(&section, program_of(dw, unit->number));
	if (!line_program_take(dw, &section, p))
		return false;
	/* A partial unit borrows another's program, for its files alone. */
	if (dwarf_tag(unit_root(dw, unit->number)) != DW_TAG_compile_unit)
		p->code.at = p->code.end;
	return true;
}

void dwarf_load_lines(struct unit *unit)
{
	Dwarf_Die *root = unit_root(dwarf_of(unit->info), unit->number);
	struct bookmark_list bookmarks = {};
	struct file_list files = {};
	struct line_program p;
	struct row *rows;

	unit->folder =
		path_clean(arena_string(&unit->arena, span_of(root_string(root, DW_AT_comp_dir))));
	if (!open_program(unit, &p))
		return;
	line_program_files(&p, &files);
	unit->file_count = files.count;
	unit->files = vector_settle(&files, &unit->arena);
	unit->root = find_root(unit);
	rows = line_program_rows(&p, false, &unit->row_count, &bookmarks);
	unit->bookmark_count = bookmarks.count;
	unit->bookmarks = vector_settle(&bookmarks, &unit->arena);
	unit->rows = arena_copy(&unit->arena, rows, unit->row_count * sizeof(*rows));
	free(rows);
}

static u64 line_key(const struct row *row)
{
	return (u64)row->file << 32 | row->line;
}

void dwarf_load_loose_rows(struct unit *unit)
{
	struct map has_statement = {};
	size_t count, kept = 0;
	struct line_program p;
	struct row *rows;
	u64 last = 0;

	if (!open_program(unit, &p))
		return;
	array_for_each(row, unit->rows, unit->row_count)
		map_put(&has_statement, line_key(row), row);
	rows = line_program_rows(&p, true, &count, NULL);
	for (size_t i = 0; i < count; i++) {
		struct row row = rows[i];

		/* An instruction is of the last row at its address. */
		if (i + 1 < count && rows[i + 1].address == row.address)
			continue;
		row.view = VIEW_LAST;
		if (line_key(&row) != last && !map_get(&has_statement, line_key(&row)))
			rows[kept++] = row;
		last = line_key(&row);
	}
	unit->loose_rows = arena_copy(&unit->arena, rows, kept * sizeof(*rows));
	unit->loose_row_count = kept;
	free(rows);
	map_free(&has_statement);
}

bool dwarf_line_at(struct unit *unit, u64 address, struct row *out)
{
	struct line_program p;
	size_t after;

	unit_load_lines(unit);
	after = lower_bound(unit->bookmarks, unit->bookmark_count, state.address, address + 1);
	return after && open_program(unit, &p) &&
	       line_program_row_at(&p, &unit->bookmarks[after - 1], address, out);
}

/*
 * Programs are nearly always in the order of their units, one to each. Asking
 * every unit for its own would take longer than the rest of a query.
 */
static size_t unit_of_program(struct dwarf *dw, u64 offset, size_t position)
{
	size_t count = dwarf_unit_count(dw);

	/* dwz's partial units borrow the programs of others. */
	if (position < count && program_of(dw, position) == offset &&
	    dwarf_tag(unit_root(dw, position)) == DW_TAG_compile_unit)
		return position;
	if (!dw->program_units.count)
		for (size_t i = 0; i < count; i++)
			if (dwarf_tag(unit_root(dw, i)) == DW_TAG_compile_unit)
				map_put(&dw->program_units, program_of(dw, i), unit_root(dw, i));
	return (Dwarf_Die *)(map_get(&dw->program_units, offset) ?: dw->roots.items + count) -
	       dw->roots.items;
}

/* Most files give a unit only types. Rows of any but the first need a switch to it. */
static bool may_have_rows(const struct line_program *p, size_t file)
{
	u8 switch_to[] = { DW_LNS_set_file, file < 0x80 ? file : file | 0x80 };
	const u8 *at = p->code.at;

	if (file <= 1)
		return true;
	while (at < p->code.end && (at = memchr(at + 1, switch_to[1], p->code.end - at - 1)))
		if (at[-1] == switch_to[0])
			return true;
	return false;
}

/* Notes the units that have a file of this name, or of any if it is NULL. */
static void survey_files(struct dwarf *dw, const char *base, struct map *out)
{
	struct cursor section = cursor_in(dw->lines, dw->file->big_endian);
	struct file_list files = {};
	struct line_program p;

	for (size_t position = 0; cursor_left(&section); position++) {
		u64 offset = section.at - dw->lines.data;
		size_t unit = SIZE_MAX;

		if (!line_program_take(dw, &section, &p))
			continue;
		line_program_files(&p, &files);
		vector_for_each(file, &files) {
			const char *name = path_base(file->name);

			if ((base && (*name != *base || strcmp(name, base) != 0)) ||
			    !may_have_rows(&p, file - files.items))
				continue;
			if (unit == SIZE_MAX)
				unit = unit_of_program(dw, offset, position);
			if (unit < dwarf_unit_count(dw))
				note_unit(dw, out, name, unit);
		}
	}
	free(files.items);
	elf_file_forget(dw->file, dw->lines);
}

void dwarf_units_of_file(struct debuginfo *info, const char *base, struct unit_list *out)
{
	struct dwarf *dw = dwarf_of(info);
	struct map one = {}, *map = &dw->file_units;

	if (!map->count && ++dw->file_searches <= SEARCHES)
		map = &one;
	if (!map->count)
		survey_files(dw, map == &one ? base : NULL, map);
	add_noted_units(dw, map_get_name(map, base), out);
	map_free(&one);
}

void dwarf_each_file_name(struct debuginfo *info, name_visitor *visit, void *context)
{
	struct dwarf *dw = dwarf_of(info);

	if (!dw->file_units.count)
		survey_files(dw, NULL, &dw->file_units);
	array_for_each(entry, dw->file_units.entries, dw->file_units.room)
		if (entry->value)
			visit(context, entry->name);
}
