// SPDX-License-Identifier: GPL-2.0
#include "cmd/tracefs.h"

#include <err.h>
#include <fcntl.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/common.h"
#include "util/file.h"
#include "util/log.h"

static const char *const files[] = { "kprobe_events", "uprobe_events" };

struct definition_line {
	const char *text;
	struct event *event;
	bool is_user;
};

struct translation {
	struct batch *batch;
	struct map left_out; /* "GROUP/EVENT NAME" of values that a set chose in vain */

	VECTOR(struct definition_line) lines;
};

static int tracefs_folder(void)
{
	static const char *const mounts[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };
	static int folder = -1;

	for (size_t i = 0; folder < 0 && i < ARRAY_SIZE(mounts); i++) {
		folder = open(mounts[i], O_PATH | O_CLOEXEC);
		if (folder < 0 || !faccessat(folder, "dynamic_events", F_OK, 0))
			continue;
		if (errno == EACCES)
			errx(EXIT_FAILURE, "%s: %s\ntry: become root", mounts[i], strerror(EACCES));
		close(folder);
		folder = -1;
	}
	if (folder < 0)
		errx(EXIT_FAILURE,
		     "there is no tracefs with probe events\n"
		     "try: mount -t tracefs none /sys/kernel/tracing; it needs CONFIG_KPROBE_EVENTS or CONFIG_UPROBE_EVENTS");
	return folder;
}

char *tracefs_listing(void)
{
	char *listing;
	size_t size;
	FILE *out = text_stream(&listing, &size);

	array_for_each(file, files, ARRAY_SIZE(files)) {
		char *text = file_read(tracefs_folder(), *file, NULL);

		if (!text && errno != ENOENT)
			err(EXIT_FAILURE, "%s", *file);
		fputs(text ?: "", out);
		free(text);
	}
	fclose(out);
	return listing;
}

/* Returns 0 or an errno. It appends: truncating would remove everyone's events. */
static int write_line(const char *file, const char *line)
{
	int fd = openat(tracefs_folder(), file, O_WRONLY | O_APPEND | O_CLOEXEC);
	int cause = fd < 0 || write(fd, line, strlen(line)) < 0 ? errno : 0;

	log_verbose("%s: %s", file, line);
	if (fd >= 0)
		close(fd);
	return cause;
}

static int remove_event(const struct event *event)
{
	char line[2 * SPEC_MAX_NAME + 8];

	snprintf(line, sizeof(line), "-:%s/%s", event->group, event->name);
	return write_line("dynamic_events", line);
}

bool tracefs_remove(struct event_list *events)
{
	size_t asked = events->count, removed = 0;

	vector_for_each(event, events) {
		int cause = remove_event(*event);

		if (cause)
			warnx("cannot remove %s:%s: %s", (*event)->group, (*event)->name,
			      cause == EBUSY ? "it is enabled, or perf is using it" :
					       strerror(cause));
		else
			events->items[removed++] = *event;
	}
	events->count = removed;
	return removed == asked;
}

static const char *value_key(struct batch *batch, const struct spec_node *arg)
{
	const struct spec *spec = batch->resolved;

	return arena_printf(&batch->arena, "%.*s/%.*s %.*s", SPAN_ARGS(spec->group),
			    SPAN_ARGS(spec->event), SPAN_ARGS(arg->known_as));
}

/* All sites of an event have the same fields, so what one cannot have, none has. */
static int survey_values(struct translation *t, struct event *event, struct refusal *why)
{
	struct text nowhere = {};

	for (const struct spec_node *arg = t->batch->resolved->args; arg; arg = arg->next) {
		const char *key;

		if (!tracefs_print_value(&nowhere, arg, why))
			continue;
		if (!event->has_set)
			return refusal_errno(why);
		key = value_key(t->batch, arg);
		if (!map_get_name(&t->left_out, key))
			warnx("%s: %.*s is left out: tracefs cannot express %s", event->name,
			      SPAN_ARGS(arg->known_as), why->detail);
		map_put_name(&t->left_out, key, t);
	}
	return 0;
}

static int translate_line(struct translation *t, struct event *event, struct refusal *why)
{
	static char buffer[SPEC_MAX_LINE], names[SPEC_MAX_LINE];
	struct text line = text_in(buffer, sizeof(buffer)), kept = text_in(names, sizeof(names));
	const struct spec *spec = t->batch->resolved;
	int err = tracefs_print_place(&line, spec, why);

	for (const struct spec_node *arg = spec->args; arg && !err; arg = arg->next) {
		if (map_get_name(&t->left_out, value_key(t->batch, arg)))
			continue;
		text_printf(&line, " %.*s=", SPAN_ARGS(arg->known_as));
		text_printf(&kept, " %.*s", SPAN_ARGS(arg->known_as));
		err = tracefs_print_value(&line, arg, why);
	}
	event->values = arena_string(&t->batch->arena, span_of(names));
	vector_add(&t->lines,
		   (struct definition_line){ arena_string(&t->batch->arena, span_of(buffer)), event,
					     spec->point.path.len });
	return err;
}

static bool each_site(struct translation *t, typeof(translate_line) *visit)
{
	struct batch *batch = t->batch;
	char *rest = arena_string(&batch->arena, batch_text(batch)), *line;
	struct spec *spec = batch->resolved;
	struct refusal why;

	while ((line = next_line(&rest))) {
		struct event *event = NULL;
		int err = spec_parse(spec, span_of(line), &why);

		if (!err && spec->kind == SPEC_PROBE)
			event = batch_event(batch, spec->group, spec->event);
		if (event)
			err = visit(t, event, &why);
		else if (!err && (spec->kind == SPEC_PROBE || spec->kind == SPEC_REMOVE))
			err = refusef(&why, ERR_NOT_IN_TRACEFS, NULL, "a glob or a removal here");
		else if (!err && spec->kind == SPEC_SKIPPED && visit == translate_line)
			inform(batch->options, "%s", line + strlen("# "));
		if (err)
			return complain(&why, span_of(line));
	}
	return true;
}

static bool translate(struct translation *t)
{
	bool translated = each_site(t, survey_values) && each_site(t, translate_line);

	map_free(&t->left_out);
	return translated;
}

/* The kernel explains most refusals there, each in three lines that start with the time. */
static void print_kernel_reason(const char *before)
{
	char *log = file_read(tracefs_folder(), "error_log", NULL);
	const char *entry = log;

	for (const char *at = log; at && (at = strstr(at, "\n[")); at++)
		entry = at + 1;
	if (log && before && strcmp(log, before) != 0)
		fputs(entry, stderr);
	free(log);
}

static bool define(const struct definition_line *line)
{
	char *log = file_read(tracefs_folder(), "error_log", NULL);
	const char *file = files[line->is_user];
	int cause = write_line(file, line->text);

	if (cause && faccessat(tracefs_folder(), file, F_OK, 0))
		warnx("this kernel was built without CONFIG_%cPROBE_EVENTS", toupper(*file));
	else if (cause)
		warnx("%s refused \"%s\": %s", file, line->text, strerror(cause));
	if (cause)
		print_kernel_reason(log);
	free(log);
	return !cause;
}

bool tracefs_add(struct batch *batch)
{
	struct translation t = { batch };
	bool fine = translate(&t);
	size_t done = 0;

	while (fine && !batch->options->dry_run && done < t.lines.count) {
		fine = define(&t.lines.items[done]);
		done += fine;
	}
	while (!fine && done--)
		remove_event(t.lines.items[done].event);
	free(t.lines.items);
	return fine;
}

int command_define_tracefs(struct options *options)
{
	struct batch batch = { options, .for_tracefs = true };
	struct translation t = { &batch };
	bool fine;

	options_enter_namespace(options);
	fine = options_each_spec(options, batch_add, &batch) && translate(&t);
	vector_for_each(line, &t.lines)
		if (fine)
			puts(line->text);
	free(t.lines.items);
	batch_free(&batch);
	return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
