/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_UPROBES_H
#define PROBES_COMPAT_UPROBES_H

#include <linux/uprobes.h>

/* The head of a consumer's handler. */
#ifdef HAVE_UPROBE_DATA
#define UPROBE_HANDLER(name) \
	int name(struct uprobe_consumer *consumer, struct pt_regs *regs, __u64 *data)
#else
#define UPROBE_HANDLER(name) int name(struct uprobe_consumer *consumer, struct pt_regs *regs)
#endif

struct uprobe_handle {
	struct uprobe_consumer consumer;
	struct inode *inode;
	loff_t offset;
	struct uprobe *uprobe;
};

#ifdef HAVE_UPROBE_HANDLE

#define UPROBE_FILTER_MM struct mm_struct *mm

static inline int uprobe_add(struct uprobe_handle *h, loff_t semaphore)
{
	h->uprobe = uprobe_register(h->inode, h->offset, semaphore, &h->consumer);
	return PTR_ERR_OR_ZERO(h->uprobe);
}

static inline void uprobe_remove(struct uprobe_handle *h)
{
	uprobe_unregister_nosync(h->uprobe, &h->consumer);
}

#else

#define UPROBE_FILTER_MM enum uprobe_filter_ctx context, struct mm_struct *mm

static inline int uprobe_add(struct uprobe_handle *h, loff_t semaphore)
{
	return uprobe_register_refctr(h->inode, h->offset, semaphore, &h->consumer);
}

static inline void uprobe_remove(struct uprobe_handle *h)
{
	uprobe_unregister(h->inode, h->offset, &h->consumer);
}

static inline void uprobe_unregister_sync(void)
{
}

#endif

#endif
