// SPDX-License-Identifier: GPL-2.0
/* Any instruction of the kernel. */
#include <linux/kprobes.h>
#include <linux/uaccess.h>

#include "../arch/thumb.h"
#include "tap.h"

struct kprobe_tap {
	struct tap tap;
	struct kprobe kprobe;
};

static int on_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct tap *tap = &container_of(kprobe, struct kprobe_tap, kprobe)->tap;
	struct hit_source source = {
		.regs = regs,
		.context = hit_context(arch_kprobe_context(regs), arch_irqs_were_off(regs)),
	};
	struct attachment *attachment;

	tap_for_each(attachment, tap)
		hit_from(&attachment->hit, &source);
	return kprobe_finish(kprobe, regs);
}
NOKPROBE_SYMBOL(on_kprobe);

static struct kprobe *kprobe_of(const struct tap *tap)
{
	return &container_of((struct tap *)tap, struct kprobe_tap, tap)->kprobe;
}

int kprobe_prepare(struct kprobe *kprobe, const struct tap *tap, const struct attach_place *place)
{
	kprobe->addr = (kprobe_opcode_t *)tap->address;
	if (!ARCH_REPLACES_STEP_HANDLERS)
		return kprobe_seal_padding(place);
	kprobe->flags = KPROBE_FLAG_DISABLED;
	return arch_check_blacklist(tap->address);
}

/* Enabling fails only for code that has gone, or for a probe that ftrace places. */
int kprobe_start(struct kprobe *kprobe)
{
	int err = arch_replace_step_handler(kprobe);

	if (ARCH_REPLACES_STEP_HANDLERS && !err)
		WARN_ON_ONCE(enable_kprobe(kprobe));
	return err;
}

static int add(struct tap *tap, const struct attach_place *place)
{
	struct kprobe *kprobe = kprobe_of(tap);
	int err;

	kprobe->pre_handler = on_kprobe;
	err = kprobe_prepare(kprobe, tap, place) ?: register_kprobe(kprobe);
	if (err)
		return err;
	err = kprobe_start(kprobe);
	if (err)
		unregister_kprobe(kprobe);
	return err;
}

/* Each call of unregister() waits a grace period, so give it many at once. */
void taps_unregister(struct list_head *dead, void *(*member)(struct tap *tap),
		     void (*unregister)(void **members, int count))
{
	static void *members[512];
	struct tap *tap, *next;
	int count = 0;

	/* A kretprobe starts with a kprobe. */
	list_for_each_entry(tap, dead, link)
		arch_restore_step_handler(member(tap));
	list_for_each_entry(tap, dead, link) {
		members[count++] = member(tap);
		if (count == ARRAY_SIZE(members) || list_is_last(&tap->link, dead)) {
			unregister(members, count);
			count = 0;
		}
	}
	/*
	 * Disarming a kprobe that ftrace placed needs memory. If that fails, the kernel warns, clears
	 * addr and keeps the kprobe in its lists, so it must never run or be freed.
	 */
	list_for_each_entry_safe(tap, next, dead, link) {
		struct kprobe *kprobe = member(tap);

		if (kprobe->addr)
			continue;
		kprobe->flags |= KPROBE_FLAG_DISABLED;
		list_del(&tap->link);
	}
	/* A return's handler may have found its probe just before it went. */
	hit_synchronize();
}

static void *member(struct tap *tap)
{
	return kprobe_of(tap);
}

static void unregister_batch(void **kprobes, int count)
{
	unregister_kprobes((struct kprobe **)kprobes, count);
}

static void remove(struct list_head *dead)
{
	taps_unregister(dead, member, unregister_batch);
}

static u64 missed(const struct tap *tap)
{
	return READ_ONCE(kprobe_of(tap)->nmissed);
}

/* With kprobes switched off, registering one succeeds and changes no code. */
const char *kprobe_trouble(const struct kprobe *kprobe)
{
	u32 code;

	if (copy_from_kernel_nofault(&code, (void *)arch_code_address((unsigned long)kprobe->addr),
				     sizeof(code)) ||
	    arch_may_be_probe(code))
		return NULL;
	if (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) && is_ftrace_off())
		return FTRACE_DISABLED_MESSAGE;
	return "kprobes are switched off in /sys/kernel/debug/kprobes/enabled";
}

static const char *trouble(const struct tap *tap)
{
	return kprobe_trouble(kprobe_of(tap));
}

const struct mechanism kprobe_mechanism = {
	.name = "kprobe",
	.size = sizeof(struct kprobe_tap),
	.add = add,
	.remove = remove,
	.missed = missed,
	.trouble = trouble,
};
