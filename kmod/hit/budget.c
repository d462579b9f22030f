// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmstat.h>

#include "budget.h"

#define RESERVE_MIN SZ_4M
#define PINNED_SLAB_MAX SZ_16M
/* Allocations up to this size may use the reserve, so that events can be read and removed. */
#define SMALL_ALLOCATION_MAX SZ_128K

static DEFINE_SPINLOCK(budget_lock);
static u64 limit, used, reserve;

void __init budget_init(void)
{
	struct sysinfo memory;
	u64 total;

	/* The kernel's own objects cannot be in high memory. */
	si_meminfo(&memory);
	total = (u64)(memory.totalram - memory.totalhigh) << PAGE_SHIFT;
	limit = div_u64(total, 3);
	reserve = max_t(u64, total / 16, RESERVE_MIN);
}

void budget_exit(void)
{
	WARN(used, "%llu bytes are still charged to the memory budget\n", used);
}

/*
 * The kernel's estimate is too high by free CMA pages, which only movable allocations can use, and
 * by the "reclaimable" slab that is pinned. On a board that runs from RAM, that is nearly all of it.
 */
static u64 get_available_bytes(void)
{
	long pinned = min_t(long, global_node_page_state_pages(NR_SLAB_RECLAIMABLE_B),
			    PINNED_SLAB_MAX >> PAGE_SHIFT);
	long pages = si_mem_available() - pinned - (long)global_zone_page_state(NR_FREE_CMA_PAGES);
	u64 available = (u64)max(pages, 0L) << PAGE_SHIFT;

	return available - min(available, reserve);
}

struct budget_status budget_get_status(void)
{
	struct budget_status status = { .available_kb = get_available_bytes() / SZ_1K };

	spin_lock(&budget_lock);
	status.limit_kb = limit / SZ_1K;
	status.used_kb = (used + SZ_1K - 1) / SZ_1K;
	spin_unlock(&budget_lock);
	return status;
}

bool budget_set_limit(unsigned long limit_kb)
{
	bool fits;

	spin_lock(&budget_lock);
	fits = used <= (u64)limit_kb * SZ_1K;
	if (fits)
		limit = (u64)limit_kb * SZ_1K;
	spin_unlock(&budget_lock);
	return fits;
}

bool budget_charge(u64 size)
{
	bool fits = size <= get_available_bytes();

	spin_lock(&budget_lock);
	fits = fits && used + size <= limit;
	if (fits)
		used += size;
	spin_unlock(&budget_lock);
	return fits;
}

void budget_uncharge(u64 size)
{
	spin_lock(&budget_lock);
	used -= size;
	spin_unlock(&budget_lock);
}

void *alloc_if_available(size_t size)
{
	if (size > SMALL_ALLOCATION_MAX && size > get_available_bytes())
		return NULL;
	return kvzalloc(size, GFP_KERNEL | __GFP_NOWARN);
}
