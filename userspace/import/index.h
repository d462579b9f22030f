/* SPDX-License-Identifier: GPL-2.0 */
/* The index: all that the resolver asks of DWARF, in a twentieth of the room. */
#ifndef PROBECTL_INDEX_H
#define PROBECTL_INDEX_H

#include "import/finder.h"

struct index;

bool index_is(const char *path);
/* Checks all of the file. NULL, with why filled in, if it cannot be used. */
struct index *index_open(const char *path, struct refusal *why);
/* With its targets. */
void index_close(struct index *index);
/* module is NULL for the kernel. Each gives NULL if the index lacks it. */
const char *index_build_id(struct index *index, const char *module);
struct target *index_target(struct index *index, const char *module);
void index_list_modules(struct index *index, struct name_list *out);

/*
 * The first target is the kernel. If only has folders, the kernel's units from
 * elsewhere are left out.
 */
int index_write(FILE *out, struct target *const *targets, size_t count,
		const struct name_list *only, struct refusal *why);

#endif
