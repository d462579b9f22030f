// SPDX-License-Identifier: GPL-2.0
/* trace: records from a session to an output. */
#include <err.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common.h"
#include "cmd/events.h"
#include "cmd/session.h"
#include "trace/output.h"
#include "util/file.h"

/* The inode of the first pid namespace, whose ids $pid gives. */
#define FIRST_PID_NAMESPACE 0xeffffffcU

struct tracer {
	struct options *options;
	const struct output_format *format;
	struct session session;
	struct batch batch;
};

static bool has_value(const struct spec *spec, const char *name)
{
	for (const struct spec_node *arg = spec->args; arg; arg = arg->next)
		if (span_is(arg->known_as, name))
			return true;
	return false;
}

/* Printing a record of our own write() would make another, without end. */
static bool must_leave_out_self(const struct options *options)
{
	struct stat status;

	return !options->pid && (!options->command || options->everything) &&
	       (stat("/proc/self/ns/pid", &status) || status.st_ino == FIRST_PID_NAMESPACE);
}

/* Adds what the output needs: durations for slices, and stacks for flame graphs. */
static void print_adapted(FILE *out, const struct tracer *t, struct spec *spec)
{
	static char buffer[SPEC_MAX_LINE + 2];
	struct text clauses = text_in(buffer, sizeof(buffer));
	struct spec_printer printer = { &clauses };
	unsigned int action_count = spec->action_count;
	bool records = spec_makes_records(spec);

	if (must_leave_out_self(t->options)) {
		text_printf(&clauses, " if ($pid != %d || $context != task)", getpid());
		if (spec->condition) {
			text_string(&clauses, " && ");
			spec_print_value(&printer, spec->condition);
		}
		spec->condition = NULL;
	}
	spec_print_clauses(&printer, spec);
	if (t->format == &folded_format && records && !spec_has_action(spec, ACTION_STACK) &&
	    !spec_has_action(spec, ACTION_USTACK))
		text_printf(&clauses, "%s %s", action_count ? "" : " do",
			    spec->point.path.len ? "ustack" : "stack");
	spec->condition = NULL;
	spec->action_count = 0;
	fputs(spec_text(spec), out);
	if (t->format == &trace_event_format && records && spec->is_return &&
	    spec->arg_count < SPEC_MAX_ARGS && !has_value(spec, "duration"))
		fputs(" duration=$duration", out);
	fprintf(out, "%s\n", buffer);
}

static bool arm(struct tracer *t)
{
	char *rest = arena_string(&t->batch.arena, batch_text(&t->batch)), *line, *text;
	struct spec *spec = t->batch.resolved;
	struct refusal why;
	size_t size;
	FILE *out = text_stream(&text, &size);
	bool armed;

	while ((line = next_line(&rest))) {
		if (!spec_parse(spec, span_of(line), &why) && spec->kind == SPEC_PROBE)
			print_adapted(out, t, spec);
		else
			fprintf(out, "%s\n", line);
	}
	fclose(out);
	armed = session_arm(&t->session, span_of(text));
	free(text);
	return armed;
}

static void print_tables(struct tracer *t, struct output *output)
{
	char *tables = session_tables(&t->session), *rest = tables, *line;

	while ((line = next_line(&rest))) {
		if (t->format->take_table_line)
			t->format->take_table_line(output, line);
		puts(line);
	}
	free(tables);
}

static bool run(struct tracer *t, struct output *output)
{
	struct options *options = t->options;

	if (!options_each_spec(options, batch_add, &t->batch))
		return false;
	if (!t->batch.events.count) {
		warnx("no probe is given");
		return false;
	}
	if (!arm(t))
		return false;
	events_report_sites(&t->batch);
	if (!options->command)
		inform(options, "tracing; Ctrl-C ends it");
	session_run(&t->session, &output->consumer);
	print_tables(t, output);
	if (output->path)
		inform(options, "%llu records, in %s", t->session.stream.records, output->path);
	return true;
}

int command_trace(struct options *options)
{
	struct tracer t = { options, output_format_of(options->output) };
	struct output output;
	bool fine;
	int status;

	output_open(&output, options->output);
	session_begin(&t.session, options);
	t.batch = (struct batch){ options, t.session.group };
	fine = run(&t, &output);
	fine &= output_close(&output);
	status = session_end(&t.session);
	batch_free(&t.batch);
	return fine ? status : EXIT_FAILURE;
}
