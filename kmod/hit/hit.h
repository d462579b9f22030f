/* SPDX-License-Identifier: GPL-2.0 */
/* What a mechanism calls when its probe fires. Nothing at a hit sleeps or allocates. */
#ifndef PROBES_HIT_H
#define PROBES_HIT_H

#include <linux/irq_work.h>

#include "../arch/arch.h"
#include "program.h"
#include "ring.h"
#include "table.h"

/* Each CPU has its own. hits is the sum of the first three. */
struct hit_counters {
	u64 acted;
	u64 filtered;
	u64 dropped;
	u64 missed;
	u64 faults;
	u64 evicted; /* lookups of a word that the memo no longer held */
};

enum stamp_key {
	STAMP_UNKEYED = -1,
	STAMP_PID = -2,
	STAMP_TID = -3,
	STAMP_CPU = -4
};

/* Another event's $since() wants to know when this one fires. */
struct stamp {
	struct stamp __rcu *next;
	u32 memo_id;
	int key; /* an index into the values of the site's record, or a stamp_key */
	bool even_if_filtered;
};

enum stop_reason {
	RUNNING,
	STOPPED_BY_USER,
	STOPPED_AT_LIMIT,
	STOPPED_RUNAWAY
};

/* What the sites of an event share. */
struct hit_event {
	struct hit_counters __percpu *counters;
	struct ring_set *trace; /* where it records, or NULL */
	struct ring_set *log;
	struct ring_set *freezes;
	unsigned long *followed; /* a bit for each process, if its session follows some */
	struct stamp __rcu *stamps;
	unsigned int limit;
	atomic_t left; /* of limit */
	enum stop_reason stopped;
};

struct hit_site {
	const struct step *first;
	struct hit_counters __percpu *counters;
	struct ring __percpu *rings;
	struct raw_chunk chunk; /* how its records start */
	struct row record;
	unsigned int feed_count;
	const struct table_feed *feeds;
	struct hit_event *event;
	unsigned long address; /* in the kernel */
	const char *literals;
	/* What is kept from the entry of a call. */
	const struct kept_value *kept;
	unsigned int kept_count;
	unsigned int entry_words; /* 0 if nothing is */
	bool keeps_time;
	u32 memo_id; /* of entry_words + USER_CALL_WORDS ids, if the memo holds them */
	bool at_entry, is_return, is_user;
	bool reads_memory;
	bool uses_ftrace; /* else each hit costs a trap, or a copy of all registers */
};

/* What a mechanism knows about a hit. */
struct hit_source {
	const void *regs;
	unsigned long caller; /* at an entry or a return; 0 if the registers have it */
	u64 *entry; /* the call's entry state; NULL if the memo holds it */
	unsigned long address; /* in a user program */
	u32 context;
};

extern const struct step step_idle, step_keep_entry, step_note_child;

/* enter.h has the hit itself. This counts one that could not run. */
void hit_miss(struct hit_site *site);
/* At the entry of a call whose return is probed. False if it could not run. */
bool hit_keep_entry(struct hit_site *site, const struct hit_source *source);
/* A page of the program that the hit would read, if only it were in memory; or 0. */
unsigned long hit_wanted_page(struct hit_site *site, const struct hit_source *source, bool entry);
void hit_track_return(unsigned long return_to, bool *tracked);
void hit_untrack_return(void);

/*
 * user-call.c: calls of a program's function that may leave it by a jump, and then return from
 * other code. frame is the caller's stack pointer. The memo has USER_CALL_WORDS for each.
 */
#define USER_CALL_WORDS 2

/* return_address is 0 if no probe could be put there. */
void user_call_enter(struct hit_site *site, unsigned long frame, unsigned long function,
		     unsigned long return_address);
void user_call_jump(struct hit_site *site, unsigned long frame);
/* Ends the call. Gives its function if it jumped away and was to return to that address; else 0. */
unsigned long user_call_end(struct hit_site *site, unsigned long frame,
			    unsigned long return_address);

static __always_inline const struct step *step_after(const struct step *test, u64 value)
{
	/* READ_ONCE() makes it a branch, which is shorter than loading both and choosing. */
	if (likely(((value - test->low) & test->mask) <= test->span))
		return READ_ONCE(test->yes);
	return READ_ONCE(test->no);
}

static __always_inline u32 hit_context(u32 preempt_count, bool irqs_off)
{
	/* Not every kernel keeps the counts of interrupts where the format does. */
	u32 context = (preempt_count & (PREEMPT_MASK | SOFTIRQ_MASK)) |
		      (preempt_count & (HARDIRQ_MASK | NMI_MASK)) >> (HARDIRQ_SHIFT - 16);

	if (unlikely(irqs_off)) {
		context |= CONTEXT_IRQS_OFF;
		/* A branch is shorter than what the compiler would make of this. */
		OPTIMIZER_HIDE_VAR(context);
	}
	return context;
}

/* on_stop runs in a worker, some time after a hit has set an event's stopped. */
int hit_init(void (*on_stop)(void));
void hit_exit(void);
/* Waits until the guarded part of every hit that has begun is over. */
void hit_synchronize(void);
/* Calls fn for each possible CPU, while no hit runs on that one. */
void hit_exclude(void (*fn)(void *arg, int cpu), void *arg);

#endif
