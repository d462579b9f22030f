/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation. None of it returns NULL: running out of memory ends the run. */
#ifndef PROBECTL_MEMORY_H
#define PROBECTL_MEMORY_H

#include <stdckdint.h>
#include <stdlib.h>

#include "spec/text.h"

/* The status of exit_out_of_memory(); EXIT_FAILURE at first. */
extern int out_of_memory_status;

[[noreturn]] void exit_out_of_memory(void);
/* For a run that will allocate tens of megabytes. */
void heap_expect_much(void);
[[nodiscard, gnu::returns_nonnull]] void *xcalloc(size_t count, size_t size);
[[nodiscard, gnu::returns_nonnull]] void *xrealloc(void *old, size_t size);

/* Memory that is all freed at once. All zeroes is an empty arena. */
struct arena {
	struct arena_block *blocks;
	char *next, *end;
};

/* Zeroed. */
[[nodiscard, gnu::returns_nonnull]] void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *from, size_t size);
char *arena_string(struct arena *arena, struct span s);
__printf(2, 3) char *arena_printf(struct arena *arena, const char *fmt, ...);
void arena_free(struct arena *arena);

/* A file may claim a count whose size wraps around, above all on 32 bits. That is out of memory. */
static inline size_t array_bytes(u64 count, size_t size)
{
	ptrdiff_t bytes;

	return ckd_mul(&bytes, count, size) ? PTRDIFF_MAX : bytes;
}

#define arena_new(arena, type, count) ((type *)arena_alloc(arena, array_bytes(count, sizeof(type))))

/* A growing array. All zeroes is an empty one; free() its items. */
#define VECTOR(type)                \
	struct {                    \
		type *items;        \
		size_t count, room; \
	}

void *vector_grow(void *items, size_t *room, size_t size);

#define vector_add(v, ...)                                                                 \
	({                                                                                 \
		auto v_ = (v);                                                             \
		if (v_->count == v_->room)                                                 \
			v_->items = vector_grow(v_->items, &v_->room, sizeof(*v_->items)); \
		v_->items[v_->count] = (__VA_ARGS__);                                      \
		&v_->items[v_->count++];                                                   \
	})

/* Moves the items to an arena, and returns them. The count stays. */
#define vector_settle(v, arena)                                                                \
	({                                                                                     \
		void *copy_ = arena_copy(arena, (v)->items, (v)->count * sizeof(*(v)->items)); \
		free((v)->items);                                                              \
		copy_;                                                                         \
	})

#define array_for_each(item, items, count) \
	for (typeof(&*(items)) item = (items); item && item < (items) + (count); item++)
#define vector_for_each(item, v) array_for_each(item, (v)->items, (v)->count)

/* qsort(), which must not be given the NULL of an empty array. */
#define array_sort(items, count, compare) \
	((count) ? qsort(items, count, sizeof(*(items)), compare) : (void)0)
/* The index of the first item whose field, by which they are sorted, is at least key. */
#define lower_bound(items, count, field, key)                       \
	({                                                          \
		size_t low_ = 0, high_ = (count);                   \
		while (low_ < high_) {                              \
			size_t middle_ = low_ + (high_ - low_) / 2; \
			if ((items)[middle_].field < (key))         \
				low_ = middle_ + 1;                 \
			else                                        \
				high_ = middle_;                    \
		}                                                   \
		low_;                                               \
	})
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
