// SPDX-License-Identifier: GPL-2.0
#include "cmd/common.h"

#include <err.h>

#include "cmd/program.h"
#include "util/filter.h"

bool complain(const struct refusal *why, struct span line)
{
	char buffer[4096];
	struct text report = text_in(buffer, sizeof(buffer));

	refusal_print(&report, why, line);
	fflush(stdout);
	fputs(buffer, stderr);
	return false;
}

void inform(const struct options *options, const char *fmt, ...)
{
	va_list ap;

	if (options->quiet)
		return;
	fflush(stdout);
	va_start(ap, fmt);
	vwarnx(fmt, ap);
	va_end(ap);
}

struct spec *spec_new(void)
{
	return xrealloc(NULL, sizeof(struct spec));
}

const char *spec_text(const struct spec *spec)
{
	/* What is cut off is still too long for the parser, so is not taken for whole. */
	static char buffer[SPEC_MAX_LINE + 2];
	struct text text = text_in(buffer, sizeof(buffer));

	spec_print(&text, spec);
	return buffer;
}

const char *path_in_short(const char *path)
{
	return *path == '/' ? path_base(path) : path;
}

void print_safely(FILE *out, struct span text)
{
	array_for_each(c, text.p, text.len)
		putc_unlocked(iscntrl((u8)*c) && *c != '\t' ? '?' : *c, out);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void print_sorted(struct name_list *rows, const char *indent)
{
	array_sort(rows->items, rows->count, compare_names);
	vector_for_each(row, rows) {
		if (row != rows->items && !strcmp(*row, row[-1]))
			continue;
		fputs(indent, stdout);
		print_safely(stdout, span_of(*row));
		putchar('\n');
	}
	rows->count = 0;
}

int visit_target(struct options *options, const struct spec_point *point, target_visitor *visit,
		 void *context, struct refusal *why)
{
	struct span path = program_path(options, point);
	struct target *target;

	if (!path.len)
		return visit_kernel_targets(options, point, visit, context, why);
	target = program_target(options, path, why);
	return target ? visit(context, target, why) : refusal_errno(why);
}

int target_sites(struct target *target, const struct spec_point *point, bool is_return,
		 const struct site_options *options, struct site_list *out, struct refusal *why)
{
	if (target->kind == TARGET_PROGRAM)
		return program_sites(target, point, is_return, options, out, why);
	return sites_find(target, point, is_return, options, out, why);
}

int target_source(struct target *target, const struct spec_point *point, struct source *out,
		  struct refusal *why)
{
	struct spec_point named = target->kind == TARGET_PROGRAM ?
					  program_source_point(target, point) :
					  *point;

	return source_find(target, &named, out, why);
}

static void check_filter(const char *filter)
{
	struct refusal why;

	if (filter && filter_check(filter, &why) && !complain(&why, span_of(filter)))
		exit(EXIT_USAGE);
}

void check_filters(const struct options *options)
{
	check_filter(options->filter);
	vector_for_each(filter, &options->specs)
		check_filter(*filter);
}
