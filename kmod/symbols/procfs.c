// SPDX-License-Identifier: GPL-2.0
/*
 * What the kernel tells a module only through procfs. The mount is private, since there may be no
 * /proc at boot or in the writer's container.
 */
#include <linux/file.h>
#include <linux/mount.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "../compat/fs.h"
#include "symbols.h"

#define KALLSYMS_BUFFER_SIZE 4000

struct kallsyms_reader {
	struct file *file;
	struct kiocb position;
	char *next, *end; /* the part of buffer that has not been parsed */
	char buffer[KALLSYMS_BUFFER_SIZE];
};

static struct path procfs_root;

int __init procfs_mount(void)
{
	struct file_system_type *type = get_fs_type("proc");
	struct vfsmount *mount = type ? kern_mount(type) : ERR_PTR(-ENODEV);

	if (IS_ERR(mount)) {
		pr_err("cannot mount procfs, which needs CONFIG_PROC_FS: %pe\n", mount);
		return PTR_ERR(mount);
	}
	procfs_root = (struct path){ .mnt = mount, .dentry = mount->mnt_root };
	return 0;
}

void procfs_unmount(void)
{
	kern_unmount(procfs_root.mnt);
}

bool ftrace_is_disabled(void)
{
	struct file *file = open_under(&procfs_root, "sys/kernel/ftrace_enabled", O_RDONLY);
	char value[4] = "1";
	loff_t start = 0;

	if (IS_ERR(file))
		return false;
	kernel_read(file, value, sizeof(value), &start);
	fput(file);
	return value[0] == '0';
}

struct kallsyms_reader *kallsyms_open(void)
{
	struct kallsyms_reader *reader = kmalloc(sizeof(*reader), GFP_KERNEL);
	struct file *file = reader ? open_under(&procfs_root, "kallsyms", O_RDONLY) : NULL;

	if (IS_ERR_OR_NULL(file)) {
		kfree(reader);
		return NULL;
	}
	reader->file = file;
	init_sync_kiocb(&reader->position, file);
	reader->next = reader->buffer;
	reader->end = reader->buffer;
	return reader;
}

void kallsyms_close(struct kallsyms_reader *reader)
{
	fput(reader->file);
	kfree(reader);
}

/* kernel_read() refuses this file, which has no read_iter operation, but it is a seq_file. */
static ssize_t refill_buffer(struct kallsyms_reader *reader)
{
	size_t unparsed = reader->end - reader->next;
	struct kvec vector = { reader->buffer + unparsed, sizeof(reader->buffer) - unparsed };
	struct iov_iter destination;
	ssize_t count;

	memmove(reader->buffer, reader->next, unparsed);
	iov_iter_kvec(&destination, READ, &vector, 1, vector.iov_len);
	count = seq_read_iter(&reader->position, &destination);
	reader->next = reader->buffer;
	reader->end = reader->buffer + unparsed + max_t(ssize_t, count, 0);
	return count;
}

/* A line is "ADDRESS TYPE NAME". */
int kallsyms_read_name(struct kallsyms_reader *reader, struct span *name)
{
	struct span line;
	char *newline;

	while (!(newline = memchr(reader->next, '\n', reader->end - reader->next))) {
		ssize_t count = refill_buffer(reader);

		if (count <= 0)
			return count ?: -ENOENT;
	}
	line = span_between(reader->next, newline);
	reader->next = newline + 1;
	span_next_word(&line);
	span_next_word(&line);
	*name = span_next_word(&line);
	return 0;
}
