// SPDX-License-Identifier: GPL-2.0
/* The sites of FUNC: one where each call of it starts. */
#include <sys/param.h>

#include "resolve/place.h"
#include "resolve/split.h"

#define MOST_NAME 1024

/* "b::f" also names "a::b::f", and "f" every "f<T>". */
static bool routine_matches(const struct routine *routine, struct span function)
{
	for (const char *name = routine->name; name; name = strstr(name, "::")) {
		name += strspn(name, ":");
		if (span_is(function, name) || glob_matches(function, span_of(name)) ||
		    span_equal(function, span_between(name, strchrnul(name, '<'))))
			return true;
	}
	return false;
}

void routines_named(struct target *target, const struct spec_point *point, struct routine_list *out)
{
	struct debuginfo *info = target->info;
	struct unit_list units = {};
	char glob[MOST_NAME];

	if (!info || !info->ops->units_of_routine)
		return;
	snprintf(glob, sizeof(glob), "%.*s", SPAN_ARGS(point->function));
	info->ops->units_of_routine(info, glob, &units);
	vector_for_each(each, &units) {
		struct unit *unit = *each;

		unit_load_functions(unit);
		array_for_each(routine, unit->routines, unit->routine_count)
			if (routine_matches(*routine, point->function) &&
			    (!point->source.len ||
			     source_names_file(point->source, unit, (*routine)->file)))
				vector_add(out, (struct named_routine){ unit, *routine });
	}
	free(units.items);
}

static bool symbol_is_named(const struct symbol *symbol, struct span function)
{
	return symbol_is_code(symbol) && span_is(function, symbol->name);
}

/* The symbol itself, or a clone of it. */
bool symbol_matches(const struct symbol *symbol, struct span function)
{
	const char *name = symbol->name;

	if (*name != *function.p && !strchr("*?[\\", *function.p))
		return false;
	if (symbol_is_named(symbol, function))
		return true;
	return symbol->kind == SYMBOL_FUNCTION && glob_matches(function, symbol_stem(name)) &&
	       !symbol_is_fragment(name) && !symbol_is_padding(name);
}

static void add_call(struct search *s, struct site site)
{
	site.is_call = true;
	vector_add(s->out, site);
}

static void add_symbol(struct search *s, const struct symbol *symbol)
{
	struct site site = site_of_symbol(s->target, symbol);
	const struct spec_point *point = s->point;

	if (point->source.len && (!site.outer || !source_names_file(point->source, site.unit,
								    site.outer->routine->file)))
		return;
	add_call(s, site);
}

static void add_exact_symbols(struct search *s)
{
	const struct symbol *symbol = NULL;
	char name[MOST_NAME];

	snprintf(name, sizeof(name), "%.*s", SPAN_ARGS(s->point->function));
	for (unsigned int nth = 1; (symbol = symbols_named(&s->target->symbols, name, symbol));
	     nth++)
		if (symbol_is_code(symbol) && (!s->point->nth || s->point->nth == nth))
			add_symbol(s, symbol);
}

static void add_matching_symbols(struct search *s)
{
	vector_for_each(symbol, &s->target->symbols)
		if (symbol_matches(symbol, s->point->function) &&
		    !symbol_is_named(symbol, s->point->function) && !search_is_hopeless(s))
			add_symbol(s, symbol);
}

static void add_out_of_line(struct search *s, struct unit *unit, struct scope *function)
{
	const struct symbol *symbol = symbols_code_at(&s->target->symbols, function->entry.address);
	struct site site = symbol ? site_of_symbol(s->target, symbol) : (struct site){};

	/* Each call of a part has passed the entry of the rest already. */
	if (symbol && symbol_is_fragment(symbol->name))
		return;
	if (site.outer != function)
		site = site_at(s->target, function->entry.address);
	site.function = function->routine->name;
	add_call(s, site);
}

/* With no entry to go by, a call may start wherever control enters its code. */
static void mark_ways_in(struct flow *flow, struct scope *copy, struct mark_list *marks)
{
	struct scope *function = function_branches(flow->unit, flow->function);
	struct mark piece = { .role = MARK_PICKED, .scope = copy };

	array_for_each(range, copy->ranges, copy->range_count) {
		piece.at.address = range->start;
		if (range->start < range->end)
			vector_add(marks, piece);
	}
	array_for_each(branch, function->branches, function->branch_count) {
		piece.at.address = branch->target;
		if (scope_contains(copy, branch->target) && !scope_contains(copy, branch->next - 1))
			vector_add(marks, piece);
	}
	function_for_each_row(row, flow->unit, function)
		if (!scope_contains(copy, row->address))
			vector_add(marks, (struct mark){ row_position(row) });
}

static void add_inlined(struct search *s, struct flow *flow, const struct routine *routine,
			const struct mark *mark)
{
	struct site site = site_of_mark(s->target, flow, mark);

	site.scope = mark->scope;
	site.function = routine->name;
	site.path = unit_path(flow->unit, routine->file);
	site.line = routine->line;
	add_call(s, site);
}

/* A caller can be split in the middle of a call, whose second half then has no entry. */
static bool continues_call(struct search *s, struct flow *flow, const struct scope *copy)
{
	const struct scope *part = scope_copy(copy->parent);

	while (part->kind == SCOPE_INLINED && !part->has_entry && !scope_is_inlined_part(part)) {
		copy = part;
		part = scope_copy(part->parent);
	}
	if (part->kind == SCOPE_INLINED)
		return scope_is_inlined_part(part) && scope_contains(copy, part->entry.address);
	if (!split_is_part(s->target, part))
		return false;
	function_for_each_row(row, flow->unit, part)
		if (row->line == copy->call_line &&
		    unit_same_file(flow->unit, row->file, copy->call_file))
			return false;
	return true;
}

static bool has_statement(const struct copies *copies, const struct scope *copy)
{
	array_for_each(range, copy->ranges, copy->range_count) {
		struct row_span all = rows_in(copies->flow->unit, range);

		array_for_each(row, all.rows, all.count)
			if (copies_have_row(copies, row))
				return true;
	}
	return false;
}

static void add_by_ranges(struct search *s, const struct copies *copies, struct scope *copy)
{
	struct flow *flow = copies->flow;
	bool is_marked = flow->unit->marks_statements;
	/* As when gcc merges two calls, and has hoisted some of one onto every path. */
	bool is_remnant = is_marked && !has_statement(copies, copy);
	struct mark_list marks = {};
	struct site *site;

	if (is_marked && continues_call(s, flow, copy))
		return;
	mark_ways_in(flow, copy, &marks);
	passes_pick(flow, &marks, MARKS_MINGLED);
	vector_for_each(mark, &marks) {
		if (!mark_is_picked(mark))
			continue;
		if (is_marked)
			mark->at.view = VIEW_LAST;
		add_inlined(s, flow, copy->routine, mark);
		site = &s->out->items[s->out->count - 1];
		if (is_remnant)
			site->skipped = "the compiler left only stray instructions of this call";
		else if (is_marked)
			site_add_note(site, "the call's start is unmarked: this is its first code");
	}
	free(marks.items);
}

/* Whether a statement on the line of the routine's name can only be its entry. */
static bool name_line_is_entry(const struct copies *copies)
{
	const struct flow *flow = copies->flow;
	bool has_body = false;

	vector_for_each(copy, &copies->scopes)
		if ((*copy)->routine != copies->routine)
			return false;
	function_for_each_row(row, flow->unit, flow->function)
		has_body |= row->line != copies->routine->line && copies_have_row(copies, row);
	return has_body && flow->unit->marks_statements;
}

static bool is_known_entry(const struct copies *copies, const struct row *row)
{
	vector_for_each(copy, &copies->scopes)
		if ((*copy)->has_entry && (*copy)->entry.address == row->address &&
		    ((*copy)->entry.view == row->view || (*copy)->kind == SCOPE_FUNCTION))
			return true;
	return false;
}

static bool is_call(const struct copies *copies, const struct scope *copy)
{
	return copy->kind == SCOPE_INLINED && copy->routine == copies->routine &&
	       !scope_is_inlined_part(copy);
}

/* Entries that gcc duplicated, as when it unrolls a loop, or lost. */
static void find_unnamed_entries(struct copies *copies, struct mark_list *found)
{
	struct flow *flow = copies->flow;

	if (!name_line_is_entry(copies))
		return;
	function_for_each_row(row, flow->unit, flow->function) {
		struct mark mark = { row_position(row), .role = MARK_PICKED };

		if (row->line != copies->routine->line || !copies_have_row(copies, row) ||
		    is_known_entry(copies, row))
			continue;
		mark.scope = copies_owner(copies, mark.at);
		if (mark.scope ? is_call(copies, mark.scope) :
				 flow->function->routine != copies->routine)
			vector_add(found, mark);
	}
}

/* A duplicate can be on the same path as the first, with nothing of the caller between. */
static void add_copy(struct search *s, const struct copies *copies, struct scope *copy,
		     const struct mark_list *unnamed)
{
	struct flow *flow = copies->flow;
	struct mark_list marks = {};

	if (copy->has_entry && scope_contains(flow->function, copy->entry.address))
		vector_add(&marks,
			   (struct mark){ copy->entry, .role = MARK_PICKED, .scope = copy });
	vector_for_each(mark, unnamed)
		if (mark->scope == copy)
			vector_add(&marks, *mark);
	if (!marks.count)
		add_by_ranges(s, copies, copy);
	if (marks.count > 1)
		mark_caller(flow, copy, &marks);
	passes_pick(flow, &marks, MARKS_IN_ORDER);
	vector_for_each(mark, &marks)
		if (mark_is_picked(mark))
			add_inlined(s, flow, copy->routine, mark);
	free(marks.items);
}

static void add_inlined_copies(struct search *s, struct flow *flow, const struct routine *routine)
{
	struct copies copies = copies_of(flow, routine);
	struct mark_list unnamed = {};

	if (copies.scopes.count)
		find_unnamed_entries(&copies, &unnamed);
	vector_for_each(copy, &copies.scopes)
		if (is_call(&copies, *copy))
			add_copy(s, &copies, *copy, &unnamed);
	vector_for_each(mark, &unnamed)
		if (!mark->scope)
			add_inlined(s, flow, routine, mark);
	free(unnamed.items);
	copies_free(&copies);
}

static void add_routine(struct search *s, struct unit *unit, const struct routine *routine)
{
	bool inlines = routine->is_inlined && !s->options->no_inlines && !s->point->has_offset;
	typeof(unit->info->ops->may_inline) may_inline = unit->info->ops->may_inline;

	array_for_each(function, unit->functions, unit->function_count) {
		struct flow flow = { unit, function };

		if (function->routine == routine)
			add_out_of_line(s, unit, function);
		if (inlines &&
		    (function->has_children || !may_inline || may_inline(unit, function, routine)))
			add_inlined_copies(s, &flow, routine);
		flow_free(&flow);
	}
}

/* An x86 kernel decodes the function itself. An index knows the pools and the statements. */
static bool can_check_offset(struct target *target, const struct symbol *symbol, u64 address)
{
	struct unit *unit;

	if (target->arch->alignment == 1 || target_bytes(target, address).size ||
	    address == symbol->address || target_code_kind(target, address) == CODE_WORDS)
		return true;
	unit = debuginfo_unit_at(target->info, address);
	return unit && unit_row_from(unit, address) != unit_row_from(unit, address + 1);
}

static int check_boundary(struct search *s, const struct symbol *symbol, u64 address)
{
	struct range around;

	if (symbol->size && address - symbol->address >= symbol->size) {
		refusef(s->why, ERR_BAD_POINT, s->point->whole.p, "%s is %u bytes long",
			symbol->name, symbol->size);
		return refusal_advise(s->why, "give a smaller offset");
	}
	if (!symbol->size)
		symbol = symbols_code_at(&s->target->symbols, address) ?: symbol;
	if (s->target->kind != TARGET_PROGRAM && target_code_kind(s->target, address) == CODE_DATA)
		return refusef(s->why, ERR_NOT_BOUNDARY, s->point->whole.p,
			       "it is a constant among the instructions");
	around = target_instruction_at(s->target, symbol->address, address);
	if (around.start != address)
		return refusef(s->why, ERR_NOT_BOUNDARY, s->point->whole.p,
			       "the nearest are %s+%llu and +%llu", symbol->name,
			       around.start - symbol->address, around.end - symbol->address);
	if (!can_check_offset(s->target, symbol, address))
		return refusef(s->why, ERR_NO_DEBUGINFO, s->point->whole.p,
			       "only the code of %s can show that an instruction starts there",
			       s->target->name);
	return 0;
}

static int refuse_several(struct search *s)
{
	char buffer[sizeof(s->why->detail)];
	struct text list = text_in(buffer, sizeof(buffer));

	vector_for_each(site, s->out)
		text_printf(&list, "%s%s%s%s", list.len ? ", " : "",
			    site->symbol ? site->symbol->name : site->function,
			    site->path ? "@" : "", site->path ?: "");
	return refusef(s->why, ERR_AMBIGUOUS_SYMBOL, s->point->function.p, "%s", buffer);
}

/* An offset means something in only one copy of the code. */
static int apply_offset(struct search *s)
{
	struct site *site = s->out->items;
	u64 address = site->address + s->point->offset;
	int err = 0;

	vector_for_each(other, s->out)
		if (other->address != site->address)
			return refuse_several(s);
	if (site->symbol)
		err = check_boundary(s, site->symbol, address);
	if (err)
		return err;
	*site = site_at(s->target, address);
	s->out->count = 1;
	return 0;
}

static int refuse_no_site(struct search *s, const struct routine_list *routines)
{
	struct debuginfo *info = s->target->info;

	if (s->point->source.len && (!info || !info->ops->units_of_routine))
		return refuse_no_debuginfo(s->target, s->point->whole.p, s->why);
	if (!routines->count)
		return refuse_unknown(s->target, s->point, s->why);
	refusef(s->why, ERR_NO_FUNCTION, s->point->function.p, "%.*s %s",
		SPAN_ARGS(s->point->function),
		s->options->no_inlines || s->point->has_offset ? "has only inlined copies" :
								 "left no code");
	return refusal_advise(s->why, "probe a line of its caller");
}

/* It counts symbols, which takes a moment; finding each one's sites takes a minute. */
static int check_glob_size(struct search *s)
{
	size_t limit = s->target->kind == TARGET_PROGRAM ? DEFAULT_MAX_PROBES :
							   SPEC_MAX_GLOB_FUNCTIONS;
	size_t count = 0;

	limit = MAX(limit, s->options->max_probes);
	vector_for_each(symbol, &s->target->symbols) {
		count += symbol_matches(symbol, s->point->function);
		if (count > limit) {
			refusef(s->why, ERR_TOO_MANY, s->point->whole.p,
				"%zu functions in one glob", limit);
			return refusal_advise(s->why, "narrow it");
		}
	}
	return 0;
}

int find_function_sites(struct search *s)
{
	const struct spec_point *point = s->point;
	bool is_glob = span_is_glob(point->function);
	struct routine_list routines = {};
	int err = is_glob && !point->source.len ? check_glob_size(s) : 0;

	if (err)
		return err;
	add_exact_symbols(s);
	if (!s->out->count || !(s->options->symbols_only || point->has_offset || point->nth)) {
		if (!s->options->symbols_only && !point->nth)
			routines_named(s->target, point, &routines);
		if (is_glob || (!routines.count && !s->options->symbols_only && !point->nth))
			add_matching_symbols(s);
	}
	vector_for_each(named, &routines)
		if (!search_is_hopeless(s))
			add_routine(s, named->unit, named->routine);
	if (!s->out->count)
		err = refuse_no_site(s, &routines);
	else if (point->offset)
		err = apply_offset(s);
	free(routines.items);
	return err;
}
