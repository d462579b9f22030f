/* SPDX-License-Identifier: GPL-2.0 */
/* What several commands do. */
#ifndef PROBECTL_COMMON_H
#define PROBECTL_COMMON_H

#include "cmd/define.h"
#include "resolve/source.h"

/* Shows the line, the caret and the cause on standard error. It is always false. */
bool complain(const struct refusal *why, struct span line);
/* A line on standard error, unless -q was given. */
__printf(2, 3) void inform(const struct options *options, const char *fmt, ...);
/* A struct spec is too big for the stack, and most of it is never touched. */
struct spec *spec_new(void);
/* Its canonical text, until the next call. */
const char *spec_text(const struct spec *spec);
/* A path from the root of a source tree as it is, and of any other its last part. */
const char *path_in_short(const char *path);
/* Prints untrusted text with its control characters replaced. Tabs stay. */
void print_safely(FILE *out, struct span text);
/* The same for a list, sorted and once each. It empties the list. */
void print_sorted(struct name_list *rows, const char *indent);

/* Offers visit the kernel, module or program that the point is in. */
int visit_target(struct options *options, const struct spec_point *point, target_visitor *visit,
		 void *context, struct refusal *why);
/* sites_find() and source_find(), for any kind of target. */
int target_sites(struct target *target, const struct spec_point *point, bool is_return,
		 const struct site_options *options, struct site_list *out, struct refusal *why);
int target_source(struct target *target, const struct spec_point *point, struct source *out,
		  struct refusal *why);
/* Ends the run if one of the arguments, or --filter, is no FILTER. */
void check_filters(const struct options *options);

#endif
