// SPDX-License-Identifier: GPL-2.0
/* Specs that the cache answers: %EVENT, and markers with no path. */
#include <sys/stat.h>

#include "cmd/program.h"
#include "import/cache-file.h"
#include "import/running.h"
#include "util/file.h"

struct recall {
	const struct defining *d;
	struct spec *spec;
	struct cache cache;
	const struct cache_file *stale_file; /* the first with a match for another build */
	const struct cache_entry *stale;
	size_t found;
};

static bool is_path(const struct cache_file *file)
{
	return *file->owner == '/';
}

/* Where that cannot be known here, the module checks the build id. */
static bool is_current(struct options *options, const struct cache_file *file)
{
	char running[2 * SPEC_MAX_BUILD_ID + 1];
	struct finder *finder = &options->finder;
	struct target *target;
	struct refusal unused;

	if (is_path(file))
		target = program_target(options, span_of(file->owner), &unused);
	else if (finder->live || !finder->debuginfo)
		return !running_build_id(*file->owner ? file->owner : NULL, running) ||
		       !strcmp(running, file->build_id);
	else if (*file->owner)
		target = finder_module(finder, file->owner, &unused);
	else
		target = finder_kernel(finder, &unused);
	return target && !strcmp(target->build_id, file->build_id);
}

/* With -x, only that program's entries count. */
static bool is_in_reach(const struct recall *r, const struct cache_file *file)
{
	const char *program = r->d->options->program;

	return !program || are_one_file(program, file->owner);
}

/* The spec's own name, ARGs and clauses go on top of the stored ones. */
static void overlay(struct spec *stored, const struct spec *spec)
{
	struct spec_node **end = &stored->args;

	stored->group = spec->group.len ? spec->group : stored->group;
	stored->event = spec->event.len ? spec->event : stored->event;
	while (*end)
		end = &(*end)->next;
	*end = spec->args;
	stored->condition = spec->condition ?: stored->condition;
	if (spec->action_count) {
		stored->action_count = spec->action_count;
		memcpy(stored->actions, spec->actions, sizeof(spec->actions));
	}
}

static int print_stored_line(struct recall *r, struct span line)
{
	static char buffer[SPEC_MAX_LINE + 2];
	static struct spec stored;
	struct text text = text_in(buffer, sizeof(buffer));
	struct refusal *why = r->d->why;
	int err = spec_parse(&stored, line, why);

	if (!err && (stored.kind == SPEC_PROBE || stored.kind == SPEC_SKIPPED))
		overlay(&stored, r->spec);
	if (!err && stored.kind == SPEC_PROBE) {
		spec_print(&text, &stored);
		line = span_of(buffer);
		err = spec_parse(&stored, line, why);
	} else if (!err && stored.kind == SPEC_SKIPPED) {
		text_printf(&text, "# skipped: %.*s/%.*s %.*s %.*s", SPAN_ARGS(stored.group),
			    SPAN_ARGS(stored.event), SPAN_ARGS(stored.note.word),
			    SPAN_ARGS(stored.note.rest));
		line = span_of(buffer);
	}
	if (!err && stored.kind == SPEC_PROBE && spec_needs_debuginfo(&stored)) {
		refusef(why, ERR_NO_VARIABLE, NULL, "a cached definition has only its own ARGs");
		err = refusal_advise(why, "write its spec out: probectl --cache -l shows it");
	}
	if (err)
		why->at = NULL;
	else
		fprintf(r->d->out, "%.*s\n", SPAN_ARGS(line));
	return err;
}

static int print_stored(struct recall *r, const struct cache_entry *entry)
{
	int err = 0;

	for (const char *line = entry->lines; !err && *line; line = strchr(line, '\n') + 1)
		err = print_stored_line(r, span_between(line, strchr(line, '\n')));
	r->found++;
	return err;
}

static int recall_definitions(struct recall *r, const struct cache_file *file)
{
	int err = 0;

	vector_for_each(entry, &file->entries) {
		if (err || !entry->spec ||
		    !point_has_marker(&r->spec->point, entry->group, entry->event))
			continue;
		if (is_current(r->d->options, file)) {
			err = print_stored(r, entry);
		} else if (!r->stale) {
			r->stale_file = file;
			r->stale = entry;
		}
	}
	return err;
}

static bool has_marker(const struct cache_file *file, const struct spec_point *point)
{
	vector_for_each(entry, &file->entries)
		if (!entry->spec &&
		    point_has_marker(point, entry->group + strlen("sdt_"), entry->event))
			return true;
	return false;
}

/* Only the path is taken from the cache, so the markers are those of the file as it is now. */
static int recall_marker(struct recall *r)
{
	struct spec_point *point = &r->spec->point;
	const char *path = r->d->options->program;
	struct stat status;

	vector_for_each(file, &r->cache.files) {
		if (r->d->options->program || !has_marker(file, point) ||
		    stat(file->owner, &status))
			continue;
		if (path && !are_one_file(path, file->owner)) {
			refusef(r->d->why, ERR_AMBIGUOUS_SYMBOL, point->whole.p, "in %s and %s",
				path, file->owner);
			return refusal_advise(r->d->why, "put the path before the marker");
		}
		path = file->owner;
	}
	if (!path) {
		refuse_span(r->d->why, ERR_NO_MARKER, point->whole);
		return refusal_advise(
			r->d->why,
			"put the file's path first, or store it: probectl --cache -x PATH");
	}
	point->kind = POINT_MARKER;
	point->path = span_of(path);
	return define_program(r->d, r->spec);
}

static int refuse_stale(const struct recall *r)
{
	const struct cache_file *file = r->stale_file;

	refusef(r->d->why, ERR_WRONG_BUILD, r->spec->point.whole.p,
		"%s was stored for build %s of %s", r->stale->event, file->build_id,
		*file->owner ? file->owner : "the kernel");
	return refusal_advise(r->d->why, "store it again: %s", r->stale->spec);
}

int define_cached(const struct defining *d, struct spec *spec)
{
	struct recall r = { d, spec };
	int err = cache_read(&r.cache, d->why);

	if (!err && spec->is_return)
		err = refuse(d->why, ERR_RETURN_NOT_ENTRY, spec->point.whole.p);
	vector_for_each(file, &r.cache.files)
		if (!err && spec->point.kind == POINT_CACHED && is_in_reach(&r, file))
			err = recall_definitions(&r, file);
	if (!err && !r.found)
		err = r.stale ? refuse_stale(&r) : recall_marker(&r);
	cache_free(&r.cache);
	return err;
}
