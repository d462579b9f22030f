/* SPDX-License-Identifier: GPL-2.0 */
/* From a spec to the lines that docs/resolved-specs.md describes. */
#ifndef PROBECTL_RESOLVE_H
#define PROBECTL_RESOLVE_H

#include "resolve/site.h"

struct resolution {
	struct target *target;
	const struct spec *spec;
	struct site_list sites;
	/*
	 * Optional: the default names that earlier specs took, each mapped to
	 * its spec. Another spec that wants one gets "_1" added.
	 */
	struct map *taken_names;
	/*
	 * Optional, for values that the caller knows better, such as the
	 * arguments of a marker. It gives the typed raw fetch that a name
	 * stands for at the site, or NULL. The caller's extra_args are ARGs
	 * that are recorded if the spec has none, or has $params or $vars.
	 */
	const char *(*own_value)(const struct resolution *r, const struct site *site,
				 struct span name);
	const char *const *extra_args;
	size_t extra_arg_count;
	void *context;
};

/* Prints the build id and a spec for each site; or nothing, and refuses. */
int resolution_print(const struct resolution *r, FILE *out, struct refusal *why);

#endif
