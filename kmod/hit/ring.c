// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>

#include "ring.h"

static struct ring_block *block_at(void *memory, u32 blocks, u32 sequence)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a ring has at least two */
	return memory + (size_t)(sequence % blocks) * RING_BLOCK;
}

static unsigned int ring_used(const struct ring *ring)
{
	return ring->next - (void *)ring->block;
}

static void start_block(struct ring *ring, u32 sequence)
{
	struct ring_block *block = block_at(ring->memory, ring->blocks, sequence);

	if (ring->block)
		WRITE_ONCE(ring->block->used, ring_used(ring));
	WRITE_ONCE(ring->stop, 0);
	WRITE_ONCE(block->sequence, sequence);
	/* Pairs with block_is_still(): no change shows under the old number. */
	smp_wmb();
	block->written = ring->written;
	block->dropped = ring->dropped;
	ring->block = block;
	ring->full = false;
	/* Pairs with block_end(): the last block's end is known before this leaves it. */
	smp_store_release(&ring->next, (void *)(block + 1));
	/* Pairs with ring_peek(): the header is there, and the last block is final. */
	smp_store_release(&ring->head, sequence);
}
NOKPROBE_SYMBOL(start_block);

void ring_init(struct ring *ring, struct ring_set *set, void *memory, u32 blocks)
{
	ring->set = set;
	ring->memory = memory;
	ring->blocks = blocks;
	start_block(ring, 0);
}

static __always_inline bool needs_slow_path(const struct ring *ring)
{
	const struct ring_set *set = ring->set;

	return READ_ONCE(set->frozen) || READ_ONCE(set->resizing) || READ_ONCE(ring->wake_wanted);
}

/* Call this after changing anything that needs_slow_path() reads. */
void ring_set_notice(struct ring_set *set)
{
	int cpu;

	/* Pairs with reopen(): either it sees the change, or this stop is the later one. */
	smp_mb();
	for_each_possible_cpu(cpu)
		WRITE_ONCE(per_cpu_ptr(set->rings, cpu)->stop, 0);
}
NOKPROBE_SYMBOL(ring_set_notice);

static __always_inline void reopen(struct ring *ring)
{
	if (READ_ONCE(ring->stop) || needs_slow_path(ring))
		return;
	ring->mirror = ring->set->mirror ? raw_cpu_ptr(ring->set->mirror) : NULL;
	WRITE_ONCE(ring->stop, (unsigned long)ring->block + RING_BLOCK);
	/* Pairs with ring_set_notice(). */
	smp_mb();
	if (needs_slow_path(ring))
		WRITE_ONCE(ring->stop, 0);
}

void ring_set_freeze(struct ring_set *set)
{
	WRITE_ONCE(set->frozen, true);
	ring_set_notice(set);
}
NOKPROBE_SYMBOL(ring_set_freeze);

static __always_inline bool next_block(struct ring *ring)
{
	struct ring_set *set = ring->set;
	u32 unread = ring->head + 1 - READ_ONCE(ring->tail);

	if (unread >= ring->blocks && !READ_ONCE(set->overwrite))
		return false;
	start_block(ring, ring->head + 1);
	/* A reader that naps to let records gather must not nap for a whole lap. */
	if (unread == ring->blocks / 4 + 1 && READ_ONCE(set->has_readers))
		irq_work_queue(&set->wake);
	return true;
}

static __always_inline bool make_room(struct ring *ring, unsigned int size)
{
	/* Pairs with the release that ends a resize: the new memory is in place. */
	if (smp_load_acquire(&ring->set->resizing))
		return false;
	return (!ring->full && ring_used(ring) + size <= RING_BLOCK) || next_block(ring);
}

bool ring_append(struct ring *ring, const struct raw_record *record)
{
	struct ring_set *set = ring->set;
	unsigned int size = raw_size(&record->chunk);
	bool kept;

	if (READ_ONCE(set->frozen)) {
		WRITE_ONCE(ring->dropped, ring->dropped + 1);
		return false;
	}
	if (set->mirror)
		mirror_append(raw_cpu_ptr(set->mirror), record);
	kept = make_room(ring, size);
	if (kept) {
		memcpy(ring->next, record, size);
		ring_commit(set->rings, ring->next + size);
	} else {
		WRITE_ONCE(ring->dropped, ring->dropped + 1);
		WRITE_ONCE(ring->stop, 0);
		ring->full = true;
	}
	if (READ_ONCE(ring->wake_wanted)) {
		WRITE_ONCE(ring->wake_wanted, false);
		irq_work_queue(&set->wake);
	}
	if (kept)
		reopen(ring);
	return kept;
}
NOKPROBE_SYMBOL(ring_append);

/*
 * Takes along the blocks from oldest on, or as many of the newest as fit. The
 * writer is kept out.
 */
void ring_move(struct ring *ring, u32 oldest, void *memory, u32 blocks)
{
	unsigned int used = ring_used(ring);
	u32 sequence, count = min3(ring->head - oldest + 1, blocks, ring->blocks);

	for (sequence = ring->head - count + 1; count--; sequence++)
		memcpy(block_at(memory, blocks, sequence),
		       block_at(ring->memory, ring->blocks, sequence), RING_BLOCK);
	ring->memory = memory;
	ring->blocks = blocks;
	ring->block = block_at(memory, blocks, ring->head);
	WRITE_ONCE(ring->next, (void *)ring->block + used);
}

static void seek(struct ring_cursor *cursor, u32 sequence)
{
	cursor->sequence = sequence;
	cursor->offset = 0;
	cursor->end = 0;
}

static void note_drops(struct ring_cursor *cursor, u64 dropped)
{
	if (dropped > cursor->dropped) {
		cursor->lost += dropped - cursor->dropped;
		cursor->dropped = dropped;
	}
}

static void enter_block(struct ring_cursor *cursor, const struct ring_block *block)
{
	u64 written = READ_ONCE(block->written), dropped = READ_ONCE(block->dropped);

	if (!block_is_still(block, cursor->sequence))
		return;
	cursor->overwritten += written - cursor->index;
	cursor->lost += written - cursor->index;
	cursor->lost_overwritten += written - cursor->index;
	cursor->index = written;
	cursor->offset = sizeof(*block);
	note_drops(cursor, dropped);
}

/* It means nothing if the block has been reused, which the caller checks afterwards. */
static u32 block_end(const struct ring *ring, const struct ring_block *block)
{
	/* Pairs with ring_commit() and start_block(). */
	unsigned long end = smp_load_acquire(&ring->next) - (const void *)block;

	return end - 1 < RING_BLOCK ? end : min_t(u32, READ_ONCE(block->used), RING_BLOCK);
}

/* What ring_peek() does at the end of what it knew to be there. */
bool ring_seek_record(struct ring *ring, struct ring_cursor *cursor)
{
	for (;;) {
		/* Pairs with start_block(). */
		u32 head = smp_load_acquire(&ring->head);
		const struct ring_block *block;
		bool any;

		if (head - cursor->sequence >= ring->blocks)
			seek(cursor, head - ring->blocks + 1);
		block = block_at(ring->memory, ring->blocks, cursor->sequence);
		if (!cursor->offset)
			enter_block(cursor, block);
		cursor->block = block;
		cursor->end = block_end(ring, block);
		any = cursor->offset && cursor->offset < cursor->end;
		if (any)
			cursor->time = READ_ONCE(cursor_record(cursor)->time);
		if (block_is_still(block, cursor->sequence)) {
			if (any)
				return true;
			if (cursor->sequence == head)
				break;
		} else if (cursor->sequence == head) {
			/* The writer went all the way round while we looked. */
			continue;
		}
		seek(cursor, cursor->sequence + 1);
	}
	note_drops(cursor, read_counter(&ring->dropped));
	return false;
}

/* Passes over what is there now, as if it had been read. */
void ring_skip_to_head(struct ring *ring, struct ring_cursor *cursor)
{
	u32 head = READ_ONCE(ring->head);

	if (cursor->sequence != head)
		seek(cursor, head);
	while (ring_peek(ring, cursor) && cursor->sequence == head)
		ring_take(cursor, NULL);
	cursor->overwritten = 0;
	cursor->lost = 0;
	cursor->lost_overwritten = 0;
}
