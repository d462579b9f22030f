/* SPDX-License-Identifier: GPL-2.0 */
/* The text of source files, to show beside line numbers. */
#ifndef PROBECTL_SOURCE_VIEW_H
#define PROBECTL_SOURCE_VIEW_H

#include "cmd/options.h"
#include "resolve/source.h"

struct source_view {
	const char *path; /* where it was found */
	struct name_list lines;
};

/* Read once, and kept. NULL, with why filled in, if the file is not at hand. */
const struct source_view *source_view(const struct options *options, const struct source *source,
				      struct refusal *why);
/* From 1. "" if there is no such line, or no view. */
const char *view_line(const struct source_view *view, unsigned int line);

#endif
