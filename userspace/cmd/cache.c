// SPDX-License-Identifier: GPL-2.0
/* probectl --cache: stores, lists and deletes. */
#include "cmd/commands.h"
#include "cmd/common.h"
#include "cmd/events.h"
#include "cmd/program.h"
#include "control.h"
#include "import/cache-file.h"
#include "import/sdt.h"
#include "util/file.h"

struct store {
	struct options *options;
	struct cache cache;
	struct spec *parsed;
	struct map changed; /* by the number of the file, plus 1 */
	struct options again; /* the specs, with those of standard input, to run once more */
	size_t markers, definitions;
};

/* One event of a spec's resolved lines, as they are read. */
struct event_text {
	const char *spec, *group, *event;
	const char *bindings; /* the build-id lines before it */
	struct span build_id, owner;
	const char *start, *end;
};

static bool fail(const struct refusal *why)
{
	return complain(why, span_of(cache_folder()));
}

static struct cache_file *file_to_change(struct store *s, struct span build_id, struct span owner,
					 struct refusal *why)
{
	struct cache_file *file;

	if (!build_id.len || span_is(build_id, "none")) {
		refusef(why, ERR_BAD_FILE, NULL, "%.*s has no build id to store it by",
			SPAN_ARGS(owner.len ? owner : span_of("the kernel")));
		refusal_advise(why, "link it with -Wl,--build-id");
		return NULL;
	}
	file = cache_file_of(&s->cache, build_id, owner);
	map_put(&s->changed, file - s->cache.files.items + 1, s);
	return file;
}

static void put_entry(struct cache_file *file, struct cache_entry entry)
{
	vector_for_each(known, &file->entries) {
		if (!known->spec == !entry.spec && !strcmp(known->group, entry.group) &&
		    !strcmp(known->event, entry.event)) {
			*known = entry;
			return;
		}
	}
	vector_add(&file->entries, entry);
}

static int store_markers(struct store *s, struct span path, struct refusal *why)
{
	struct target *target = program_target(s->options, path, why);
	struct marker_list markers = {};
	struct cache_file *file;

	file = target ? file_to_change(s, span_of(target->build_id), span_of(target->name), why) :
			NULL;
	if (!file)
		return refusal_errno(why);
	sdt_markers(target, &markers);
	vector_for_each(marker, &markers) {
		const char *group = arena_printf(&s->cache.arena, "sdt_%s", marker->provider);

		if ((marker != markers.items && markers_are_same(marker, marker - 1)) ||
		    !*marker->name || strpbrk(group, "\n ") || strchr(marker->name, '\n'))
			continue;
		put_entry(file, (struct cache_entry){ group, marker->name });
		s->markers++;
	}
	free(markers.items);
	return 0;
}

static int store_event(struct store *s, struct event_text *e, struct refusal *why)
{
	struct cache_file *file;

	if (!e->event)
		return 0;
	file = file_to_change(s, e->build_id, e->owner, why);
	if (!file)
		return refusal_errno(why);
	put_entry(file, (struct cache_entry){ e->group, e->event, e->spec,
					      arena_printf(&s->cache.arena, "%s%.*s", e->bindings,
							   (int)(e->end - e->start), e->start) });
	s->definitions++;
	e->event = NULL;
	e->start = e->end;
	return 0;
}

/* A glob resolves to several events, and each is stored under its own name. */
static int take_resolved_line(struct store *s, struct event_text *e, struct span line,
			      struct refusal *why)
{
	const struct spec *parsed = s->parsed;
	struct arena *arena = &s->cache.arena;
	int err = spec_parse(s->parsed, line, why);

	if (!err && parsed->kind == SPEC_BUILD_ID) {
		e->bindings = arena_printf(arena, "%s%.*s\n", e->event ? "" : e->bindings,
					   SPAN_ARGS(line));
		e->build_id = parsed->note.word;
		e->owner = parsed->note.rest;
		e->start = line.p + line.len + 1;
	}
	if (err || (parsed->kind != SPEC_PROBE && parsed->kind != SPEC_SKIPPED))
		return err;
	if (e->event && (!span_is(parsed->event, e->event) || !span_is(parsed->group, e->group)))
		err = store_event(s, e, why);
	e->group = arena_string(arena, parsed->group);
	e->event = arena_string(arena, parsed->event);
	e->end = line.p + line.len + 1;
	return err;
}

static int store_resolved(struct store *s, const char *spec, const char *lines, struct refusal *why)
{
	struct event_text e = { spec, .bindings = "", .start = lines };
	int err = 0;

	for (const char *line = lines; !err && *line; line = strchr(line, '\n') + 1) {
		if (e.event && span_starts(span_of(line), "# build-id:")) {
			err = store_event(s, &e, why);
			e.bindings = "";
		}
		err = err ?: take_resolved_line(s, &e, span_between(line, strchr(line, '\n')), why);
	}
	why->at = NULL;
	return err ?: store_event(s, &e, why);
}

static int store_line(struct store *s, struct span line, struct refusal *why)
{
	int err = spec_parse(s->parsed, line, why);
	struct span path = program_path(s->options, &s->parsed->point);
	const char *spec;
	char *lines;
	size_t size;
	FILE *out;

	if (err || s->parsed->kind != SPEC_PROBE)
		return err;
	spec = arena_string(&s->cache.arena, span_of(spec_text(s->parsed)));
	out = text_stream(&lines, &size);
	err = define_line(s->options, line, out, why);
	fclose(out);
	err = err ?: store_resolved(s, spec, lines, why);
	if (!err && path.len)
		err = store_markers(s, path, why);
	free(lines);
	return err;
}

static bool store_spec(void *store, struct span line)
{
	struct store *s = store;
	struct refusal why;

	vector_add(&s->again.specs, arena_string(&s->cache.arena, line));
	vector_add(&s->again.containers,
		   (struct container){ s->options->module, s->options->program });
	return !store_line(s, line, &why) || complain(&why, line);
}

static bool store_all(struct store *s)
{
	struct options *options = s->options;
	struct refusal why;

	if ((!options->dry_run && cache_lock(&why)) || cache_read(&s->cache, &why))
		return fail(&why);
	if (!options->specs.count && store_markers(s, span_of(options->program), &why))
		return complain(&why, span_of(options->program));
	if (!options_each_spec(options, store_spec, s))
		return false;
	vector_for_each(file, &s->cache.files)
		if (!options->dry_run && map_get(&s->changed, file - s->cache.files.items + 1) &&
		    cache_write(file, &why))
			return fail(&why);
	inform(options, "%s %zu definition%s and %zu marker%s in %s",
	       options->dry_run ? "Would store" : "Stored", s->definitions,
	       s->definitions == 1 ? "" : "s", s->markers, s->markers == 1 ? "" : "s",
	       cache_folder());
	return true;
}

/* As in perf probe, the specs are then added too, where there is a module to take them. */
int command_cache_store(struct options *options, int (*then)(struct options *options))
{
	static struct store s;

	s = (struct store){ options, .parsed = spec_new() };
	options->finder.live = then == command_add && control_is_usable();
	if (!store_all(&s))
		return EXIT_FAILURE;
	if (!options->specs.count ||
	    (then == command_add && !options->finder.live && !options->tracefs))
		return EXIT_SUCCESS;
	options->specs = s.again.specs;
	options->containers = s.again.containers;
	return then(options);
}

static bool is_picked(struct options *options, const struct cache_file *file,
		      const struct cache_entry *entry)
{
	return (!options->program || are_one_file(options->program, file->owner)) &&
	       event_is_chosen(options, span_of(entry->group), span_of(entry->event));
}

static void print_entry(struct arena *arena, const char *before, const struct cache_entry *entry)
{
	print_safely(stdout,
		     span_of(arena_printf(arena, "%s%s:%s%s%s", before, entry->group, entry->event,
					  entry->spec ? "  " : "", entry->spec ?: "")));
	putchar('\n');
}

int command_cache_list(struct options *options)
{
	struct cache cache = {};
	struct refusal why;

	check_filters(options);
	if (cache_read(&cache, &why) && !fail(&why))
		return EXIT_FAILURE;
	vector_for_each(file, &cache.files) {
		size_t shown = 0;

		vector_for_each(entry, &file->entries) {
			if (!is_picked(options, file, entry))
				continue;
			if (!shown++) {
				print_safely(stdout,
					     span_of(*file->owner ? file->owner : "[kernel]"));
				printf(" (%s):\n", file->build_id);
			}
			print_entry(&cache.arena, "  ", entry);
		}
	}
	cache_free(&cache);
	return EXIT_SUCCESS;
}

static size_t remove_picked(struct options *options, struct cache *cache, struct cache_file *file)
{
	size_t count = file->entries.count, kept = 0;

	vector_for_each(entry, &file->entries) {
		if (!is_picked(options, file, entry))
			file->entries.items[kept++] = *entry;
		else if (!options->quiet)
			print_entry(&cache->arena,
				    options->dry_run ? "Would remove cached event: " :
						       "Removed cached event: ",
				    &(struct cache_entry){ entry->group, entry->event });
	}
	file->entries.count = kept;
	return count - kept;
}

int command_cache_delete(struct options *options)
{
	struct cache cache = {};
	struct refusal why;
	size_t removed = 0;
	int err;

	check_filters(options);
	err = cache_lock(&why) ?: cache_read(&cache, &why);
	vector_for_each(file, &cache.files) {
		size_t count = err ? 0 : remove_picked(options, &cache, file);

		if (count && !options->dry_run)
			err = cache_write(file, &why);
		removed += count;
	}
	if (!err && !removed && strcmp(*options->specs.items, "*") != 0) {
		refusef(&why, ERR_NO_MARKER, NULL, "%s", *options->specs.items);
		err = refusal_advise(&why, "probectl --cache -l lists them");
	}
	cache_free(&cache);
	return !err || fail(&why) ? EXIT_SUCCESS : EXIT_FAILURE;
}
