/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring of blocks for each CPU. Its one writer is that CPU, under the hit
 * guard, so writing takes no lock and no atomic operation. A reader copies a
 * record and then checks that its block has not been reused meanwhile.
 */
#ifndef PROBES_HIT_RING_H
#define PROBES_HIT_RING_H

#include <linux/irq_work.h>
#include <linux/percpu.h>

#include "mirror.h"

#define RING_BLOCK 8192
#define RING_LEAST_BLOCKS 2
/* Leaves room for the block's header and COPY_SLACK. */
#define RECORD_MOST (RING_BLOCK - 64)

struct ring_block {
	u32 sequence;
	u32 used; /* bytes, with this header; set when the writer moves on */
	u64 written; /* records before this block */
	u64 dropped;
};

struct ring {
	void *next; /* in block */
	/* How far the quick path may fill the block. Anyone may lower it to 0. */
	unsigned long stop;
	struct ring_block *block;
	struct mirror *mirror; /* its set's, from when stop was first raised */
	u64 written;
	u64 dropped;
	u32 head; /* the sequence number of block */
	u32 blocks;
	void *memory;
	struct ring_set *set;
	bool full; /* a record was dropped, so later ones must not get in before it */
	bool wake_wanted;
	u32 tail ____cacheline_aligned; /* the reader's block */
};

struct ring_set {
	struct ring __percpu *rings;
	struct mirror __percpu *mirror; /* gets a copy of each record */
	bool overwrite;
	bool frozen;
	bool resizing;
	bool has_readers;
	struct irq_work wake;
};

/* Where a reader is in one CPU's ring. */
struct ring_cursor {
	u32 sequence;
	u32 offset; /* 0 until the block's header has been read */
	u32 end; /* up to here the block is known to have records; 0 if that is not known */
	const struct ring_block *block;
	u64 index; /* of the next record */
	u64 dropped;
	u64 overwritten;
	u64 lost; /* either way, and not yet reported */
	u64 lost_overwritten; /* the part of that which was overwritten */
	u64 time; /* of the next record, after ring_peek() */
};

/* The writer's room to build a record in place. Without enough, use ring_append(). */
static __always_inline unsigned int ring_room(struct ring __percpu *rings)
{
	unsigned long stop = raw_cpu_read(rings->stop);

	return stop ? stop - (unsigned long)raw_cpu_read(rings->next) : 0;
}

static __always_inline void ring_commit(struct ring __percpu *rings, void *end)
{
	raw_cpu_inc(rings->written);
	/* Pairs with block_end(): the record is whole before it is counted. */
	smp_wmb();
	raw_cpu_write(rings->next, end);
}

/* A counter that only its own CPU writes, whole even where a word is 32 bits. */
static inline u64 read_counter(const u64 *counter)
{
	u64 value;

	do {
		value = READ_ONCE(*counter);
	} while (BITS_PER_LONG < 64 && value != READ_ONCE(*counter));
	return value;
}

/* For the writer. */
bool ring_append(struct ring *ring, const struct raw_record *record);
void ring_set_freeze(struct ring_set *set);

/* For the owner, which serialises them. */
void ring_init(struct ring *ring, struct ring_set *set, void *memory, u32 blocks);
void ring_set_notice(struct ring_set *set);
void ring_move(struct ring *ring, u32 oldest, void *memory, u32 blocks);
bool ring_seek_record(struct ring *ring, struct ring_cursor *cursor);
void ring_skip_to_head(struct ring *ring, struct ring_cursor *cursor);

static __always_inline bool block_is_still(const struct ring_block *block, u32 sequence)
{
	/* Pairs with start_block(). */
	smp_rmb();
	return READ_ONCE(block->sequence) == sequence;
}

static __always_inline const struct raw_record *cursor_record(const struct ring_cursor *cursor)
{
	return (const void *)cursor->block + cursor->offset;
}

/* Finds the next record and its time, and counts what was lost on the way. */
static __always_inline bool ring_peek(struct ring *ring, struct ring_cursor *cursor)
{
	if (likely(cursor->offset < cursor->end)) {
		cursor->time = READ_ONCE(cursor_record(cursor)->time);
		if (likely(block_is_still(cursor->block, cursor->sequence)))
			return true;
	}
	return ring_seek_record(ring, cursor);
}

/* After ring_peek(). False if the record was overwritten since: peek again. */
static __always_inline bool ring_take(struct ring_cursor *cursor, struct raw_record *record)
{
	const struct raw_record *from = cursor_record(cursor);
	unsigned int size = READ_ONCE(from->chunk.words) * RAW_WORD;

	if (size > cursor->end - cursor->offset || size > RECORD_MOST)
		return false;
	if (record)
		memcpy((void *)record, from, size);
	if (!block_is_still(cursor->block, cursor->sequence))
		return false;
	cursor->offset += size;
	cursor->index++;
	return true;
}

#endif
