// SPDX-License-Identifier: GPL-2.0
/* The files, rows, routines, functions, branches and frames of an index's units. */
#include <sys/param.h>

#include "import/index-reader.h"

struct row_list {
	struct row *items;
	size_t count, room;
};

static struct source_file file_numbered(struct index_part *part, u64 number)
{
	struct source_file *file;
	struct cursor c;

	if (number >= part->tables[TABLE_FILES].record_count)
		return (struct source_file){ NULL, "?", "?" };
	file = &part->files[number];
	if (!file->name) {
		c = index_record(part, TABLE_FILES, number);
		file->folder = index_string(part, cursor_uleb(&c));
		file->path = file->name =
			arena_string(&part->info.arena,
				     span_between((const char *)c.at, (const char *)c.end));
	}
	return *file;
}

static void read_files(struct unit *unit)
{
	struct cursor c = record_of(unit, TABLE_UNIT_FILES);
	u8 flags = cursor_u8(&c);
	u64 number = 0;

	unit->folder = unit->root = "";
	unit->marks_statements = flags & 1;
	unit->is_optimized = flags & 2;
	unit->file_count = cursor_count(&c);
	unit->files = arena_new(&unit->arena, struct source_file, unit->file_count);
	array_for_each(file, unit->files, unit->file_count) {
		number += cursor_uleb(&c);
		*file = file_numbered(part_of(unit->info), number);
	}
}

static u16 file_among(struct unit *unit, u64 number)
{
	const char *name = file_numbered(part_of(unit->info), number).name;

	array_for_each(file, unit->files, unit->file_count)
		if (file->name == name)
			return file - unit->files;
	return UINT16_MAX;
}

static void read_routines(struct unit *unit)
{
	struct index_part *part = part_of(unit->info);
	struct cursor c = record_of(unit, TABLE_UNIT_ROUTINES);
	u64 fresh = 0;

	unit->routine_count = cursor_count(&c);
	unit->routines = arena_new(&unit->arena, struct routine *, unit->routine_count);
	for (size_t i = 0; i < unit->routine_count; i++) {
		struct cursor own = index_record(part, TABLE_ROUTINES,
						 cursor_reference(&c, &fresh));
		struct routine *routine = arena_new(&unit->arena, struct routine, 1);

		routine->name = index_string(part, cursor_uleb(&own)) ?: "";
		routine->file = file_among(unit, cursor_uleb(&own) - 1);
		routine->line = cursor_uleb(&own);
		routine->result = cursor_uleb(&own);
		routine->is_inlined = cursor_u8(&own);
		routine->handle = i;
		unit->routines[i] = routine;
	}
}

struct row_reader {
	struct unit *unit;
	struct cursor files, lines;
	u32 *last_line; /* by file */
	u64 file;
	struct row_list rows;
};

static struct row_reader rows_of(struct unit *unit, enum index_table files, enum index_table lines)
{
	return (struct row_reader){ unit, record_of(unit, files), record_of(unit, lines),
				    arena_new(&unit->arena, u32, unit->file_count) };
}

static inline void read_row(struct row_reader *r, struct position at, bool changes_file)
{
	r->file = changes_file ? cursor_uleb(&r->files) : r->file;
	if (r->file >= r->unit->file_count)
		return;
	r->last_line[r->file] += cursor_folded(&r->lines);
	vector_add(&r->rows, (struct row){ at.address, r->last_line[r->file], r->file, at.view });
}

static struct row_list read_rows(struct unit *unit)
{
	struct row_reader r = rows_of(unit, TABLE_ROW_FILES, TABLE_ROW_LINES);
	struct position at = {};

	for (struct cursor c = record_of(unit, TABLE_POSITIONS); cursor_left(&c);) {
		unsigned int flags = index_next_position(&c, &at);

		if (flags & POSITION_HAS_ROW)
			read_row(&r, at, flags & POSITION_CHANGES_FILE);
	}
	return r.rows;
}

/* Which rows an excerpt is about: a range of lines for each file. */
static struct range *lines_wanted(struct unit *unit, const struct excerpt *excerpt)
{
	struct range *lines = xcalloc(unit->file_count, sizeof(*lines));

	for (size_t i = 0; excerpt->file && i < unit->file_count; i++)
		if (!strcmp(path_base(unit->files[i].name), excerpt->file))
			lines[i].end = UINT32_MAX;
	array_for_each(each, unit->routines, excerpt->routine ? unit->routine_count : 0)
		if ((*each)->file < unit->file_count && !strcmp((*each)->name, excerpt->routine))
			lines[(*each)->file] = (struct range){ (*each)->line,
							       unit_routine_end(unit, *each) };
	return lines;
}

/* Whether the function has one of those rows. With keep, it marks all of its own there. */
static bool visit_rows(const struct scope *function, const struct row_list *rows,
		       const struct range *lines, bool *keep)
{
	array_for_each(range, function->ranges, function->range_count) {
		size_t i = lower_bound(rows->items, rows->count, address, range->start);

		for (; i < rows->count && rows->items[i].address < range->end; i++) {
			const struct row *row = &rows->items[i];

			if (keep)
				keep[i] = true;
			else if (row->line >= lines[row->file].start &&
				 row->line <= lines[row->file].end)
				return true;
		}
	}
	return false;
}

static bool has_copy(struct unit *unit, const struct scope *function, const char *name)
{
	array_for_each(each, unit->routines, name ? unit->routine_count : 0)
		if (!strcmp((*each)->name, name) &&
		    (function->routine == *each || index_may_inline(unit, function, *each)))
			return true;
	return false;
}

/* Drops the functions that the excerpt is not about, and their rows. */
static void cut_excerpt(struct unit *unit, const struct excerpt *excerpt, struct row_list *rows)
{
	struct range *lines = lines_wanted(unit, excerpt);
	bool *keep = xcalloc(rows->count, sizeof(*keep));
	size_t kept = 0;

	array_for_each(function, unit->functions, unit->function_count) {
		if (!visit_rows(function, rows, lines, NULL) &&
		    !has_copy(unit, function, excerpt->routine))
			continue;
		visit_rows(function, rows, lines, keep);
		unit->functions[kept++] = *function;
	}
	unit->function_count = kept;
	kept = 0;
	vector_for_each(row, rows)
		if (keep[row - rows->items] ||
		    (row->line >= lines[row->file].start && row->line <= lines[row->file].end))
			rows->items[kept++] = *row;
	rows->count = kept;
	free(keep);
	free(lines);
}

/* The ranges of the functions that an excerpt drops must not stay in its unit's arena. */
static void read_functions(struct unit *unit, const struct excerpt *excerpt, struct row_list *rows)
{
	VECTOR(struct scope) functions = {};
	const struct open_unit *open;
	struct arena scratch = {};

	read_routines(unit);
	open = index_open_scopes(unit);
	vector_for_each(flat, &open->scopes)
		if (!flat->depth && flat->range_count)
			vector_add(&functions,
				   index_scope(unit, flat - open->scopes.items, &scratch));
	unit->functions = functions.items;
	unit->function_count = functions.count;
	if (excerpt)
		cut_excerpt(unit, excerpt, rows);
	functions.count = unit->function_count;
	vector_for_each(function, &functions)
		function->ranges = arena_copy(&unit->arena, function->ranges,
					      function->range_count * sizeof(*function->ranges));
	unit->functions = vector_settle(&functions, &unit->arena);
	unit->has_functions = true;
	arena_free(&scratch);
}

void index_load_lines(struct unit *unit)
{
	struct row_list rows;

	read_files(unit);
	rows = read_rows(unit);
	if (excerpt_of(unit))
		read_functions(unit, excerpt_of(unit), &rows);
	unit->row_count = rows.count;
	unit->rows = vector_settle(&rows, &unit->arena);
}

void index_load_functions(struct unit *unit)
{
	read_functions(unit, NULL, NULL);
}

void index_load_loose_rows(struct unit *unit)
{
	const struct open_unit *open = index_open_positions(unit);
	struct row_reader r = rows_of(unit, TABLE_LOOSE_FILES, TABLE_LOOSE_LINES);
	u64 position = 0;

	for (struct cursor c = record_of(unit, TABLE_LOOSE_STEPS); cursor_left(&c);) {
		u64 code = cursor_uleb(&c);

		position += code >> 1;
		read_row(&r, (struct position){ index_position(open, position).address, VIEW_LAST },
			 code & 1);
	}
	unit->loose_row_count = r.rows.count;
	unit->loose_rows = vector_settle(&r.rows, &unit->arena);
}

bool index_hoist_at(struct unit *unit, struct scope *function, struct position at,
		    struct hoist *out)
{
	struct position each = {};

	for (struct cursor c = record_of(unit, TABLE_HOISTS); cursor_left(&c);) {
		each.address += cursor_folded(&c);
		each.view = cursor_uleb(&c);
		out->guarded = cursor_folded(&c);
		out->guarded += out->guarded ? each.address : 0;
		out->writes = cursor_uleb(&c);
		if (!position_compare(each, at))
			return true;
	}
	return false;
}

static void read_lead_ins(struct unit *unit, struct scope *function)
{
	const struct open_unit *open = index_open_positions(unit);
	VECTOR(struct lead_in) all = {};
	u64 position = 0;

	for (struct cursor c = record_of(unit, TABLE_LEAD_INS); cursor_left(&c);) {
		struct lead_in lead_in;

		position += cursor_folded(&c);
		lead_in.next = index_position(open, position).address;
		lead_in.size = cursor_u8(&c);
		lead_in.writes = cursor_uleb(&c);
		lead_in.copy_of = cursor_u8(&c);
		if (scope_contains(function, lead_in.next - 1))
			vector_add(&all, lead_in);
	}
	function->lead_in_count = all.count;
	function->lead_ins = vector_settle(&all, &unit->arena);
}

/* The unit's branches are in one list, and a function's are those that end in it. */
void index_load_branches(struct unit *unit, struct scope *function)
{
	const struct open_unit *open = index_open_positions(unit);
	struct cursor c = record_of(unit, TABLE_BRANCHES),
		      targets = record_of(unit, TABLE_BRANCH_TARGETS);
	VECTOR(struct branch) branches = {};
	u64 position = 0;

	while (cursor_left(&c)) {
		u64 code = cursor_uleb(&c), distance = code & 4 ? cursor_folded(&targets) : 0;
		struct branch branch = { .flow = (code & 3) + FLOW_BRANCH };

		position += code >> 3;
		branch.next = index_position(open, position).address;
		branch.target = code & 4 ? index_position(open, position + distance).address : 0;
		if (scope_contains(function, branch.next - 1))
			vector_add(&branches, branch);
	}
	function->branch_count = branches.count;
	function->branches = vector_settle(&branches, &unit->arena);
	read_lead_ins(unit, function);
}

bool index_frame_rule(struct unit *unit, u64 address, struct frame_rule *out)
{
	const struct open_unit *open = index_open_positions(unit);
	struct cursor steps = record_of(unit, TABLE_FRAME_STEPS),
		      rules = record_of(unit, TABLE_FRAME_RULES);
	u64 position = 0, reg = 0;

	while (cursor_left(&steps)) {
		position += cursor_uleb(&steps);
		out->end = index_position(open, position).address;
		if (out->end > address)
			return reg;
		reg = cursor_uleb(&rules);
		out->reg = reg - 1;
		out->offset = reg ? (s64)cursor_folded(&rules) : 0;
	}
	return false;
}
