// SPDX-License-Identifier: GPL-2.0
/* The sites of source lines: one where each pass through a line starts. */
#include <limits.h>
#include <sys/param.h>

#include "resolve/place.h"
#include "resolve/split.h"

static const char early_note[] = "not a statement: the compiler may run this code early";
static const char side_note[] = "not a statement: hit on the path that needs its code";

/* One line, in one unit. */
struct line_rows {
	struct unit *unit;
	const struct routine *routine;
	VECTOR(const struct row *) rows;
	bool is_loose; /* they are not statements */
	enum split split;
	const char *only; /* the routine that is meant, if a macro may define others on the line */
};

/* One line, in one function. */
struct line_code {
	bool is_loose;
	enum mark_order order;
	struct flow flow;
	struct copies copies;
	const struct row *sample;
	struct mark_list pieces;
};

static bool is_same_line(const struct line_code *code, const struct row *row)
{
	return row->line == code->sample->line &&
	       unit_same_file(code->flow.unit, row->file, code->sample->file);
}

static struct scope *owner_of(struct line_code *code, const struct row *row)
{
	struct scope *copy;

	if (code->is_loose && code->copies.scopes.count)
		return copies_holding(&code->copies, row_position(row));
	if (code->copies.scopes.count)
		return copies_owner(&code->copies, row_position(row));
	/* Text that was included into a function's body is of no routine. */
	copy = scope_copy(scope_innermost(code->flow.function, row->address, true));
	return code->copies.routine ? NULL : copy;
}

/* clang starts no row at a loop's test if the code before the loop is of the same line. */
static u64 loop_test_inside(struct flow *flow, const struct row *row)
{
	const struct scope *function = function_branches(flow->unit, flow->function);
	size_t next = unit_row_from(flow->unit, row->address + 1);
	u64 end = next < flow->unit->row_count ? flow->unit->rows[next].address : 0;

	array_for_each(back, function->branches, function->branch_count) {
		const struct branch *test;

		if (back->target <= row->address || back->target >= end || back->next <= end)
			continue;
		test = function_branch_from(flow->unit, flow->function, back->target + 1);
		if (test->flow == FLOW_BRANCH && test->next <= end)
			return back->target;
	}
	return 0;
}

static void find_pieces(struct target *target, struct line_code *code, const struct line_rows *line)
{
	vector_for_each(row, &line->rows) {
		struct mark piece = { row_position(*row), .role = MARK_PICKED };

		if (!scope_contains(code->flow.function, (*row)->address) ||
		    split_is_entry(target, &code->copies, *row))
			continue;
		piece.scope = owner_of(code, *row);
		if (split_marks_call(target, line->split, &code->copies, piece.scope))
			continue;
		vector_add(&code->pieces, piece);
		if (line->unit->marks_statements || line->is_loose)
			continue;
		piece.at = (struct position){ loop_test_inside(&code->flow, *row) };
		if (piece.at.address)
			vector_add(&code->pieces, piece);
	}
}

static bool is_start_of_part(const struct line_code *code, const struct row *row)
{
	return split_is_inlined_entry(&code->copies, row) ||
	       (code->order == MARKS_CONTINUED && split_is_heading(code->copies.routine, row));
}

/*
 * Statements of the functions that a line calls are inside its pass. Those of
 * its own routine end it, and so do those of its caller.
 */
static void mark_outside(struct line_code *code, struct scope *call, struct mark_list *marks)
{
	function_for_each_row(row, code->flow.unit, code->flow.function)
		if (!is_same_line(code, row) &&
		    (!code->copies.routine || copies_have_row(&code->copies, row)) &&
		    !is_start_of_part(code, row))
			vector_add(marks, (struct mark){ row_position(row) });
	if (code->copies.routine)
		mark_caller(&code->flow, call, marks);
}

static struct scope *call_of(const struct line_code *code, const struct mark *piece)
{
	return code->copies.routine ? copies_outermost(&code->copies, piece->scope) : piece->scope;
}

static void add_picked(struct search *s, struct line_code *code, const struct mark_list *marks)
{
	vector_for_each(mark, marks) {
		struct site site;

		if (!mark_is_picked(mark))
			continue;
		site = site_of_mark(s->target, &code->flow, mark);
		site.path = unit_path(site.unit, code->sample->file);
		site.line = code->sample->line;
		if (code->is_loose)
			site.note = flow_is_side_block(&code->flow, mark->at.address) ? side_note :
											early_note;
		if (code->copies.routine && !mark->scope)
			site.function = code->copies.routine->name;
		if (!s->options->no_inlines || scope_copy(site.scope) == site.outer)
			vector_add(s->out, site);
	}
}

/* Picks among the pieces of one call, and takes them off the list. */
static void add_call(struct search *s, struct line_code *code, bool all_calls)
{
	struct scope *call = call_of(code, code->pieces.items);
	struct mark_list marks = {};
	size_t left = 0;

	vector_for_each(piece, &code->pieces) {
		if (all_calls || call_of(code, piece) == call)
			vector_add(&marks, *piece);
		else
			code->pieces.items[left++] = *piece;
	}
	code->pieces.count = left;
	if (marks.count > 1 || code->order == MARKS_CONTINUED)
		mark_outside(code, call, &marks);
	passes_pick(&code->flow, &marks, code->order);
	add_picked(s, code, &marks);
	free(marks.items);
}

static bool has_unknown_owner(const struct mark_list *pieces)
{
	vector_for_each(piece, pieces)
		if (!piece->scope)
			return true;
	return false;
}

static bool has_copy_named(const struct copies *copies, const char *name)
{
	vector_for_each(copy, &copies->scopes)
		if (!strcmp((*copy)->routine->name, name))
			return true;
	return !copies->scopes.count;
}

static void add_in_function(struct search *s, const struct line_rows *line, struct scope *function)
{
	struct line_code code = { line->is_loose, .flow = { line->unit, function },
				  .sample = *line->rows.items };
	bool all_calls;

	code.copies = copies_of(&code.flow, line->routine);
	if (split_continues_line(s->target, line->split, &code.copies))
		code.order = MARKS_CONTINUED;
	else if (line->unit->marks_statements && !line->is_loose)
		code.order = MARKS_IN_ORDER;
	if (!line->only || has_copy_named(&code.copies, line->only))
		find_pieces(s->target, &code, line);
	/* Each call starts on the line of the routine's name, which parts them too. */
	all_calls = has_unknown_owner(&code.pieces) && line->unit->marks_statements &&
		    line->routine && code.sample->line != line->routine->line;
	while (code.pieces.count)
		add_call(s, &code, all_calls);
	free(code.pieces.items);
	copies_free(&code.copies);
	flow_free(&code.flow);
}

/* Assembly has lines but no functions. */
static void add_bare(struct search *s, struct unit *unit, const struct row *row, bool is_first)
{
	struct site site = site_at(s->target, row->address);

	site.path = unit_path(unit, row->file);
	site.line = row->line;
	if (is_first || s->out->items[s->out->count - 1].symbol != site.symbol)
		vector_add(s->out, site);
}

static void add_rows(struct search *s, struct line_rows *line)
{
	struct unit *unit = line->unit;
	size_t before = s->out->count;
	bool *is_done;

	unit_load_functions(unit);
	line->routine = unit_routine_of(unit, line->rows.items[0]->file, line->rows.items[0]->line);
	if (!line->is_loose)
		line->split = split_at_line(s->target, unit, line->routine, line->rows.items,
					    line->rows.count);
	is_done = xcalloc(unit->function_count, sizeof(*is_done));
	vector_for_each(row, &line->rows) {
		struct scope *function = unit_function_at(unit, (*row)->address);

		if (!function &&
		    (!line->routine || symbols_code_at(&s->target->symbols, (*row)->address)))
			add_bare(s, unit, *row, s->out->count == before);
		if (!function || is_done[function - unit->functions])
			continue;
		is_done[function - unit->functions] = true;
		add_in_function(s, line, function);
	}
	free(is_done);
}

/*
 * clang has no row for a line whose only code is that of an inlined call, such as
 * rcu_read_lock(). This makes one for each piece of such a call.
 */
static void find_inlined_calls(struct line_rows *line, const char *path, unsigned int number)
{
	struct unit *unit = line->unit;

	unit_load_functions(unit);
	if (unit->marks_statements)
		return;
	array_for_each(function, unit->functions, unit->function_count) {
		struct scope *root = function_children(unit, function);

		for (struct scope *call = root; call; call = scope_next(root, call)) {
			if (call->kind != SCOPE_INLINED || call->call_line != number ||
			    strcmp(unit_path(unit, call->call_file), path) != 0)
				continue;
			array_for_each(range, call->ranges, call->range_count) {
				struct row row = { range->start, number, call->call_file };

				vector_add(&line->rows,
					   arena_copy(&unit->arena, &row, sizeof(row)));
			}
		}
	}
}

static void add_in_unit(struct search *s, const struct source *source, struct line_use use,
			bool is_loose)
{
	struct unit *unit = use.unit;
	struct line_rows line = { unit, .is_loose = is_loose };

	if (use.line == source->first_line)
		line.only = source->function;
	(is_loose ? unit_load_loose_rows : unit_load_lines)(unit);
	array_for_each(row, is_loose ? unit->loose_rows : unit->rows,
		       is_loose ? unit->loose_row_count : unit->row_count)
		if (row->line == use.line && !strcmp(unit_path(unit, row->file), source->path))
			vector_add(&line.rows, row);
	if (is_loose && !line.rows.count)
		find_inlined_calls(&line, source->path, use.line);
	if (line.rows.count)
		add_rows(s, &line);
	free(line.rows.items);
}

static void add_lines(struct search *s, const struct source *source, unsigned int first,
		      unsigned int last)
{
	size_t count;
	const struct line_use *all = source_uses(source, first, last, &count);

	array_for_each(use, all, count)
		if (!search_is_hopeless(s))
			add_in_unit(s, source, *use, false);
}

/* Units with no statement this near do not have the line's function. */
#define NEARBY_LINES 100

/* For a line that has no statement in any unit. */
static void add_loose_line(struct search *s, const struct source *source, unsigned int line)
{
	struct map tried = {};
	size_t count;
	const struct line_use *nearby = source_uses(source, line - MIN(line, NEARBY_LINES), line,
						    &count);

	array_for_each(use, nearby, count) {
		if (!map_get(&tried, use->unit->number))
			add_in_unit(s, source, (struct line_use){ line, use->unit }, true);
		map_put(&tried, use->unit->number, use->unit);
	}
	map_free(&tried);
}

static int compare_lines(const void *a, const void *b)
{
	return COMPARE(*(const unsigned int *)a, *(const unsigned int *)b);
}

/* With repeats, and lines that are statements in other units. */
static void list_loose_lines(const struct source *source, unsigned int first, unsigned int last,
			     struct line_list *out)
{
	struct map listed = {};
	size_t count;
	const struct line_use *nearby = source_uses(source, first - MIN(first, NEARBY_LINES), last,
						    &count);

	array_for_each(use, nearby, count) {
		struct unit *unit = use->unit;

		if (map_get(&listed, unit->number))
			continue;
		map_put(&listed, unit->number, unit);
		unit_load_loose_rows(unit);
		array_for_each(row, unit->loose_rows, unit->loose_row_count)
			if (row->line >= first && row->line <= last &&
			    !strcmp(unit_path(unit, row->file), source->path))
				vector_add(out, row->line);
	}
	map_free(&listed);
	array_sort(out->items, out->count, compare_lines);
}

static bool is_side_line(struct target *target, const struct source *source, unsigned int line)
{
	struct site_options options = {};
	struct site_list sites = {};
	struct search trial = { target, .options = &options, .out = &sites };
	bool is_exact;
	size_t statements;

	source_uses(source, line, line, &statements);
	if (!statements)
		add_loose_line(&trial, source, line);
	is_exact = sites.count;
	vector_for_each(site, &sites)
		is_exact &= site->note == side_note;
	free(sites.items);
	return is_exact;
}

void source_side_lines(struct target *target, const struct source *source, unsigned int first,
		       unsigned int last, struct line_list *out)
{
	struct line_list loose = {};

	list_loose_lines(source, first, MIN(last, source->end_line), &loose);
	vector_for_each(line, &loose)
		if ((line == loose.items || *line != line[-1]) &&
		    is_side_line(target, source, *line))
			vector_add(out, *line);
	free(loose.items);
	array_sort(out->items, out->count, compare_lines);
}

static void add_side_lines(struct search *s, const struct source *source, unsigned int first,
			   unsigned int last)
{
	struct line_list lines = {};

	source_side_lines(s->target, source, first, last, &lines);
	vector_for_each(line, &lines)
		add_loose_line(s, source, *line);
	free(lines.items);
}

static void print_line(struct text *out, const struct source *source, unsigned int line)
{
	text_string(out, out->len ? " and " : "");
	if (source->function)
		text_printf(out, "%s:%u (line %u)", source->function, line - source->first_line,
			    line);
	else
		text_printf(out, "%s:%u", source->path, line);
}

static int refuse_no_code(struct search *s, const struct source *source, unsigned int first)
{
	char buffer[sizeof(s->why->advice)];
	struct text nearest = text_in(buffer, sizeof(buffer));
	unsigned int before = 0, after = 0;
	struct line_list lines = {};

	source_lines(source, &lines);
	vector_for_each(line, &lines) {
		if (*line < first)
			before = *line;
		else if (*line > first && !after)
			after = *line;
	}
	free(lines.items);
	if (before)
		print_line(&nearest, source, before);
	if (after)
		print_line(&nearest, source, after);
	refusef(s->why, ERR_NO_LINE, s->point->whole.p, "%s:%u%s", source->path, first,
		first > source->last_line ? ", which is past the function's last statement" : "");
	if (nearest.len)
		return refusal_advise(s->why, "the nearest with code %s %s",
				      before && after ? "are" : "is", buffer);
	return refusal_advise(s->why, "the compiler kept no code of it");
}

/* The one routine whose name is on the line. A macro may define several. */
static const struct routine *routine_named_on(const struct source *source, unsigned int line)
{
	const struct routine *found = NULL;
	size_t count;
	const struct line_use *next = source_uses(source, line, source->last_line, &count);

	if (!count)
		return NULL;
	unit_load_functions(next->unit);
	array_for_each(routine, next->unit->routines, next->unit->routine_count) {
		if ((*routine)->line != line ||
		    strcmp(unit_path(next->unit, (*routine)->file), source->path) != 0)
			continue;
		if (found)
			return NULL;
		found = *routine;
	}
	return found;
}

/* The line of a function's name stands for its entry, as FUNC:0 does. */
static void add_entry(struct search *s, const struct source *source, unsigned int line)
{
	const struct routine *routine = routine_named_on(source, line);
	struct spec_point point = { POINT_FUNCTION, s->point->whole,
				    .source = span_of(source->path) };
	struct search entry = { s->target, &point, s->options, s->out, s->why };

	if (routine)
		point.function = span_of(routine->name);
	else if (source->function && line == source->first_line)
		point.function = span_of(source->function);
	if (point.function.len)
		find_function_sites(&entry);
}

static int add_range(struct search *s, const struct source *source)
{
	u64 base = s->point->kind == POINT_RELATIVE_LINES ? source->first_line : 0;
	unsigned int first = MIN(base + s->point->line, UINT_MAX);
	unsigned int last = MIN(base + s->point->last_line, source->end_line);
	bool is_single = s->point->line == s->point->last_line;

	if (is_single)
		add_entry(s, source, first);
	if (!s->out->count)
		add_lines(s, source, first, MIN(last, source->last_line));
	if (!is_single && !search_is_hopeless(s))
		add_side_lines(s, source, first, last);
	if (!s->out->count && is_single && first <= source->end_line)
		add_loose_line(s, source, first);
	return s->out->count ? 0 : refuse_no_code(s, source, first);
}

static int add_matching(struct search *s, const struct source *source)
{
	struct line_list lines = {};
	int err = source_match(source, s->options->source_folder, s->point->pattern, &lines,
			       s->why);

	vector_for_each(line, &lines) {
		size_t before = s->out->count;

		add_lines(s, source, *line, *line);
		if (s->out->count == before)
			add_loose_line(s, source, *line);
	}
	if (!err && !s->out->count && lines.count) {
		err = refuse_no_code(s, source, *lines.items);
	} else if (!err && !s->out->count) {
		refusef(s->why, ERR_NO_LINE, s->point->pattern.p, "no line of %s matches",
			source->function ?: source->path);
		err = refusal_advise(s->why,
				     "a pattern must match the whole line: put * at its ends");
	}
	free(lines.items);
	return err;
}

int find_line_sites(struct search *s)
{
	struct source source;
	int err = source_find(s->target, s->point, &source, s->why);

	if (err)
		return err;
	err = s->point->kind == POINT_PATTERN ? add_matching(s, &source) : add_range(s, &source);
	source_free(&source);
	return err;
}
