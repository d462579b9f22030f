// SPDX-License-Identifier: GPL-2.0
/*
 * A copy of a buffer's unread records, which leaves them unread. It is made at once if the memory
 * budget allows, so that new records cannot overwrite any while a slow reader is at them.
 */
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "../hit/budget.h"
#include "trace.h"

/* A part of this size is not charged, so that a trace can be read when the budget is used up. */
#define PART_SIZE_MIN SZ_64K

struct copier {
	struct record_sink sink;
	struct buffer_copy *copy;
};

/* Each record is taken straight into its place. */
static bool keep_record(struct record_sink *sink, const struct raw_record *record)
{
	struct buffer_copy *copy = container_of(sink, struct copier, sink)->copy;

	copy->part.size += raw_size(&record->chunk);
	copy->uncopied -= !!copy->uncopied;
	sink->room = copy->part.records + copy->part.size;
	cond_resched();
	return copy->part.size <= copy->capacity;
}

bool buffer_copy_advance(struct buffer_copy *copy)
{
	struct copier copier = { { .record = keep_record, .room = copy->part.records }, copy };
	struct trace_buffer *buffer = copy->buffer;
	int cpu;

	copy->part.size = 0;
	mutex_lock(&buffer->lock);
	/* A resize may have moved the blocks that the cursors point to. */
	for_each_possible_cpu(cpu)
		copy->cursors[cpu].end = 0;
	rings_merge(&buffer->set, copy->cursors, buffer->ready, copy->end_time, &copier.sink);
	mutex_unlock(&buffer->lock);
	return copy->part.size;
}

/* Counts the records to copy, and returns the size of their blocks. */
static size_t count_unread(struct buffer_copy *copy)
{
	size_t blocks = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct ring *ring = per_cpu_ptr(copy->buffer->set.rings, cpu);
		struct ring_cursor *cursor = &copy->cursors[cpu];

		ring_peek(ring, cursor);
		copy->overwritten += cursor->lost_overwritten;
		copy->uncopied += read_counter(&ring->written) - cursor->index;
		blocks += min(READ_ONCE(ring->head) - cursor->sequence + 1, ring->blocks);
	}
	return blocks * RING_BLOCK;
}

int buffer_copy_start(struct buffer_copy *copy, struct trace_buffer *buffer)
{
	*copy = (struct buffer_copy){ .part.labels = &labels, .buffer = buffer };
	labels_pin(1);
	mutex_lock(&buffer->lock);
	copy->cursors = kmemdup(buffer->cursors, nr_cpu_ids * sizeof(*copy->cursors), GFP_KERNEL);
	if (copy->cursors)
		copy->capacity = count_unread(copy);
	copy->end_time = ktime_get_mono_fast_ns();
	mutex_unlock(&buffer->lock);
	if (!copy->cursors)
		return -ENOMEM;
	while (copy->capacity > PART_SIZE_MIN && !budget_charge(copy->capacity))
		copy->capacity /= 2;
	copy->charged = copy->capacity > PART_SIZE_MIN ? copy->capacity : 0;
	copy->part.records = alloc_if_available(copy->capacity + RECORD_MOST);
	if (!copy->part.records)
		return -ENOMEM;
	buffer_copy_advance(copy);
	return 0;
}

void buffer_copy_release(struct buffer_copy *copy)
{
	kvfree(copy->part.records);
	kfree(copy->cursors);
	budget_uncharge(copy->charged);
	labels_pin(-1);
}
