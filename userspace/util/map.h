/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table of pointers, keyed either by numbers or by strings. */
#ifndef PROBECTL_MAP_H
#define PROBECTL_MAP_H

#include "spec/text.h"

struct map_entry {
	u64 hash;
	const char *name;
	void *value;
};

/* All zeroes is an empty map. */
struct map {
	struct map_entry *entries;
	size_t count, room;
};

/* Each returns NULL for a key that is not there. */
void *map_get(const struct map *map, u64 key);
void *map_get_name(const struct map *map, const char *name);
/* A value is never NULL. A name is not copied. */
void map_put(struct map *map, u64 key, void *value);
void map_put_name(struct map *map, const char *name, void *value);
void map_free(struct map *map);

u64 hash_string(const char *string);

#endif
