// SPDX-License-Identifier: GPL-2.0
/*
 * Stopping an event from inside a hit, and noticing when one has to be. Under
 * a steady stream of hits a CPU is asked to run a worker now and then. However
 * heavy the load, it will, unless something leaves it no time to schedule. That
 * may also be a real-time task, so the time in hits is measured before one is blamed.
 */
#include <linux/kprobes.h>

#include "state.h"

/* Samples further apart than this are no stream. */
#define CALM_NS (500 * NSEC_PER_MSEC)
#define ASK_EVERY_NS (500 * NSEC_PER_MSEC)
#define OVERDUE_NS NSEC_PER_SEC
#define STARVED_NS (3ULL * NSEC_PER_SEC)
/* Hits are the cause if they take 1/BUSY_SHARE of the CPU: the estimate can be that far too low. */
#define BUSY_SHARE 8
/* What a hit costs outside its timed handler, in rounds of the loop of calibrate_overhead(). */
#define TRAP_ROUNDS 2048
#define FTRACE_ROUNDS 256
/* Then the next busiest event is stopped, if the first was not the cause. */
#define NEXT_SUSPECT_NS (250 * NSEC_PER_MSEC)

static void (*stopped_callback)(void);
static u32 trap_overhead_ns __ro_after_init;

static void tell_owner(struct work_struct *work)
{
	stopped_callback();
}

static DECLARE_WORK(stop_work, tell_owner);

static void queue_stop_work(struct irq_work *work)
{
	schedule_work(&stop_work);
}

static struct irq_work stop_irq_work;

/* This site is quiet at once, and the event's probes come out later. */
void stop_event(struct hit_site *site, enum stop_reason reason)
{
	if (!READ_ONCE(site->event->stopped))
		WRITE_ONCE(site->event->stopped, reason);
	WRITE_ONCE(site->first, &step_idle);
	irq_work_queue(&stop_irq_work);
}
NOKPROBE_SYMBOL(stop_event);

static void worker_runs(struct work_struct *work)
{
	struct runaway *runaway = container_of(work, struct runaway, worker);

	WRITE_ONCE(runaway->worker_ran, true);
}

static void queue_worker(struct irq_work *work)
{
	struct runaway *runaway = container_of(work, struct runaway, ask);

	queue_work_on(raw_smp_processor_id(), system_highpri_wq, &runaway->worker);
}

/* The event that has most of the samples stays the suspect. */
static void vote(struct runaway *runaway, const struct hit_event *event)
{
	if (!runaway->votes)
		runaway->suspect = event;
	if (runaway->suspect != event)
		runaway->votes--;
	else if (runaway->votes < 16)
		runaway->votes++;
}
NOKPROBE_SYMBOL(vote);

void runaway_add_cost(struct hit *hit, const struct hit_site *site, unsigned int hit_count,
		      u64 handler_ns)
{
	u32 overhead = trap_overhead_ns / (site->uses_ftrace ? TRAP_ROUNDS / FTRACE_ROUNDS : 1);

	hit->runaway.busy_ns += handler_ns + (u64)hit_count * overhead;
}
NOKPROBE_SYMBOL(runaway_add_cost);

static __always_inline void start_measuring(struct runaway *runaway, u64 now)
{
	runaway->is_measuring = true;
	runaway->measure_start = now;
	runaway->busy_ns = 0;
}

static void check_starved_cpu(struct runaway *runaway, struct hit_site *site, u64 now)
{
	u64 overdue = now - runaway->worker_asked, measured = now - runaway->measure_start;

	if (!runaway->is_measuring) {
		if (overdue > OVERDUE_NS)
			start_measuring(runaway, now);
		return;
	}
	if (overdue <= STARVED_NS || measured < NEXT_SUSPECT_NS || runaway->suspect != site->event)
		return;
	if (runaway->busy_ns * BUSY_SHARE >= measured)
		stop_event(site, STOPPED_RUNAWAY);
	start_measuring(runaway, now);
}
NOKPROBE_SYMBOL(check_starved_cpu);

void runaway_sample(struct hit *hit, struct hit_site *site)
{
	struct runaway *runaway = &hit->runaway;
	u64 now = hit_now(hit), gap = now - runaway->last_sample;

	hit->until_sample = RUNAWAY_SAMPLE_EVERY;
	runaway->last_sample = now;
	if (gap > CALM_NS) {
		runaway->is_measuring = false;
		return;
	}
	vote(runaway, site->event);
	if (!READ_ONCE(runaway->worker_ran)) {
		check_starved_cpu(runaway, site, now);
		return;
	}
	runaway->is_measuring = false;
	if (now - runaway->worker_asked < ASK_EVERY_NS)
		return;
	runaway->worker_asked = now;
	WRITE_ONCE(runaway->worker_ran, false);
	irq_work_queue(&runaway->ask);
}
NOKPROBE_SYMBOL(runaway_sample);

/* A handler cannot time its own trap, so that is estimated from the speed of this CPU. */
static void __init calibrate_overhead(void)
{
	unsigned int attempt, round;
	u64 fastest = U32_MAX;

	for (attempt = 0; attempt < 8; attempt++) {
		u64 start = ktime_get_ns();

		for (round = 0; round < 16 * TRAP_ROUNDS; round++)
			barrier();
		fastest = min(fastest, (ktime_get_ns() - start) / 16);
	}
	/* A coarse clock measures 0. */
	trap_overhead_ns = max_t(u64, fastest, NSEC_PER_USEC / 2);
}

void __init runaway_init(void (*on_stop)(void))
{
	int cpu;

	stopped_callback = on_stop;
	calibrate_overhead();
	init_irq_work(&stop_irq_work, queue_stop_work);
	for_each_possible_cpu(cpu) {
		struct hit *hit = per_cpu_ptr(&hit_state, cpu);

		hit->until_sample = RUNAWAY_SAMPLE_EVERY;
		hit->runaway.worker_ran = true;
		init_irq_work(&hit->runaway.ask, queue_worker);
		INIT_WORK(&hit->runaway.worker, worker_runs);
	}
}

void runaway_exit(void)
{
	int cpu;

	irq_work_sync(&stop_irq_work);
	cancel_work_sync(&stop_work);
	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu(hit_state, cpu).runaway.ask);
		cancel_work_sync(&per_cpu(hit_state, cpu).runaway.worker);
	}
}
