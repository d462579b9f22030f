/* SPDX-License-Identifier: GPL-2.0 */
/* The pieces of a hit that need no call. Each gives up at any trouble, having changed nothing. */
#ifndef PROBES_HIT_QUICK_H
#define PROBES_HIT_QUICK_H

#include <linux/sched.h>

#include "guard.h"

/* quick.c and hit.c. Each is called under the light guard, and leaves it. */
void hit_record(struct hit_site *site, const void *regs);
void hit_total(struct hit_site *site, const void *regs);
void hit_keyed(struct hit_site *site, const void *regs);
void hit_record_row(struct hit_site *site, const void *regs);
void hit_key_row(struct hit_site *site, const void *regs);
void hit_count(struct hit_site *site, u64 __percpu *counter);
void hit_in_full(struct hit_site *site, const void *regs);

static __always_inline bool quick_now(u64 *ns)
{
	return arch_clock_quick(&hit_state.clock, ns);
}

/* Two CPUs' clocks may differ by a moment. */
static __always_inline u64 time_between(u64 then, u64 now)
{
	return max_t(s64, now - then, 0);
}

/* Which starts besides a register a caller is ready for. The more, the more registers it saves. */
enum reach {
	REACH_TASK,
	REACH_ALL
};

/* Entry values and durations exist only at returns, whose mechanisms say where they are. */
static __always_inline bool fetch_from_entry(const struct value *value, unsigned long *word)
{
	const u64 *entry = raw_cpu_read(hit_state.from.entry);
	u64 now;

	if (!entry)
		return false;
	if (value->start == FROM_ENTRY) {
		*word = entry[value->word + 1];
		return !entry[value->word];
	}
	/* Where reading the clock is a call, every value would pay for the registers that it takes. */
	if (!ARCH_CLOCK_IS_IN_LINE || !quick_now(&now))
		return false;
	*word = time_between(entry[ENTRY_TIME], now);
	return true;
}

static __always_inline bool fetch_other_start(const struct value *value, enum reach reach,
					      unsigned long *word)
{
	const void *task = current;

	if (value->start == FROM_TASK)
		*word = register_at(task, value->word);
	else if (value->start == FROM_CALLER)
		*word = raw_cpu_read(hit_state.from.caller);
	else if (value->start == FROM_CURRENT)
		*word = (unsigned long)task;
	else
		return reach == REACH_ALL && value->start != FROM_NOWHERE &&
		       fetch_from_entry(value, word);
	return true;
}

/* After a fault it goes on, with a word that is as safe to follow as any other. */
static __always_inline bool follow(unsigned long *word, long offset, int *faulted)
{
	unsigned long in_map = *word + offset;

	if (unlikely(in_map >= linear_map.size))
		return false;
	*word = arch_load_word(linear_map.start + in_map, faulted);
	/* Else the bounds are kept in two registers, which then have to be saved. */
	barrier();
	return true;
}

/* The value in line, with stray bits above its mask. It means nothing if *faulted is set. */
static __always_inline bool fetch_unchecked(const struct value *value, const void *regs,
					    enum reach reach, unsigned long *word, int *faulted)
{
	unsigned int loads = value->loads;

	BUILD_BUG_ON(VALUE_MOST_LOADS != 3);
	*word = register_at(regs, value->reg);
	if (!loads)
		return true;
	if (loads == 1)
		goto one;
	if (likely(loads == 2))
		goto two;
	if (loads != 3) {
		if (!fetch_other_start(value, reach, word))
			return false;
		loads = ~loads;
		if (!loads)
			return true;
	}
	if (loads == 3 && !follow(word, value->offsets[2], faulted))
		return false;
	if (loads == 1)
		goto one;
two:
	if (!follow(word, value->offsets[1], faulted))
		return false;
one:
	return follow(word, value->offsets[0], faulted);
}

static __always_inline bool fetch_quick(const struct value *value, const void *regs,
					enum reach reach, unsigned long *word)
{
	int faulted = 0;

	return fetch_unchecked(value, regs, reach, word, &faulted) && !faulted;
}

static __always_inline u64 with_sign(const struct value *value, u64 bits)
{
	return ((bits & value->mask) ^ value->sign) - value->sign;
}

static __always_inline void start_record(struct raw_record *record, const struct hit_site *site,
					 u32 context)
{
	struct task_struct *task = current;

	BUILD_BUG_ON(sizeof(record->comm) > sizeof(task->comm));
	record->chunk = site->chunk;
	WRITE_ONCE(record->tid, task->pid);
	record->context = context;
	__builtin_memcpy(record->comm, task->comm, sizeof(record->comm));
}

#endif
