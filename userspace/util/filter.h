/* SPDX-License-Identifier: GPL-2.0 */
/* perf probe's FILTER: globs, joined by |, &, ! and brackets. */
#ifndef PROBECTL_FILTER_H
#define PROBECTL_FILTER_H

#include "spec/errors.h"

/* The others match nothing with a filter that this refuses. */
int filter_check(const char *filter, struct refusal *why);
bool filter_matches(const char *filter, const char *name);
/* Each glob is [GROUP:]EVENT or [GROUP/]EVENT. */
bool filter_matches_event(const char *filter, struct span group, struct span event);

#endif
