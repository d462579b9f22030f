/* SPDX-License-Identifier: GPL-2.0 */
/* The specs of one run: resolved, named, and ready for one write. */
#ifndef PROBECTL_BATCH_H
#define PROBECTL_BATCH_H

#include "cmd/options.h"

struct event {
	const char *group, *name; /* name is "" if the module is to choose */
	const char *place; /* as the user gave it */
	const char *values; /* " a b", or "" */
	const char *module; /* that all its specs name; else NULL */
	u64 digest; /* of its specs, without their names */
	unsigned int site_count;
	bool is_old; /* it was there before this run */
	bool is_unchanged; /* this run gave its spec again */
	bool is_return, has_records, has_tables;
	bool has_set; /* $params or $vars chose some of its values */
};

struct event_list {
	struct event **items;
	size_t count, room;
};

/* Set the first fields and zero the rest. */
struct batch {
	struct options *options;
	const char *group; /* optional: for all the events, whatever their specs say */
	bool for_tracefs; /* all is resolved here, and an old name cannot be shared */

	struct event_list old, events;
	struct map by_name; /* "GROUP/EVENT" of both */
	struct spec *typed, *resolved;
	FILE *out;
	char *text;
	size_t size;
	struct arena arena;
};

/* Takes the events that exist from a listing of specs, which it changes. */
void batch_learn(struct batch *batch, char *listing);
/* A spec_visitor. */
bool batch_add(void *batch, struct span line);
/* Valid until more is added. */
struct span batch_text(struct batch *batch);
struct event *batch_event(struct batch *batch, struct span group, struct span name);
void batch_free(struct batch *batch);

#endif
