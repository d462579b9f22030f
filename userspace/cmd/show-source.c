// SPDX-License-Identifier: GPL-2.0
/* -L: source text, with numbers on the lines that can be probed. */
#include <limits.h>
#include <sys/param.h>

#include "cmd/commands.h"
#include "cmd/common.h"
#include "cmd/source-view.h"

/* How far past its last statement a function's closing brace is looked for. */
#define MOST_TAIL 50

struct listing {
	struct options *options;
	struct spec *spec;
	struct source source;
	struct line_list probeable;
	const struct source_view *view;
	unsigned int base; /* the line that is shown as 0 */
	unsigned int first, last;
};

/* As in perf probe, ":N" with no end means from there on. */
static bool has_end(const struct spec_point *point)
{
	const char *at = point->whole.p + point->whole.len;

	while (at > point->whole.p && isdigit(at[-1]))
		at--;
	return point->kind != POINT_FUNCTION && at > point->whole.p && strchr("-+", at[-1]);
}

static unsigned int end_of_text(const struct listing *l)
{
	unsigned int last = l->source.last_line;

	if (!l->view)
		return last;
	if (!l->source.function)
		return l->view->lines.count;
	for (unsigned int line = last; line - last < MOST_TAIL; line++) {
		const char *text = view_line(l->view, line);

		if (*text == '}' || (line == l->base && strchr(text, '}')))
			return line;
	}
	return last;
}

static int choose_lines(struct listing *l, struct refusal *why)
{
	const struct spec_point *point = &l->spec->point;
	u64 first;

	l->base = l->source.function ? l->source.first_line : 0;
	first = MAX((u64)l->base + point->line, 1);
	l->last = end_of_text(l);
	if (first > l->last) {
		refusef(why, ERR_NO_LINE, point->whole.p, "%s ends at line %u",
			l->source.function ?: l->source.path, l->last - l->base);
		return refusal_advise(why, "leave out the lines, to see them all");
	}
	l->first = first;
	if (has_end(point))
		l->last = MIN((u64)l->base + point->last_line, l->last);
	return 0;
}

static void print_line(const struct listing *l, unsigned int line, bool is_probeable)
{
	if (is_probeable)
		printf("%7u  ", line - l->base);
	else
		printf("%9s", "");
	print_safely(stdout, span_of(view_line(l->view, line)));
	putchar('\n');
}

static void print_listing(const struct listing *l)
{
	unsigned int line = l->first;

	putchar('<');
	if (l->source.function)
		printf("%s@", l->source.function);
	print_safely(stdout, span_of(l->view ? l->view->path : l->source.full_path));
	printf(":%u>\n", l->first - l->base);
	if (line == l->base)
		print_line(l, line++, true);
	vector_for_each(code, &l->probeable) {
		if (*code < line || *code > l->last)
			continue;
		for (; l->view && line < *code; line++)
			print_line(l, line, false);
		print_line(l, *code, true);
		line = *code + 1;
	}
	for (; l->view && line <= l->last; line++)
		print_line(l, line, false);
}

static int list_in(void *context, struct target *target, struct refusal *why)
{
	struct listing *l = context;
	int err = target_source(target, &l->spec->point, &l->source, why);

	if (err)
		return err;
	l->probeable.count = 0;
	source_lines(&l->source, &l->probeable);
	l->view = source_view(l->options, &l->source, why);
	if (!l->view && l->options->sites.source_folder)
		err = refusal_errno(why);
	else if (!l->view)
		inform(l->options, "%s is not here, so only line numbers follow; try -s DIR",
		       l->source.path);
	err = err ?: choose_lines(l, why);
	if (!err) {
		source_side_lines(target, &l->source, l->first, l->last, &l->probeable);
		print_listing(l);
	}
	source_free(&l->source);
	return err;
}

static int check_form(const struct spec *spec, struct refusal *why)
{
	const struct spec_point *point = &spec->point;

	if (spec->kind == SPEC_PROBE && point->kind <= POINT_LINES && !point->has_offset &&
	    !spec->args)
		return 0;
	refusef(why, ERR_EXPECTED, point->whole.p, "a function or a source file");
	return refusal_advise(why, "FUNC, FUNC:N-M, FUNC@SRC, SRC or SRC:N-M");
}

static bool list(void *context, struct span line)
{
	struct listing *l = context;
	char whole_file[PATH_MAX];
	struct refusal why;
	int err = spec_parse(l->spec, line, &why);

	if (err && why.cause == ERR_NO_LINE_NUMBER) {
		snprintf(whole_file, sizeof(whole_file), "%.*s:1", SPAN_ARGS(line));
		line = span_of(whole_file);
		err = spec_parse(l->spec, line, &why);
	}
	err = err ?: check_form(l->spec, &why);
	err = err ?: visit_target(l->options, &l->spec->point, list_in, l, &why);
	return !err || complain(&why, line);
}

int command_source(struct options *options)
{
	struct listing listing = { options, spec_new() };
	bool succeeded = options_each_spec(options, list, &listing);

	free(listing.probeable.items);
	free(listing.spec);
	return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
