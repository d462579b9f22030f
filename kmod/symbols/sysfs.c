// SPDX-License-Identifier: GPL-2.0
/*
 * What the kernel tells a module only through sysfs. This reads the attributes and not their
 * files: kernel_read() cannot read sysfs before 5.10.11, and with kptr_restrict=2 the files show
 * every section at address 0.
 */
#include <linux/kobject.h>
#include <linux/slab.h>

#include "../compat/sysfs.h"
#include "symbols.h"

/* NULL if there is none. The caller keeps the attribute's owner alive. */
static struct bin_attribute *find_attribute(struct kernfs_node *directory, const char *name)
{
	struct kernfs_node *node = directory ? sysfs_get_dirent(directory, name) : NULL;
	struct bin_attribute *attribute = node ? node->priv : NULL;

	sysfs_put(node);
	return attribute;
}

ssize_t __init sysfs_read_kernel_notes(void *to, size_t size)
{
	struct bin_attribute *notes = find_attribute(kernel_kobj->sd, "notes");

	if (!IS_ENABLED(CONFIG_SYSFS)) {
		pr_err("this kernel was built without CONFIG_SYSFS\n");
		return -EOPNOTSUPP;
	}
	if (!notes)
		return 0;
	size = min(size, notes->size);
	copy_notes_attribute(notes, to, size);
	return size;
}

unsigned long module_section(const struct module *module, struct span name)
{
	struct kernfs_node *sections;
	struct bin_attribute *section;
	unsigned long address;

#ifdef CONFIG_SMP
	if (span_is(name, ".data..percpu"))
		return (__force unsigned long)module->percpu;
#endif
	if (!name.len || !module->mkobj.kobj.sd)
		return 0;
	sections = sysfs_get_dirent(module->mkobj.kobj.sd, "sections");
	section = find_attribute(sections, name.p);
	address = section ? get_section_attribute_address(section) : 0;
	sysfs_put(sections);
	/* Init sections are listed for longer than they last. */
	return within_module_core(address, module) ? address : 0;
}
