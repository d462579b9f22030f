/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a mechanism starts a hit. This part is in line, and ends in a jump to a
 * function that does the one thing that the site asks and leaves the guard.
 */
#ifndef PROBES_HIT_ENTER_H
#define PROBES_HIT_ENTER_H

#include "quick.h"

static __always_inline bool fetch_member(const struct value *value, const void *regs,
					 unsigned long *word)
{
	int faulted = 0;

	*word = register_at(regs, value->reg);
	return follow(word, value->offsets[0], &faulted) && !faulted;
}

static __always_inline void hit_guarded(struct hit_site *site, const struct step *step,
					unsigned int kind, const void *regs, enum reach reach)
{
	unsigned long word;

	if (kind == STEP_TEST_MEMBER) {
		if (unlikely(!fetch_member(&step->value, regs, &word))) {
			hit_in_full(site, regs);
			return;
		}
		step = step_after(step, word);
		kind = READ_ONCE(step->kind);
	}
	while (unlikely(kind != STEP_RECORD_QUICK) && is_quick_test(kind) &&
	       likely(fetch_quick(&step->value, regs, reach, &word))) {
		step = step_after(step, word);
		kind = READ_ONCE(step->kind);
	}
	if (likely(kind == STEP_RECORD_QUICK))
		hit_record(site, regs);
	else if (kind == STEP_RECORD_ROW_QUICK)
		hit_record_row(site, regs);
	else if (kind == STEP_TOTAL_QUICK)
		hit_total(site, regs);
	else if (kind == STEP_KEYED_QUICK)
		hit_keyed(site, regs);
	else if (kind == STEP_KEY_ROW_QUICK)
		hit_key_row(site, regs);
	else if (kind == STEP_REJECT || kind == STEP_COUNT)
		hit_count(site,
			  kind == STEP_COUNT ? &site->counters->acted : &site->counters->filtered);
	else
		hit_in_full(site, regs);
}

static __always_inline bool hit_begin(struct hit_site *site, unsigned long caller, u32 context,
				      bool irqs_are_off)
{
	if (unlikely(!light_guard_enter(irqs_are_off))) {
		hit_miss(site);
		return false;
	}
	arch_cpu_write(hit_state, from.caller, caller);
	arch_cpu_write(hit_state, from.context, context);
	return true;
}

/*
 * From ftrace. Tests on registers and plain counts call nothing and cannot
 * fault, so they need no guard. They may be preempted: ftrace's grace period
 * covers that.
 */
static __always_inline void hit_at_entry(struct hit_site *site, const void *regs,
					 unsigned long caller)
{
	const struct step *step = READ_ONCE(site->first);
	unsigned int kind = READ_ONCE(step->kind);
	bool irqs_are_off;

	while (kind == STEP_TEST_REGISTER) {
		step = step_after(step, register_at(regs, step->value.reg));
		kind = READ_ONCE(step->kind);
	}
	if (kind <= STEP_COUNT) {
		if (kind == STEP_REJECT)
			this_cpu_inc(site->counters->filtered);
		else
			this_cpu_inc(site->counters->acted);
		return;
	}
	irqs_are_off = raw_irqs_disabled();
	if (hit_begin(site, caller, hit_context(preempt_count(), irqs_are_off), irqs_are_off))
		hit_guarded(site, step, kind, regs, REACH_TASK);
}

static __always_inline void hit_from(struct hit_site *site, const struct hit_source *source)
{
	const struct step *step = READ_ONCE(site->first);

	if (!hit_begin(site, source->caller, source->context, raw_irqs_disabled()))
		return;
	arch_cpu_write(hit_state, from.entry, source->entry);
	arch_cpu_write(hit_state, from.address, source->address);
	/* Entry values in the memo have to be taken out of it again. */
	if (unlikely(site->memo_id))
		hit_in_full(site, source->regs);
	else
		hit_guarded(site, step, READ_ONCE(step->kind), source->regs, REACH_ALL);
}

#endif
