// SPDX-License-Identifier: GPL-2.0
/* What the ids in records mean, kept for as long as any record may need it. */
#include <linux/mm.h>
#include <linux/rwsem.h>
#include <linux/slab.h>

#include "trace.h"

/* Looking through the rings is slow, so it waits until this many more are retired. */
#define COLLECT_AFTER 256

DEFINE_XARRAY(labels);

static DECLARE_RWSEM(labels_sem);
static atomic_t pins;
static LIST_HEAD(retired);
static unsigned int retired_count, collect_at = COLLECT_AFTER;
static u32 last_schema_id, last_label_id = RAW_FIRST_SITE - 1;
static const struct label_keeper *keeper;

void labels_set_keeper(const struct label_keeper *new)
{
	keeper = new;
	if (!keeper)
		return;
	last_schema_id = max(last_schema_id, keeper->last_schema_id);
	last_label_id = max(last_label_id, keeper->last_label_id);
}

struct schema *schema_create(const struct raw_schema *raw)
{
	size_t size = raw_size(&raw->chunk);
	struct schema *schema = kvmalloc(sizeof(*schema) + size, GFP_KERNEL);

	if (!schema)
		return NULL;
	refcount_set(&schema->users, 1);
	schema->raw = memcpy(schema + 1, raw, size);
	schema->raw->id = ++last_schema_id;
	return schema;
}

static void free_schema(struct rcu_head *rcu)
{
	kvfree(container_of(rcu, struct schema, rcu));
}

/* A dump after an oops can take no lock, and relies on RCU. */
void schema_put(struct schema *schema)
{
	if (schema && refcount_dec_and_test(&schema->users))
		call_rcu(&schema->rcu, free_schema);
}

struct label *label_create(struct schema *schema, const char *place, const char *source)
{
	size_t place_size = strlen(place) + 1;
	size_t size = raw_padded(sizeof(struct raw_site) + place_size + strlen(source) + 1);
	struct label *label = kzalloc(sizeof(*label) + size, GFP_KERNEL);
	struct raw_site *raw = (void *)(label + 1);

	if (!label)
		return NULL;
	raw->chunk = (struct raw_chunk){ .words = size / RAW_WORD, .kind = RAW_SITE };
	raw->id = ++last_label_id;
	raw->schema = schema->raw->id;
	memcpy(raw->text, place, place_size);
	memcpy(raw->text + place_size, source, strlen(source));
	label->raw = raw;
	label->schema = schema;
	if (raw->id < RAW_FIRST_SITE || xa_insert(&labels, raw->id, label, GFP_KERNEL)) {
		kfree(label);
		return NULL;
	}
	refcount_inc(&schema->users);
	return label;
}

int label_keep(struct label *label)
{
	int err;

	if (!keeper || label->kept)
		return 0;
	err = keeper->keep(label);
	label->kept = !err;
	return err;
}

static void free_label(struct label *label)
{
	xa_erase(&labels, label->raw->id);
	schema_put(label->schema);
	kfree_rcu(label, rcu);
}

void label_retire(struct label *label, bool ever_recorded)
{
	if (!label)
		return;
	if (label->kept)
		keeper->release(label, ever_recorded);
	if (!ever_recorded) {
		free_label(label);
		return;
	}
	list_add(&label->retired, &retired);
	retired_count++;
}

static bool mark_in_use(struct record_sink *sink, const struct raw_record *record)
{
	struct label *label = xa_load(&labels, record->chunk.kind);

	if (label)
		label->in_use = true;
	return true;
}

static void sweep(void)
{
	struct label *label, *next;

	list_for_each_entry_safe(label, next, &retired, retired) {
		if (label->in_use)
			continue;
		list_del(&label->retired);
		retired_count--;
		free_label(label);
	}
}

static void unmark(void)
{
	struct label *label;

	list_for_each_entry(label, &retired, retired)
		label->in_use = false;
}

void labels_collect(void)
{
	struct record_sink sink = { .record = mark_in_use };

	if (retired_count < collect_at)
		return;
	sink.room = kmalloc(RECORD_MOST, GFP_KERNEL);
	down_write(&labels_sem);
	if (sink.room && !atomic_read(&pins)) {
		unmark();
		buffers_each_record(&sink);
		sweep();
		collect_at = 2 * retired_count + COLLECT_AFTER;
	}
	up_write(&labels_sem);
	kfree(sink.room);
}

void labels_exit(void)
{
	unmark();
	sweep();
	rcu_barrier();
}

void labels_hold(void)
{
	down_read(&labels_sem);
}

void labels_release(void)
{
	up_read(&labels_sem);
}

void labels_pin(int change)
{
	labels_hold();
	atomic_add(change, &pins);
	labels_release();
}
