// SPDX-License-Identifier: GPL-2.0
#include "cmd/batch.h"

#include "cmd/common.h"
#include "cmd/tracefs.h"
#include "util/file.h"

#define MOST_KEY (2 * SPEC_MAX_NAME + 16)

/* The events that one spec makes, by the names that the resolver gave them. */
struct offspring {
	struct event_list events;
	struct map by_name;
};

static void start(struct batch *batch)
{
	if (batch->out)
		return;
	batch->typed = spec_new();
	batch->resolved = spec_new();
	batch->out = text_stream(&batch->text, &batch->size);
}

static const char *key_of(char *key, struct span group, struct span name)
{
	snprintf(key, MOST_KEY, "%.*s/%.*s", SPAN_ARGS(group), SPAN_ARGS(name));
	return key;
}

struct event *batch_event(struct batch *batch, struct span group, struct span name)
{
	char key[MOST_KEY];

	return map_get_name(&batch->by_name, key_of(key, group, name));
}

/* It leaves the spec without its names. */
static u64 digest_of(struct spec *spec)
{
	spec->group = (struct span){};
	spec->event = (struct span){};
	return hash_string(spec_text(spec));
}

static const char *value_names(struct arena *arena, const struct spec *spec)
{
	char buffer[SPEC_MAX_ARGS * (SPEC_MAX_ARG_NAME + 1) + 1];
	struct text names = text_in(buffer, sizeof(buffer));

	for (const struct spec_node *arg = spec->args; arg; arg = arg->next) {
		text_char(&names, ' ');
		if (arg->op == OP_PARAMS || arg->op == OP_VARS)
			text_string(&names, arg->op == OP_VARS ? "$vars" : "$params");
		else
			text_span(&names, arg->known_as);
	}
	return arena_string(arena, span_of(buffer));
}

static void describe(struct arena *arena, struct event *event, const struct spec *spec)
{
	event->values = value_names(arena, spec);
	event->module = spec->point.module.len ? arena_string(arena, spec->point.module) : NULL;
	event->is_return = spec->is_return;
	event->has_tables = spec_has_action(spec, ACTION_COUNT) ||
			    spec_has_action(spec, ACTION_SUM) || spec_has_action(spec, ACTION_HIST);
	event->has_records = spec_makes_records(spec);
}

/* The event of a resolved or listed line. It is added if it is not there. */
static struct event *event_of(struct arena *arena, struct event_list *events, struct map *by_name,
			      const struct spec *spec)
{
	char group[SPEC_MAX_NAME + 1], name[SPEC_MAX_NAME + 1], key[MOST_KEY];
	struct text group_text = text_in(group, sizeof(group));
	struct text name_text = text_in(name, sizeof(name));
	struct event *event;

	spec_group_name(spec, &group_text);
	if (spec->event.len || !span_is_glob(spec->point.function))
		spec_event_name(spec, (struct span){}, &name_text);
	event = map_get_name(by_name, key_of(key, span_of(group), span_of(name)));
	if (event)
		return event;
	event = *vector_add(events, arena_new(arena, struct event, 1));
	event->group = arena_string(arena, span_of(group));
	event->name = arena_string(arena, span_of(name));
	event->values = "";
	map_put_name(by_name, arena_string(arena, span_of(key)), event);
	return event;
}

/* It changes the text. */
static void gather(struct batch *batch, char *text, struct event_list *events, struct map *by_name)
{
	struct spec *spec = batch->resolved;
	struct refusal why;
	char *line;

	while ((line = next_line(&text))) {
		struct event *event;

		if (spec_parse(spec, span_of(line), &why) || spec->kind != SPEC_PROBE)
			continue;
		event = event_of(&batch->arena, events, by_name, spec);
		if (!event->site_count++)
			describe(&batch->arena, event, spec);
		else if (event->module && !span_is(spec->point.module, event->module))
			event->module = NULL;
		event->digest += digest_of(spec);
	}
}

void batch_learn(struct batch *batch, char *listing)
{
	start(batch);
	gather(batch, listing, &batch->old, &batch->by_name);
	vector_for_each(event, &batch->old)
		(*event)->is_old = true;
}

/* Whether a spec may use the name that the holder has. */
static bool can_share(const struct batch *batch, struct event *event, const struct event *holder,
		      u64 typed_digest, bool is_named)
{
	if (holder->is_old && batch->options->force)
		return false;
	/* Two of the lines that -D printed for one event may be alike. */
	if (is_named && !holder->is_old)
		return true;
	event->is_unchanged = holder->digest == event->digest || holder->digest == typed_digest;
	return event->is_unchanged || is_named;
}

static int refuse_taken(const struct event *holder, struct refusal *why)
{
	refusef(why, ERR_EVENT_EXISTS, NULL, "%s:%s", holder->group, holder->name);
	return refusal_advise(why, "delete it with --tracefs -d %s, or add another with -f",
			      holder->name);
}

static int enrol(struct batch *batch, struct event *event, u64 typed_digest, bool is_named,
		 struct refusal *why)
{
	const char *stem = event->name;
	struct event *holder = NULL;

	event->group = batch->group ?: event->group;
	for (unsigned int n = 1; *stem; n++) {
		holder = batch_event(batch, span_of(event->group), span_of(event->name));
		if (holder && holder->is_old && batch->for_tracefs && !batch->options->force)
			return refuse_taken(holder, why);
		if (!holder || can_share(batch, event, holder, typed_digest, is_named))
			break;
		event->name = arena_printf(&batch->arena, "%.*s_%u", SPEC_MAX_NAME - 6, stem, n);
	}
	if (holder && !holder->is_old) {
		holder->site_count += event->is_unchanged ? 0 : event->site_count;
		return 0;
	}
	vector_add(&batch->events, event);
	map_put_name(&batch->by_name,
		     arena_printf(&batch->arena, "%s/%s", event->group, event->name), event);
	return 0;
}

static void rename_spec(struct spec *spec, const struct event *event)
{
	array_for_each(node, spec->nodes, spec->node_count)
		if (node->op == OP_SINCE && span_equal(node->module, spec->group))
			node->module = span_of(event->group);
	spec->group = span_of(event->group);
	spec->event = span_of(event->name);
	/* Only this form can give a group and no event. */
	spec->kprobe_form |= !spec->event.len;
}

static void write_line(struct batch *batch, struct offspring *made, const char *line)
{
	struct spec *spec = batch->resolved;
	const struct event *event;
	struct refusal why;

	if (spec_parse(spec, span_of(line), &why) ||
	    (spec->kind != SPEC_PROBE && spec->kind != SPEC_SKIPPED)) {
		fprintf(batch->out, "%s\n", line);
		return;
	}
	event = event_of(&batch->arena, &made->events, &made->by_name, spec);
	if (spec->kind == SPEC_SKIPPED) {
		fprintf(batch->out, "# skipped: %s/%s %.*s %.*s\n", batch->group ?: event->group,
			event->name, SPAN_ARGS(spec->note.word), SPAN_ARGS(spec->note.rest));
		return;
	}
	rename_spec(spec, event);
	fprintf(batch->out, "%s\n", spec_text(spec));
}

static const char *place_of(struct batch *batch)
{
	const struct options *options = batch->options;
	const struct spec_point *point = &batch->typed->point;
	const char *container = options->program ?: options->module;

	if (!container || point->path.len || point->module.len)
		return arena_string(&batch->arena, point->whole);
	return arena_printf(&batch->arena, "%.*s in %s", SPAN_ARGS(point->whole), container);
}

static int name_events(struct batch *batch, struct offspring *made, struct refusal *why)
{
	bool is_named = batch->typed->event.len, is_new = false;
	u64 digest = digest_of(batch->typed);

	vector_for_each(event, &made->events) {
		int err = enrol(batch, *event, digest, is_named, why);

		if (err)
			return err;
		(*event)->place = place_of(batch);
		(*event)->has_set = spec_mentions(batch->typed, OP_PARAMS) ||
				    spec_mentions(batch->typed, OP_VARS);
		is_new |= !(*event)->is_unchanged;
	}
	return is_new || !made->events.count;
}

static int take_resolved(struct batch *batch, char *text, struct refusal *why)
{
	char *copy = arena_string(&batch->arena, span_of(text)), *line;
	struct offspring made = {};
	int result;

	gather(batch, copy, &made.events, &made.by_name);
	result = name_events(batch, &made, why);
	while (result > 0 && (line = next_line(&text)))
		write_line(batch, &made, line);
	free(made.events.items);
	map_free(&made.by_name);
	return result < 0 ? result : 0;
}

static bool module_can_resolve(const struct batch *batch)
{
	const struct options *options = batch->options;

	return !spec_needs_debuginfo(batch->typed) && !options->module && !options->program;
}

/* Specs of symbols and raw fetches work on a board that has no debug information. */
static int resolve(struct batch *batch, struct span line, FILE *out, struct refusal *why)
{
	const struct spec *spec = batch->typed;
	bool is_raw = spec->kind != SPEC_PROBE || module_can_resolve(batch);
	bool is_checked_later = !batch->for_tracefs && !batch->options->dry_run;

	if (!is_raw || !spec->kprobe_form || !is_checked_later) {
		int err = define_line(batch->options, line, out, why);

		if (!err || !is_raw || why->cause != ERR_NO_DEBUGINFO)
			return err;
	}
	fprintf(out, "%.*s\n", SPAN_ARGS(line));
	return 0;
}

bool batch_add(void *context, struct span line)
{
	struct batch *batch = context;
	struct refusal why;
	char *text;
	size_t size;
	FILE *out = text_stream(&text, &size);
	int err;

	start(batch);
	err = spec_parse(batch->typed, line, &why);
	if (!err && batch->for_tracefs)
		err = tracefs_check_typed(batch->typed, &why);
	err = err ?: resolve(batch, line, out, &why);
	fclose(out);
	err = err ?: take_resolved(batch, text, &why);
	free(text);
	return !err || complain(&why, line);
}

struct span batch_text(struct batch *batch)
{
	start(batch);
	fflush(batch->out);
	return span_between(batch->text, batch->text + batch->size);
}

void batch_free(struct batch *batch)
{
	if (batch->out)
		fclose(batch->out);
	free(batch->text);
	free(batch->typed);
	free(batch->resolved);
	free(batch->old.items);
	free(batch->events.items);
	map_free(&batch->by_name);
	arena_free(&batch->arena);
}
