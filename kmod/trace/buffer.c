// SPDX-License-Identifier: GPL-2.0
/* A set of rings with its one consuming position, and the readers that wait on it. */
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "../hit/budget.h"
#include "../hit/hit.h"
#include "trace.h"

/* Besides the rings: what a reader of the buffer needs to render its records. */
#define BUFFER_OVERHEAD SZ_128K

struct trace_buffer *shared_buffer;

static LIST_HEAD(buffers);
static DEFINE_MUTEX(buffers_lock);

static struct ring *ring_of(struct trace_buffer *buffer, int cpu)
{
	return per_cpu_ptr(buffer->set.rings, cpu);
}

static u32 blocks_for(unsigned int kb)
{
	return max_t(u32, DIV_ROUND_UP(kb, RING_BLOCK / 1024), RING_LEAST_BLOCKS);
}

static u64 get_charge(u32 blocks)
{
	return (u64)blocks * RING_BLOCK * num_possible_cpus() + BUFFER_OVERHEAD;
}

static void wake_readers(struct irq_work *work)
{
	wake_up_all(&container_of(work, struct trace_buffer, set.wake)->wait);
}

/* Lets the writer reuse the blocks that the cursor has left. */
static void release_blocks(struct trace_buffer *buffer)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct ring *ring = ring_of(buffer, cpu);

		/* Without overwriting, the writer's test of this keeps it out of what we read. */
		smp_store_release(&ring->tail, buffer->cursors[cpu].sequence);
	}
}

static bool peek_all(struct trace_buffer *buffer)
{
	bool any = false;
	int cpu;

	lockdep_assert_held(&buffer->lock);
	for_each_possible_cpu(cpu) {
		any |= ring_peek(ring_of(buffer, cpu), &buffer->cursors[cpu]);
		any |= buffer->cursors[cpu].lost != 0;
	}
	release_blocks(buffer);
	return any;
}

/*
 * A reader that finds nothing naps for a tick, so that under load no hit pays
 * for waking it. Only after a quiet nap are the writers asked to. One more
 * look catches the record that a writer made just as it was being asked.
 */
static void after_nap(struct work_struct *work)
{
	struct trace_buffer *buffer = container_of(work, struct trace_buffer, nap.work);
	bool asked = false;
	int cpu;

	mutex_lock(&buffer->lock);
	if (peek_all(buffer)) {
		wake_up_all(&buffer->wait);
	} else if (buffer->readers) {
		for_each_possible_cpu(cpu) {
			asked |= !READ_ONCE(ring_of(buffer, cpu)->wake_wanted);
			WRITE_ONCE(ring_of(buffer, cpu)->wake_wanted, true);
		}
		ring_set_notice(&buffer->set);
		/* That writer has interrupts off, so it is done when its CPU answers. */
		if (asked) {
			kick_all_cpus_sync();
			schedule_delayed_work(&buffer->nap, 0);
		}
	}
	mutex_unlock(&buffer->lock);
}

bool buffer_has_news(struct trace_buffer *buffer)
{
	bool any;

	mutex_lock(&buffer->lock);
	any = peek_all(buffer) || READ_ONCE(buffer->has_loss_report);
	if (!any && !buffer->closed)
		schedule_delayed_work(&buffer->nap, 1);
	mutex_unlock(&buffer->lock);
	return any;
}

void buffer_announce_loss(struct trace_buffer *buffer)
{
	WRITE_ONCE(buffer->has_loss_report, true);
	wake_up_all(&buffer->wait);
}

void buffer_count_reader(struct trace_buffer *buffer, int change)
{
	mutex_lock(&buffer->lock);
	buffer->readers += change;
	WRITE_ONCE(buffer->set.has_readers, buffer->readers);
	mutex_unlock(&buffer->lock);
}

void buffer_close(struct trace_buffer *buffer)
{
	mutex_lock(&buffer->lock);
	WRITE_ONCE(buffer->closed, true);
	mutex_unlock(&buffer->lock);
	wake_up_all(&buffer->wait);
}

static void free_buffer(struct trace_buffer *buffer)
{
	int cpu;

	if (buffer->set.rings)
		for_each_possible_cpu(cpu)
			kvfree(ring_of(buffer, cpu)->memory);
	budget_uncharge(buffer->charged);
	free_percpu(buffer->set.rings);
	free_cpumask_var(buffer->ready);
	kfree(buffer->cursors);
	kfree(buffer);
}

struct trace_buffer *buffer_create(unsigned int kb)
{
	struct trace_buffer *buffer = kzalloc(sizeof(*buffer), GFP_KERNEL);
	u32 blocks = blocks_for(kb);
	int cpu;

	if (!buffer)
		return NULL;
	if (!budget_charge(get_charge(blocks)))
		goto fail;
	buffer->charged = get_charge(blocks);
	buffer->set.rings = alloc_percpu(struct ring);
	buffer->cursors = kcalloc(nr_cpu_ids, sizeof(*buffer->cursors), GFP_KERNEL);
	if (!buffer->set.rings || !buffer->cursors ||
	    !zalloc_cpumask_var(&buffer->ready, GFP_KERNEL))
		goto fail;
	for_each_possible_cpu(cpu) {
		void *memory = alloc_if_available((size_t)blocks * RING_BLOCK);

		if (!memory)
			goto fail;
		ring_init(ring_of(buffer, cpu), &buffer->set, memory, blocks);
	}
	buffer->kb = blocks * (RING_BLOCK / 1024);
	buffer->set.overwrite = true;
	init_irq_work(&buffer->set.wake, wake_readers);
	mutex_init(&buffer->lock);
	init_waitqueue_head(&buffer->wait);
	INIT_DELAYED_WORK(&buffer->nap, after_nap);
	mutex_lock(&buffers_lock);
	list_add(&buffer->link, &buffers);
	mutex_unlock(&buffers_lock);
	return buffer;
fail:
	free_buffer(buffer);
	return NULL;
}

void buffer_destroy(struct trace_buffer *buffer)
{
	mutex_lock(&buffers_lock);
	list_del(&buffer->link);
	mutex_unlock(&buffers_lock);
	cancel_delayed_work_sync(&buffer->nap);
	irq_work_sync(&buffer->set.wake);
	free_buffer(buffer);
}

/* Keeps the unread records that fit. Hits during the move are dropped, and counted. */
static void move_rings(struct trace_buffer *buffer, void **memory, u32 blocks)
{
	int cpu;

	WRITE_ONCE(buffer->set.resizing, true);
	ring_set_notice(&buffer->set);
	hit_synchronize();
	peek_all(buffer);
	for_each_possible_cpu(cpu) {
		struct ring *ring = ring_of(buffer, cpu);
		void *old = ring->memory;

		ring_move(ring, buffer->cursors[cpu].sequence, memory[cpu], blocks);
		buffer->cursors[cpu].end = 0;
		memory[cpu] = old;
	}
	/* Pairs with make_room(). */
	smp_store_release(&buffer->set.resizing, false);
	peek_all(buffer);
}

static int replace_rings(struct trace_buffer *buffer, u32 blocks)
{
	void **memory = kcalloc(nr_cpu_ids, sizeof(*memory), GFP_KERNEL);
	int cpu, err = 0;

	if (!memory)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		memory[cpu] = err ? NULL : alloc_if_available((size_t)blocks * RING_BLOCK);
		if (!memory[cpu])
			err = -ENOMEM;
	}
	if (!err) {
		mutex_lock(&buffer->lock);
		move_rings(buffer, memory, blocks);
		buffer->kb = blocks * (RING_BLOCK / 1024);
		mutex_unlock(&buffer->lock);
	}
	for_each_possible_cpu(cpu)
		kvfree(memory[cpu]);
	kfree(memory);
	return err;
}

/* Only growth is charged, so that a buffer can shrink when the budget is used up. */
int buffer_resize(struct trace_buffer *buffer, unsigned int kb)
{
	u64 charge = get_charge(blocks_for(kb)), peak = max(charge, buffer->charged);
	int err;

	if (!budget_charge(peak - buffer->charged))
		return -ENOMEM;
	err = replace_rings(buffer, blocks_for(kb));
	if (!err)
		buffer->charged = charge;
	budget_uncharge(peak - buffer->charged);
	return err;
}

void buffer_clear(struct trace_buffer *buffer)
{
	int cpu;

	mutex_lock(&buffer->lock);
	for_each_possible_cpu(cpu)
		ring_skip_to_head(ring_of(buffer, cpu), &buffer->cursors[cpu]);
	release_blocks(buffer);
	mutex_unlock(&buffer->lock);
}

u64 buffer_overwritten(struct trace_buffer *buffer, bool reset)
{
	u64 total = 0;
	int cpu;

	mutex_lock(&buffer->lock);
	peek_all(buffer);
	for_each_possible_cpu(cpu) {
		total += buffer->cursors[cpu].overwritten;
		if (reset)
			buffer->cursors[cpu].overwritten = 0;
	}
	mutex_unlock(&buffer->lock);
	return total;
}

void buffer_thaw(struct trace_buffer *buffer)
{
	WRITE_ONCE(buffer->set.frozen, false);
}

static void report_lost(struct ring_cursor *cursor, int cpu, struct record_sink *sink)
{
	if (cursor->lost && sink->lost)
		sink->lost(sink, cpu, cursor->lost);
	cursor->lost = 0;
	cursor->lost_overwritten = 0;
}

/* Also gives the time of the runner-up. */
static int earliest(const struct ring_cursor *cursors, const struct cpumask *ready, u64 *until)
{
	int cpu, first = -1;

	for_each_cpu(cpu, ready) {
		u64 time = cursors[cpu].time;

		if (first < 0 || time < cursors[first].time) {
			if (first >= 0)
				*until = min(*until, cursors[first].time);
			first = cpu;
		} else {
			*until = min(*until, time);
		}
	}
	return first;
}

/* end_time must have passed: a CPU that is empty now may get a record of any later time. */
void rings_merge(struct ring_set *set, struct ring_cursor *cursors, struct cpumask *ready,
		 u64 end_time, struct record_sink *sink)
{
	bool more = true;
	int cpu;

	cpumask_clear(ready);
	for_each_possible_cpu(cpu) {
		if (ring_peek(per_cpu_ptr(set->rings, cpu), &cursors[cpu]))
			__cpumask_set_cpu(cpu, ready);
		else
			report_lost(&cursors[cpu], cpu, sink);
	}
	while (more) {
		u64 until = end_time;
		struct ring_cursor *cursor;
		struct ring *ring;
		bool any;

		cpu = earliest(cursors, ready, &until);
		if (cpu < 0 || cursors[cpu].time > end_time)
			break;
		cursor = &cursors[cpu];
		ring = per_cpu_ptr(set->rings, cpu);
		do {
			if (unlikely(cursor->lost))
				report_lost(cursor, cpu, sink);
			if (ring_take(cursor, sink->room)) {
				sink->room->chunk.cpu = cpu;
				more = sink->record(sink, sink->room);
			}
			any = ring_peek(ring, cursor);
		} while (more && any && cursor->time <= until);
		if (!any)
			__cpumask_clear_cpu(cpu, ready);
	}
}

void buffer_drain(struct trace_buffer *buffer, struct record_sink *sink)
{
	mutex_lock(&buffer->lock);
	rings_merge(&buffer->set, buffer->cursors, buffer->ready, ktime_get_mono_fast_ns(), sink);
	release_blocks(buffer);
	mutex_unlock(&buffer->lock);
}

static void each_record(struct trace_buffer *buffer, int cpu, struct record_sink *sink)
{
	struct ring_cursor cursor = buffer->cursors[cpu];
	struct ring *ring = ring_of(buffer, cpu);
	u32 head = READ_ONCE(ring->head);

	while (ring_peek(ring, &cursor) && (s32)(cursor.sequence - head) <= 0) {
		if (ring_take(&cursor, sink->room))
			sink->record(sink, sink->room);
		cond_resched();
	}
}

/* Every unread record of every buffer, in no order, and without consuming any. */
void buffers_each_record(struct record_sink *sink)
{
	struct trace_buffer *buffer;
	int cpu;

	mutex_lock(&buffers_lock);
	list_for_each_entry(buffer, &buffers, link) {
		mutex_lock(&buffer->lock);
		for_each_possible_cpu(cpu)
			each_record(buffer, cpu, sink);
		mutex_unlock(&buffer->lock);
	}
	mutex_unlock(&buffers_lock);
}
