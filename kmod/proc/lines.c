// SPDX-License-Identifier: GPL-2.0
/* Writes become whole lines, however they were split. */
#include <linux/mm.h>
#include <linux/sched/task.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "../hit/budget.h"
#include "proc.h"

#define WRITE_MOST SZ_16M
#define EXIT_SIGNAL_MASK 0x7f

/* For the errors of a write that are found before its lines are parsed. */
static noinline int report_error(enum refusal_cause cause, struct span text)
{
	struct refusal *why = kmalloc(sizeof(*why), GFP_KERNEL);
	int err;

	if (!why)
		return -ENOMEM;
	if (cause == ERR_TOO_MANY)
		refusef(why, cause, NULL, "%d bytes in one write", WRITE_MOST);
	else
		refuse(why, cause, NULL);
	err = refusals_report(why, text);
	kfree(why);
	return err;
}

static struct span get_partial_line(const struct handle *handle)
{
	return span_between(handle->partial, handle->partial + handle->partial_len);
}

static void set_partial_writer(struct handle *handle, struct task_struct *task)
{
	if (handle->partial_writer)
		put_task_struct(handle->partial_writer);
	handle->partial_writer = task ? get_task_struct(task) : NULL;
}

/*
 * A task that died by a signal did not finish its line, and the fragment may be a valid spec with
 * another meaning. The file may be shared, so that task need not be the one that closes it.
 */
static int check_partial_line(const struct handle *handle)
{
	const struct task_struct *task = handle->partial_writer;

	if (task && (READ_ONCE(task->flags) & PF_EXITING) &&
	    (READ_ONCE(task->exit_code) & EXIT_SIGNAL_MASK))
		return report_error(ERR_INTERRUPTED, get_partial_line(handle));
	return 0;
}

/* text is the last write's partial line and this write. */
static int take_lines(struct handle *handle, char *text, size_t len)
{
	size_t whole = len;
	int err = 0;

	while (whole && text[whole - 1] != '\n' && text[whole - 1] != '\r')
		whole--;
	if (len - whole > SPEC_MAX_LINE)
		return report_error(ERR_LINE_TOO_LONG, span_between(text + whole, text + len));
	if (len > whole && !handle->partial)
		handle->partial = kvmalloc(SPEC_MAX_LINE, GFP_KERNEL);
	if (len > whole && !handle->partial)
		return -ENOMEM;
	if (whole)
		err = handle->kind->apply(handle, span_between(text, text + whole));
	handle->partial_len = len - whole;
	set_partial_writer(handle, handle->partial_len ? current : NULL);
	if (handle->partial_len)
		memcpy(handle->partial, text + whole, handle->partial_len);
	return err;
}

static int take_write(struct handle *handle, const char __user *from, size_t count)
{
	size_t before = handle->partial_len;
	char *text;
	int err;

	if (count > WRITE_MOST)
		return report_error(ERR_TOO_MANY, span_of(""));
	text = alloc_if_available(before + count);
	if (!text)
		return report_error(ERR_NO_MEMORY, span_of(""));
	if (before)
		memcpy(text, handle->partial, before);
	err = copy_from_user(text + before, from, count) ? -EFAULT : 0;
	if (!err && handle->writer)
		err = writer_note_caller(handle->writer);
	err = err ?: take_lines(handle, text, before + count);
	kvfree(text);
	return err;
}

/* After a refusal, what follows may be the rest of a line, or may rely on what was refused. */
ssize_t lines_write(struct handle *handle, const char __user *from, size_t count)
{
	if (!handle->refused && count)
		handle->refused = check_partial_line(handle) ?: take_write(handle, from, count);
	return handle->refused ?: count;
}

void lines_finish(struct handle *handle)
{
	if (handle->partial_len && !handle->refused && !check_partial_line(handle))
		handle->kind->apply(handle, get_partial_line(handle));
	set_partial_writer(handle, NULL);
	kvfree(handle->partial);
}
