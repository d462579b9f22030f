/* SPDX-License-Identifier: GPL-2.0 */
/* One event: sites that all record the same names and types. */
#ifndef PROBECTL_EVENT_H
#define PROBECTL_EVENT_H

#include "resolve/value.h"

struct event {
	const struct resolution *r;
	struct refusal *why;
	struct arena arena;
	const char *name; /* GROUP/EVENT */
	/* Those that are not skipped. */
	VECTOR(const struct site *) sites;
	/* The spec's ARGs, with the sets spelt out. */
	VECTOR(const struct spec_node *) args;
	struct map texts; /* a node's address to its text at each site */
	struct target *other; /* see struct viewpoint */
};

/* Finds every value at every site, or refuses. */
int event_resolve(struct event *event);
/* All that follows the place in a site's spec. */
void event_print_values(struct event *event, size_t site, struct text *out);
void event_free(struct event *event);

#endif
