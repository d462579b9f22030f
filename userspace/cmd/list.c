// SPDX-License-Identifier: GPL-2.0
/* -l: each site of each event, mapped back to the source. */
#include <limits.h>

#include "cmd/commands.h"
#include "cmd/common.h"
#include "cmd/events.h"
#include "cmd/tracefs.h"
#include "control.h"
#include "util/file.h"

#define MOST_SYMBOL 512

struct lister {
	struct options *options;
	struct batch batch;
	struct spec *spec;
	/* Of the site at hand. */
	char path[PATH_MAX];
	unsigned int line;
	struct text place;
};

/* A quoted path may have blanks. */
static const char *next_word(char **rest)
{
	char *word = *rest, *end = word;

	for (bool quoted = false; *end && (quoted || *end != ' '); end++)
		quoted ^= *end == '"';
	*rest = *end ? end + 1 : end;
	*end = '\0';
	return word;
}

bool listed_site_read(char *line, struct listed_site *site)
{
	spec_split_glob(span_of(next_word(&line)), &site->group, &site->event);
	site->state = next_word(&line);
	site->place = next_word(&line);
	site->source = next_word(&line);
	site->note = line;
	return *site->source;
}

static const struct routine *routine_at(const struct lister *l, const struct site *site)
{
	for (size_t file = 0; site->unit && l->line && file < site->unit->file_count; file++)
		if (!strcmp(path_base(site->unit->files[file].name), path_base(l->path)) &&
		    !strcmp(unit_path(site->unit, file), l->path))
			return unit_routine_of(site->unit, file, l->line);
	return NULL;
}

/* "FUNC:N@SRC in MODULE", as perf probe has it. */
static void describe_site(struct lister *l, const struct target *target, const struct site *site)
{
	const struct routine *routine;

	if (!l->line && site->path) {
		snprintf(l->path, sizeof(l->path), "%s", site->path);
		l->line = site->line;
	}
	routine = routine_at(l, site);
	if (routine) {
		text_string(&l->place, routine->name);
		if (l->line != routine->line)
			text_printf(&l->place, ":%u", l->line - routine->line);
	} else if (site->symbol) {
		text_string(&l->place, site->symbol->name);
		if (site->address != site->symbol->address)
			text_printf(&l->place, "+%llu", site->address - site->symbol->address);
	} else {
		return;
	}
	text_string(&l->place, l->spec->is_return ? "%return" : "");
	if (routine)
		text_printf(&l->place, "@%s", l->path);
	if (target->kind != TARGET_KERNEL)
		text_printf(&l->place, " in %s", target->name);
}

static int describe_in(void *context, struct target *target, struct refusal *why)
{
	struct site_options exact = { .symbols_only = true };
	struct lister *l = context;
	struct site_list sites = {};
	int err = target_sites(target, &l->spec->point, false, &exact, &sites, why);

	if (!err && sites.count == 1)
		describe_site(l, target, sites.items);
	free(sites.items);
	return err;
}

/* The place of an armed site has a symbol but no module, and others may have that symbol too. */
static struct target *holder_of(struct lister *l, const struct event *event, struct refusal *why)
{
	const struct spec_point *point = &l->spec->point;
	struct finder *finder = &l->options->finder;
	const char *module = event->module;
	struct target *kernel;
	char name[MOST_SYMBOL];

	snprintf(name, sizeof(name), "%.*s",
		 SPAN_ARGS(point->module.len ? point->module : point->function));
	if (point->module.len) {
		module = name;
	} else if (!module) {
		kernel = finder_kernel(finder, why);
		if (kernel && symbols_named(&kernel->symbols, name, NULL))
			return kernel;
		module = finder_module_of(finder, point->function);
	}
	if (!module)
		return NULL;
	vector_for_each(file, &l->options->modules) {
		struct target *given = finder_module(finder, *file, why);

		if (given && spec_module_names_equal(span_of(given->name), span_of(module)))
			return given;
	}
	return finder_module(finder, module, why);
}

static void describe_place(struct lister *l, const struct event *event)
{
	const struct spec_point *point = &l->spec->point;
	struct target *target;
	struct refusal why;

	l->spec->is_return = event->is_return;
	if (point->path.len) {
		visit_target(l->options, point, describe_in, l, &why);
		return;
	}
	/* An address of the running kernel is not one of its file. */
	target = point->kind == POINT_ADDRESS ? NULL : holder_of(l, event, &why);
	if (target)
		describe_in(l, target, &why);
}

static void take_source(struct lister *l, const char *source)
{
	const char *colon = strrchr(source, ':');

	l->line = colon ? strtoul(colon + 1, NULL, 10) : 0;
	snprintf(l->path, sizeof(l->path), "%.*s", colon ? (int)(colon - source) : 0, source);
}

static void print_site(struct lister *l, const struct listed_site *site)
{
	const struct event *event = batch_event(&l->batch, site->group, site->event);
	char line[PATH_MAX + 64], place[2 * PATH_MAX];
	struct refusal why;

	if (!event || !event_is_chosen(l->options, site->group, site->event))
		return;
	take_source(l, site->source);
	l->place = text_in(place, sizeof(place));
	snprintf(line, sizeof(line), "p %s", site->place);
	if (!spec_parse(l->spec, span_of(line), &why))
		describe_place(l, event);
	if (!l->place.len)
		text_printf(&l->place, "%s%s", site->place, event->is_return ? "%return" : "");
	event_print(event, place);
	if (l->line)
		printf(" at %s:%u", path_in_short(l->path), l->line);
	if (strcmp(site->state, "armed") != 0)
		printf(" [%s: %s]", site->state, site->note);
	putchar('\n');
}

static void list_module(struct lister *l)
{
	char *sites = control_read(CONTROL_SITES), *rest = sites, *line;
	struct listed_site site;

	while ((line = next_line(&rest)))
		if (listed_site_read(line, &site))
			print_site(l, &site);
	free(sites);
}

/* Its lines are "p:GROUP/EVENT PLACE ARG...". */
static void list_tracefs(struct lister *l)
{
	char *listing = tracefs_listing(), *rest = listing, *line;
	struct listed_site site = { .state = "armed", .source = "-" };

	options_enter_namespace(l->options);
	while ((line = next_line(&rest))) {
		const char *name = strchr(next_word(&line), ':');

		if (!name)
			continue;
		spec_split_glob(span_of(name + 1), &site.group, &site.event);
		site.place = next_word(&line);
		print_site(l, &site);
	}
	free(listing);
}

int command_list(struct options *options)
{
	struct lister l = { options, { options }, spec_new() };

	check_filters(options);
	options->finder.live = true;
	events_learn(&l.batch);
	/* Each site says where it is; -m only helps to find a module's file. */
	options->program = NULL;
	options->module = NULL;
	if (options->tracefs)
		list_tracefs(&l);
	else
		list_module(&l);
	batch_free(&l.batch);
	free(l.spec);
	return EXIT_SUCCESS;
}
