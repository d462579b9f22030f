/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the flight recorder share. */
#ifndef PROBES_BOARD_RECORDER_H
#define PROBES_BOARD_RECORDER_H

#include <linux/mm.h>
#include <linux/slab.h>

#include "../symbols/symbols.h"
#include "bank.h"
#include "board.h"

struct region {
	phys_addr_t start;
	size_t size;
	void *memory; /* not cached */
};

/* A chunk in this boot's bank. Whoever wrote it frees it. */
struct note {
	u32 offset, size;
};

/* region.c. memory stays NULL if no region was asked for. */
int region_map(struct region *region);
void region_unmap(struct region *region);
/* Says in the kernel log why there is no flight recorder, and gives the load's result. */
__printf(2, 3) int region_refuse(const struct region *region, const char *fmt, ...);

/* notes.c. Labels and modules have a part of the area each, and need no common lock. */
int notes_init(const struct bank *bank, void *memory);
void notes_exit(void);
/* False if there is no room. */
bool note_add(struct note *note, const struct raw_chunk *chunk);
void note_rewrite(const struct note *note, const struct raw_chunk *chunk);
/* For one that an earlier load of the module wrote. */
void note_adopt(struct note *note, size_t offset, const struct raw_chunk *chunk);
void note_free(struct note *note);

/* label-notes.c and module-notes.c. earlier is a copy of what the bank holds already. */
int label_notes_init(const struct bank_view *bank, const struct bank_view *earlier);
void label_notes_exit(void);
int module_notes_init(const struct bank_view *earlier);
void module_notes_exit(void);
/* "name+0x1/0x20 [module]" from this boot's copy of that build of a module; else 0. */
size_t module_notes_name(char *text, const struct module_note *old, enum module_part part,
			 u64 address);

/* last.c */
int last_init(const struct bank_view *previous);
void last_exit(void);

/* A copy in ordinary memory, where reading is quick and nothing changes. kvfree() its memory. */
static inline int bank_copy(struct bank_view *copy, const struct bank_view *view)
{
	void *memory = kvmalloc(view->size, GFP_KERNEL | __GFP_NOWARN);

	*copy = (struct bank_view){ view->bank, memory, memory ? view->size : 0 };
	if (!memory)
		return -ENOMEM;
	memcpy(memory, view->memory, view->size);
	return 0;
}

static inline struct stored_id stored_id_of(const struct build_id *id)
{
	struct stored_id stored = {};

	if (id) {
		stored.len = min_t(u8, id->len, sizeof(stored.bytes));
		memcpy(stored.bytes, id->bytes, stored.len);
	}
	return stored;
}

static inline bool same_build(const struct stored_id *a, const struct stored_id *b)
{
	return a->len && a->len == b->len && !memcmp(a->bytes, b->bytes, a->len);
}

#endif
