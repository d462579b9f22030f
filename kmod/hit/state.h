/* SPDX-License-Identifier: GPL-2.0 */
/* A CPU's state during a hit, shared by the files of this folder. */
#ifndef PROBES_HIT_STATE_H
#define PROBES_HIT_STATE_H

#include <linux/kallsyms.h>
#include <linux/workqueue.h>

#include "hit.h"
#include "memo.h"
#include "memory.h"

/* Marks a row's size when the row ends in marks. */
#define ROW_MARKED 1

struct hit_scratch {
	u64 registers[PROGRAM_REGISTERS];
	u8 marks[RECORD_MOST / RAW_WORD];
	u64 row[RING_BLOCK / RAW_WORD];
	/* Text that is only compared. */
	u64 spare[(2 * TEXT_MOST + 4 * COPY_SLACK) / RAW_WORD];
	unsigned long frames[STACK_MOST + 16];
	u64 name[DIV_ROUND_UP(KSYM_SYMBOL_LEN + ENTRY_BYTES_MOST, RAW_WORD)];
};

struct runaway {
	u64 last_sample;
	u64 worker_asked;
	bool worker_ran;
	/* While the worker is overdue: an estimate of the time that hits took since measure_start. */
	bool is_measuring;
	u64 measure_start, busy_ns;
	const struct hit_event *suspect; /* only compared: it may be gone */
	unsigned int votes;
	struct irq_work ask;
	struct work_struct worker;
};

enum guard_state {
	GUARD_FREE,
	GUARD_TOOK_IRQS,
	GUARD_HELD /* interrupts were off already */
};

struct hit {
	u8 guard;
	u8 mark; /* why the last program failed */
	bool rehearsing;
	bool entering; /* it is keeping the entry state of a return's site */
	unsigned int until_sample;
	struct hit_site *site;
	struct hit_source from;
	struct arch_clock clock;
	struct hit_scratch *scratch;
	/* The row that bytes are added to, and offsets in it. */
	char *base;
	unsigned int used, room;
	bool was_cut;
	unsigned long frame;
	unsigned long wanted_page;
	struct runaway runaway;
};

DECLARE_PER_CPU_ALIGNED(struct hit, hit_state);

u64 hit_clock_anchor(struct hit *hit);

static __always_inline u64 hit_now(struct hit *hit)
{
	u64 ns;

	return likely(arch_clock_quick(&hit_state.clock, &ns)) ? ns : hit_clock_anchor(hit);
}

/*
 * Word number index of the state of the call whose frame is hit->frame. A program's frames belong
 * to its process, since a coroutine may continue in another thread.
 */
static __always_inline struct memo_key get_call_key(const struct hit *hit, unsigned int index)
{
	const struct hit_site *site = hit->site;

	return (struct memo_key){ site->memo_id + index,
				  site->is_user ? current->tgid : current->pid, hit->frame };
}

/* memo_get() for the site of this hit, whose event is charged with an eviction. */
static __always_inline bool read_memo(struct hit *hit, struct memo_key key, u64 *value)
{
	enum memo_result result = memo_get(key, value);

	if (result == MEMO_EVICTED && !hit->rehearsing)
		this_cpu_inc(hit->site->counters->evicted);
	return result == MEMO_FOUND;
}

/* run.c. If it fails, hit->mark says why. Else the result is in the first register. */
bool run_number(struct hit *hit, const struct instruction *code);
/* Returns the row's size, with ROW_MARKED; or 0 if it needs more room, which is less than its most. */
unsigned int fill_row(struct hit *hit, const struct row *row, void *base, u64 *slot,
		      unsigned int room);
void keep_entry_values(struct hit *hit, u64 *entry);

/* stack.c */
unsigned long hit_caller(struct hit *hit);
unsigned int kernel_stack(struct hit *hit, bool *cut);
unsigned int user_stack(struct hit *hit, bool *cut);
void track_return(unsigned long return_to, bool *tracked);
void untrack_return(void);

/* runaway.c */
#define RUNAWAY_SAMPLE_EVERY 251 /* hits, or about as many in quick records */
/* Adds hit_count hits of the site, whose handlers took handler_ns in all, to busy_ns. */
void runaway_add_cost(struct hit *hit, const struct hit_site *site, unsigned int hit_count,
		      u64 handler_ns);
void runaway_init(void (*on_stop)(void));
void runaway_exit(void);
void runaway_sample(struct hit *hit, struct hit_site *site);
void stop_event(struct hit_site *site, enum stop_reason reason);

#endif
