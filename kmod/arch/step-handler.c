// SPDX-License-Identifier: GPL-2.0
/*
 * Installs the single-step handlers of thumb.h in kprobes, and removes them again. Kprobes at one
 * address share an aggregate kprobe, which inherits the handler and stays for as long as any
 * tracer's kprobe does. So the kernel's handler is put back when the last of ours goes.
 *
 * The callers are serialised by the registry's lock.
 */
#include <linux/rculist.h>
#include <linux/slab.h>

#include "thumb.h"

/* One for each of our kprobes that has a replaced handler. */
struct step_replacement {
	struct list_head node;
	struct kprobe *kprobe;
	probes_insn_handler_t *original;
};

static LIST_HEAD(replacements);

/* With kprobe NULL, any at the address. */
static struct step_replacement *find_replacement(const void *address, const struct kprobe *kprobe)
{
	struct step_replacement *replacement;

	list_for_each_entry(replacement, &replacements, node)
		if (replacement->kprobe->addr == address &&
		    (!kprobe || replacement->kprobe == kprobe))
			return replacement;
	return NULL;
}

/* The list links the aggregate and all its kprobes, which are freed after an RCU grace period. */
static void set_shared_handler(struct kprobe *kprobe, probes_insn_handler_t *handler)
{
	struct kprobe *other;

	WRITE_ONCE(kprobe->ainsn.insn_handler, handler);
	rcu_read_lock();
	list_for_each_entry_rcu(other, &kprobe->list, list)
		WRITE_ONCE(other->ainsn.insn_handler, handler);
	rcu_read_unlock();
}

int arch_replace_step_handler(struct kprobe *kprobe)
{
	const struct step_replacement *earlier = find_replacement(kprobe->addr, NULL);
	probes_insn_handler_t *handler = earlier ? NULL : thumb_find_step_handler(kprobe);
	struct step_replacement *replacement;

	if (!earlier && !handler)
		return 0;
	replacement = kmalloc(sizeof(*replacement), GFP_KERNEL);
	if (!replacement)
		return -ENOMEM;
	replacement->kprobe = kprobe;
	replacement->original = earlier ? earlier->original : kprobe->ainsn.insn_handler;
	list_add(&replacement->node, &replacements);
	if (handler)
		set_shared_handler(kprobe, handler);
	return 0;
}

void arch_restore_step_handler(struct kprobe *kprobe)
{
	struct step_replacement *replacement = find_replacement(kprobe->addr, kprobe);
	int pass;

	if (!replacement)
		return;
	list_del(&replacement->node);
	/*
	 * The kernel's handler must not run for our sake, so the kprobe is disabled first. That
	 * takes kprobe_mutex, so the second pass also finds an aggregate that another tracer was
	 * making during the first.
	 */
	for (pass = 0; pass < 2; pass++) {
		disable_kprobe(kprobe);
		if (!find_replacement(kprobe->addr, NULL))
			set_shared_handler(kprobe, replacement->original);
	}
	kfree(replacement);
}
