// SPDX-License-Identifier: GPL-2.0
/* What a POINT can mean in a program and not in the kernel. */
#include <limits.h>

#include "cmd/program.h"
#include "import/program.h"

#define MOST_NAME 1024

struct quest {
	struct target *target;
	const struct spec_point *point;
	bool is_return;
	const struct site_options *options;
	struct site_list *out;
	struct refusal *why;
	struct symbol_list symbols; /* that the point's function stands for */
};

static u64 offset_of(const struct target *target, u64 address)
{
	program_file_offset(target, address, &address);
	return address;
}

/* The nearest address before this one that surely starts an instruction. */
static u64 known_boundary(struct target *target, u64 address, struct range code)
{
	u64 best = code.start, start;
	bool is_fresh;

	if (program_frame_at(target, address, &start, &is_fresh) && start > best)
		best = start;
	vector_for_each(symbol, &target->symbols)
		if (symbol_is_code(symbol) && symbol->address > best && symbol->address <= address)
			best = symbol->address;
	return best;
}

/* In a stripped program, the unwinding tables still say where each function starts. */
static void find_entry(struct target *target, struct site *site)
{
	bool is_fresh;
	u64 start;

	if (!site->outer && !(site->symbol && site->symbol->size))
		site->is_entry |= program_frame_at(target, site->address, &start, &is_fresh) &&
				  is_fresh && start == site->address;
}

/* A stripped function has no symbol; but a return probe needs only the stack as it was. */
static int check_return_offset(struct quest *q, struct site *site)
{
	const char *at = q->point->whole.p;
	bool is_fresh;
	u64 start;

	if (site->is_entry)
		return 0;
	if (site->outer || (site->symbol && site->symbol->size))
		return refuse(q->why, ERR_RETURN_NOT_ENTRY, at);
	if (!program_frame_at(q->target, site->address, &start, &is_fresh))
		return refusef(q->why, ERR_NO_DEBUGINFO, at,
			       "nothing in %s says that a function starts there", q->target->name);
	site->is_entry = is_fresh && (start == site->address || q->target->arch->entry_frame);
	return site->is_entry ? 0 : refuse(q->why, ERR_RETURN_NOT_ENTRY, at);
}

/* The kernel adds to the two bytes there, in every process. */
static int check_semaphore(struct quest *q)
{
	u64 offset = q->point->semaphore, address;

	if (!offset || (offset % 2 == 0 && program_address(q->target, offset, &address) &&
			!target_segment(q->target, address)->is_code))
		return 0;
	refusef(q->why, ERR_WOULD_BREAK, q->point->whole.p, "0x%llx is no place for a semaphore",
		offset);
	return refusal_advise(q->why, "name the marker: %%sdt_PROVIDER:MARKER");
}

static int find_offset(struct quest *q)
{
	struct target *target = q->target;
	const char *at = q->point->whole.p, *veto;
	struct range code, around;
	struct site site;
	u64 address;

	if (!program_address(target, q->point->offset, &address) ||
	    !program_code_at(target, address, &code)) {
		refusef(q->why, ERR_WOULD_BREAK, at, "offset 0x%llx is not in the code of %s",
			q->point->offset, target->name);
		return refusal_advise(q->why,
				      "give an offset in the file, as objdump -dF shows it");
	}
	veto = target->veto(target, address, q->is_return);
	/* On arm the veto says more; on x86 it cannot be trusted inside an instruction. */
	if (!veto || target->arch->alignment == 1) {
		around = target_instruction_at(target, known_boundary(target, address, code),
					       address);
		if (around.start != address)
			return refusef(q->why, ERR_NOT_BOUNDARY, at,
				       "the nearest are 0x%llx and 0x%llx",
				       offset_of(target, around.start),
				       offset_of(target, around.end));
	}
	if (veto)
		return refusef(q->why, ERR_WOULD_BREAK, at, "%s", veto);
	site = site_at(target, address);
	site.semaphore = q->point->semaphore;
	find_entry(target, &site);
	if (check_semaphore(q) || (q->is_return && check_return_offset(q, &site)))
		return refusal_errno(q->why);
	vector_add(q->out, site);
	return 0;
}

static int refuse_ifunc(struct quest *q, const struct symbol *ifunc)
{
	struct symbol_list found = {};
	char buffer[sizeof(q->why->detail)];
	struct text words = text_in(buffer, sizeof(buffer));

	program_implementations(q->target, ifunc, &found);
	text_printf(&words, "%.*s", SPAN_ARGS(q->point->function));
	vector_for_each(each, &found)
		text_printf(&words, "%s%s", each == found.items ? " picks from " : ", ",
			    (*each)->name);
	refusef(q->why, ERR_IFUNC, q->point->function.p, "%s", buffer);
	if (!found.count)
		refusal_advise(q->why, "install the debug file, which names the implementations");
	free(found.items);
	return refusal_errno(q->why);
}

static void find_named(struct target *target, struct span function, struct symbol_list *out)
{
	const struct symbol *symbol = NULL;
	char name[MOST_NAME];

	snprintf(name, sizeof(name), "%.*s", SPAN_ARGS(function));
	while ((symbol = symbols_named(&target->symbols, name, symbol)))
		if (symbol_is_code(symbol))
			vector_add(out, symbol);
}

/* A point that names just this symbol. */
static struct spec_point point_of_symbol(struct quest *q, const struct symbol *symbol)
{
	struct spec_point point = *q->point;

	point.function = span_of(symbol->name);
	point.source.len = 0;
	point.nth = symbols_nth(&q->target->symbols, symbol) ?: 1;
	return point;
}

/* Adds those of the point's sites that are new and, if like is given, of its source text. */
static int add_sites(struct quest *q, const struct spec_point *point, const struct site *like)
{
	struct site_list found = {};
	int err = sites_find(q->target, point, q->is_return, q->options, &found, q->why);

	vector_for_each(site, &found) {
		bool wanted = !err && (!like || (site->line == like->line &&
						 !strcmp(site->path ?: "", like->path ?: "")));

		vector_for_each(known, q->out)
			wanted &= known->address != site->address || known->scope != site->scope ||
				  known->line != site->line;
		if (site->symbol && !site->outer)
			site->function = demangled(&program_of(q->target)->arena,
						   site->symbol->name, false);
		if (wanted)
			vector_add(q->out, *site);
	}
	free(found.items);
	return err;
}

/* Overloads share a name, so an inlined copy is told by where its text is. */
static int add_calls(struct quest *q, const struct symbol *symbol)
{
	struct spec_point point = point_of_symbol(q, symbol);
	struct site entry = site_at(q->target, symbol->address);
	int err = add_sites(q, &point, NULL);

	if (err || !entry.outer || !entry.outer->routine->is_inlined || point.has_offset ||
	    q->options->symbols_only)
		return err;
	point.function = span_of(entry.outer->routine->name);
	point.nth = 0;
	add_sites(q, &point, &entry);
	return 0;
}

static int add_lines(struct quest *q, const struct symbol *symbol)
{
	struct site entry = site_at(q->target, symbol->address);
	struct spec_point point = *q->point;

	if (!entry.outer)
		return add_sites(q, &point, NULL);
	point.function = span_of(entry.outer->routine->name);
	point.source = span_of(entry.path);
	if (!add_sites(q, &point, NULL))
		return 0;
	if (q->why->cause != ERR_AMBIGUOUS_SYMBOL || point.kind != POINT_RELATIVE_LINES)
		return refusal_errno(q->why);
	point.kind = POINT_LINES;
	point.function.len = 0;
	point.line += entry.line;
	point.last_line = point.last_line == UINT_MAX ?
				  unit_routine_end(entry.unit, entry.outer->routine) :
				  point.last_line + entry.line;
	return add_sites(q, &point, NULL);
}

/* An offset or a line means something in only one function. */
static int check_one_function(struct quest *q)
{
	char buffer[sizeof(q->why->detail)];
	struct text list = text_in(buffer, sizeof(buffer));
	bool several = false;

	if (q->point->kind == POINT_FUNCTION && !q->point->offset)
		return 0;
	vector_for_each(each, &q->symbols) {
		several |= (*each)->address != (*q->symbols.items)->address;
		text_printf(&list, "%s%s", list.len ? ", " : "",
			    demangled(&program_of(q->target)->arena, (*each)->name, true));
	}
	return several ? refusef(q->why, ERR_AMBIGUOUS_SYMBOL, q->point->function.p, "%s", buffer) :
			 0;
}

static int add_symbols(struct quest *q)
{
	int err = check_one_function(q);

	vector_for_each(each, &q->symbols)
		if (!err)
			err = (*each)->kind == SYMBOL_IFUNC    ? refuse_ifunc(q, *each) :
			      q->point->kind == POINT_FUNCTION ? add_calls(q, *each) :
								 add_lines(q, *each);
	/* What the resolver pointed at may be a name of ours. */
	if (err)
		q->why->at = q->point->function.p;
	return err;
}

static void skip_ifuncs(struct quest *q)
{
	vector_for_each(symbol, &q->target->symbols)
		if (symbol->kind == SYMBOL_IFUNC &&
		    glob_matches(q->point->function, span_of(symbol->name)))
			vector_add(q->out,
				   (struct site){
					   { symbol->address },
					   symbol->address,
					   symbol,
					   symbol->name,
					   .skipped = "an IFUNC: probe its implementations" });
}

/* Says what else the function might have been looked for in, or as. */
static void explain_unknown(struct quest *q, const char *versions)
{
	struct refusal *why = q->why;
	struct text words = { why->detail, sizeof(why->detail), strlen(why->detail) };
	struct span name = q->point->function;
	const char *bracket = memchr(name.p, '(', name.len);

	if (q->target->missing && why->cause == ERR_NO_FUNCTION)
		text_printf(&words, ", in %s; %s", q->target->name, q->target->missing);
	if (*versions) {
		refusef(why, ERR_NO_FUNCTION, q->point->source.p,
			"%.*s has no version or file %.*s", SPAN_ARGS(name),
			SPAN_ARGS(q->point->source));
		refusal_advise(why, "its versions are %s", versions);
	}
	if (!bracket)
		return;
	program_find_cxx(q->target, span_between(name.p, bracket), &q->symbols);
	if (q->symbols.count)
		words = text_in(why->advice, sizeof(why->advice));
	vector_for_each(each, &q->symbols)
		text_printf(&words, "%s%s", words.len ? " or " : "it may be ",
			    demangled(&program_of(q->target)->arena, (*each)->name, true));
}

/* Fills in q->symbols, unless the resolver can find the function by its name. */
static void choose_symbols(struct quest *q, struct text *versions)
{
	const struct spec_point *point = q->point;
	const struct symbol *symbol;
	struct site entry;

	if (point->source.len) {
		symbol = program_find_version(q->target, point->function, point->source, versions);
		if (symbol)
			vector_add(&q->symbols, symbol);
		return;
	}
	find_named(q->target, point->function, &q->symbols);
	if (!q->symbols.count) {
		if (memchr(point->function.p, '(', point->function.len) ||
		    !target_has_point(q->target, point))
			program_find_cxx(q->target, point->function, &q->symbols);
		return;
	}
	vector_for_each(each, &q->symbols) {
		if ((*each)->kind == SYMBOL_IFUNC) {
			*q->symbols.items = *each;
			q->symbols.count = 1;
			return;
		}
	}
	/* The source may know it by another name, as malloc is __libc_malloc. */
	entry = site_at(q->target, (*q->symbols.items)->address);
	if (point->nth || !entry.outer || span_is(point->function, entry.outer->routine->name))
		q->symbols.count = 0;
}

static int find_function(struct quest *q)
{
	char buffer[sizeof(q->why->advice) / 2];
	struct text versions = text_in(buffer, sizeof(buffer));
	int err;

	choose_symbols(q, &versions);
	if (q->symbols.count)
		return add_symbols(q);
	err = sites_find(q->target, q->point, q->is_return, q->options, q->out, q->why);
	if (!err && q->point->kind == POINT_FUNCTION && span_is_glob(q->point->function))
		skip_ifuncs(q);
	if (err && (q->why->cause == ERR_NO_FUNCTION || q->why->cause == ERR_NO_DEBUGINFO))
		explain_unknown(q, buffer);
	return err ? refusal_errno(q->why) : 0;
}

int program_sites(struct target *target, const struct spec_point *point, bool is_return,
		  const struct site_options *options, struct site_list *out, struct refusal *why)
{
	struct quest q = { target, point, is_return, options, out, why };
	int err;

	if (point->kind == POINT_ADDRESS)
		return find_offset(&q);
	if (point->kind == POINT_MARKER || point->kind == POINT_CACHED)
		return marker_sites(target, point, out, why);
	if (!point->function.len)
		return sites_find(target, point, is_return, options, out, why);
	err = find_function(&q);
	free(q.symbols.items);
	return err;
}

struct spec_point program_source_point(struct target *target, const struct spec_point *point)
{
	struct quest q = { target, point };
	struct spec_point named = *point;
	struct text unused = {};
	struct site entry = {};

	if (point->function.len)
		choose_symbols(&q, &unused);
	if (q.symbols.count)
		entry = site_at(target, (*q.symbols.items)->address);
	if (entry.outer) {
		named.function = span_of(entry.outer->routine->name);
		named.source = span_of(entry.path);
	}
	free(q.symbols.items);
	return named;
}
