// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "resolve/place.h"

/* gcc's description of an arm64 function leaves out the nops for ftrace. */
#define MOST_PADDING 12

struct arena site_texts;

void site_add_note(struct site *site, const char *note)
{
	site->note = site->note ? arena_printf(&site_texts, "%s; %s", site->note, note) : note;
}

static size_t most_sites(const struct search *s)
{
	return s->options->max_probes ?: DEFAULT_MAX_PROBES;
}

/* Repeats and skipped sites are still to be taken off the count. */
bool search_is_hopeless(const struct search *s)
{
	return s->out->count / 3 > most_sites(s) + 1000;
}

struct scope *function_of_symbol(struct target *target, const struct symbol *symbol,
				 struct unit **unit)
{
	unsigned int most = target->arch == &arch_arm64 ? MOST_PADDING : 0;

	/* Backwards, as an address that no unit has is slow to look for. */
	for (int skip = (int)most; skip >= 0; skip -= 4) {
		u64 address = symbol->address + skip;
		struct scope *function;

		if (skip && skip >= symbol->size)
			continue;
		*unit = debuginfo_unit_at(target->info, address);
		function = *unit ? unit_function_at(*unit, address) : NULL;
		if (function && function->entry.address - symbol->address <= most)
			return function_children(*unit, function);
	}
	*unit = NULL;
	return NULL;
}

static const char *function_name(const struct symbol *symbol)
{
	return symbol ? arena_string(&site_texts, symbol_stem(symbol->name)) : NULL;
}

static bool is_mangled(const struct target *target, const struct symbol *symbol)
{
	return target->kind == TARGET_PROGRAM && strncmp(symbol->name, "_Z", 2) == 0;
}

/* Its function jumps to such a piece, with its frame already on the stack. */
static bool is_cold_piece(const struct symbol *symbol)
{
	return strstr(symbol->name, ".cold");
}

static void find_line(struct site *site)
{
	size_t after = unit_row_from(site->unit, site->address + 1);
	const struct row *row = after ? &site->unit->rows[after - 1] : NULL;

	if (row && (!site->outer || scope_contains(site->outer, row->address))) {
		site->path = unit_path(site->unit, row->file);
		site->line = row->line;
	}
}

struct site site_of_symbol(struct target *target, const struct symbol *symbol)
{
	struct site site = {
		.at = { symbol->address },
		.address = symbol->address,
		.symbol = symbol,
		.function = function_name(symbol),
		.is_entry = !is_cold_piece(symbol),
	};

	site.outer = function_of_symbol(target, symbol, &site.unit);
	if (!site.outer)
		return site;
	site.at = site.outer->entry;
	site.scope = site.outer;
	if (is_mangled(target, symbol))
		site.function = site.outer->routine->name;
	site.path = unit_path(site.unit, site.outer->routine->file);
	site.line = site.outer->routine->line;
	/* An assembler describes a function without saying where it is. */
	if (!site.line)
		find_line(&site);
	return site;
}

struct site site_of_mark(struct target *target, struct flow *flow, const struct mark *mark)
{
	struct site site = {
		.at = mark->at,
		.address = mark->at.address,
		.symbol = symbols_code_at(&target->symbols, mark->at.address),
		.unit = flow->unit,
		.outer = flow->function,
	};

	if (mark->scope)
		site.scope = scope_innermost(mark->scope, site.address, false);
	site.function = (mark->scope ?: site.outer)->routine->name;
	if (mark->role == MARK_REPEATS)
		site.note = "one pass can hit this and an earlier site";
	if (site.address != site.outer->entry.address)
		return site;
	site.is_entry = !site.symbol || site.symbol->address == site.address;
	/* Before the nops, the probe can use ftrace; but a loop may come back after them. */
	if (!site.is_entry && site.address - site.symbol->address <= MOST_PADDING &&
	    !function_jumps_to(site.unit, site.outer, site.address)) {
		site.address = site.symbol->address;
		site.is_entry = true;
	}
	return site;
}

struct site site_at(struct target *target, u64 address)
{
	const struct symbol *symbol = symbols_code_at(&target->symbols, address);
	struct site site = { { address, VIEW_LAST }, address, symbol, function_name(symbol) };

	if (symbol && symbol->address == address && !is_cold_piece(symbol)) {
		site = site_of_symbol(target, symbol);
		if (site.outer)
			return site;
	}
	site.unit = debuginfo_unit_at(target->info, address);
	if (!site.unit)
		return site;
	site.outer = unit_function_at(site.unit, address);
	if (site.outer) {
		site.scope = scope_innermost(function_children(site.unit, site.outer), address,
					     true);
		site.is_entry = !symbol && site.outer->entry.address == address;
		if (!symbol || is_mangled(target, symbol))
			site.function = site.outer->routine->name;
	}
	find_line(&site);
	return site;
}

static void print_module_place(struct text *out, struct target *target, const struct site *site)
{
	unsigned int nth;

	if (!site->symbol) {
		text_printf(out, "%s:?", target->name);
		return;
	}
	text_printf(out, "%s:%s", target->name, site->symbol->name);
	nth = symbols_nth(&target->symbols, site->symbol);
	if (nth)
		text_printf(out, "#%u", nth);
	text_printf(out, "+%llu", site->address - site->symbol->address);
}

void site_print_place(struct text *out, struct target *target, const struct site *site)
{
	const struct segment *segment = target_segment(target, site->address);
	const struct symbol *base = site->symbol;
	struct spec_point point = { POINT_ADDRESS, .semaphore = site->semaphore };

	if (target->kind == TARGET_MODULE) {
		print_module_place(out, target, site);
		return;
	}
	point.offset = site->address;
	if (target->kind == TARGET_PROGRAM) {
		point.path = span_of(target->name);
		if (segment)
			point.offset += segment->file_offset - segment->address;
		spec_print_point(out, &point);
		return;
	}
	if (!base || symbols_nth(&target->symbols, base))
		base = target_text_start(target);
	if (base && base->address <= site->address)
		text_printf(out, "%s+%llu", base->name, site->address - base->address);
	else
		spec_print_point(out, &point);
}

static int find_address_site(struct search *s)
{
	const struct segment *segment = target_segment(s->target, s->point->offset);
	struct site site = site_at(s->target, s->point->offset);

	if (segment ? !segment->is_code : !site.symbol) {
		refusef(s->why, ERR_BAD_POINT, s->point->whole.p, "0x%llx is not in the code of %s",
			s->point->offset, s->target->name);
		return refusal_advise(s->why, "name a function and an offset");
	}
	site.semaphore = s->point->semaphore;
	vector_add(s->out, site);
	return 0;
}

/* At one address, the earliest state is the one that was asked for. */
static int compare_sites(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return COMPARE(a->address, b->address)		 ?:
		       COMPARE(a->at.view, b->at.view)	 ?:
		       COMPARE(b->is_entry, a->is_entry) ?:
		       strcmp(a->function ?: "", b->function ?: "");
}

/*
 * Several lines or calls can start at one address, and each is a record. But a
 * symbol and its DWARF, or two aliases, are one site.
 */
static void drop_repeats(struct site_list *sites)
{
	size_t kept = 0;

	array_sort(sites->items, sites->count, compare_sites);
	vector_for_each(site, sites) {
		const struct site *last = kept ? &sites->items[kept - 1] : NULL;

		if (!last || last->address != site->address || last->line != site->line ||
		    scope_copy(last->scope) != scope_copy(site->scope))
			sites->items[kept++] = *site;
	}
	sites->count = kept;
}

static int check_returns(struct search *s)
{
	bool any = false;

	vector_for_each(site, s->out) {
		bool has_return = site->is_entry && site->scope == site->outer;

		any |= has_return;
		if (!has_return && !site->is_call)
			return refuse(s->why, ERR_RETURN_NOT_ENTRY, s->point->whole.p);
		if (!has_return)
			site->skipped = "inlined here, so it has no return";
	}
	return any ? 0 : refuse_span(s->why, ERR_INLINED_RETURN, s->point->function);
}

static int refuse_too_many(struct search *s)
{
	refusef(s->why, ERR_TOO_MANY, s->point->whole.p, "%zu sites", most_sites(s));
	return refusal_advise(s->why, "narrow it, or raise --max-probes");
}

static int check_sites(struct search *s, bool is_return)
{
	const char *reason = NULL;
	size_t usable = 0;

	vector_for_each(site, s->out) {
		if (!site->skipped && s->target->veto)
			site->skipped = s->target->veto(s->target, site->address, is_return);
		usable += !site->skipped;
		reason = reason ?: site->skipped;
	}
	if (usable > most_sites(s))
		return refuse_too_many(s);
	if (usable)
		return 0;
	return refusef(s->why,
		       s->target->kind == TARGET_PROGRAM ? ERR_WOULD_BREAK : ERR_UNSAFE_PLACE,
		       s->point->whole.p, "%s", reason);
}

int sites_find(struct target *target, const struct spec_point *point, bool is_return,
	       const struct site_options *options, struct site_list *out, struct refusal *why)
{
	struct search s = { target, point, options, out, why };
	bool is_exact = point->kind == POINT_ADDRESS || point->has_offset;
	int err;

	if (point->kind == POINT_ADDRESS)
		err = find_address_site(&s);
	else if (point->kind == POINT_FUNCTION)
		err = find_function_sites(&s);
	else
		err = find_line_sites(&s);
	if (!err && search_is_hopeless(&s))
		err = refuse_too_many(&s);
	if (!err && is_return)
		err = check_returns(&s);
	if (err)
		return err;
	sites_avoid_obstacles(target, out, !is_exact);
	drop_repeats(out);
	return check_sites(&s, is_return);
}
