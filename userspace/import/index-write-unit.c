// SPDX-License-Identifier: GPL-2.0
/* Writes a unit, as index-unit.c reads it. */
#include <sys/param.h>

#include "import/index-writer.h"

/* A rule for the frame's address, from here to the next. */
struct frame_step {
	u64 address;
	u32 reg; /* plus 1; 0 if there is no rule */
	s64 offset;
};

struct unit_parts {
	struct unit_draft d;
	u32 number;
	u32 *file_records; /* for each of the unit's files: its record plus 1, or 0 if unused */
	VECTOR(struct definition) definitions;
	VECTOR(struct branch) branches;
	VECTOR(struct lead_in) lead_ins;
	VECTOR(struct frame_step) frames;
};

bool is_bookkeeping(const char *name)
{
	static const char *const prefixes[] = { "__ksymtab_", "__kstrtab", "__crc_", "__UNIQUE_ID",
						"__addressable_" };

	array_for_each(prefix, prefixes, name[0] == '_' ? ARRAY_SIZE(prefixes) : 0)
		if (!strncmp(name, *prefix, strlen(*prefix)))
			return true;
	return false;
}

static void add_position(struct unit_draft *d, struct position at)
{
	/* The format reaches a later view of an address through its first. */
	if (at.view)
		vector_add(&d->positions, (struct position){ at.address });
	vector_add(&d->positions, at);
}

static void add_address(struct unit_draft *d, u64 address)
{
	add_position(d, (struct position){ address });
}

static void gather_variable(struct unit_draft *d, const struct variable *variable)
{
	types_add(&d->types, variable->type);
	array_for_each(location, variable->locations, variable->location_count) {
		if (location->end.address == ADDRESS_MAX)
			continue;
		add_position(d, location->start);
		add_position(d, location->end);
	}
}

static void gather_scope(struct unit_draft *d, struct scope *scope)
{
	size_t kept = 0;

	scope_variables(d->unit, scope);
	array_for_each(variable, scope->variables, scope->variable_count)
		if (variable->is_parameter || !is_bookkeeping(variable->name))
			scope->variables[kept++] = *variable;
	scope->variable_count = kept;
	array_for_each(range, scope->ranges, scope->range_count) {
		add_address(d, range->start);
		add_address(d, range->end);
	}
	if (scope->has_entry)
		add_position(d, scope->entry);
	array_for_each(variable, scope->variables, scope->variable_count)
		gather_variable(d, variable);
	gather_variable(d, &scope->frame_base);
}

static void gather_frames(struct unit_parts *p, struct range range)
{
	struct unit *unit = p->d.unit;
	struct frame_step last = {};
	struct frame_rule rule;

	for (u64 at = range.start; at < range.end; at = MAX(rule.end, at + 1)) {
		struct frame_step step = { at };

		if (unit->info->ops->frame_rule(unit, at, &rule))
			step = (struct frame_step){ at, rule.reg + 1, rule.offset };
		else
			rule.end = at;
		if (step.reg != last.reg || step.offset != last.offset)
			vector_add(&p->frames, step);
		last = step;
	}
	if (last.reg)
		vector_add(&p->frames, (struct frame_step){ range.end });
}

static void gather_definition(void *parts, const struct definition *found)
{
	struct unit_parts *p = parts;

	if (!is_bookkeeping(found->variable.name))
		vector_add(&p->definitions, *found);
}

static int compare_positions(const void *a, const void *b)
{
	return position_compare(*(const struct position *)a, *(const struct position *)b);
}

/* Where one function ends and the next starts, the start wins. */
static int compare_frames(const void *left, const void *right)
{
	const struct frame_step *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(a->reg, b->reg);
}

static void gather(struct unit_parts *p)
{
	struct unit_draft *d = &p->d;
	struct unit *unit = d->unit;

	unit_load_functions(unit);
	unit_load_loose_rows(unit);
	unit->info->ops->each_definition(unit, gather_definition, p);
	vector_for_each(definition, &p->definitions)
		types_add(&d->types, definition->variable.type);
	array_for_each(function, unit->functions, unit->function_count) {
		function_branches(unit, function_children(unit, function));
		array_for_each(branch, function->branches, function->branch_count)
			vector_add(&p->branches, *branch);
		array_for_each(lead_in, function->lead_ins, function->lead_in_count)
			vector_add(&p->lead_ins, *lead_in);
		array_for_each(range, function->ranges, function->range_count)
			gather_frames(p, *range);
	}
	unit_for_each_scope(scope, unit)
		gather_scope(d, scope);
	array_for_each(routine, unit->routines, unit->routine_count)
		types_add(&d->types, (*routine)->result);
	types_settle(&d->types);
	array_sort(p->branches.items, p->branches.count, branch_compare);
	array_sort(p->frames.items, p->frames.count, compare_frames);
}

static void settle_positions(struct unit_parts *p)
{
	struct unit_draft *d = &p->d;
	size_t kept = 0;

	array_for_each(row, d->unit->rows, d->unit->row_count)
		add_position(d, (struct position){ row->address, row->view });
	array_for_each(row, d->unit->loose_rows, d->unit->loose_row_count)
		add_address(d, row->address);
	vector_for_each(lead_in, &p->lead_ins)
		add_address(d, lead_in->next);
	vector_for_each(step, &p->frames)
		add_address(d, step->address);
	vector_for_each(branch, &p->branches) {
		add_address(d, branch->next);
		add_address(d, branch->target ?: branch->next);
	}
	array_sort(d->positions.items, d->positions.count, compare_positions);
	vector_for_each(at, &d->positions)
		if (!kept || position_compare(*at, d->positions.items[kept - 1]))
			d->positions.items[kept++] = *at;
	d->positions.count = kept;
}

static void use_file(struct unit_parts *p, unsigned int file)
{
	struct writer *w = p->d.w;
	struct draft_table *files = &w->tables[TABLE_FILES];
	const char *path, *full;
	size_t above;

	if (file >= p->d.unit->file_count || p->file_records[file])
		return;
	path = unit_path(p->d.unit, file);
	full = unit_full_path(p->d.unit, file);
	above = strlen(full) - strlen(path);
	put_number(&files->bytes,
		   string_number(w, above ? arena_string(&p->d.unit->arena,
							 span_between(full, full + above)) :
					    NULL));
	put_bytes(&files->bytes, path, strlen(path));
	p->file_records[file] = end_unique_record(files) + 1;
}

static int compare_records(const void *a, const void *b)
{
	return COMPARE(*(const u32 *)a, *(const u32 *)b);
}

/* Most of a unit's files give it only types, and are left out. */
static void write_files(struct unit_parts *p)
{
	struct unit_draft *d = &p->d;
	struct unit *unit = d->unit;
	struct buffer *out = column(d, TABLE_UNIT_FILES);
	u32 *records = xcalloc(unit->file_count, sizeof(*records));

	array_for_each(row, unit->rows, unit->row_count)
		use_file(p, row->file);
	for (size_t i = 0; i < unit->file_count; i++)
		if (p->file_records[i])
			number_list_add_once(&name_drafted(d->w, path_base(unit_path(unit, i)))
						      ->file_units,
					     p->number);
	array_for_each(row, unit->loose_rows, unit->loose_row_count)
		use_file(p, row->file);
	array_for_each(routine, unit->routines, unit->routine_count)
		use_file(p, (*routine)->file);
	unit_for_each_scope(scope, unit)
		if (scope->kind == SCOPE_INLINED)
			use_file(p, scope->call_file);
	memcpy(records, p->file_records, unit->file_count * sizeof(*records));
	array_sort(records, unit->file_count, compare_records);
	array_for_each(record, records, unit->file_count)
		if (*record && (!d->file_count || records[d->file_count - 1] != *record))
			records[d->file_count++] = *record;
	put_number(out, unit->is_optimized << 1 | unit->marks_statements);
	put_number(out, d->file_count);
	for (size_t i = 0; i < d->file_count; i++)
		put_number(out, records[i] - (i ? records[i - 1] : 1));
	for (size_t i = 0; i < unit->file_count; i++) {
		u32 *found = bsearch(&p->file_records[i], records, d->file_count, sizeof(*records),
				     compare_records);

		d->file_numbers[i] = found ? found - records : UINT16_MAX;
	}
	free(records);
}

/* Each line is stored as a step from the last of its file. */
struct row_writer {
	struct unit_draft *d;
	enum index_table files, lines;
	u32 *last_line;
	u32 file;
};

/* Returns whether it is of another file than the row before. */
static bool write_row(struct row_writer *r, const struct row *row)
{
	u32 file = r->d->file_numbers[row->file];
	bool changes_file = file != r->file;

	if (changes_file)
		put_number(column(r->d, r->files), file);
	put_folded(column(r->d, r->lines), (s64)row->line - r->last_line[file]);
	r->last_line[file] = row->line;
	r->file = file;
	return changes_file;
}

static void write_position(struct buffer *out, struct position last, struct position at, u64 flags)
{
	u64 step = at.address - last.address;

	if (at.view || (!step && flags & POSITION_IS_VIEW)) {
		put_number(out, (u64)(at.view - last.view) << POSITION_FLAG_BITS |
					POSITION_IS_VIEW | flags);
	} else if (step && step <= UINT32_MAX) {
		put_number(out, step << POSITION_FLAG_BITS | flags);
	} else {
		put_number(out, flags);
		put_number(out, step);
	}
}

/* Most positions have one row. A second is a step of no views, which is no position. */
static void write_rows(struct unit_draft *d)
{
	struct unit *unit = d->unit;
	struct row_writer r = { d, TABLE_ROW_FILES, TABLE_ROW_LINES,
				arena_new(&unit->arena, u32, d->file_count) };
	struct buffer *out = column(d, TABLE_POSITIONS);
	struct position last = {};
	size_t next = 0;

	vector_for_each(at, &d->positions) {
		u64 again = 0;

		for (; next < unit->row_count &&
		       position_compare((struct position){ unit->rows[next].address,
							   unit->rows[next].view },
					*at) <= 0;
		     next++) {
			if (unit->rows[next].file >= unit->file_count)
				continue;
			write_position(out, last, *at,
				       again | POSITION_HAS_ROW |
					       (write_row(&r, &unit->rows[next]) ?
							POSITION_CHANGES_FILE :
							0));
			last = *at;
			again = POSITION_IS_VIEW;
		}
		if (!again)
			write_position(out, last, *at, 0);
		last = *at;
	}
}

static void write_loose_rows(struct unit_draft *d)
{
	struct unit *unit = d->unit;
	struct row_writer r = { d, TABLE_LOOSE_FILES, TABLE_LOOSE_LINES,
				arena_new(&unit->arena, u32, d->file_count) };
	u32 last = 0;

	array_for_each(row, unit->loose_rows, unit->loose_row_count) {
		u32 at = position_number(d, (struct position){ row->address });

		if (row->file >= unit->file_count)
			continue;
		put_number(column(d, TABLE_LOOSE_STEPS),
			   (u64)(at - last) << 1 | write_row(&r, row));
		last = at;
	}
}

/* They are too few to gain from the list of positions. */
static void write_hoists(struct unit_draft *d)
{
	struct buffer *out = column(d, TABLE_HOISTS);
	struct unit *unit = d->unit;
	struct hoist hoist;
	u64 last = 0;

	array_for_each(function, unit->functions, unit->function_count) {
		function_for_each_row(row, unit, function) {
			if (!unit->info->ops->hoist_at(unit, function, row_position(row), &hoist))
				continue;
			put_folded(out, (s64)(row->address - last));
			put_number(out, row->view);
			put_folded(out, hoist.guarded ? (s64)(hoist.guarded - row->address) : 0);
			put_number(out, hoist.guarded ? hoist.writes : 0);
			last = row->address;
		}
	}
}

static void write_routines(struct unit_parts *p)
{
	struct unit_draft *d = &p->d;
	struct buffer *out = column(d, TABLE_ROUTINES);
	u64 fresh = 0;

	put_number(column(d, TABLE_UNIT_ROUTINES), d->unit->routine_count);
	array_for_each(each, d->unit->routines, d->unit->routine_count) {
		const struct routine *routine = *each;

		put_number(out, string_number(d->w, routine->name));
		put_number(out, routine->file < d->unit->file_count ?
					p->file_records[routine->file] :
					0);
		put_number(out, routine->line);
		put_number(out, types_number(&d->types, routine->result));
		put_number(out, routine->is_inlined);
		put_reference(column(d, TABLE_UNIT_ROUTINES), &fresh,
			      end_unique_record(&d->w->tables[TABLE_ROUTINES]));
		number_list_add_once(&name_drafted(d->w, routine->name)->routine_units, p->number);
	}
}

static void write_definitions(struct unit_parts *p)
{
	struct buffer *out = column(&p->d, TABLE_DEFINITIONS);
	u64 fresh = 0;

	vector_for_each(definition, &p->definitions) {
		const struct variable *variable = &definition->variable;
		u32 *first = &name_drafted(p->d.w, variable->name)->first[definition->kind];
		u32 type = types_number(&p->d.types, variable->type);
		bool is_variable = definition->kind == NAME_VARIABLE;

		*first = *first ?: 1 + (is_variable ? p->number : type);
		if (!is_variable && *first == type + 1)
			continue;
		put_number(out, definition->kind << 1 | variable->is_external);
		put_reference(out, &fresh, string_number(p->d.w, variable->name));
		put_number(out, type);
		if (is_variable)
			put_expression(out, variable->location_count == 1 ?
						    variable->locations->expression :
						    (struct bytes){});
	}
}

static void write_flow(struct unit_parts *p)
{
	struct unit_draft *d = &p->d;
	u32 last = 0, at;

	vector_for_each(branch, &p->branches) {
		/* Aliases, and code that the linker folded, are one function. */
		if (branch != p->branches.items && branch->next == branch[-1].next)
			continue;
		at = position_number(d, (struct position){ branch->next });
		put_number(column(d, TABLE_BRANCHES), (u64)(at - last) << 3 |
							      (branch->target != 0) << 2 |
							      (branch->flow - FLOW_BRANCH));
		if (branch->target)
			put_folded(column(d, TABLE_BRANCH_TARGETS),
				   (s64)position_number(d, (struct position){ branch->target }) -
					   at);
		last = at;
	}
	last = 0;
	vector_for_each(lead_in, &p->lead_ins) {
		at = position_number(d, (struct position){ lead_in->next });
		put_folded(column(d, TABLE_LEAD_INS), (s64)at - last);
		put_number(column(d, TABLE_LEAD_INS), lead_in->size);
		put_number(column(d, TABLE_LEAD_INS), lead_in->writes);
		put_number(column(d, TABLE_LEAD_INS), lead_in->copy_of);
		last = at;
	}
}

static void write_frames(struct unit_parts *p)
{
	struct unit_draft *d = &p->d;
	u32 last = 0;

	vector_for_each(step, &p->frames) {
		u32 at = position_number(d, (struct position){ step->address });

		put_number(column(d, TABLE_FRAME_STEPS), at - last);
		put_number(column(d, TABLE_FRAME_RULES), step->reg);
		if (step->reg)
			put_folded(column(d, TABLE_FRAME_RULES), step->offset);
		last = at;
	}
}

/* Assembly has rows and no functions. */
static void note_spans(struct unit_parts *p)
{
	struct unit *unit = p->d.unit;
	struct writer *w = p->d.w;
	const struct scope *holder = NULL;

	array_for_each(function, unit->functions, unit->function_count)
		array_for_each(range, function->ranges, function->range_count)
			vector_add(&w->spans,
				   (struct draft_span){ range->start, range->end, p->number });
	array_for_each(row, unit->rows, unit->row_count) {
		if (!holder || !scope_contains(holder, row->address))
			holder = unit_function_at(unit, row->address);
		if (!holder && unit->info->ops->unit_at(unit->info, row->address) == unit)
			vector_add(&w->spans, (struct draft_span){ row->address, row->address + 1,
								   p->number });
	}
}

void write_unit(struct writer *w, struct unit *unit)
{
	struct unit_parts p = { { w, unit, { w } }, w->tables[TABLE_UNIT_FILES].ends.count };

	gather(&p);
	p.file_records = arena_new(&unit->arena, u32, unit->file_count);
	p.d.file_numbers = arena_new(&unit->arena, u32, unit->file_count);
	settle_positions(&p);
	write_files(&p);
	write_rows(&p.d);
	write_loose_rows(&p.d);
	write_hoists(&p.d);
	write_routines(&p);
	write_scopes(&p.d);
	write_definitions(&p);
	write_flow(&p);
	write_frames(&p);
	note_spans(&p);
	for (int table = TABLE_UNIT_FILES; table < TABLE_COUNT; table++)
		end_record(&w->tables[table]);
	types_free(&p.d.types);
	free(p.d.positions.items);
	free(p.definitions.items);
	free(p.branches.items);
	free(p.lead_ins.items);
	free(p.frames.items);
}
