// SPDX-License-Identifier: GPL-2.0
/* Specs that name SDT markers. */
#include <sys/param.h>

#include "cmd/program.h"
#include "import/program.h"
#include "import/sdt.h"

#define MOST_FETCH 256

/* The sites of one event, and their arguments. */
struct marker_event {
	struct arena arena;
	struct resolution r;
	const struct marker *markers; /* one for each site */
	size_t count;
	const char *names[SDT_MAX_ARGS];
	struct sdt_argument types[SDT_MAX_ARGS];
	const char **fetches[SDT_MAX_ARGS]; /* by site; NULL where it cannot be read */
	struct span unreadable[SDT_MAX_ARGS]; /* its operand, if no site can read it */
};

bool point_has_marker(const struct spec_point *point, const char *provider, const char *name)
{
	return (!point->provider.len || glob_matches(point->provider, span_of(provider))) &&
	       glob_matches(point->function, span_of(name));
}

static int refuse_no_marker(struct target *target, const struct spec_point *point,
			    const struct marker_list *all, struct refusal *why)
{
	struct nearest nearest = { point->function };

	refusef(why, ERR_NO_MARKER, point->function.p, "%s has %s%.*s%s%.*s", target->name,
		all->count ? "no " : "no markers, so no ", SPAN_ARGS(point->provider),
		point->provider.len ? ":" : "", SPAN_ARGS(point->function));
	vector_for_each(marker, all) {
		if (span_is(point->function, marker->name))
			return refusal_advise(why, "did you mean sdt_%s:%s?", marker->provider,
					      marker->name);
		nearest_offer(&nearest, marker->name);
	}
	nearest_advise(&nearest, why);
	return refusal_errno(why);
}

static int find_markers(struct target *target, const struct spec_point *point,
			struct marker_list *out, struct refusal *why)
{
	struct marker_list all = {};
	int err;

	sdt_markers(target, &all);
	vector_for_each(marker, &all)
		if (point_has_marker(point, marker->provider, marker->name))
			vector_add(out, *marker);
	err = out->count ? 0 : refuse_no_marker(target, point, &all, why);
	free(all.items);
	return err;
}

static struct site site_of_marker(struct target *target, const struct marker *marker)
{
	struct site site = site_at(target, marker->address);

	site.skipped = target->veto(target, marker->address, false);
	if (marker->semaphore && !program_file_offset(target, marker->semaphore, &site.semaphore))
		site.skipped = "its semaphore is not in the file, so the kernel cannot set it";
	return site;
}

int marker_sites(struct target *target, const struct spec_point *point, struct site_list *out,
		 struct refusal *why)
{
	struct marker_list markers = {};
	int err = find_markers(target, point, &markers, why);

	vector_for_each(marker, &markers)
		vector_add(out, site_of_marker(target, marker));
	free(markers.items);
	return err;
}

/* A type that holds the values of both: a constant at one site may be a long at another. */
static void widen(struct sdt_argument *common, struct sdt_argument own)
{
	if (!common->size) {
		*common = own;
	} else if (common->is_signed == own.is_signed) {
		common->size = MAX(common->size, own.size);
	} else {
		u8 with_sign = own.is_signed ? own.size : common->size;
		u8 without = own.is_signed ? common->size : own.size;

		common->is_signed = without < 8;
		common->size = MIN(MAX(with_sign, 2 * without), 8);
	}
	common->is_float &= own.is_float;
}

static void find_types(struct marker_event *e)
{
	array_for_each(marker, e->markers, e->count) {
		struct span list = span_of(marker->arguments);
		struct sdt_argument own;

		for (size_t n = 0; n < SDT_MAX_ARGS && sdt_next_argument(e->r.target, &list, &own);
		     n++) {
			if (n == e->r.extra_arg_count) {
				e->names[e->r.extra_arg_count++] = arena_printf(&e->arena, "arg%zu",
										n + 1);
				e->fetches[n] = arena_new(&e->arena, const char *, e->count);
				e->unreadable[n] = own.operand;
			}
			own.size = __builtin_popcount(own.size) == 1 ? own.size : 8;
			widen(&e->types[n], own);
		}
	}
}

static const char *fetch_of(struct marker_event *e, const struct site *site,
			    const struct sdt_argument *own, const struct sdt_argument *common)
{
	char buffer[MOST_FETCH];
	struct text fetch = text_in(buffer, sizeof(buffer));

	if (!sdt_print_fetch(&fetch, e->r.target, site->address, own))
		return NULL;
	if (own->size != common->size || own->is_signed != common->is_signed ||
	    own->is_float != common->is_float) {
		text_char(&fetch, ':');
		sdt_print_type(&fetch, common);
	}
	return arena_string(&e->arena, span_of(buffer));
}

static void find_fetches(struct marker_event *e, size_t index)
{
	struct span list = span_of(e->markers[index].arguments);
	struct site *site = &e->r.sites.items[index];
	char buffer[MOST_FETCH];
	struct text note = text_in(buffer, sizeof(buffer));
	struct sdt_argument own;

	for (size_t n = 0; n < SDT_MAX_ARGS && sdt_next_argument(e->r.target, &list, &own); n++) {
		e->fetches[n][index] = fetch_of(e, site, &own, &e->types[n]);
		if (e->fetches[n][index]) {
			e->unreadable[n].len = 0;
			continue;
		}
		text_printf(&note, "%s%s cannot be read: ", note.len ? "; " : "", e->names[n]);
		text_printable(&note, own.operand);
	}
	if (note.len)
		site->note = arena_string(&e->arena, span_of(buffer));
}

static int argument_named(const struct marker_event *e, struct span name)
{
	for (size_t n = 0; n < e->r.extra_arg_count; n++)
		if (span_is(name, e->names[n]))
			return (int)n;
	return -1;
}

static const char *value_of_argument(const struct resolution *r, const struct site *site,
				     struct span name)
{
	struct marker_event *e = r->context;
	int n = argument_named(e, name);
	char buffer[MOST_FETCH];
	struct text absent = text_in(buffer, sizeof(buffer));

	if (n < 0)
		return NULL;
	for (size_t i = 0; i < e->count; i++)
		if (e->markers[i].address == site->address && e->fetches[n][i])
			return e->fetches[n][i];
	text_string(&absent, "$optimized_out:");
	sdt_print_type(&absent, &e->types[n]);
	return arena_string(&e->arena, span_of(buffer));
}

static bool is_argument_name(struct span name)
{
	return span_starts(name, "arg") && name.len > strlen("arg") && isdigit((u8)name.p[3]);
}

/* An argument that the spec asks for must be there, and readable at some site. */
static int check_named_arguments(const struct marker_event *e, struct refusal *why)
{
	array_for_each(node, e->r.spec->nodes, e->r.spec->node_count) {
		int n = argument_named(e, node->name);

		if (node->op != OP_VARIABLE || !is_argument_name(node->name))
			continue;
		if (n < 0) {
			refusef(why, ERR_NO_VARIABLE, node->at, "%.*s: %s has %zu argument%s",
				SPAN_ARGS(node->name), e->markers->name, e->r.extra_arg_count,
				e->r.extra_arg_count == 1 ? "" : "s");
			return refusal_advise(why, "leave out the ARGs to record them all");
		}
		if (e->unreadable[n].len) {
			refusef(why, ERR_UNREADABLE, node->at, "%s is %.*s", e->names[n],
				SPAN_ARGS(e->unreadable[n]));
			return refusal_advise(why, "name the C variable that was passed");
		}
	}
	return 0;
}

static int check_any_usable(const struct marker_event *e, struct refusal *why)
{
	const char *reason = "it has no site";

	vector_for_each(site, &e->r.sites) {
		if (!site->skipped)
			return 0;
		reason = site->skipped;
	}
	return refusef(why, ERR_WOULD_BREAK, e->r.spec->point.whole.p, "%s", reason);
}

static int define_event(const struct defining *d, struct target *target, struct spec *spec,
			const struct marker *markers, size_t count)
{
	struct marker_event e = { .markers = markers, .count = count };
	int err;

	spec->point.provider = span_of(markers->provider);
	spec->point.function = span_of(markers->name);
	e.r = (struct resolution){ target,
				   spec,
				   .taken_names = d->taken_names,
				   .own_value = value_of_argument,
				   .extra_args = e.names,
				   .context = &e };
	find_types(&e);
	for (size_t i = 0; i < count; i++) {
		vector_add(&e.r.sites, site_of_marker(target, &markers[i]));
		find_fetches(&e, i);
	}
	err = check_any_usable(&e, d->why)		?:
		      check_named_arguments(&e, d->why) ?:
							  resolution_print(&e.r, d->out, d->why);
	free(e.r.sites.items);
	arena_free(&e.arena);
	return err;
}

/* At a marker, $arg1 is what SystemTap and gdb make it: the marker's own. */
static void rename_arguments(struct target *target, struct spec *spec)
{
	array_for_each(node, spec->nodes, spec->node_count) {
		if (node->op == OP_ARGUMENT) {
			node->op = OP_VARIABLE;
			node->name = span_of(arena_printf(&program_of(target)->arena, "arg%llu",
							  node->value));
		}
	}
}

/* An unnamed spec makes an event of each marker. */
static int define_each(const struct defining *d, struct target *target, struct spec *spec,
		       const struct marker_list *markers)
{
	int err = 0;

	for (size_t start = 0, end = 0; !err && start < markers->count; start = end) {
		const struct marker *first = &markers->items[start];

		while (end < markers->count &&
		       (spec->event.len || markers_are_same(first, &markers->items[end])))
			end++;
		err = define_event(d, target, spec, first, end - start);
	}
	return err;
}

int define_markers(const struct defining *d, struct target *target, struct spec *spec)
{
	struct marker_list markers = {};
	int err = find_markers(target, &spec->point, &markers, d->why);

	if (!err && spec->is_return)
		err = refuse(d->why, ERR_RETURN_NOT_ENTRY, spec->point.whole.p);
	spec->point.kind = POINT_MARKER;
	rename_arguments(target, spec);
	err = err ?: define_each(d, target, spec, &markers);
	free(markers.items);
	return err;
}
