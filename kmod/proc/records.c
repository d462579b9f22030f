// SPDX-License-Identifier: GPL-2.0
/* The files that give records: trace, trace_pipe, trace_raw and last. */
#include <linux/sched/signal.h>

#include "../board/board.h"
#include "proc.h"

/* Counting losses takes time for each site, so a stream does it no more often than this. */
#define LOSS_CHECK_INTERVAL (HZ / 4)
/* The head of trace names this many losses, and counts the rest. */
#define LOSS_LINES_MAX 64

int records_open(struct handle *handle, struct owner *owner, bool raw)
{
	handle->renderer = renderer_create(raw, NULL);
	if (!handle->renderer)
		return -ENOMEM;
	handle->owner = owner;
	handle->buffer = owner->buffer;
	buffer_count_reader(handle->buffer, 1);
	return 0;
}

void records_close(struct handle *handle)
{
	renderer_destroy(handle->renderer);
	if (handle->buffer)
		buffer_count_reader(handle->buffer, -1);
	if (handle->copy.buffer)
		buffer_copy_release(&handle->copy);
}

static bool render_loss(void *renderer, const struct loss_report *report)
{
	return renderer_add_loss(renderer, report);
}

/* With the registry's lock, which it releases. */
static void render_new_losses(struct handle *handle)
{
	WRITE_ONCE(handle->buffer->has_loss_report, false);
	if (!owner_consume_losses(handle->owner, render_loss, handle->renderer))
		WRITE_ONCE(handle->buffer->has_loss_report, true);
	registry_unlock();
	handle->next_loss_check = jiffies + LOSS_CHECK_INTERVAL;
	handle->has_unchecked_records = false;
}

/* A long write holds the lock, and a reader that waited for it could lose records meanwhile. */
static void check_losses(struct handle *handle)
{
	if ((READ_ONCE(handle->buffer->has_loss_report) ||
	     (handle->has_unchecked_records && time_after_eq(jiffies, handle->next_loss_check))) &&
	    mutex_trylock(&registry_lock))
		render_new_losses(handle);
}

/* buffer_has_news() takes a mutex, so this cannot be a wait_event(). */
static int wait_for_news(struct trace_buffer *buffer, long timeout)
{
	DEFINE_WAIT_FUNC(wait, woken_wake_function);

	add_wait_queue(&buffer->wait, &wait);
	while (timeout && !buffer_has_news(buffer) && !READ_ONCE(buffer->closed) &&
	       !signal_pending(current))
		timeout = wait_woken(&wait, TASK_INTERRUPTIBLE, timeout);
	remove_wait_queue(&buffer->wait, &wait);
	return signal_pending(current) ? -ERESTARTSYS : 0;
}

/* With no record to read: 0 when it is worth looking again. */
static int wait_for_stream(struct handle *handle, struct file *file)
{
	struct trace_buffer *buffer = handle->buffer;

	if (READ_ONCE(buffer->has_loss_report)) {
		if (mutex_lock_interruptible(&registry_lock))
			return -ERESTARTSYS;
		render_new_losses(handle);
		return 0;
	}
	if ((file->f_flags & O_NONBLOCK) && !buffer_has_news(buffer))
		return -EAGAIN;
	/* Hits may have been lost among the last records, so wake once more to look. */
	return wait_for_news(buffer, handle->has_unchecked_records ? LOSS_CHECK_INTERVAL :
								     MAX_SCHEDULE_TIMEOUT);
}

static int fill_from_stream(struct handle *handle, struct file *file, size_t count,
			    struct span *ready)
{
	for (;;) {
		int err;

		check_losses(handle);
		if (!renderer_has_more(handle->renderer)) {
			*ready = renderer_fill(handle->renderer, handle->buffer, count);
			handle->has_unchecked_records |= ready->len;
		}
		if (renderer_has_more(handle->renderer) || READ_ONCE(handle->buffer->closed))
			break;
		err = wait_for_stream(handle, file);
		if (err)
			return err;
		cond_resched();
	}
	*ready = renderer_fill(handle->renderer, handle->buffer, count);
	return 0;
}

static void render_overwritten(struct renderer *renderer, u64 count, const char *reason)
{
	struct loss_report report = { "overwritten", "", reason, count };

	if (count)
		renderer_add_loss(renderer, &report);
}

static struct span fill_from_copy(struct handle *handle, size_t count)
{
	struct span ready = renderer_fill(handle->renderer, NULL, count);
	struct buffer_copy *copy = &handle->copy;

	if (ready.len || !copy->buffer)
		return ready;
	if (!copy->uncopied || !buffer_copy_advance(copy)) {
		render_overwritten(handle->renderer, copy->uncopied,
				   "records that newer ones replaced while this file was read");
		copy->uncopied = 0;
		copy->part.size = 0;
	}
	renderer_rewind(handle->renderer);
	return renderer_fill(handle->renderer, NULL, count);
}

ssize_t records_read(struct handle *handle, struct file *file, char __user *to, size_t count)
{
	struct span ready;
	int err = 0;

	if (!handle->renderer || !count)
		return 0;
	if (handle->buffer)
		err = fill_from_stream(handle, file, count, &ready);
	else
		ready = fill_from_copy(handle, count);
	if (err)
		return err;
	count = min_t(size_t, count, ready.len);
	if (copy_to_user(to, ready.p, count))
		return -EFAULT;
	renderer_took(handle->renderer, count);
	return count;
}

__poll_t records_poll(struct handle *handle, struct file *file, poll_table *table)
{
	__poll_t events = handle->kind->apply ? EPOLLOUT | EPOLLWRNORM : 0;

	poll_wait(file, &handle->buffer->wait, table);
	if (renderer_has_more(handle->renderer) || buffer_has_news(handle->buffer))
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}

static int open_snapshot(struct handle *handle, const struct snapshot *snapshot)
{
	handle->renderer = renderer_create(false, snapshot);
	return handle->renderer ? 0 : -ENOMEM;
}

struct trace_head {
	struct renderer *renderer;
	unsigned int line_count;
};

static bool render_head_line(void *arg, const struct loss_report *report)
{
	struct trace_head *head = arg;

	if (head->line_count++ < LOSS_LINES_MAX)
		renderer_add_loss(head->renderer, report);
	return true;
}

static int render_trace_head(struct handle *handle)
{
	struct loss_report rest = { "more", "", "further lines like these; see stats and sites" };
	struct trace_head head = { handle->renderer };

	render_overwritten(head.renderer, handle->copy.overwritten,
			   "records that newer ones replaced");
	if (mutex_lock_killable(&registry_lock))
		return -EINTR;
	owner_peek_losses(&shared_owner, render_head_line, &head);
	registry_unlock();
	if (head.line_count > LOSS_LINES_MAX) {
		rest.count = head.line_count - LOSS_LINES_MAX;
		renderer_add_loss(head.renderer, &rest);
	}
	return 0;
}

static int open_trace(struct handle *handle, struct file *file)
{
	int err;

	if (!(file->f_mode & FMODE_READ))
		return 0;
	err = buffer_copy_start(&handle->copy, shared_buffer);
	err = err ?: open_snapshot(handle, &handle->copy.part);
	return err ?: render_trace_head(handle);
}

static bool ignore_loss(void *unused, const struct loss_report *report)
{
	return true;
}

static void empty_trace(void)
{
	mutex_lock(&registry_lock);
	owner_consume_losses(&shared_owner, ignore_loss, NULL);
	registry_unlock();
	buffer_clear(shared_buffer);
}

const struct file_kind trace_file = {
	.name = "trace",
	.open = open_trace,
	.close = records_close,
	.empty = empty_trace,
};

static int open_pipe(struct handle *handle, struct file *file)
{
	int err = records_open(handle, &shared_owner, handle->kind == &trace_raw_file);

	if (err || mutex_lock_killable(&registry_lock))
		return err ?: -EINTR;
	owner_repeat_losses(&shared_owner);
	render_new_losses(handle);
	return 0;
}

const struct file_kind trace_pipe_file = {
	.name = "trace_pipe",
	.open = open_pipe,
	.close = records_close,
};

const struct file_kind trace_raw_file = {
	.name = "trace_raw",
	.open = open_pipe,
	.close = records_close,
};

static int open_last(struct handle *handle, struct file *file)
{
	const struct snapshot *last = recorder_last();

	return last ? open_snapshot(handle, last) : 0;
}

const struct file_kind last_file = {
	.name = "last",
	.open = open_last,
	.close = records_close,
};
