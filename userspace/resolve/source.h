/* SPDX-License-Identifier: GPL-2.0 */
/* Source files: which one is meant, which lines have code, and their text. */
#ifndef PROBECTL_SOURCE_H
#define PROBECTL_SOURCE_H

#include "model/target.h"

/* A file, or the part of one that a function takes up. */
struct source {
	const char *path; /* as unit_path() gives it */
	const char *full_path;
	const char *function; /* NULL for a whole file */
	unsigned int first_line, last_line; /* its name; its last statement */
	unsigned int end_line; /* the last that can be of it */
	struct unit_list units; /* that may have code of it */
	struct source_file_code *code;
};

struct line_list {
	unsigned int *items;
	size_t count, room;
};

/*
 * The function of the point if it has one, else its source file. It is refused
 * if there is none, or more than one.
 */
int source_find(struct target *target, const struct spec_point *point, struct source *out,
		struct refusal *why);
void source_free(struct source *source);
/* Adds the lines that have code, in order and once each. */
void source_lines(const struct source *source, struct line_list *out);
/*
 * Merges in those that have code but no statement, and cannot run earlier than the source says.
 * "return -EINVAL;" is often one.
 */
void source_side_lines(struct target *target, const struct source *source, unsigned int first,
		       unsigned int last, struct line_list *out);
/* Adds those whose text matches a glob, with blanks ignored. */
int source_match(const struct source *source, const char *folder, struct span pattern,
		 struct line_list *out, struct refusal *why);
/* Opens its text, under folder if that is not NULL. Else NULL, and why. */
FILE *source_open(const struct source *source, const char *folder, struct refusal *why);

#endif
