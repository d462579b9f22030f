/* SPDX-License-Identifier: GPL-2.0 */
/* Growing lists of bytes and of numbers. */
#ifndef PROBECTL_BUFFER_H
#define PROBECTL_BUFFER_H

#include "util/memory.h"

struct buffer {
	u8 *items;
	size_t count, room;
};

struct number_list {
	u32 *items;
	size_t count, room;
};

/* Leaves room for size more bytes. */
static inline void buffer_reserve(struct buffer *out, size_t size)
{
	while (out->room - out->count < size)
		out->items = vector_grow(out->items, &out->room, 1);
}

static inline void put_bytes(struct buffer *out, const void *bytes, size_t size)
{
	buffer_reserve(out, size);
	if (size)
		memcpy(out->items + out->count, bytes, size);
	out->count += size;
}

/* For numbers that never go down. */
static inline void number_list_add_once(struct number_list *list, u32 number)
{
	if (!list->count || list->items[list->count - 1] != number)
		vector_add(list, number);
}

#endif
