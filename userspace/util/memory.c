// SPDX-License-Identifier: GPL-2.0
#include "util/memory.h"

#include <err.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define BLOCK_SIZE 4000
#define LARGE_HEAP (32 << 20)

struct arena_block {
	struct arena_block *next;
	u64 data[];
};

int out_of_memory_status = EXIT_FAILURE;

void exit_out_of_memory(void)
{
	errx(out_of_memory_status,
	     "out of memory\ntry: narrow the spec, or resolve it on a host with -k VMLINUX -D");
}

static void *checked(void *memory)
{
	if (!memory)
		exit_out_of_memory();
	return memory;
}

/* Faulting the heap in by small pages, and again after each trim, is a sixth of such a query. */
void heap_expect_much(void)
{
#ifdef M_TOP_PAD
	char *start = (char *)((uintptr_t)sbrk(0) & -(uintptr_t)getpagesize());
	void *volatile growth;
	struct rlimit limit;

	/* The padding counts against the limit, and huge pages take memory that is not used. */
	if (!getrlimit(RLIMIT_DATA, &limit) && limit.rlim_cur < 16ULL * LARGE_HEAP)
		return;

	mallopt(M_TOP_PAD, LARGE_HEAP);
	mallopt(M_MMAP_THRESHOLD, LARGE_HEAP / 8);
	growth = malloc(LARGE_HEAP / 16);
	madvise(start, (char *)sbrk(0) - start, MADV_HUGEPAGE);
	free(growth);
#endif
}

void *xcalloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size ?: 1));
}

void *xrealloc(void *old, size_t size)
{
	return checked(realloc(old, size ?: 1));
}

void *vector_grow(void *items, size_t *room, size_t size)
{
	*room = *room ? *room * 2 : 16;
	return checked(reallocarray(items, *room, size));
}

static char *add_block(struct arena *arena, size_t size)
{
	struct arena_block *block = xcalloc(1, sizeof(*block) + size);

	block->next = arena->blocks;
	arena->blocks = block;
	return (char *)block->data;
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = size ? (size + 7) & ~(size_t)7 : 8;
	if (size > BLOCK_SIZE / 4)
		return add_block(arena, size);
	if (size > (size_t)(arena->end - arena->next)) {
		arena->next = add_block(arena, BLOCK_SIZE);
		arena->end = arena->next + BLOCK_SIZE;
	}
	arena->next += size;
	return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *from, size_t size)
{
	return size ? memcpy(arena_alloc(arena, size), from, size) : NULL;
}

char *arena_string(struct arena *arena, struct span s)
{
	return memcpy(arena_alloc(arena, s.len + 1), s.p ?: "", s.len);
}

char *arena_printf(struct arena *arena, const char *fmt, ...)
{
	char small[256], *string;
	va_list ap;
	size_t len;

	va_start(ap, fmt);
	len = vsnprintf(small, sizeof(small), fmt, ap);
	va_end(ap);
	if (len < sizeof(small))
		return arena_copy(arena, small, len + 1);
	string = arena_alloc(arena, len + 1);
	va_start(ap, fmt);
	vsnprintf(string, len + 1, fmt, ap);
	va_end(ap);
	return string;
}

void arena_free(struct arena *arena)
{
	while (arena->blocks) {
		struct arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
	*arena = (struct arena){};
}
