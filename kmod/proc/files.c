// SPDX-License-Identifier: GPL-2.0
/* What all the files have in common: who may use them, and how they are read and written. */
#include <linux/capability.h>
#include <linux/mm.h>
#include <linux/proc_fs.h>
#include <linux/security.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "../compat/fs.h"
#include "../hit/budget.h"
#include "proc.h"

#define FOLDER "probes.d"

static const struct file_kind *const folder_files[] = {
	&session_file, &trace_file, &trace_pipe_file, &trace_raw_file, &last_file,
	&sites_file,   &stats_file, &tables_file,     &errors_file,    &control_file,
};

/* Whoever makes the call must be root too, not only whoever opened the file. */
static bool is_allowed(void)
{
	return capable(CAP_SYS_ADMIN) && uid_eq(current_fsuid(), GLOBAL_ROOT_UID);
}

static int release(struct inode *inode, struct file *file)
{
	struct handle *handle = file->private_data;

	lines_finish(handle);
	if (handle->kind->close)
		handle->kind->close(handle);
	kvfree(handle->text.buf);
	kfree(handle);
	module_put(THIS_MODULE);
	return 0;
}

static int open(struct inode *inode, struct file *file)
{
	const struct file_kind *kind = pde_data(inode);
	struct handle *handle;
	int err;

	if (!is_allowed())
		return -EPERM;
	if ((file->f_mode & FMODE_WRITE) && !kind->apply && !kind->empty)
		return -EACCES;
	handle = kzalloc(sizeof(*handle), GFP_KERNEL);
	if (!handle)
		return -ENOMEM;
	/* A poller would outlive the queue that it waits on. */
	if (!try_module_get(THIS_MODULE)) {
		kfree(handle);
		return -ENODEV;
	}
	handle->kind = kind;
	mutex_init(&handle->reading);
	mutex_init(&handle->writing);
	file->private_data = handle;
	/* A blocked read of a stream must not hold up a write to it. */
	if (!kind->show)
		stream_open(inode, file);
	if ((file->f_flags & O_TRUNC) && kind->empty)
		kind->empty();
	err = kind->open ? kind->open(handle, file) : 0;
	if (err)
		release(inode, file);
	return err;
}

static int show(struct handle *handle, size_t size)
{
	const struct file_kind *kind = handle->kind;
	int err;

	kvfree(handle->text.buf);
	handle->text = (struct text){ alloc_if_available(size), size };
	if (!handle->text.buf)
		return -ENOMEM;
	if (kind->shows_registry && mutex_lock_killable(&registry_lock))
		return -EINTR;
	err = kind->show(&handle->text);
	if (kind->shows_registry)
		registry_unlock();
	return err;
}

/* The text is made whole at the start, so that it is of one moment. */
static ssize_t read_text(struct handle *handle, char __user *to, size_t count, loff_t *position)
{
	struct text *text = &handle->text;
	int err = 0;

	if (!*position || !text->buf)
		err = show(handle, SZ_16K);
	while (!err && text_overflowed(text))
		err = show(handle, text->len + text->len / 4 + PAGE_SIZE);
	if (!err)
		return simple_read_from_buffer(to, count, position, text->buf, text->len);
	kvfree(text->buf);
	text->buf = NULL;
	return err;
}

static ssize_t read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	struct handle *handle = file->private_data;
	ssize_t result;

	if (!is_allowed())
		return -EPERM;
	if (mutex_lock_interruptible(&handle->reading))
		return -ERESTARTSYS;
	if (handle->kind->show)
		result = read_text(handle, to, count, position);
	else
		result = records_read(handle, file, to, count);
	mutex_unlock(&handle->reading);
	return result;
}

static ssize_t write(struct file *file, const char __user *from, size_t count, loff_t *position)
{
	struct handle *handle = file->private_data;
	ssize_t result = count;

	if (!is_allowed())
		return -EPERM;
	if (mutex_lock_killable(&handle->writing))
		return -EINTR;
	if (handle->kind->empty)
		handle->kind->empty();
	else
		result = lines_write(handle, from, count);
	mutex_unlock(&handle->writing);
	return result;
}

static __poll_t poll(struct file *file, poll_table *table)
{
	struct handle *handle = file->private_data;

	return handle->buffer ? records_poll(handle, file, table) : DEFAULT_POLLMASK;
}

static const struct proc_ops operations = {
	.proc_open = open,
	.proc_read = read,
	.proc_write = write,
	.proc_poll = poll,
	.proc_lseek = default_llseek,
	.proc_release = release,
};

static bool __init create(const struct file_kind *kind, struct proc_dir_entry *folder)
{
	return proc_create_data(kind->name, kind->apply || kind->empty ? 0600 : 0400, folder,
				&operations, (void *)kind);
}

int __init proc_files_init(void)
{
	struct proc_dir_entry *folder = proc_mkdir(FOLDER, NULL);
	unsigned int i = 0;

	if (!folder)
		return -ENOMEM;
	while (i < ARRAY_SIZE(folder_files) && create(folder_files[i], folder))
		i++;
	if (i == ARRAY_SIZE(folder_files) && create(&specs_file, NULL))
		return 0;
	buffer_close(shared_buffer);
	remove_proc_subtree(FOLDER, NULL);
	return -ENOMEM;
}

void proc_files_exit(void)
{
	/* Removal waits for reads in progress, and a forced rmmod may find one asleep. */
	buffer_close(shared_buffer);
	remove_proc_entry(specs_file.name, NULL);
	remove_proc_subtree(FOLDER, NULL);
}
