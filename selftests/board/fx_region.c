// SPDX-License-Identifier: GPL-2.0
/* Reserved memory as /proc/fx_region, which /dev/mem does not give on every kernel. */
#include <linux/fs.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/proc_fs.h>

static unsigned long start, size;
module_param(start, ulong, 0400);
MODULE_PARM_DESC(start, "Its physical address");
module_param(size, ulong, 0400);
MODULE_PARM_DESC(size, "Its size");

static void *memory;

static ssize_t region_read(struct file *file, char __user *to, size_t count, loff_t *pos)
{
	return simple_read_from_buffer(to, count, pos, memory, size);
}

static ssize_t region_write(struct file *file, const char __user *from, size_t count, loff_t *pos)
{
	return simple_write_to_buffer(memory, size, pos, from, count) ?: -ENOSPC;
}

static const struct proc_ops region_ops = {
	.proc_read = region_read,
	.proc_write = region_write,
	.proc_lseek = default_llseek,
};

static int __init region_init(void)
{
	memory = memremap(start, size, MEMREMAP_WC);
	if (!memory)
		return -ENOMEM;
	if (proc_create("fx_region", 0600, NULL, &region_ops))
		return 0;
	memunmap(memory);
	return -ENOMEM;
}

static void __exit region_exit(void)
{
	remove_proc_entry("fx_region", NULL);
	memunmap(memory);
}

module_init(region_init);
module_exit(region_exit);
MODULE_DESCRIPTION("Reserved memory as a file, for the tests of probes");
MODULE_LICENSE("GPL");
