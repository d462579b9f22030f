// SPDX-License-Identifier: GPL-2.0
/* A glob of functions, matched against the running kernel's symbols. */
#include <linux/mm.h>

#include "define.h"

/* One address whose name, or one of whose aliases, matches. */
struct glob_match {
	unsigned long address;
	char *name;
};

struct expansion {
	struct span glob;
	unsigned int count;
	struct glob_match matches[SPEC_MAX_GLOB_FUNCTIONS];
};

/* Padding before a function, and the part of one that is never called, are no functions. */
static bool is_matching_function(struct span glob, struct span name)
{
	return glob_matches(glob, name) && !span_starts(name, "__pfx_") &&
	       !span_starts(name, "__cfi_") && !glob_matches(span_of("*.cold*"), name);
}

static int add_match(void *arg, struct span name, unsigned long address)
{
	struct expansion *e = arg;

	if (!is_matching_function(e->glob, name) ||
	    (e->count && e->matches[e->count - 1].address == address))
		return 0;
	if (e->count == ARRAY_SIZE(e->matches))
		return -E2BIG;
	e->matches[e->count] = (struct glob_match){ address, span_duplicate(name) };
	return e->matches[e->count++].name ? 0 : -ENOMEM;
}

static int find_matches(struct expansion *e, struct module *module, struct refusal *why)
{
	int err = module ? 0 : kernel_each_function(add_match, e);

	err = err ?: modules_each_function(module, add_match, e);
	if (err == -E2BIG)
		return refusef(why, ERR_TOO_MANY, NULL, "%d functions for a glob",
			       SPEC_MAX_GLOB_FUNCTIONS);
	if (err == -ENOMEM)
		return out_of_memory(why);
	if (err)
		return refusef(why, ERR_NO_FILE, NULL, "/proc/kallsyms: %pe", ERR_PTR(err));
	return e->count ? 0 : refuse_span(why, ERR_NO_SYMBOL, e->glob);
}

/* Each function's event is listed as a spec for that one function. */
static int list_function(struct definer *d, struct request *request)
{
	const struct place *place = &request->site->place;
	struct spec_point *point = &request->spec->point, glob = *point;
	struct symbol_matches duplicates = {};
	int err;

	if (!request_is_viable(request))
		return list_skipped(d, request->site);
	point->module = span_of(place->module_name);
	point->function = span_of(place->symbol);
	point->nth = place->nth;
	if (!place->module) {
		kernel_find_function(point->function, &duplicates);
		modules_find_symbol(NULL, point->function, 0, &duplicates);
	}
	if (duplicates.count > 1) {
		point->function = span_of("_stext");
		point->has_offset = true;
		point->offset = request->address - kernel_text_start();
	}
	err = list_spec(d, request->spec, request->site, request->directives);
	*point = glob;
	return err;
}

static int define_matches(struct definer *d, struct request *request, const struct expansion *e)
{
	bool is_named = request->naming->is_given, is_viable = false;
	const struct glob_match *match;
	struct site *first = NULL;
	int err = 0;

	request->may_skip = true;
	if (request->spec->is_return)
		d->return_count += e->count;
	for (match = e->matches; match < e->matches + e->count && !err; match++) {
		if (!is_named)
			naming_set(request->naming, request->spec, span_of(match->name));
		request->address = match->address + request->spec->point.offset;
		err = define_site(d, request);
		is_viable |= !err && request_is_viable(request);
		first = first ?: request->site;
		if (!err && request->site && !is_named)
			err = list_function(d, request);
	}
	if (err || !is_viable)
		return refusal_errno(d->why);
	return first && is_named ? list_spec(d, request->spec, first, request->directives) : 0;
}

int define_glob(struct definer *d, struct request *request)
{
	const struct spec_point *point = &request->spec->point;
	struct module *module = point->module.len ? modules_find(point->module) : NULL;
	struct expansion *e;
	int err;

	if (point->module.len && !module) {
		refuse_span(d->why, ERR_NO_SYMBOL, point->whole);
		return refusal_advise(d->why,
				      "a glob needs its module loaded, or its file: NAME.ko:GLOB");
	}
	e = kvmalloc(sizeof(*e), GFP_KERNEL | __GFP_NOWARN);
	if (!e)
		return out_of_memory(d->why);
	e->glob = point->function;
	e->count = 0;
	err = find_matches(e, module, d->why) ?: define_matches(d, request, e);
	while (e->count)
		kfree(e->matches[--e->count].name);
	kvfree(e);
	return err;
}
