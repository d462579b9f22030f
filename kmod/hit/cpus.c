// SPDX-License-Identifier: GPL-2.0
/* Each CPU's state for hits: making it, and keeping hits off it. */
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "guard.h"

DEFINE_PER_CPU_ALIGNED(struct hit, hit_state);

void hit_synchronize(void)
{
	synchronize_rcu();
	/* Some kernels trace the idle loop, where RCU does not look. */
#ifdef CONFIG_TASKS_RUDE_RCU
	synchronize_rcu_tasks_rude();
#endif
}

struct exclusion {
	void (*fn)(void *arg, int cpu);
	void *arg;
};

static void call_guarded(void *arg)
{
	struct exclusion *exclusion = arg;

	/* This interrupt cannot have come in during a hit. */
	guard_enter();
	exclusion->fn(exclusion->arg, raw_smp_processor_id());
	guard_leave();
}

void hit_exclude(void (*fn)(void *arg, int cpu), void *arg)
{
	struct exclusion exclusion = { fn, arg };
	int cpu;

	cpus_read_lock();
	on_each_cpu(call_guarded, &exclusion, true);
	for_each_possible_cpu(cpu)
		if (!cpu_online(cpu))
			fn(arg, cpu);
	cpus_read_unlock();
}

void hit_exit(void)
{
	int cpu;

	runaway_exit();
	for_each_possible_cpu(cpu)
		kvfree(per_cpu(hit_state, cpu).scratch);
}

int __init hit_init(void (*on_stop)(void))
{
	int cpu;

	memory_init();
	runaway_init(on_stop);
	for_each_possible_cpu(cpu) {
		struct hit *hit = per_cpu_ptr(&hit_state, cpu);

		hit->scratch = kvzalloc_node(sizeof(*hit->scratch), GFP_KERNEL, cpu_to_node(cpu));
		if (!hit->scratch) {
			hit_exit();
			return -ENOMEM;
		}
	}
	return 0;
}
