// SPDX-License-Identifier: GPL-2.0
/* trace --lines: one call, as its source lines in the order they ran. */
#include <err.h>

#include "cmd/commands.h"
#include "cmd/common.h"
#include "cmd/events.h"
#include "cmd/session.h"
#include "cmd/source-view.h"

#define TEXT_WIDTH 56
#define INDENT 2
#define MOST_NAME 512

struct stepper {
	struct consumer consumer;
	struct options *options;
	struct spec *spec;
	const char *function, *path;
	const struct source_view *view;
	bool has_return, has_result;
	struct arena arena;

	/* Of the call that is shown. */
	u64 thread;
	unsigned int first_line;
	unsigned int depth; /* 1 in the call itself; more where it has called itself */
	bool is_inside; /* a line of it has run */
	bool has_started;
	struct map values; /* the last text of each variable, by name */
	int column; /* of the line that is printed but not ended; else 0 */
};

static int survey(void *context, struct target *target, struct refusal *why)
{
	struct stepper *s = context;
	struct site_list sites = {};
	struct source source;
	struct refusal unused;
	int err = target_source(target, &s->spec->point, &source, why);

	if (err)
		return err;
	s->function = arena_string(&s->arena, span_of(source.function));
	s->path = arena_string(&s->arena, span_of(source.path));
	s->view = source_view(s->options, &source, why);
	source_free(&source);
	if (!s->view && s->options->sites.source_folder)
		return refusal_errno(why);
	/* Only a return says where a call ends, so a copy that has one is the one to watch. */
	s->has_return = !target_sites(target, &s->spec->point, true, &s->options->sites, &sites,
				      &unused);
	vector_for_each(site, &sites)
		if (s->has_return && !site->skipped && site->outer)
			s->has_result =
				type_bare(target->info, site->outer->routine->result)->kind !=
				CTYPE_VOID;
	s->options->sites.no_inlines |= s->has_return;
	free(sites.items);
	return 0;
}

static int check_form(const struct spec *spec, struct refusal *why)
{
	if (spec->kind == SPEC_PROBE && spec->point.kind == POINT_FUNCTION && !spec->is_return &&
	    !spec->point.has_offset && !span_is_glob(spec->point.function) && !spec->action_count)
		return 0;
	refusef(why, ERR_EXPECTED, spec->point.whole.p, "one function");
	return refusal_advise(why, "--lines 'FUNC [ARG...] [if EXPR]'");
}

/* The user's condition picks the call, and the user's ARGs are shown beside the variables. */
static bool add_specs(struct stepper *s, struct batch *batch)
{
	static char buffer[SPEC_MAX_LINE];
	struct text text = text_in(buffer, sizeof(buffer));
	struct spec *spec = s->spec;
	const char *point, *rest, *args, *condition;

	spec_print_point(&text, &spec->point);
	point = arena_string(&s->arena, span_of(buffer));
	text = text_in(buffer, sizeof(buffer));
	spec_print_clauses(&(struct spec_printer){ &text }, spec);
	condition = arena_string(&s->arena, span_of(buffer));
	spec->condition = NULL;
	spec->kprobe_form = false;
	spec->group = spec->event = (struct span){};
	args = arena_string(&s->arena, span_of(spec_text(spec) + strlen(point)));
	rest = s->has_result ? " $retval" : "";
	return batch_add(batch, span_of(arena_printf(&s->arena, "call=%s $params%s%s", point, args,
						     condition))) &&
	       (!s->has_return ||
		(batch_add(batch, span_of(arena_printf(&s->arena, "entry=%s", point))) &&
		 batch_add(batch, span_of(arena_printf(&s->arena, "return=%s%%return%s", point,
						       rest))))) &&
	       batch_add(batch, span_of(arena_printf(&s->arena, "line=%s:* $vars%s", point, args)));
}

static bool prepare(void *context, struct span line)
{
	struct stepper *s = context;
	struct refusal why;
	int err;

	line = span_of(arena_string(&s->arena, line));
	err = spec_parse(s->spec, line, &why) ?: check_form(s->spec, &why);
	err = err ?: visit_target(s->options, &s->spec->point, survey, s, &why);
	return !err || complain(&why, line);
}

static void show_value(struct stepper *s, const char *name, struct span value)
{
	char *old = map_get(&s->values, hash_string(name)), *new;

	if (old && span_is(value, old))
		return;
	new = xrealloc(old, value.len + 1);
	snprintf(new, value.len + 1, "%.*s", SPAN_ARGS(value));
	map_put(&s->values, hash_string(name), new);
	s->column += printf("%*s%s=%s", s->column < TEXT_WIDTH ? TEXT_WIDTH - s->column : 1, "",
			    name, new);
}

/* Members are compared one by one, as "outer.inner" or "array[1]". */
static const struct raw_field *show_changes(struct stepper *s, const struct hit *hit,
					    const struct raw_field *field, const char *prefix)
{
	const struct raw_field *end = hit->schema->fields + hit->schema->field_count;
	char name[MOST_NAME];

	for (unsigned int i = 0; field < end && field->format != FIELD_CLOSE; field++, i++) {
		if (field->name_len)
			snprintf(name, sizeof(name), "%s%s%s", prefix, *prefix ? "." : "",
				 schema_string(hit->schema, field->name));
		else
			snprintf(name, sizeof(name), "%s[%u]", prefix, i);
		if (field->format == FIELD_OPEN)
			field = show_changes(s, hit, field + 1, name);
		else if (field_read(&hit->slots, field).mark != MARK_ABSENT)
			show_value(s, name, hit_field_text(hit, field));
	}
	return field;
}

static void end_line(struct stepper *s)
{
	if (s->column)
		putchar('\n');
	s->column = 0;
}

static unsigned int line_of(const struct hit *hit)
{
	const char *colon = strrchr(site_source(hit->site), ':');

	return colon ? strtoul(colon + 1, NULL, 10) : 0;
}

static void start_line(struct stepper *s, const struct hit *hit)
{
	unsigned int line = line_of(hit);

	end_line(s);
	s->column = printf("%7u%s", line, s->view ? "  " : "");
	for (const char *c = view_line(s->view, line); *c; c++)
		s->column += *c == '\t' ? printf("%*s", INDENT, "") :
					  printf("%c", iscntrl((u8)*c) ? '?' : *c);
}

static void start_call(struct stepper *s, const struct hit *hit)
{
	s->has_started = true;
	s->thread = hit_thread(hit);
	s->depth = 1;
	s->first_line = line_of(hit);
	printf("%s() of %s, in %s\n", s->function, s->path, hit_task(hit));
	start_line(s, hit);
	show_changes(s, hit, hit->schema->fields, "");
}

static void end_call(struct stepper *s, const struct hit *hit)
{
	end_line(s);
	s->consumer.has_enough = true;
	if (hit)
		printf("returned%.*s\n", SPAN_ARGS(hit_fields_text(hit)));
}

/* What a line changed is first seen at the line after it. */
static void take_line(struct stepper *s, const struct hit *hit)
{
	if (line_of(hit) == s->first_line)
		return;
	s->is_inside = true;
	show_changes(s, hit, hit->schema->fields, "");
	start_line(s, hit);
}

/* "call" and "entry" are on one place, so the call's own "entry" may come after it. */
static void take(struct consumer *consumer, const struct hit *hit)
{
	const char *event = schema_string(hit->schema, hit->schema->event);
	struct stepper *s = (struct stepper *)consumer;

	if (!s->has_started) {
		if (!strcmp(event, "call"))
			start_call(s, hit);
	} else if (hit_thread(hit) != s->thread) {
		return;
	} else if (!strcmp(event, "call")) {
		if (!s->has_return)
			end_call(s, NULL);
	} else if (!strcmp(event, "entry")) {
		s->depth += s->is_inside;
	} else if (!strcmp(event, "return")) {
		if (!--s->depth)
			end_call(s, hit);
	} else if (s->depth == 1) {
		take_line(s, hit);
	}
}

static void lose(struct consumer *consumer, unsigned int cpu, u64 count)
{
	struct stepper *s = (struct stepper *)consumer;

	if (!s->has_started)
		return;
	end_line(s);
	printf("(%llu records were lost here)\n", count);
}

static bool run(struct stepper *s, struct session *session)
{
	struct batch batch = { s->options, session->group };
	bool armed = options_each_spec(s->options, prepare, s) && add_specs(s, &batch) &&
		     session_arm(session, batch_text(&batch));

	if (armed)
		events_report_sites(&batch);
	batch_free(&batch);
	if (!armed)
		return false;
	if (!s->view)
		inform(s->options, "%s is not here, so lines have no text; try -s DIR", s->path);
	if (!s->options->command)
		inform(s->options, "waiting for a call of %s; Ctrl-C ends it", s->function);
	session_run(session, &s->consumer);
	end_line(s);
	if (!s->has_started)
		warnx("%s was not called", s->function);
	else if (s->has_return && !s->consumer.has_enough)
		puts("(it has not returned)");
	return s->has_started;
}

int command_lines(struct options *options)
{
	struct stepper s = { { take, .lose = lose }, options };
	struct session session;
	bool shown;
	int status;

	if (options->specs.count > 1 || !strcmp(*options->specs.items, "-"))
		errx(EXIT_USAGE,
		     "--lines takes one function; quote it with its ARGs and condition");
	session_begin(&session, options);
	session.expects_skips = true;
	s.spec = spec_new();
	shown = run(&s, &session);
	status = session_end(&session);
	array_for_each(entry, s.values.entries, s.values.room)
		free(entry->value);
	map_free(&s.values);
	arena_free(&s.arena);
	free(s.spec);
	return shown ? status : EXIT_FAILURE;
}
