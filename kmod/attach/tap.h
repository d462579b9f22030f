/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tap is one probe as the kernel knows it. Sites at one place share a tap,
 * and fire in the order in which they were added. A return has its own.
 */
#ifndef PROBES_ATTACH_TAP_H
#define PROBES_ATTACH_TAP_H

#include <linux/kprobes.h>
#include <linux/rculist.h>

#include "../hit/enter.h"
#include "attach.h"

struct tap {
	unsigned long address;
	unsigned long lone_address; /* the same while it has one site; else 0 */
	struct hit_site *first;
	struct list_head attachments;
	const struct mechanism *mechanism;
	struct hlist_node by_place;
	struct list_head link; /* among the dead */
};

struct mechanism {
	const char *name;
	size_t size; /* of its own struct, which starts with the tap */
	int (*add)(struct tap *tap, const struct attach_place *place);
	/* Optional: puts in what add() only noted. */
	int (*commit)(void);
	/* Takes out the dead, if any, and waits for every hit that has begun. */
	void (*remove)(struct list_head *dead);
	u64 (*missed)(const struct tap *tap);
	const char *(*trouble)(const struct tap *tap);
};

extern const struct mechanism ftrace_mechanism, kprobe_mechanism, kretprobe_mechanism,
	fprobe_mechanism;

/* The mechanism's grace period protects the list. */
#define tap_for_each(attachment, tap) \
	list_for_each_entry_lockless(attachment, &(tap)->attachments, link)

/* Whether it is at that address, and its first site is its only one. */
static __always_inline bool tap_is_lone(const struct tap *tap, unsigned long address)
{
	/* Pairs with note_first(). */
	return smp_load_acquire(&tap->lone_address) == address;
}

#define FTRACE_DISABLED_MESSAGE "the sysctl kernel.ftrace_enabled is 0"

/* ftrace_is_disabled(), read once while the registry's lock is held. */
bool is_ftrace_off(void);

/* For kprobes and kretprobes. */
void taps_unregister(struct list_head *dead, void *(*member)(struct tap *tap),
		     void (*unregister)(void **members, int count));
/* Before and after registering it. */
int kprobe_prepare(struct kprobe *kprobe, const struct tap *tap, const struct attach_place *place);
int kprobe_start(struct kprobe *kprobe);
const char *kprobe_trouble(const struct kprobe *kprobe);
int kprobe_seal_padding(const struct attach_place *place);

#ifdef CONFIG_KPROBES
/*
 * What a pre_handler returns. Doing the instruction here spares the trap that steps over it,
 * but would hide the hit from any other kprobe at the address, which this list links.
 */
static __always_inline int kprobe_finish(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (!arch_emulates((u32 __force)kprobe->opcode) || !list_empty(&kprobe->list))
		return 0;
	arch_emulate((u32 __force)kprobe->opcode, regs);
	return 1;
}
#endif

#endif
