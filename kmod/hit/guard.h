/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The guard. With interrupts off, a hit can only be interrupted by an NMI or by
 * a probe on something that it calls, and those are turned away. So each CPU's
 * ring, tables and scratch space have one user at a time. Nothing that can be
 * probed may be called before the guard is held, not even lockdep.
 */
#ifndef PROBES_HIT_GUARD_H
#define PROBES_HIT_GUARD_H

#include "state.h"

/* Enough for reading the linear map. */
static __always_inline bool light_guard_enter(bool irqs_are_off)
{
	/* Interrupts stay off under the guard, so with them on nobody has it. */
	if (likely(!irqs_are_off)) {
		raw_local_irq_disable();
		raw_cpu_write(hit_state.guard, GUARD_TOOK_IRQS);
		barrier();
		trace_hardirqs_off();
	} else if (likely(raw_cpu_read(hit_state.guard) == GUARD_FREE)) {
		raw_cpu_write(hit_state.guard, GUARD_HELD);
		barrier();
	} else {
		return false;
	}
	if (!ARCH_KERNEL_FAULTS_NEVER_SLEEP)
		pagefault_disable();
	return true;
}

static __always_inline void light_guard_leave(void)
{
	if (!ARCH_KERNEL_FAULTS_NEVER_SLEEP)
		pagefault_enable();
	barrier();
	if (unlikely(raw_cpu_read(hit_state.guard) != GUARD_TOOK_IRQS)) {
		raw_cpu_write(hit_state.guard, GUARD_FREE);
		return;
	}
	trace_hardirqs_on();
	raw_cpu_write(hit_state.guard, GUARD_FREE);
	raw_local_irq_enable();
}

static __always_inline struct hit *guard_enter(void)
{
	if (!light_guard_enter(raw_irqs_disabled()))
		return NULL;
	pagefault_disable();
	return raw_cpu_ptr(&hit_state);
}

static __always_inline void guard_leave(void)
{
	pagefault_enable();
	light_guard_leave();
}

#endif
