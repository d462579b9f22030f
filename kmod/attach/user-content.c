// SPDX-License-Identifier: GPL-2.0
#include <linux/siphash.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "../compat/fs.h"
#include "user-content.h"

#define CODE_WINDOW 128UL
/* FAT's, the coarsest. A second change within it may leave the times as they were. */
#define TIME_GRANULARITY_SECONDS 2

struct content_sample {
	u8 head[SZ_4K];
	u8 before[CODE_WINDOW], after[CODE_WINDOW];
};

static u64 hash_bytes(const void *bytes, size_t size)
{
	static const siphash_key_t key;

	return siphash(bytes, size, &key);
}

static u64 get_version(struct inode *inode)
{
	struct timespec64 modified = inode_get_mtime(inode), changed = inode_get_ctime(inode);
	u64 facts[] = { i_size_read(inode), modified.tv_sec, modified.tv_nsec, changed.tv_sec,
			changed.tv_nsec };

	if (abs(ktime_get_real_seconds() - changed.tv_sec) <= TIME_GRANULARITY_SECONDS)
		return 0;
	return hash_bytes(facts, sizeof(facts)) | 1;
}

/* code may be NULL. Bytes outside the file count as zeros. */
static int read_fingerprint(const struct user_content *content, u64 *fingerprint, u8 *code)
{
	struct content_sample *sample = kzalloc(sizeof(*sample), GFP_KERNEL);
	size_t before = min(content->offset, CODE_WINDOW);
	loff_t head = 0, window = content->offset - before;
	ssize_t count;
	u8 *at_offset;

	if (!sample)
		return -ENOMEM;
	at_offset = (u8 *)sample + offsetof(struct content_sample, after);
	count = kernel_read(content->file, sample->head, sizeof(sample->head), &head);
	if (count >= 0)
		count = kernel_read(content->file, at_offset - before, before + CODE_WINDOW,
				    &window);
	*fingerprint = hash_bytes(sample, sizeof(*sample));
	if (code)
		memcpy(code, at_offset - CONTENT_CODE_MARGIN, sizeof(content->code));
	kfree(sample);
	return min_t(ssize_t, count, 0);
}

int user_content_init(struct user_content *content, struct file *file, struct inode *inode,
		      unsigned long offset)
{
	content->file = file;
	content->inode = inode;
	content->offset = offset;
	spin_lock_init(&content->lock);
	/* Before the bytes, so that a change during the read shows as another version. */
	content->verified_version = get_version(inode);
	content->is_intact = true;
	return read_fingerprint(content, &content->fingerprint, content->code);
}

void user_content_verify(struct user_content *content)
{
	u64 version = get_version(content->inode), fingerprint;
	int err = read_fingerprint(content, &fingerprint, NULL);

	spin_lock(&content->lock);
	content->verified_version = err ? 0 : version;
	content->is_intact = !err && fingerprint == content->fingerprint;
	spin_unlock(&content->lock);
}

bool user_content_needs_verifying(struct user_content *content)
{
	u64 version = get_version(content->inode);
	bool is_verified;

	spin_lock(&content->lock);
	is_verified = version && version == content->verified_version;
	spin_unlock(&content->lock);
	return !is_verified;
}

bool user_content_is_intact(struct user_content *content)
{
	bool is_intact;

	spin_lock(&content->lock);
	is_intact = content->is_intact;
	spin_unlock(&content->lock);
	return is_intact;
}
