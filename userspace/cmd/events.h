/* SPDX-License-Identifier: GPL-2.0 */
/* The events that exist, and their sites. */
#ifndef PROBECTL_EVENTS_H
#define PROBECTL_EVENTS_H

#include "cmd/batch.h"

/* A line of the module's sites file. */
struct listed_site {
	struct span group, event;
	const char *state, *place, *source, *note;
};

/* Fills in batch->old, from the module or with --tracefs from the kernel. */
void events_learn(struct batch *batch);
/* Whether the FILTERs of the command line let it through. */
bool event_is_chosen(const struct options *options, struct span group, struct span name);
/* As perf probe lists it, with no newline. */
void event_print(const struct event *event, const char *place);
/* Tells of the batch's sites that were written but are not armed. */
void events_report_sites(struct batch *batch);
/* It cuts the line up. */
bool listed_site_read(char *line, struct listed_site *site);

#endif
