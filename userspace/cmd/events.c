// SPDX-License-Identifier: GPL-2.0
/* -a and -d: events that outlive the run, in the module or in tracefs. */
#include <err.h>

#include "cmd/commands.h"
#include "cmd/common.h"
#include "cmd/events.h"
#include "cmd/tracefs.h"
#include "control.h"
#include "util/file.h"
#include "util/filter.h"

#define NAME_WIDTH 20
#define MOST_IDLE_SITES 8

void events_learn(struct batch *batch)
{
	const struct options *options = batch->options;
	char *listing;

	if (options->tracefs)
		listing = tracefs_listing();
	else
		listing = control_read(CONTROL_SPECS);
	batch_learn(batch, listing);
	free(listing);
}

void event_print(const struct event *event, const char *place)
{
	int width = printf("  %s:%s", event->group, *event->name ? event->name : "*") - 2;

	printf("%*s (on ", width < NAME_WIDTH ? NAME_WIDTH - width : 0, "");
	print_safely(stdout, span_of(place));
	printf("%s%s)", *event->values ? " with" : "", event->values);
}

static void print_events(const struct batch *batch, bool unchanged, const char *heading)
{
	size_t count = 0;

	vector_for_each(event, &batch->events)
		count += (*event)->is_unchanged == unchanged;
	if (count)
		printf("%s%s:\n", heading, count > 1 ? "s" : "");
	vector_for_each(event, &batch->events) {
		if ((*event)->is_unchanged != unchanged)
			continue;
		event_print(*event, (*event)->place);
		if ((*event)->site_count > 1)
			printf(" at %u sites", (*event)->site_count);
		putchar('\n');
	}
}

static void print_how_to_read(const struct batch *batch)
{
	const struct event *last = batch->events.items[batch->events.count - 1];
	bool records = false, tables = false;

	if (batch->for_tracefs) {
		printf("\nYou can now use it in all perf tools, such as:\n\n"
		       "\tperf record -e %s:%s -aR sleep 1\n\n",
		       last->group, last->name);
		return;
	}
	vector_for_each(event, &batch->events) {
		records |= (*event)->has_records;
		tables |= (*event)->has_tables;
	}
	printf("\nYou can now read %s with:\n\n", batch->events.count > 1 ? "them" : "it");
	if (records)
		puts("\tcat /proc/probes.d/trace_pipe");
	if (tables)
		puts("\tcat /proc/probes.d/tables");
	puts(records || tables ? "" : "\tdmesg\n");
}

static void report_added(const struct batch *batch)
{
	bool dry_run = batch->options->dry_run;

	if (batch->options->quiet || !batch->events.count)
		return;
	print_events(batch, false, dry_run ? "Would add new event" : "Added new event");
	print_events(batch, true, "Kept unchanged event");
	if (!dry_run)
		print_how_to_read(batch);
}

/* The sites of a module wait together, so one line tells of them all. */
static void report_waiting(struct batch *batch, struct map *told, const char *place)
{
	char *module = arena_string(&batch->arena, span_between(place, strchrnul(place, ':')));

	if (!map_get_name(told, module))
		inform(batch->options, "%s is not loaded; its probes arm when it is", module);
	map_put_name(told, module, module);
}

void events_report_sites(struct batch *batch)
{
	char *sites = control_read(CONTROL_SITES), *rest = sites, *line;
	struct listed_site site;
	unsigned int idle = 0;
	struct map told = {};

	while ((line = next_line(&rest))) {
		const struct event *event;

		if (!listed_site_read(line, &site) || !strcmp(site.state, "armed"))
			continue;
		event = batch_event(batch, site.group, site.event);
		if (!event || event->is_old)
			continue;
		if (!strcmp(site.state, "waiting"))
			report_waiting(batch, &told, site.place);
		else if (++idle <= MOST_IDLE_SITES || batch->options->verbose)
			inform(batch->options, "%s: %s at %s: %s", event->name, site.state,
			       site.place, site.note);
	}
	if (idle > MOST_IDLE_SITES && !batch->options->verbose)
		inform(batch->options, "and so are %u more sites; -v names them",
		       idle - MOST_IDLE_SITES);
	map_free(&told);
	free(sites);
}

static bool add_to_module(struct batch *batch)
{
	struct span text = batch_text(batch);

	if (batch->options->dry_run || !text.len)
		return true;
	if (!control_send(CONTROL_SPECS, text))
		return false;
	events_report_sites(batch);
	return true;
}

int command_add(struct options *options)
{
	struct batch batch = { options, .for_tracefs = options->tracefs };
	bool added;

	/* A dry run on a host can try specs against any kernel's files. */
	options->finder.live = !options->dry_run || control_is_usable();
	if (options->finder.live)
		events_learn(&batch);
	if (options->tracefs)
		options_enter_namespace(options);
	added = options_each_spec(options, batch_add, &batch) &&
		(options->tracefs ? tracefs_add(&batch) : add_to_module(&batch));
	if (added)
		report_added(&batch);
	batch_free(&batch);
	return added ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool event_is_chosen(const struct options *options, struct span group, struct span name)
{
	if (options->filter && !filter_matches_event(options->filter, group, name))
		return false;
	vector_for_each(filter, &options->specs)
		if (filter_matches_event(*filter, group, name))
			return true;
	return !options->specs.count;
}

static bool check_matches(const struct batch *batch, const char *filter)
{
	struct refusal why;

	vector_for_each(event, &batch->old)
		if (filter_matches_event(filter, span_of((*event)->group), span_of((*event)->name)))
			return true;
	if (!strcmp(filter, "*") || !strcmp(filter, "*:*"))
		return true;
	refuse_span(&why, ERR_NO_EVENT, span_of(filter));
	refusal_advise(&why, "probectl %s-l lists them",
		       batch->options->tracefs ? "--tracefs " : "");
	return complain(&why, span_of(filter));
}

static bool remove_from_module(const struct event_list *events)
{
	char *text;
	size_t size;
	FILE *out = text_stream(&text, &size);
	bool removed;

	vector_for_each(event, events)
		fprintf(out, "-:%s/%s\n", (*event)->group, (*event)->name);
	fclose(out);
	removed = !size || control_send(CONTROL_SPECS, span_of(text));
	free(text);
	return removed;
}

int command_delete(struct options *options)
{
	struct batch batch = { options };
	bool fine = true;

	check_filters(options);
	events_learn(&batch);
	vector_for_each(filter, &options->specs)
		fine &= check_matches(&batch, *filter);
	vector_for_each(event, &batch.old)
		if (fine &&
		    event_is_chosen(options, span_of((*event)->group), span_of((*event)->name)))
			vector_add(&batch.events, *event);
	if (fine && !options->dry_run)
		fine = options->tracefs ? tracefs_remove(&batch.events) :
					  remove_from_module(&batch.events);
	if (!fine && !options->tracefs)
		batch.events.count = 0;
	vector_for_each(event, &batch.events)
		if (!options->quiet)
			printf("%s event: %s:%s\n", options->dry_run ? "Would remove" : "Removed",
			       (*event)->group, (*event)->name);
	batch_free(&batch);
	return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
