// SPDX-License-Identifier: GPL-2.0
/* The reserved memory: where it is, and that nothing else uses it. */
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/of_address.h>
#include <linux/of_reserved_mem.h>
#include <linux/sizes.h>

#include "node.h"
#include "recorder.h"

#define REGION_LEAST SZ_64K
#define REGION_MOST SZ_256M

static char *parameter;
module_param_named(region, parameter, charp, 0400);
MODULE_PARM_DESC(region, "SIZE@ADDRESS of reserved memory for the flight recorder");

/* Whoever gave the parameter sees the load fail. At boot, the probes matter more. */
int region_refuse(const struct region *region, const char *fmt, ...)
{
	va_list args;
	struct va_format cause = { fmt, &args };

	va_start(args, fmt);
	pr_err("no flight recorder in %#zx bytes at %pa: %pV\n", region->size, &region->start,
	       &cause);
	va_end(args);
	return parameter ? -EINVAL : 0;
}

static int __init find_by_parameter(struct region *region)
{
	char *at, *end = NULL;
	u64 size = memparse(parameter, &at), start = 0;

	if (*at == '@')
		start = memparse(at + 1, &end);
	region->start = start;
	region->size = size;
	if (size && end && end != at + 1 && !*end && region->start == start &&
	    region->size == size && region->start + region->size > region->start)
		return 0;
	pr_err("region=%s is not SIZE@ADDRESS, such as 1M@0x30000000\n", parameter);
	return -EINVAL;
}

static void __init find_by_node(struct region *region)
{
	struct device_node *node = board_node();
	struct device_node *area = of_parse_phandle(node, "memory-region", 0);
	struct reserved_mem *reserved = area ? of_reserved_mem_lookup(area) : NULL;

	if (reserved && reserved->size && of_find_property(area, "reg", NULL)) {
		region->start = reserved->base;
		region->size = min_t(u64, reserved->size, SIZE_MAX);
	} else if (of_find_property(node, "memory-region", NULL)) {
		pr_err("no flight recorder: memory-region must be a child of /reserved-memory with a reg\n");
	}
	of_node_put(area);
	of_node_put(node);
}

/* On arm, touching an address where there is no memory is fatal. */
static bool __init is_outside_the_boards_memory(const struct region *region)
{
	struct device_node *node;
	bool any = false, inside = false;
	struct resource bank;
	int i;

	for_each_node_by_type(node, "memory")
	{
		for (i = 0; !of_address_to_resource(node, i, &bank); i++) {
			any = true;
			inside |= region->start >= bank.start &&
				  region->start + region->size - 1 <= bank.end;
		}
	}
	return any && !inside;
}

static bool __init holds_what_is_written(u64 *word)
{
	u64 old = READ_ONCE(*word);
	bool holds;

	WRITE_ONCE(*word, ~old);
	/* The read must come from the memory, not from a write buffer. */
	mb();
	holds = READ_ONCE(*word) == ~old;
	WRITE_ONCE(*word, old);
	return holds;
}

int __init region_map(struct region *region)
{
	if (!parameter)
		find_by_node(region);
	else if (find_by_parameter(region))
		return -EINVAL;
	if (!region->size)
		return 0;
	if (region->size < REGION_LEAST || region->size > REGION_MOST)
		return region_refuse(region, "it must have from 64 KB to 256 MB");
	if (!PAGE_ALIGNED(region->start) || !PAGE_ALIGNED(region->size))
		return region_refuse(region, "it must be whole pages");
	if (region_intersects(region->start, region->size, IORESOURCE_SYSTEM_RAM,
			      IORES_DESC_NONE) != REGION_DISJOINT)
		return region_refuse(region, "the kernel uses it; reserve it by no-map or memmap=");
	if (is_outside_the_boards_memory(region))
		return region_refuse(region, "the device tree has no memory there");
	if (!request_mem_region(region->start, region->size, KBUILD_MODNAME))
		return region_refuse(region, "something else uses it; see /proc/iomem");
	/* A reset loses the caches. */
	region->memory = memremap(region->start, region->size, MEMREMAP_WC);
	if (region->memory && holds_what_is_written(region->memory + BANKS_START - RAW_WORD))
		return 0;
	if (region->memory)
		memunmap(region->memory);
	region->memory = NULL;
	release_mem_region(region->start, region->size);
	return region_refuse(region, "there is no memory there that can be written");
}

void region_unmap(struct region *region)
{
	memunmap(region->memory);
	release_mem_region(region->start, region->size);
	region->memory = NULL;
}
