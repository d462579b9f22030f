/* SPDX-License-Identifier: GPL-2.0 */
/* Specs and questions about user programs. */
#ifndef PROBECTL_CMD_PROGRAM_H
#define PROBECTL_CMD_PROGRAM_H

#include "cmd/options.h"
#include "resolve/resolve.h"

/* Where a spec's lines go. */
struct defining {
	struct options *options;
	struct map *taken_names; /* as in struct resolution */
	FILE *out;
	struct refusal *why;
};

/* program.c */
/* For --writer: paths are from now on those of descriptors 3 and 4. */
void program_join_writer(void);
/* path may be relative. NULL, with why filled in, if it is no program. */
struct target *program_target(struct options *options, struct span path, struct refusal *why);
/* The point's own path, or else that of -x; empty if it is in the kernel. */
struct span program_path(const struct options *options, const struct spec_point *point);
/* For a spec that has such a path, or is a marker or a cached definition. */
int define_program(const struct defining *d, struct spec *spec);
/* Adds the names of functions, demangled, or of markers, as "%sdt_PROVIDER:NAME". */
void program_list_names(struct target *target, bool markers, struct name_list *out);

/* program-sites.c */
/*
 * sites_find() for a program: an address is a file offset, and the point may be
 * a marker, a C++ name or a symbol's version.
 */
int program_sites(struct target *target, const struct spec_point *point, bool is_return,
		  const struct site_options *options, struct site_list *out, struct refusal *why);
/* For source_find(): the same point, with its function named as the source does. */
struct spec_point program_source_point(struct target *target, const struct spec_point *point);

/* marker.c */
/* Whether the point names that marker. */
bool point_has_marker(const struct spec_point *point, const char *provider, const char *name);
int marker_sites(struct target *target, const struct spec_point *point, struct site_list *out,
		 struct refusal *why);
int define_markers(const struct defining *d, struct target *target, struct spec *spec);

/* cached.c */
/* For a marker with no path, and for %EVENT. */
int define_cached(const struct defining *d, struct spec *spec);

#endif
