/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether a file still has the code that a uprobe was placed on. The kernel keeps a uprobe, and its
 * copy of the instruction, when the file is overwritten in place. Times cannot tell that from a
 * touch or a chmod, so they only say when to compare the bytes.
 */
#ifndef PROBES_ATTACH_USER_CONTENT_H
#define PROBES_ATTACH_USER_CONTENT_H

#include <linux/fs.h>
#include <linux/spinlock.h>

#define CONTENT_CODE_MARGIN 8

struct user_content {
	struct file *file;
	struct inode *inode; /* under an overlay, the real one */
	unsigned long offset;
	u64 fingerprint; /* of the first page, which has the build id, and the code around offset */
	u8 code[2 * CONTENT_CODE_MARGIN]; /* around offset */
	spinlock_t lock; /* the rest */
	u64 verified_version; /* of the inode's size and times; 0 if a change may not show in them */
	bool is_intact;
};

/* Reads the file. It takes no reference to it. */
int user_content_init(struct user_content *content, struct file *file, struct inode *inode,
		      unsigned long offset);
/* Reads the file again, and updates is_intact. */
void user_content_verify(struct user_content *content);
/* These two do no I/O. */
bool user_content_needs_verifying(struct user_content *content);
bool user_content_is_intact(struct user_content *content);

#endif
