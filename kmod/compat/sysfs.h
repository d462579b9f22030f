/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_SYSFS_H
#define PROBES_COMPAT_SYSFS_H

#include <linux/string.h>
#include <linux/sysfs.h>

/* Copies the start of /sys/kernel/notes. Before 6.14 the attribute has no pointer to the data. */
static inline void copy_notes_attribute(struct bin_attribute *notes, void *to, size_t size)
{
	if (notes->private)
		memcpy(to, notes->private, size);
	else
		notes->read(NULL, NULL, notes, to, 0, size);
}

/* Before 6.14 the address follows the attribute, in the loader's struct module_sect_attr. */
static inline unsigned long get_section_attribute_address(const struct bin_attribute *section)
{
	return (unsigned long)section->private ?: *(const unsigned long *)(section + 1);
}

#endif
