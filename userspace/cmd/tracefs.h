/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own kprobe_events and uprobe_events. */
#ifndef PROBECTL_TRACEFS_H
#define PROBECTL_TRACEFS_H

#include "cmd/batch.h"

/* Both files' lines, to be freed. It ends the run if there is no tracefs. */
char *tracefs_listing(void);
/* All or none. */
bool tracefs_add(struct batch *batch);
/* It leaves those in the list that it removed. */
bool tracefs_remove(struct event_list *events);

/* tracefs-syntax.c. Each refuses what tracefs cannot express. */
int tracefs_check_typed(const struct spec *typed, struct refusal *why);
int tracefs_print_place(struct text *out, const struct spec *spec, struct refusal *why);
int tracefs_print_value(struct text *out, const struct spec_node *value, struct refusal *why);

#endif
