// SPDX-License-Identifier: GPL-2.0
/* Calls from interrupts, from sleeping threads and from every CPU at once. */
#include <linux/completion.h>
#include <linux/cpu.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/mutex.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/version.h>
#include <linux/workqueue.h>

#include "fx.h"

#define MAX_SLEEPERS 4096
#define INTERRUPT_PERIOD_NS (200 * NSEC_PER_USEC)
#define FLOOD_BACKLOG 1000

atomic_long_t fx_ticks;
unsigned int fx_stuck_ms;

/* Calls a function from a timer of this CPU, for as long as it returns true. */
struct interrupt {
	struct hrtimer timer;
	bool (*handler)(void *data);
	void *data;
	struct completion done;
};

static enum hrtimer_restart interrupt_fired(struct hrtimer *timer)
{
	struct interrupt *irq = container_of(timer, struct interrupt, timer);

	if (!irq->handler(irq->data)) {
		complete(&irq->done);
		return HRTIMER_NORESTART;
	}
	hrtimer_forward_now(timer, INTERRUPT_PERIOD_NS);
	return HRTIMER_RESTART;
}

static void interrupt_start(struct interrupt *irq, enum hrtimer_mode mode)
{
	init_completion(&irq->done);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
	hrtimer_setup_on_stack(&irq->timer, interrupt_fired, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init_on_stack(&irq->timer, CLOCK_MONOTONIC, mode);
	irq->timer.function = interrupt_fired;
#endif
	hrtimer_start(&irq->timer, INTERRUPT_PERIOD_NS, mode);
}

static void interrupt_stop(struct interrupt *irq)
{
	hrtimer_cancel(&irq->timer);
	destroy_hrtimer_on_stack(&irq->timer);
}

static void interrupt_run(bool (*handler)(void *), void *data, enum hrtimer_mode mode)
{
	struct interrupt irq = { .handler = handler, .data = data };

	interrupt_start(&irq, mode);
	wait_for_completion(&irq.done);
	interrupt_stop(&irq);
}

struct once {
	void (*call)(void *data);
	void *data;
};

static bool call_once(void *data)
{
	struct once *once = data;

	once->call(once->data);
	return false;
}

void fx_in_irq(void (*call)(void *), void *data)
{
	struct once once = { call, data };

	interrupt_run(call_once, &once, HRTIMER_MODE_REL_PINNED_HARD);
}

void fx_in_softirq(void (*call)(void *), void *data)
{
	struct once once = { call, data };

	interrupt_run(call_once, &once, HRTIMER_MODE_REL_PINNED_SOFT);
}

static DEFINE_MUTEX(sleepers_lock);
static struct task_struct *sleepers[MAX_SLEEPERS];
static long sleeper_count;
static DECLARE_COMPLETION(sleeper_inside);

fx_target long fx_wait(long id)
{
	complete(&sleeper_inside);
	for (;;) {
		set_current_state(TASK_INTERRUPTIBLE);
		if (kthread_should_stop())
			break;
		schedule();
	}
	__set_current_state(TASK_RUNNING);
	return id;
}

static int sleeper(void *id)
{
	fx_keep(fx_wait((long)id));
	return 0;
}

/* Returns once all of them are inside fx_wait(). Their ids count from 0. */
int fx_start_sleepers(long count)
{
	struct task_struct *task;

	mutex_lock(&sleepers_lock);
	for (; count > 0 && sleeper_count < MAX_SLEEPERS; count--) {
		task = kthread_run(sleeper, (void *)sleeper_count, "fx_sleeper");
		if (IS_ERR(task))
			break;
		sleepers[sleeper_count++] = task;
		wait_for_completion(&sleeper_inside);
	}
	mutex_unlock(&sleepers_lock);
	return count > 0 ? -ENOMEM : 0;
}

/* The oldest first, so that returns do not simply mirror the calls. */
void fx_wake_sleepers(void)
{
	long i;

	mutex_lock(&sleepers_lock);
	for (i = 0; i < sleeper_count; i++)
		kthread_stop(sleepers[i]);
	sleeper_count = 0;
	mutex_unlock(&sleepers_lock);
}

struct ticker {
	long source, sequence;
};

static bool tick(void *data)
{
	struct ticker *t = data;

	fx_tick(t->source, t->sequence, t->source + t->sequence);
	t->sequence++;
	return true;
}

struct load {
	struct work_struct work;
	long cpu, count;
};

static void load_cpu(struct work_struct *work)
{
	struct load *load = container_of(work, struct load, work);
	struct ticker task = { 2 * load->cpu }, nested = { 2 * load->cpu + 1 };
	struct interrupt irq = { .handler = tick, .data = &nested };

	interrupt_start(&irq, HRTIMER_MODE_REL_PINNED_HARD);
	while (task.sequence < load->count) {
		tick(&task);
		if (!(task.sequence & 255))
			cond_resched();
	}
	interrupt_stop(&irq);
	atomic_long_add(task.sequence + nested.sequence, &fx_ticks);
}

/*
 * Every CPU calls fx_tick() count times, as source 2 * CPU, while a timer
 * interrupts it with calls as source 2 * CPU + 1. fx_ticks gets the total.
 */
int fx_load(long count)
{
	struct load *loads = kcalloc(nr_cpu_ids, sizeof(*loads), GFP_KERNEL);
	int cpu;

	if (!loads)
		return -ENOMEM;
	atomic_long_set(&fx_ticks, 0);
	cpus_read_lock();
	for_each_online_cpu(cpu) {
		loads[cpu].cpu = cpu;
		loads[cpu].count = count;
		INIT_WORK(&loads[cpu].work, load_cpu);
		queue_work_on(cpu, system_long_wq, &loads[cpu].work);
	}
	for_each_online_cpu(cpu)
		flush_work(&loads[cpu].work);
	cpus_read_unlock();
	kfree(loads);
	return 0;
}

struct flood {
	u64 period, next, end;
};

static bool drain_flood(void *data)
{
	struct flood *flood = data;
	u64 start = ktime_get_ns(), now = start;

	while (flood->next < now && now < flood->end) {
		fx_use(&fx_first, 0);
		now = ktime_get_ns();
		flood->next = max(flood->next + flood->period, now - FLOOD_BACKLOG * flood->period);
	}
	fx_stuck_ms = max_t(u64, fx_stuck_ms, div_u64(now - start, NSEC_PER_MSEC));
	/* To get out after a long time is what the caller waits to see. */
	return now < flood->end && now - start < NSEC_PER_SEC / 2;
}

/*
 * An interrupt handler that drains a queue, which gains an entry each period,
 * with one fx_use() an entry. A probe that costs more than the period keeps the
 * CPU in it until limit_ms is up. fx_stuck_ms gets its longest run.
 */
void fx_flood(long period_ns, long limit_ms)
{
	u64 now = ktime_get_ns();
	struct flood flood = { period_ns, now, now + (u64)limit_ms * NSEC_PER_MSEC };

	fx_stuck_ms = 0;
	interrupt_run(drain_flood, &flood, HRTIMER_MODE_REL_PINNED_HARD);
}
