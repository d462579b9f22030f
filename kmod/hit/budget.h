/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The one limit on the memory that events, tables, return instances, sessions and buffers hold.
 * It is enforced before allocating, since small allocations and vmalloc() do not fail when memory
 * runs out: they start the OOM killer. Any task may call these; none is for use at a hit.
 */
#ifndef PROBES_HIT_BUDGET_H
#define PROBES_HIT_BUDGET_H

#include <linux/types.h>

struct budget_status {
	unsigned long limit_kb, used_kb;
	unsigned long available_kb; /* what the system can spare now */
};

void budget_init(void);
/* Warns if a charge was never returned. */
void budget_exit(void);
struct budget_status budget_get_status(void);
/* False if more than limit_kb is in use. */
bool budget_set_limit(unsigned long limit_kb);

/* False, with nothing charged, if size exceeds the budget or what the system can spare. */
bool budget_charge(u64 size);
void budget_uncharge(u64 size);

/* Zeroed memory for kvfree(), or NULL if the system cannot spare it. It charges nothing. */
void *alloc_if_available(size_t size);

#endif
