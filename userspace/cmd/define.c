// SPDX-License-Identifier: GPL-2.0
#include "cmd/define.h"

#include "cmd/common.h"
#include "cmd/program.h"

struct job {
	struct site_options sites;
	const struct spec *spec;
	FILE *out;
};

/* The module names unnamed events itself; -D has to, for all its specs. */
static struct map *taken_names;

static int define_in(void *context, struct target *target, struct refusal *why)
{
	struct job *job = context;
	struct resolution r = { target, job->spec, .taken_names = taken_names };
	int err = sites_find(target, &job->spec->point, job->spec->is_return, &job->sites, &r.sites,
			     why);

	if (!err)
		err = resolution_print(&r, job->out, why);
	free(r.sites.items);
	return err;
}

static void print_unchanged(FILE *out, const struct spec *spec)
{
	fprintf(out, "%.*s\n", SPAN_ARGS(spec->line));
}

static int define_kernel(struct options *options, const struct spec *spec, FILE *out,
			 struct refusal *why)
{
	struct job job = { options->sites, spec, out };
	bool is_raw = !spec_needs_debuginfo(spec);
	int err;

	/* An address holds for one boot, so no file can say anything of it. */
	if (is_raw && spec->kprobe_form && spec->point.kind == POINT_ADDRESS) {
		print_unchanged(out, spec);
		return 0;
	}
	job.sites.symbols_only = is_raw && spec->kprobe_form;
	err = visit_kernel_targets(options, &spec->point, define_in, &job, why);
	/* A stale file is no reason to refuse what needs no file. */
	if (err && is_raw && options->finder.live && why->cause == ERR_WRONG_BUILD)
		why->cause = ERR_NO_DEBUGINFO;
	return err;
}

int define_line(struct options *options, struct span line, FILE *out, struct refusal *why)
{
	static struct spec spec;
	int err = spec_parse(&spec, line, why);

	if (err || spec.kind == SPEC_BLANK)
		return err;
	if (spec.kind != SPEC_PROBE) {
		print_unchanged(out, &spec);
		return 0;
	}
	if (program_path(options, &spec.point).len || spec.point.kind == POINT_MARKER ||
	    spec.point.kind == POINT_CACHED)
		return define_program(&(struct defining){ options, taken_names, out, why }, &spec);
	return define_kernel(options, &spec, out, why);
}

static bool define_or_complain(void *options, struct span line)
{
	struct refusal why;

	return !define_line(options, line, stdout, &why) || complain(&why, line);
}

int command_define(struct options *options)
{
	static struct map names;

	taken_names = &names;
	return options_each_spec(options, define_or_complain, options) ? EXIT_SUCCESS :
									 EXIT_FAILURE;
}

static void print_printable(const char *before, const char *words)
{
	char buffer[sizeof(((struct refusal *)NULL)->detail)];
	struct text printable = text_in(buffer, sizeof(buffer));

	text_printable(&printable, span_of(words));
	printf("%s%s\n", before, buffer);
}

int command_answer(struct options *options)
{
	struct refusal why;
	struct span line;

	out_of_memory_status = HELPER_EXIT_NO_MEMORY;
	options->finder.live = true;
	if (options->writer)
		program_join_writer();
	for (unsigned int number = 0; read_spec_line(stdin, &line); number++) {
		printf("# spec: %u\n", number);
		if (!define_line(options, line, stdout, &why))
			continue;
		printf("# refused: %s %zu", refusal_id(why.cause), refusal_column(&why, line));
		print_printable(" ", why.detail);
		if (*why.advice)
			print_printable("# try: ", why.advice);
	}
	return EXIT_SUCCESS;
}
