/* SPDX-License-Identifier: GPL-2.0 */
/* The files of the cache: one for each build of a program, kernel or module. */
#ifndef PROBECTL_CACHE_FILE_H
#define PROBECTL_CACHE_FILE_H

#include "spec/errors.h"
#include "util/memory.h"

/* A definition, or the name of a marker: its provider is the group, after "sdt_". */
struct cache_entry {
	const char *group, *event;
	const char *spec; /* as it was written; NULL for a marker */
	const char *lines; /* as it was resolved, each with its newline */
};

struct cache_file {
	const char *build_id;
	const char *owner; /* a path, a module's name, or "" for the kernel */
	VECTOR(struct cache_entry) entries;
};

struct cache {
	struct arena arena;
	VECTOR(struct cache_file) files;
};

const char *cache_folder(void);
/* Returns what is wrong with the text, or NULL and adds it to the cache. */
const char *cache_parse(struct cache *cache, struct span text);
/* Reads every file. A folder that is not there is an empty cache. */
int cache_read(struct cache *cache, struct refusal *why);
/* Makes the folder, and keeps other writers out until this program ends. */
int cache_lock(struct refusal *why);
/* The file of that build, which is added if there is none. */
struct cache_file *cache_file_of(struct cache *cache, struct span build_id, struct span owner);
/* Replaces it on disk at once, or removes it if it has no entries. */
int cache_write(const struct cache_file *file, struct refusal *why);
void cache_free(struct cache *cache);

#endif
