// SPDX-License-Identifier: GPL-2.0
/*
 * Registering a kprobe on x86 decodes the whole of its symbol (can_optimize()). A module's last
 * symbol reaches through the zeroes that pad its text, and from 6.4 an unmapped page comes next.
 * Zeroes decode in pairs, so with an odd number of them the kernel reads that page and oopses.
 * An int3 in the last byte, as later kernels pad with, ends the decoding there either way.
 */
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "tap.h"

#define INT3 0xcc
#define SURE_PADDING 9 /* no instruction ends in so many zeroes */

int kprobe_seal_padding(const struct attach_place *place)
{
	u8 *end = (u8 *)place->symbol_end, *alias, beyond;
	struct page *page;

	if (!ARCH_DECODES_WHOLE_SYMBOL || !PAGE_ALIGNED(end) ||
	    !copy_from_kernel_nofault(&beyond, end, 1) || end[-1])
		return 0;
	if (memchr_inv(end - SURE_PADDING, 0, SURE_PADDING))
		return -EINVAL;
	page = vmalloc_to_page(end - 1);
	alias = page ? vmap(&page, 1, VM_MAP, PAGE_KERNEL) : NULL;
	if (!alias)
		return -ENOMEM;
	alias[PAGE_SIZE - 1] = INT3;
	vunmap(alias);
	return 0;
}
