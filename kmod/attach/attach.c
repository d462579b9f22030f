// SPDX-License-Identifier: GPL-2.0
/* Picks a mechanism, shares taps, and batches what is slow. */
#include <linux/hashtable.h>
#include <linux/log2.h>
#include <linux/slab.h>

#include "../symbols/symbols.h"
#include "tap.h"

/* The kernel's own share of a call in progress, and the mechanism's, at most. */
#define CALL_OVERHEAD 80

enum {
	BY_FTRACE,
	BY_KPROBE,
	BY_RETURN,
	MECHANISMS
};

static const struct mechanism *const mechanisms[MECHANISMS] = {
#ifdef CONFIG_DYNAMIC_FTRACE
	[BY_FTRACE] = &ftrace_mechanism,
#endif
#ifdef CONFIG_KPROBES
	[BY_KPROBE] = &kprobe_mechanism,
#endif
#if defined(CONFIG_KRETPROBES)
	[BY_RETURN] = &kretprobe_mechanism,
#elif defined(CONFIG_FPROBE)
	[BY_RETURN] = &fprobe_mechanism,
#endif
};

static DEFINE_HASHTABLE(taps, 10);
static LIST_HEAD(dead);
static unsigned long detached; /* a bit for each mechanism that has to be waited for */
static bool has_ftrace_setting, ftrace_off;

/* From 6.7 each CPU has an array with a pointer for each call, rounded up to a power of two. */
size_t attach_get_call_size(unsigned int entry_words)
{
	return roundup_pow_of_two(CALL_OVERHEAD + entry_words * sizeof(u64)) +
	       2 * sizeof(void *) * num_possible_cpus();
}

bool is_ftrace_off(void)
{
	if (!has_ftrace_setting)
		ftrace_off = IS_ENABLED(CONFIG_DYNAMIC_FTRACE) && ftrace_is_disabled();
	has_ftrace_setting = true;
	return ftrace_off;
}

void attach_forget_settings(void)
{
	has_ftrace_setting = false;
}

static unsigned int choose(const struct hit_site *site, const struct attach_place *place)
{
	if (site->is_return)
		return BY_RETURN;
	if (CAN_FTRACE && place->ftrace_site && !(place->registers & ~ARCH_FTRACE_REGISTERS) &&
	    !is_ftrace_off())
		return BY_FTRACE;
	return BY_KPROBE;
}

/* 0 if the probe would depend on ftrace while that is off: it would register, and never fire. */
static unsigned long get_tap_address(unsigned int by, const struct attach_place *place)
{
	if (by == BY_FTRACE)
		return place->ftrace_site;
	if (!place->ftrace_site || !is_ftrace_off())
		return place->address;
	if (!IS_ENABLED(CONFIG_KPROBES) ||
	    (by == BY_RETURN && IS_ENABLED(CONFIG_KPROBES_ON_FTRACE)))
		return 0;
	if (by == BY_RETURN)
		return place->address;
	return arch_skip_ftrace_call(place->address, place->ftrace_site, place->symbol_end);
}

static struct tap *find_tap(const struct mechanism *mechanism, unsigned long address)
{
	struct tap *tap;

	hash_for_each_possible(taps, tap, by_place, address)
		if (tap->mechanism == mechanism && tap->address == address)
			return tap;
	return NULL;
}

static int explain(int err, const struct mechanism *mechanism, struct refusal *why)
{
	if (err == -ENOMEM)
		return refuse(why, ERR_NO_MEMORY, NULL);
	if (err == -EILSEQ)
		return refuse(why, ERR_NOT_BOUNDARY, NULL);
	if (err == -EINVAL)
		return refusef(why, ERR_UNSAFE_PLACE, NULL,
			       "the kernel allows no %s on this instruction", mechanism->name);
	return refusef(why, ERR_KERNEL_REFUSED, NULL, "%s: %pe", mechanism->name, ERR_PTR(err));
}

static void note_first(struct tap *tap)
{
	struct attachment *first = list_first_entry(&tap->attachments, struct attachment, link);

	/* Pairs with the handlers' READ_ONCE(): the site is whole before it is seen. */
	smp_store_release(&tap->first, &first->hit);
	/* Pairs with tap_is_lone(). */
	smp_store_release(&tap->lone_address,
			  list_is_singular(&tap->attachments) ? tap->address : 0);
}

static void join(struct tap *tap, struct attachment *attachment)
{
	attachment->tap = tap;
	attachment->missed_before = tap->mechanism->missed ? tap->mechanism->missed(tap) : 0;
	list_add_tail_rcu(&attachment->link, &tap->attachments);
	note_first(tap);
}

int attach(struct attachment *attachment, const struct attach_place *place, struct refusal *why)
{
	unsigned int by = choose(&attachment->hit, place);
	const struct mechanism *mechanism = mechanisms[by];
	unsigned long address = get_tap_address(by, place);
	bool shared = !attachment->hit.is_return;
	struct tap *tap;
	int err;

	if (!address) {
		refusef(why, ERR_KERNEL_REFUSED, NULL, FTRACE_DISABLED_MESSAGE);
		return refusal_advise(why, "echo 1 > /proc/sys/kernel/ftrace_enabled");
	}
	if (!mechanism)
		return refusef(why, ERR_KERNEL_LACKS, NULL, "CONFIG_KPROBES");
	attachment->hit.uses_ftrace = by == BY_FTRACE;
	tap = shared ? find_tap(mechanism, address) : NULL;
	if (tap) {
		join(tap, attachment);
		return 0;
	}
	tap = kzalloc(mechanism->size, GFP_KERNEL);
	if (!tap)
		return refuse(why, ERR_NO_MEMORY, NULL);
	tap->mechanism = mechanism;
	tap->address = address;
	INIT_LIST_HEAD(&tap->attachments);
	join(tap, attachment);
	err = mechanism->add(tap, place);
	if (err) {
		attachment->tap = NULL;
		kfree(tap);
		return explain(err, mechanism, why);
	}
	if (shared)
		hash_add(taps, &tap->by_place, address);
	return 0;
}

void detach(struct attachment *attachment)
{
	struct tap *tap = attachment->tap;
	unsigned int by = 0;

	if (!tap)
		return;
	attachment->missed = attach_missed(attachment);
	attachment->tap = NULL;
	while (mechanisms[by] != tap->mechanism)
		by++;
	detached |= BIT(by);
	/* The last one stays in its tap, so that a return's handler always finds it. */
	if (list_is_singular(&tap->attachments)) {
		hash_del(&tap->by_place);
		list_add_tail(&tap->link, &dead);
	} else {
		list_del_rcu(&attachment->link);
		note_first(tap);
	}
}

static void bury(const struct mechanism *mechanism)
{
	struct tap *tap, *next;
	LIST_HEAD(its);

	list_for_each_entry_safe(tap, next, &dead, link)
		if (tap->mechanism == mechanism)
			list_move_tail(&tap->link, &its);
	mechanism->remove(&its);
	list_for_each_entry_safe(tap, next, &its, link)
		kfree(tap);
}

int attach_flush(void)
{
	const struct mechanism *ftrace = mechanisms[BY_FTRACE];
	unsigned int by;

	for_each_set_bit(by, &detached, MECHANISMS)
		bury(mechanisms[by]);
	detached = 0;
	return ftrace ? ftrace->commit() : 0;
}

const char *attach_mechanism(const struct attachment *attachment)
{
	return attachment->tap ? attachment->tap->mechanism->name : "-";
}

u64 attach_missed(const struct attachment *attachment)
{
	const struct tap *tap = attachment->tap;

	if (!tap || !tap->mechanism->missed)
		return attachment->missed;
	return attachment->missed + tap->mechanism->missed(tap) - attachment->missed_before;
}

const char *attach_trouble(const struct attachment *attachment)
{
	const struct tap *tap = attachment->tap;

	return tap && tap->mechanism->trouble ? tap->mechanism->trouble(tap) : NULL;
}
