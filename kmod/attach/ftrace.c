// SPDX-License-Identifier: GPL-2.0
/* Function entries. All share one ftrace_ops, so a write costs one update of the kernel's text. */
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "../compat/ftrace.h"
#include "tap.h"

#define BUCKETS 2048
#define BATCH 4096

struct entry_tap {
	struct tap tap;
	struct entry_tap *next; /* in its bucket */
	struct list_head pending; /* empty once it is in the filter */
	bool filtered; /* it was there when it died */
};

/* In place of NULL, so that a hit need not test for that. */
static struct entry_tap end_of_bucket;
static struct entry_tap *buckets[BUCKETS];
static LIST_HEAD(pending);
static unsigned int live;
static bool registered;

static __always_inline struct entry_tap **bucket_of(unsigned long ip)
{
	return &buckets[(ip >> 4) % BUCKETS];
}

static noinline void hit_each(struct tap *tap, unsigned long caller, const void *regs)
{
	struct attachment *attachment;

	tap_for_each(attachment, tap)
		hit_at_entry(&attachment->hit, regs, caller);
}
NOKPROBE_SYMBOL(hit_each);

static void on_entry(unsigned long ip, unsigned long caller, struct ftrace_ops *ops,
		     struct ftrace_callback_regs *regs)
{
	struct entry_tap *entry = READ_ONCE(*bucket_of(ip));

	for (; unlikely(!tap_is_lone(&entry->tap, ip)); entry = READ_ONCE(entry->next)) {
		if (entry->tap.address == ip) {
			hit_each(&entry->tap, caller, regs);
			return;
		}
		if (entry == &end_of_bucket)
			return;
	}
	hit_at_entry(READ_ONCE(entry->tap.first), regs, caller);
}
NOKPROBE_SYMBOL(on_entry);

static struct ftrace_ops entry_ops = {
	.func = on_entry,
	.flags = ARCH_FTRACE_FLAGS | FTRACE_UNGUARDED | FTRACE_OPS_FL_PERMANENT,
};

/* Never registered: ftrace tells where its sites are only by accepting them as a filter. */
static struct ftrace_ops trial_ops;

static void clear_filter(struct ftrace_ops *ops)
{
	ftrace_set_filter(ops, NULL, 0, 1);
}

int ftrace_site_of(unsigned long function, unsigned long size, unsigned long *site)
{
	unsigned long offset;
	int err;

	*site = 0;
	for (offset = 0; offset <= ARCH_FTRACE_REACH && offset < size; offset += ARCH_FTRACE_STEP) {
		/* Newer kernels take a function's first byte to mean its site, wherever that is. */
		err = ftrace_set_filter_ip(&trial_ops, function + (offset ?: 1), 0, 1);
		if (err == -ENOMEM)
			return err;
		if (!err) {
			clear_filter(&trial_ops);
			*site = function + offset;
			break;
		}
	}
	return 0;
}

static int add(struct tap *tap, const struct attach_place *place)
{
	struct entry_tap *entry = container_of(tap, struct entry_tap, tap);
	struct entry_tap **bucket = bucket_of(tap->address);
	unsigned int i;

	if (!*bucket)
		for (i = 0; i < BUCKETS; i++)
			buckets[i] = &end_of_bucket;
	entry->next = *bucket;
	/* Pairs with on_entry(). */
	smp_store_release(bucket, entry);
	list_add_tail(&entry->pending, &pending);
	live++;
	return 0;
}

/* Taking a probe out must not fail for want of memory, so there is a small batch to fall back on. */
struct batch {
	unsigned long *ips, few[8];
	unsigned int count, most;
	int remove, err;
};

static void batch_start(struct batch *batch, int remove)
{
	*batch = (struct batch){ .remove = remove, .most = BATCH };
	batch->ips = kvmalloc_array(BATCH, sizeof(*batch->ips), GFP_KERNEL | __GFP_NOWARN);
	if (!batch->ips) {
		batch->ips = batch->few;
		batch->most = ARRAY_SIZE(batch->few);
	}
}

static void batch_apply(struct batch *batch)
{
	if (batch->count)
		batch->err =
			ftrace_filter_addresses(&entry_ops, batch->ips, batch->count, batch->remove) ?:
				batch->err;
	batch->count = 0;
}

static void batch_add(struct batch *batch, unsigned long ip)
{
	batch->ips[batch->count++] = ip;
	if (batch->count == batch->most)
		batch_apply(batch);
}

static int batch_finish(struct batch *batch)
{
	batch_apply(batch);
	if (batch->ips != batch->few)
		kvfree(batch->ips);
	return batch->err;
}

static int commit(void)
{
	struct entry_tap *entry, *next;
	struct batch batch;
	int err;

	if (list_empty(&pending))
		return 0;
	batch_start(&batch, 0);
	list_for_each_entry_safe(entry, next, &pending, pending) {
		batch_add(&batch, entry->tap.address);
		list_del_init(&entry->pending);
	}
	err = batch_finish(&batch);
	/* Never with an empty filter, which would trace every function. */
	if (!err && !registered) {
		err = register_ftrace_function(&entry_ops);
		registered = !err;
	}
	return err;
}

static void unlink(struct entry_tap *entry)
{
	struct entry_tap **link = bucket_of(entry->tap.address);

	while (*link != entry)
		link = &(*link)->next;
	WRITE_ONCE(*link, entry->next);
	live--;
}

static unsigned int pending_count(void)
{
	struct list_head *link;
	unsigned int count = 0;

	list_for_each(link, &pending)
		count++;
	return count;
}

/* An address that stays in the filter by mistake costs a call, which finds no tap. */
static void unfilter(struct list_head *dead)
{
	struct entry_tap *entry;
	struct batch batch;

	batch_start(&batch, 1);
	list_for_each_entry(entry, dead, tap.link)
		if (entry->filtered)
			batch_add(&batch, entry->tap.address);
	if (!batch_finish(&batch))
		return;
	/* After a failed commit(), only some of them were there. */
	list_for_each_entry(entry, dead, tap.link)
		ftrace_set_filter_ip(&entry_ops, entry->tap.address, 1, 0);
}

static void remove(struct list_head *dead)
{
	struct entry_tap *entry;

	list_for_each_entry(entry, dead, tap.link) {
		unlink(entry);
		entry->filtered = list_empty(&entry->pending);
		list_del_init(&entry->pending);
	}
	if (live > pending_count()) {
		unfilter(dead);
		/* What ftrace itself waits for: callbacks that run, and those that were preempted. */
		hit_synchronize();
		synchronize_rcu_tasks();
		return;
	}
	if (registered)
		unregister_ftrace_function(&entry_ops);
	registered = false;
	clear_filter(&entry_ops);
}

const struct mechanism ftrace_mechanism = {
	.name = "ftrace",
	.size = sizeof(struct entry_tap),
	.add = add,
	.commit = commit,
	.remove = remove,
};
