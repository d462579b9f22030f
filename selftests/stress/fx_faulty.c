// SPDX-License-Identifier: GPL-2.0
/* Commits one fault as it loads, to show that a sanitizer's kernel reports it. */
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

static char *fault = "";
module_param(fault, charp, 0);

static unsigned long shared;
static size_t size = 32;

static void race(struct work_struct *work)
{
	unsigned long end = jiffies + HZ;

	while (time_before(jiffies, end)) {
		shared += 3;
		barrier();
	}
}

static DECLARE_WORK(one, race);
static DECLARE_WORK(other, race);

static int __init fx_faulty_init(void)
{
	char *memory = NULL;
	int i;

	if (!strcmp(fault, "race")) {
		queue_work_on(0, system_long_wq, &one);
		queue_work_on(1, system_long_wq, &other);
		flush_work(&one);
		flush_work(&other);
		return 0;
	}
	/* Many, since stale pointers in the allocator's own arrays hide the latest ones. */
	for (i = 0; i < 500; i++) {
		memory = kmalloc(READ_ONCE(size), GFP_KERNEL);
		if (!memory)
			return -ENOMEM;
		WRITE_ONCE(memory[strcmp(fault, "overrun") ? 0 : size], 1);
	}
	return 0;
}

module_init(fx_faulty_init);
MODULE_DESCRIPTION("Faults for the sanitizers to find");
MODULE_LICENSE("GPL");
