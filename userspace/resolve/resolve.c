// SPDX-License-Identifier: GPL-2.0
#include "resolve/resolve.h"

#include <limits.h>

#include "resolve/event.h"
#include "resolve/place.h"
#include "util/log.h"
#include "util/file.h"

/* Below this length a line cannot reach any limit of the parser. */
#define SAFE_LENGTH 200

struct output {
	const struct resolution *r;
	struct refusal *why;
	FILE *lines; /* held back until all of them are known to be good */
	struct target *other;
	struct map own_names;
};

/* An unnamed spec gets the first name that no other has. */
static const char *free_name(struct map *taken, const char *stem, const struct spec *spec)
{
	const char *name = arena_string(&site_texts, span_of(stem)), *owner;

	for (unsigned int n = 1; (owner = map_get_name(taken, name)); n++) {
		if (spec && span_is(spec->line, owner))
			return name;
		name = arena_printf(&site_texts, "%s_%u", stem, n);
	}
	map_put_name(taken, name, arena_string(&site_texts, spec ? spec->line : span_of("")));
	return name;
}

static const char *event_name(struct output *o, const struct site *site)
{
	const struct spec *spec = o->r->spec;
	char buffer[2 * SPEC_MAX_NAME + 8];
	struct text name = text_in(buffer, sizeof(buffer));
	const char *own;

	spec_group_name(spec, &name);
	text_char(&name, '/');
	spec_event_name(spec, span_of(site->function ?: ""), &name);
	/* Long names are cut, so two functions of a glob can want the same. */
	own = free_name(&o->own_names, buffer, NULL);
	return spec->event.len || !o->r->taken_names ? own :
						       free_name(o->r->taken_names, own, spec);
}

/* Names come from a file that anyone may have written, and must not start another line. */
static void print_comment(struct output *o, const char *comment)
{
	for (const char *c = comment; *c; c++)
		putc_unlocked(iscntrl((u8)*c) ? '?' : *c, o->lines);
	putc_unlocked('\n', o->lines);
}

static void print_skipped(struct output *o, const char *event, const struct site *site,
			  const char *reason)
{
	char buffer[PATH_MAX + 1024];
	struct text line = text_in(buffer, sizeof(buffer));

	text_printf(&line, "# skipped: %s ", event);
	site_print_place(&line, o->r->target, site);
	text_printf(&line, " %s", reason);
	print_comment(o, buffer);
}

static void print_exits(struct output *o, const struct site *site)
{
	struct target *target = o->r->target;
	/* An assembler describes a function without saying where it is. */
	bool is_compiled = site->outer && site->outer->routine->line;
	struct exit_list exits = {};

	if (target->find_exits(target, site->address, is_compiled, &exits)) {
		fputs("# function-exits:", o->lines);
		vector_for_each(exit, &exits) {
			const struct segment *segment = target_segment(target, exit->address);

			fprintf(o->lines, " %s0x%llx", exit->is_jump ? "jump=" : "",
				exit->address - segment->address + segment->file_offset);
		}
		fputc('\n', o->lines);
	}
	free(exits.items);
}

static void print_site_note(struct output *o, const struct event *event, size_t index)
{
	const struct site *site = event->sites.items[index];
	const char *note = site->note;

	fprintf(o->lines, "# site: %zu/%zu ", index + 1, event->sites.count);
	for (const char *c = site->path ?: "-"; *c; c++)
		fputc((u8)*c <= ' ' || *c == '"' ? '?' : *c, o->lines);
	if (site->path)
		fprintf(o->lines, ":%u", site->line);
	if (site->is_call && !site->unit && o->r->spec->point.kind == POINT_FUNCTION &&
	    !o->r->spec->kprobe_form && !(o->r->target->info && o->r->target->info->unit_count))
		note = note ?: "inlined copies are not covered";
	/* An index of some folders lacks the copies that were inlined in the others. */
	if (site->is_call && (!site->outer || site->scope != site->outer) && o->r->target->info &&
	    o->r->target->info->unit_count)
		note = note ?: o->r->target->missing;
	/* The module has no symbols of a program, so cannot tell this by itself. */
	if (site->is_entry && o->r->target->kind == TARGET_PROGRAM)
		print_comment(o, note ? arena_printf(&site_texts, " entry (%s)", note) : " entry");
	else
		print_comment(o, note ? arena_printf(&site_texts, " %s", note) : "");
}

/* What is printed must be a spec that the module takes. */
static int check_line(struct output *o, struct text *line)
{
	static struct spec parsed;
	struct refusal fault;

	if (line->len > SPEC_MAX_LINE) {
		refusef(o->why, ERR_TOO_COMPLEX, NULL, "it resolves to %zu bytes", line->len);
		return refusal_errno(o->why);
	}
	/* A symbol has to be named as it is, so cannot be escaped. */
	if (strpbrk(line->buf, "\n\r"))
		return refusef(o->why, ERR_BAD_FILE, NULL, "a name in %s has a line break",
			       o->r->target->name);
	if (line->len < SAFE_LENGTH || !spec_parse(&parsed, span_of(line->buf), &fault))
		return 0;
	log_verbose("%s", line->buf);
	*o->why = fault;
	o->why->at = NULL;
	return refusal_errno(o->why);
}

static int print_site(struct output *o, struct event *event, size_t index)
{
	static char buffer[SPEC_MAX_LINE + 1];
	struct text line = text_in(buffer, sizeof(buffer));
	const struct spec *spec = o->r->spec;
	int err;

	text_printf(&line, "%c%.0u:%s ", spec->is_return ? 'r' : 'p', spec->maxactive, event->name);
	site_print_place(&line, o->r->target, event->sites.items[index]);
	event_print_values(event, index, &line);
	err = check_line(o, &line);
	if (err)
		return err;
	if (spec->is_return && o->r->target->find_exits)
		print_exits(o, event->sites.items[index]);
	print_site_note(o, event, index);
	fprintf(o->lines, "%s\n", buffer);
	return 0;
}

static const struct site *naming_site(const struct site *sites, size_t count)
{
	array_for_each(site, sites, count)
		if (!site->skipped)
			return site;
	return sites;
}

/* Returns how many sites it printed, or -errno. */
static int print_event(struct output *o, const struct site *sites, size_t count)
{
	struct event event = { o->r, o->why };
	int err;

	array_for_each(site, sites, count)
		if (!site->skipped)
			vector_add(&event.sites, site);
	err = event.sites.count ? event_resolve(&event) : 0;
	if (!err)
		event.name = event_name(o, naming_site(sites, count));
	for (size_t i = 0; !err && i < event.sites.count; i++)
		err = print_site(o, &event, i);
	array_for_each(site, sites, count)
		if (!err && site->skipped)
			print_skipped(o, event.name, site, site->skipped);
	o->other = event.other ?: o->other;
	event_free(&event);
	return err ?: (int)event.sites.count;
}

static int compare_functions(const void *left, const void *right)
{
	const struct site *a = left, *b = right;

	return strcmp(a->function ?: "", b->function ?: "") ?: COMPARE(a->address, b->address);
}

static bool is_lacking_value(const struct refusal *why)
{
	return why->cause == ERR_NO_VARIABLE || why->cause == ERR_OPTIMIZED_OUT ||
	       why->cause == ERR_NO_MEMBER || why->cause == ERR_WRONG_TYPE ||
	       why->cause == ERR_UNREADABLE || why->cause == ERR_NOT_HERE;
}

static void skip_function(struct output *o, const struct site *sites, size_t count)
{
	const char *name = event_name(o, sites);
	char buffer[256];
	struct text reason = text_in(buffer, sizeof(buffer));

	refusal_words(&reason, o->why);
	array_for_each(site, sites, count)
		print_skipped(o, name, site, site->skipped ?: buffer);
}

/* A function of a glob that lacks one of the values does not hold up the rest. */
static int print_each_function(struct output *o)
{
	size_t count = o->r->sites.count, printed = 0;
	struct site *sites = xrealloc(NULL, count * sizeof(*sites));
	int result = 0, refused = 0;

	qsort(memcpy(sites, o->r->sites.items, count * sizeof(*sites)), count, sizeof(*sites),
	      compare_functions);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count &&
		       !strcmp(sites[end].function ?: "", sites[start].function ?: ""))
			end++;
		result = print_event(o, sites + start, end - start);
		if (result < 0 && !is_lacking_value(o->why))
			break;
		if (result < 0) {
			refused = result;
			skip_function(o, sites + start, end - start);
			result = 0;
		}
		printed += result;
	}
	free(sites);
	return result < 0 ? result : printed ? 0 : refused;
}

static void print_build_id(FILE *out, const struct target *target)
{
	fprintf(out, "# build-id: %s%s%s\n", *target->build_id ? target->build_id : "none",
		target->kind == TARGET_KERNEL ? "" : " ",
		target->kind == TARGET_KERNEL ? "" : target->name);
}

int resolution_print(const struct resolution *r, FILE *out, struct refusal *why)
{
	const struct spec *spec = r->spec;
	struct output o = { r, why };
	char *lines = NULL;
	size_t size = 0;
	int result;

	o.lines = text_stream(&lines, &size);
	if (!spec->event.len && span_is_glob(spec->point.function))
		result = print_each_function(&o);
	else
		result = print_event(&o, r->sites.items, r->sites.count);
	if (fclose(o.lines))
		result = refuse(why, ERR_NO_MEMORY, NULL);
	if (result >= 0) {
		if (o.other)
			print_build_id(out, o.other);
		print_build_id(out, r->target);
		fwrite(lines, 1, size, out);
	}
	free(lines);
	map_free(&o.own_names);
	return result < 0 ? result : 0;
}
