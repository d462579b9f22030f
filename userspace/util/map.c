// SPDX-License-Identifier: GPL-2.0
#include "util/map.h"

#include "util/memory.h"

u64 hash_string(const char *string)
{
	u64 hash = 0xcbf29ce484222325ULL;

	while (*string)
		hash = (hash ^ (u8)*string++) * 0x100000001b3ULL;
	return hash;
}

static struct map_entry *slot(const struct map *map, u64 hash, const char *name)
{
	size_t i = hash * 0x9e3779b97f4a7c15ULL >> 32;

	for (;; i++) {
		struct map_entry *entry = &map->entries[i & (map->room - 1)];

		if (!entry->value || (entry->hash == hash && (!name || !strcmp(entry->name, name))))
			return entry;
	}
}

static void grow(struct map *map)
{
	struct map old = *map;

	map->room = old.room ? old.room * 2 : 64;
	map->entries = xcalloc(map->room, sizeof(*map->entries));
	array_for_each(entry, old.entries, old.room)
		if (entry->value)
			*slot(map, entry->hash, entry->name) = *entry;
	free(old.entries);
}

static void put(struct map *map, u64 hash, const char *name, void *value)
{
	struct map_entry *entry;

	if (map->count * 3 >= map->room * 2)
		grow(map);
	entry = slot(map, hash, name);
	map->count += !entry->value;
	*entry = (struct map_entry){ hash, name, value };
}

void *map_get(const struct map *map, u64 key)
{
	return map->room ? slot(map, key, NULL)->value : NULL;
}

void *map_get_name(const struct map *map, const char *name)
{
	return map->room ? slot(map, hash_string(name), name)->value : NULL;
}

void map_put(struct map *map, u64 key, void *value)
{
	put(map, key, NULL, value);
}

void map_put_name(struct map *map, const char *name, void *value)
{
	put(map, hash_string(name), name, value);
}

void map_free(struct map *map)
{
	free(map->entries);
	*map = (struct map){};
}
