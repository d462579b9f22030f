// SPDX-License-Identifier: GPL-2.0
#include "cmd/why-chain.h"

#include "cmd/common.h"
#include "cmd/source-view.h"

#define NAME_WIDTH 28
#define PLACE_WIDTH 32
/* How far after its test a "return -EINVAL" is looked for in the text. */
#define MOST_LINES_AFTER 8

struct writer {
	FILE *out;
	const struct options *options;
	const struct function *function;
	const char *name; /* of the last function that was printed */
};

const char *error_text(int error)
{
	static char text[48];

	if (errno_name(error))
		snprintf(text, sizeof(text), "-%s (-%d)", errno_name(error), error);
	else
		snprintf(text, sizeof(text), "-%d", error);
	return text;
}

const struct call *chain_next(const struct call *call)
{
	const struct deed *cause = call_cause(call);

	if (cause && !cause->failure)
		cause = call_origin(call, cause).reason;
	return cause ? cause->failure : NULL;
}

static const char *indented_text(const struct writer *w, unsigned int file, unsigned int line)
{
	struct unit *unit = w->function->unit;
	struct source source = { unit_path(unit, file), unit_full_path(unit, file) };
	struct refusal unused;

	return view_line(source_view(w->options, &source, &unused), line);
}

static size_t indentation(const struct writer *w, unsigned int file, unsigned int line)
{
	return strspn(indented_text(w, file, line), " \t");
}

static const char *text_of(const struct writer *w, unsigned int file, unsigned int line)
{
	return indented_text(w, file, line) + indentation(w, file, line);
}

static void print_frame(struct writer *w, const char *name, unsigned int file, unsigned int line)
{
	const char *text = text_of(w, file, line);
	int width;

	w->name = name;
	fprintf(w->out, "  %-*s ", NAME_WIDTH, name);
	width = fprintf(w->out, "%s:%u", path_in_short(unit_path(w->function->unit, file)), line);
	if (*text)
		fprintf(w->out, "%*s ", width < PLACE_WIDTH ? PLACE_WIDTH - width : 0, "");
	print_safely(w->out, span_of(text));
	fputc('\n', w->out);
}

static u64 distance_to(const struct scope *scope, u64 address)
{
	u64 least = ADDRESS_MAX;

	array_for_each(range, scope->ranges, scope->range_count) {
		u64 distance = address < range->start ? range->start - address :
			       address < range->end   ? 0 :
							address - range->end + 1;

		least = distance < least ? distance : least;
	}
	return least;
}

/* A line's code may lie just outside the ranges of the inlined copy that it is of. */
static struct scope *copy_of(const struct function *function, struct whereabouts where)
{
	const struct routine *routine = unit_routine_of(function->unit, where.file, where.line);
	struct scope *root = function_children(function->unit, function->scope), *best = NULL;

	for (struct scope *scope = root; scope; scope = scope_next(root, scope))
		if (routine && scope->routine == routine &&
		    (!best || distance_to(scope, where.address) < distance_to(best, where.address)))
			best = scope;
	return best ?: root;
}

static void print_inlined(struct writer *w, struct scope *copy, unsigned int file,
			  unsigned int line)
{
	if (copy->kind == SCOPE_INLINED)
		print_inlined(w, scope_copy(copy->parent), copy->call_file, copy->call_line);
	print_frame(w, copy->routine->name, file, line);
}

static void print_call(struct writer *w, const struct call *call, struct whereabouts where)
{
	w->function = call->function;
	w->name = call->name;
	if (where.line)
		print_inlined(w, copy_of(call->function, where), where.file, where.line);
	else
		fprintf(w->out, "  %s\n", call->name);
}

/* Makes the line at into the origin, if it names the errno. */
static bool take_if_named(const struct writer *w, const char *name, struct whereabouts at,
			  struct whereabouts test, struct origin *origin)
{
	if (!strstr(text_of(w, at.file, at.line), name))
		return false;
	*origin = (struct origin){ at, test, .reason = origin->reason };
	return true;
}

/* Looks for the errno's name from a line that ran up to the next one with code, or up to load. */
static bool find_in_text(const struct writer *w, const char *name, struct whereabouts test,
			 struct origin *origin)
{
	unsigned int last = test.line + MOST_LINES_AFTER;
	unsigned int end = function_line_after(w->function, test) ?: last;
	struct whereabouts at = test;

	if (origin->load.line > end &&
	    unit_same_file(w->function->unit, origin->load.file, at.file))
		end = origin->load.line;
	for (; at.line <= end && at.line <= last; at.line++) {
		if (take_if_named(w, name, at, test, origin))
			return true;
		if (at.line < end || w->function->unit->marks_statements)
			continue;
		/* The test's body did not run, so control went on after it. */
		while (at.line < last &&
		       indentation(w, at.file, at.line) > indentation(w, at.file, test.line) &&
		       indentation(w, at.file, at.line + 1) > indentation(w, at.file, test.line))
			at.line++;
		if (indentation(w, at.file, at.line) > indentation(w, at.file, test.line))
			end = at.line + 1;
	}
	return false;
}

/* The first that names the errno, in the rest of the inlined function that ran last. */
static void find_in_inlined(const struct writer *w, const char *name, struct origin *origin)
{
	struct whereabouts at = origin->inlined;
	struct unit *unit = w->function->unit;
	const struct routine *routine = at.line ? unit_routine_of(unit, at.file, at.line) : NULL;

	while (routine && at.line <= origin->inlined.line + MOST_LINES_AFTER &&
	       at.line <= unit_routine_end(unit, routine) &&
	       !take_if_named(w, name, at, origin->inlined, origin))
		at.line++;
}

/*
 * Where the code cannot tell which "return" a test leads to, the text can. clang gives
 * the load of a constant no line, so it seems to be of the test or of the function's end.
 * gcc 16 may give an inlined function's load to the "return" of its caller.
 */
static void consult_text(struct writer *w, const struct call *call, struct origin *origin)
{
	const char *name = errno_name(call->error), *text;

	if (!name || !origin->at.line)
		return;
	w->function = call->function;
	if (!origin->test.line || origin->test.line == origin->at.line) {
		find_in_text(w, name, origin->at, origin);
		return;
	}
	text = text_of(w, origin->at.file, origin->at.line);
	if (strstr(text, name))
		return;
	if (call->function->unit->marks_statements)
		find_in_inlined(w, name, origin);
	else if (*text == '}' || !find_in_text(w, name, origin->at, origin))
		find_in_text(w, name, origin->test, origin);
}

/* BTF has no lines either. */
static void advise_debuginfo(FILE *out, const struct target *target)
{
	if (!target->info || !target->info->unit_count)
		fprintf(out, "For its lines, give the debug information of %s with %s.\n",
			target->name, target->kind == TARGET_MODULE ? "-m PATH.ko" : "-k VMLINUX");
}

static void print_verdict(const struct writer *w, const struct call *call, bool was_loaded,
			  const struct origin *origin)
{
	fprintf(w->out, "%s comes from %s()", error_text(call->error), w->name);
	if (origin->at.line)
		fprintf(w->out, " at %s:%u", unit_path(call->function->unit, origin->at.file),
			origin->at.line);
	if (origin->test.line && origin->test.line != origin->at.line)
		fprintf(w->out, ", after line %u", origin->test.line);
	if (origin->load.line)
		fprintf(w->out, ", the line that chose it; its code is shared with line %u",
			origin->load.line);
	if (!call->was_probed)
		fputs(", or from what that calls", w->out);
	else if (!was_loaded && origin->at.line)
		fputs(", the last line that ran there", w->out);
	fputs(".\n", w->out);
	if (call->function)
		advise_debuginfo(w->out, call->function->target);
}

void chain_print(FILE *out, const struct options *options, const struct call *call)
{
	struct writer w = { out, options };

	while (call) {
		const struct deed *cause = call_cause(call);
		struct origin origin = call_origin(call, cause);

		if (cause && cause->failure) {
			print_call(&w, call, origin.at);
			call = cause->failure;
			continue;
		}
		consult_text(&w, call, &origin);
		print_call(&w, call, origin.at);
		print_verdict(&w, call, cause, &origin);
		if (!origin.reason)
			break;
		fprintf(out, "Just before that, %s() returned %s:\n", origin.reason->failure->name,
			error_text(origin.reason->failure->error));
		print_call(&w, call, call_origin(call, origin.reason).at);
		call = origin.reason->failure;
	}
}
