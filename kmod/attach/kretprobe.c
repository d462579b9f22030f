// SPDX-License-Identifier: GPL-2.0
/* Returns from kernel functions. The call's instance carries its entry state. */
#include "../compat/kprobes.h"
#include "../hit/stack.h"
#include "tap.h"

/* Where the unwinder needs our help, a word before the entry state says whether it got it. */
#define TRACKING_WORDS (UNWINDER_SEES_PAST_KRETPROBES ? 0 : 1)

struct return_tap {
	struct tap tap;
	struct kretprobe kretprobe;
};

static __always_inline struct hit_site *site_of(struct kretprobe_instance *call)
{
	struct kretprobe *kretprobe = get_kretprobe(call);

	return kretprobe ? container_of(kretprobe, struct return_tap, kretprobe)->tap.first : NULL;
}

static __always_inline struct hit_source source_of(struct kretprobe_instance *call,
						   struct pt_regs *regs, bool irqs_were_off)
{
	return (struct hit_source){
		.regs = regs,
		.entry = (u64 *)call->data + TRACKING_WORDS,
		.context = hit_context(arch_kprobe_context(regs), irqs_were_off),
	};
}

static __always_inline void track(struct kretprobe_instance *call, struct pt_regs *regs)
{
	unsigned long caller;

	*(bool *)call->data = false;
	if (!READ_ONCE(stack_knowledge.returns_memo_id))
		return;
	if (arch_caller_is_on_stack(regs, &caller))
		caller = READ_ONCE_NOCHECK(*(unsigned long *)caller);
	hit_track_return(arch_code_address(caller), (bool *)call->data);
}

static int on_call(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct hit_site *site = site_of(call);

	if (!site)
		return 1;
	if (site->entry_words) {
		struct hit_source source = source_of(call, regs, arch_irqs_were_off(regs));

		if (!hit_keep_entry(site, &source))
			return 1;
	}
	if (TRACKING_WORDS)
		track(call, regs);
	return 0;
}
NOKPROBE_SYMBOL(on_call);

static int on_return(struct kretprobe_instance *call, struct pt_regs *regs)
{
	/* What a trampoline does not save may lie past the end of the stack. */
	bool saves_all = !~ARCH_RETURN_REGISTERS;
	struct hit_source source =
		source_of(call, regs, saves_all ? arch_irqs_were_off(regs) : raw_irqs_disabled());
	struct hit_site *site = site_of(call);

	if (TRACKING_WORDS && *(bool *)call->data)
		hit_untrack_return();
	source.caller = arch_code_address(get_kretprobe_retaddr(call));
	if (site)
		hit_from(site, &source);
	return 0;
}
NOKPROBE_SYMBOL(on_return);

/* The kernel's own, which takes the return address. */
static kprobe_pre_handler_t take_return;

static int on_entry(struct kprobe *kprobe, struct pt_regs *regs)
{
	return take_return(kprobe, regs) ?: kprobe_finish(kprobe, regs);
}
NOKPROBE_SYMBOL(on_entry);

static void spare_step(struct kprobe *kprobe)
{
	if (!arch_emulates((u32 __force)kprobe->opcode))
		return;
	/* The probe is live, and no CPU may find on_entry() before take_return. */
	if (!take_return) {
		take_return = kprobe->pre_handler;
		kick_all_cpus_sync();
	}
	WRITE_ONCE(kprobe->pre_handler, on_entry);
}

static struct kretprobe *kretprobe_of(const struct tap *tap)
{
	return &container_of((struct tap *)tap, struct return_tap, tap)->kretprobe;
}

static int add(struct tap *tap, const struct attach_place *place)
{
	struct kretprobe *kretprobe = kretprobe_of(tap);
	int err;

	kretprobe->handler = on_return;
	kretprobe->data_size = (TRACKING_WORDS + tap->first->entry_words) * sizeof(u64);
	if (kretprobe->data_size)
		kretprobe->entry_handler = on_call;
	kretprobe->maxactive = place->maxactive;
	err = kprobe_prepare(&kretprobe->kp, tap, place) ?: register_kretprobe(kretprobe);
	if (err)
		return err;
	err = kprobe_start(&kretprobe->kp);
	if (err)
		unregister_kretprobe(kretprobe);
	else
		spare_step(&kretprobe->kp);
	return err;
}

static void *member(struct tap *tap)
{
	return kretprobe_of(tap);
}

static void unregister_batch(void **kretprobes, int count)
{
	unregister_kretprobes((struct kretprobe **)kretprobes, count);
}

static void remove(struct list_head *dead)
{
	taps_unregister(dead, member, unregister_batch);
}

static u64 missed(const struct tap *tap)
{
	const struct kretprobe *kretprobe = kretprobe_of(tap);

	return (unsigned int)READ_ONCE(kretprobe->nmissed) + (u64)READ_ONCE(kretprobe->kp.nmissed);
}

static const char *trouble(const struct tap *tap)
{
	return kprobe_trouble(&kretprobe_of(tap)->kp);
}

const struct mechanism kretprobe_mechanism = {
	.name = "kretprobe",
	.size = sizeof(struct return_tap),
	.add = add,
	.remove = remove,
	.missed = missed,
	.trouble = trouble,
};
