/* SPDX-License-Identifier: GPL-2.0 */
/* The variables that can be named at a site. */
#ifndef PROBECTL_VARIABLES_H
#define PROBECTL_VARIABLES_H

#include "resolve/location.h"

struct visible {
	const struct variable *variable;
	const struct scope *scope; /* that declares it; NULL with BTF */
};

struct visible_list {
	struct visible *items;
	size_t count, room;
};

/* Adds the parameters in order, then the locals that nothing shadows. */
void site_variables(struct target *target, const struct site *site, struct visible_list *out);
/* Whether a spec that names the variable would get a value at the site. */
bool site_can_read(struct target *target, const struct site *site, const struct variable *variable);

/* False if the types of the site's out-of-line function are not known. */
bool site_signature(struct target *target, const struct site *site, struct signature *out);
/* Whether the site is in a copy of its function that has a frame of its own. */
bool site_is_out_of_line(const struct site *site);
/* Whether it is in a clone whose parameters, or result, may not be the source's. */
bool site_has_changed_parameters(const struct site *site);
bool site_has_changed_result(const struct site *site);

/* A parameter or local in scope, or NULL. */
const struct variable *site_local(struct target *target, const struct site *site, struct span name);
/* One of any block of the site's function; with is_live, only if it has a value there. */
const struct variable *site_stray(const struct site *site, struct span name, bool is_live);
/* Whether it is in one place for good, as a static or a global is. */
bool variable_is_static(const struct variable *variable);
/* owner is the target that describes the variable. */
struct pieces variable_pieces(struct viewpoint *v, struct target *owner,
			      const struct variable *variable);

#endif
