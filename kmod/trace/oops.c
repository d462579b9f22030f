// SPDX-License-Identifier: GPL-2.0
/* dump_on_oops: the last records go to the console. No lock can be trusted by then. */
#include <linux/kdebug.h>
#include <linux/mm.h>
#include <linux/notifier.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "../compat/panic.h"
#include "trace.h"

#define TAIL 100

struct dumper {
	struct record_sink sink;
	struct cpumask ready;
	unsigned long seen, first_printed;
	atomic_t busy;
	unsigned long last_dump;
	bool done;
	u64 room[RECORD_MOST / RAW_WORD];
	char text[SZ_16K];
	struct ring_cursor cursors[];
};

static struct dumper *dumper;

static bool print_from_first(struct record_sink *sink, const struct raw_record *record)
{
	if (dumper->seen++ >= dumper->first_printed)
		log_record(KERN_EMERG, record, dumper->text, sizeof(dumper->text));
	return true;
}

static void pass(unsigned long first_printed)
{
	int cpu;

	/* From the oldest block, for records that a reader took but had no time to show. */
	for_each_possible_cpu(cpu) {
		const struct ring *ring = per_cpu_ptr(shared_buffer->set.rings, cpu);
		u32 head = READ_ONCE(ring->head);
		u32 back = min3(head, ring->blocks - 1, (u32)TAIL);

		dumper->cursors[cpu] = (struct ring_cursor){ .sequence = head - back };
	}
	dumper->seen = 0;
	dumper->first_printed = first_printed;
	rings_merge(&shared_buffer->set, dumper->cursors, &dumper->ready, ktime_get_mono_fast_ns(),
		    &dumper->sink);
}

static void dump(void)
{
	if (READ_ONCE(shared_buffer->set.resizing) || atomic_xchg(&dumper->busy, 1))
		return;
	pass(ULONG_MAX);
	pr_emerg("the last %lu records:\n", min_t(unsigned long, dumper->seen, TAIL));
	pass(dumper->seen - min_t(unsigned long, dumper->seen, TAIL));
	dumper->done = true;
	dumper->last_dump = jiffies;
	atomic_set(&dumper->busy, 0);
}

static int on_die(struct notifier_block *block, unsigned long cause, void *data)
{
	if (cause == DIE_OOPS)
		dump();
	return NOTIFY_DONE;
}

static int on_panic(struct notifier_block *block, unsigned long cause, void *data)
{
	/* An oops that becomes a panic has had its dump. */
	if (!dumper->done || time_after(jiffies, dumper->last_dump + HZ))
		dump();
	return NOTIFY_DONE;
}

static struct notifier_block die_notifier = { .notifier_call = on_die };
static struct notifier_block panic_notifier = { .notifier_call = on_panic };

bool oops_dump_is_on(void)
{
	return dumper;
}

/* The registry's lock serialises this. */
int oops_dump_enable(bool on)
{
	if (on == oops_dump_is_on())
		return 0;
	if (!on) {
		unregister_die_notifier(&die_notifier);
		atomic_notifier_chain_unregister(&panic_notifier_list, &panic_notifier);
		kvfree(dumper);
		dumper = NULL;
		return 0;
	}
	dumper = kvzalloc(struct_size(dumper, cursors, nr_cpu_ids), GFP_KERNEL);
	if (!dumper)
		return -ENOMEM;
	dumper->sink = (struct record_sink){ print_from_first, NULL, (void *)dumper->room };
	register_die_notifier(&die_notifier);
	atomic_notifier_chain_register(&panic_notifier_list, &panic_notifier);
	return 0;
}
