/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that find sites share. */
#ifndef PROBECTL_PLACE_H
#define PROBECTL_PLACE_H

#include "resolve/copies.h"
#include "resolve/site.h"
#include "resolve/source.h"

struct search {
	struct target *target;
	const struct spec_point *point;
	const struct site_options *options;
	struct site_list *out;
	struct refusal *why;
};

/* A routine that a point names. */
struct named_routine {
	struct unit *unit;
	struct routine *routine;
};

struct routine_list {
	struct named_routine *items;
	size_t count, room;
};

/* Text that lasts as long as the program. */
extern struct arena site_texts;

/* site.c */
void site_add_note(struct site *site, const char *note);
/* Whether it has so many sites already that it will be refused. */
bool search_is_hopeless(const struct search *search);
/* The out-of-line function that a symbol starts, or NULL. */
struct scope *function_of_symbol(struct target *target, const struct symbol *symbol,
				 struct unit **unit);
struct site site_of_symbol(struct target *target, const struct symbol *symbol);
/* A site for a picked mark, whose scope is its copy if that is known. */
struct site site_of_mark(struct target *target, struct flow *flow, const struct mark *mark);

/* unknown.c */
/* NO_FUNCTION or NO_SOURCE, with the nearest names. */
int refuse_unknown(struct target *target, const struct spec_point *point, struct refusal *why);

/* site-function.c */
/* Adds those that match the point's function, and its source if it has one. */
void routines_named(struct target *target, const struct spec_point *point,
		    struct routine_list *out);
bool symbol_matches(const struct symbol *symbol, struct span function);
int find_function_sites(struct search *search);

/* site-line.c */
int find_line_sites(struct search *search);

/* source.c */
/* Whether a file of a unit can be the one that the user wrote. */
bool source_names_file(struct span source, struct unit *unit, unsigned int file);
bool source_exists(struct target *target, struct span source);

/* A unit has statements of a line. */
struct line_use {
	unsigned int line;
	struct unit *unit;
};

/* Those of the lines from first to last, by line and unit. */
const struct line_use *source_uses(const struct source *source, unsigned int first,
				   unsigned int last, size_t *count);

/* obstacles.c */
/* Moves or skips the sites that the kernel would not take as they are. */
void sites_avoid_obstacles(struct target *target, struct site_list *sites, bool may_move);

#endif
