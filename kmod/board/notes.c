// SPDX-License-Identifier: GPL-2.0
/*
 * The room for notes in this boot's bank. A note never moves and its seal
 * vouches for it alone, so there is no table for a reset to leave half written.
 */
#include <linux/bitmap.h>

#include "recorder.h"

static struct {
	void *memory;
	u64 seed;
	unsigned long *used; /* a bit for each NOTE_ALIGN bytes */
	/* Modules have the bits below the first. It is a whole number of words. */
	unsigned long first_for_labels, bits;
} area;

int __init notes_init(const struct bank *bank, void *memory)
{
	area.memory = memory;
	area.seed = bank->seed;
	area.bits = bank->notes_size / NOTE_ALIGN;
	area.first_for_labels = round_down(area.bits / 4, 64);
	area.used = bitmap_zalloc(area.bits, GFP_KERNEL);
	return area.used ? 0 : -ENOMEM;
}

void notes_exit(void)
{
	bitmap_free(area.used);
}

void note_adopt(struct note *note, size_t offset, const struct raw_chunk *chunk)
{
	note->offset = offset;
	note->size = round_up(sealed_size(chunk), NOTE_ALIGN);
	bitmap_set(area.used, note->offset / NOTE_ALIGN, note->size / NOTE_ALIGN);
}

void note_rewrite(const struct note *note, const struct raw_chunk *chunk)
{
	if (!note->size)
		return;
	seal_copy(area.memory + note->offset, chunk, area.seed, 0);
	/* It is in the memory before any record that needs it. */
	wmb();
}

bool note_add(struct note *note, const struct raw_chunk *chunk)
{
	bool is_module = chunk->kind == NOTE_MODULE;
	unsigned long first = is_module ? 0 : area.first_for_labels;
	unsigned long end = is_module ? area.first_for_labels : area.bits;
	unsigned long bit = bitmap_find_next_zero_area(area.used, end, first,
						       DIV_ROUND_UP(sealed_size(chunk), NOTE_ALIGN),
						       0);

	if (bit >= end)
		return false;
	note_adopt(note, bit * NOTE_ALIGN, chunk);
	note_rewrite(note, chunk);
	return true;
}

void note_free(struct note *note)
{
	memset(area.memory + note->offset, 0, note->size);
	bitmap_clear(area.used, note->offset / NOTE_ALIGN, note->size / NOTE_ALIGN);
	note->size = 0;
}
