// SPDX-License-Identifier: GPL-2.0
/* The tables file: the CPUs' parts merged, sorted and printed. Hits go on meanwhile. */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "../hit/budget.h"
#include "proc.h"

#define BAR_WIDTH 40
#define KEY_BUCKET(word) ((word) & (KEY_MARKED - 1))

/* One CPU's row, and then all rows of one key, whatever their buckets. */
struct entry {
	const struct table_row *row;
	u64 total;
	u64 rank; /* the greatest comes first */
	const struct entry *first, *end;
};

struct view {
	struct text *out;
	const struct table_layout *layout;
	struct table_part __percpu *parts;
	struct plain_names names;
	u64 buckets[HIST_BUCKETS];
};

static void print_total(struct view *v, u64 total)
{
	text_printf(v->out, v->layout->is_signed ? "%lld" : "%llu", total);
}

static void print_bucket(struct text *out, unsigned int bucket, u64 count, u64 most)
{
	static const char bar[BAR_WIDTH + 1] = { [0 ... BAR_WIDTH - 1] = '@' };
	size_t start = out->len;

	if (bucket == HIST_NEGATIVE)
		text_string(out, "(-inf, 0)");
	else if (bucket == 64)
		text_printf(out, "[%llu, 18446744073709551616)", BIT_ULL(63));
	else
		text_printf(out, "[%llu, %llu)", BIT_ULL(bucket) / 2, BIT_ULL(bucket));
	text_printf(out, " %*llu |%-*.*s|\n", max(32 - (int)(out->len - start), 1), count,
		    BAR_WIDTH, (int)div64_u64(count * BAR_WIDTH, most), bar);
}

/* From the first bucket that has any to the last. */
static void print_histogram(struct view *v)
{
	unsigned int bucket, first = HIST_NEGATIVE, last = 0;
	u64 most = 0;

	for (bucket = 0; bucket < HIST_BUCKETS; bucket++) {
		most = max(most, v->buckets[bucket]);
		if (v->buckets[bucket] && bucket != HIST_NEGATIVE) {
			first = min(first, bucket);
			last = bucket;
		}
	}
	if (v->buckets[HIST_NEGATIVE])
		print_bucket(v->out, HIST_NEGATIVE, v->buckets[HIST_NEGATIVE], most);
	for (bucket = first; bucket <= last; bucket++)
		print_bucket(v->out, bucket, v->buckets[bucket], most);
}

static void print_unkeyed(struct view *v)
{
	unsigned int i, count = v->layout->kind == TABLE_HIST ? HIST_BUCKETS : 1;
	int cpu;

	memset(v->buckets, 0, sizeof(v->buckets));
	for_each_possible_cpu(cpu)
		for (i = 0; i < count; i++)
			v->buckets[i] += read_counter(&per_cpu_ptr(v->parts, cpu)->totals[i]);
	if (v->layout->kind == TABLE_HIST) {
		print_histogram(v);
	} else {
		print_total(v, v->buckets[0]);
		text_char(v->out, '\n');
	}
}

static int compare_keys(const void *left, const void *right)
{
	const struct table_row *a = ((const struct entry *)left)->row;
	const struct table_row *b = ((const struct entry *)right)->row;
	unsigned int i = 1;

	if (a->size != b->size || (a->key[0] ^ b->key[0]) & KEY_MARKED)
		return a->size + !!(a->key[0] & KEY_MARKED) - b->size - !!(b->key[0] & KEY_MARKED);
	while (i < a->size / sizeof(u64) && a->key[i] == b->key[i])
		i++;
	return i == a->size / sizeof(u64) ? 0 : a->key[i] < b->key[i] ? -1 : 1;
}

static int compare_ranks(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return a->rank == b->rank ? compare_keys(a, b) : a->rank > b->rank ? -1 : 1;
}

/* With no room it only counts. */
static size_t collect(struct view *v, struct entry *entries, size_t room)
{
	const struct table_row *row;
	size_t count = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct table_rows *rows = per_cpu_ptr(v->parts, cpu)->rows;
		/* Pairs with table_add(). */
		u32 at = sizeof(*rows), used = smp_load_acquire(&rows->used);

		for (; at < used; at += sizeof(*row) + row->size, count++) {
			row = table_row_at(rows, at);
			if (count < room)
				entries[count] = (struct entry){ row, read_counter(&row->total) };
		}
	}
	return count;
}

static size_t merge(const struct view *v, const struct entry *entries, size_t count,
		    struct entry *keys)
{
	const struct entry *entry;
	struct entry *key = NULL;

	for (entry = entries; entry < entries + count; entry++) {
		if (!key || compare_keys(key, entry)) {
			key = key ? key + 1 : keys;
			*key = (struct entry){ entry->row, .first = entry };
		}
		key->total += entry->total;
		key->rank = key->total;
		if (v->layout->kind == TABLE_SUM && v->layout->is_signed)
			key->rank ^= BIT_ULL(63);
		key->end = entry + 1;
	}
	return key ? key + 1 - keys : 0;
}

static void print_key(struct view *v, const struct entry *key)
{
	const struct table_row *row = key->row;
	struct slots slots = slots_at(&v->layout->keys, row->key, row->size, row->key + 1,
				      row->key[0] & KEY_MARKED);
	const struct entry *entry;
	size_t start = v->out->len;

	if (v->layout->kind != TABLE_HIST)
		print_total(v, key->total);
	fields_print(v->out, &slots, &v->names.symbolizer);
	if (v->layout->kind != TABLE_HIST) {
		text_char(v->out, '\n');
		return;
	}
	/* Here no number comes before the first field's blank. */
	if (!text_overflowed(v->out))
		memmove(v->out->buf + start, v->out->buf + start + 1, v->out->len-- - start);
	text_string(v->out, ":\n");
	memset(v->buckets, 0, sizeof(v->buckets));
	for (entry = key->first; entry < key->end; entry++)
		v->buckets[KEY_BUCKET(entry->row->key[0])] += entry->total;
	print_histogram(v);
}

static int print_keyed(struct view *v)
{
	struct entry *entries = NULL, *keys;
	size_t i, room = 0, count;

	/* Rows are added meanwhile, but no more than a table holds. */
	while ((count = collect(v, entries, room)) > room) {
		kvfree(entries);
		room = count + count / 4 + 16;
		entries = alloc_if_available(array_size(room, 2 * sizeof(*entries)));
		if (!entries)
			return -ENOMEM;
	}
	if (!count)
		return 0;
	keys = entries + room;
	sort(entries, count, sizeof(*entries), compare_keys, NULL);
	count = merge(v, entries, count, keys);
	sort(keys, count, sizeof(*keys), compare_ranks, NULL);
	for (i = 0; i < count; i++) {
		print_key(v, &keys[i]);
		cond_resched();
	}
	kvfree(entries);
	return 0;
}

static bool print_loss(void *out, const struct loss_report *report)
{
	loss_report_print(out, report);
	return true;
}

static int print_table(struct view *v, const struct event *event)
{
	const struct raw_schema *keys = &v->layout->keys;
	struct hit_counters counters;
	u64 overflow = 0;
	int cpu;

	if (v->parts)
		for_each_possible_cpu(cpu)
			overflow += read_counter(&per_cpu_ptr(v->parts, cpu)->overflow);
	text_printf(v->out, "%s/%s %s overflow=%llu\n", event->group, event->name,
		    schema_string(keys, keys->event), overflow);
	table_visit_losses(event, v->parts, print_loss, v->out);
	if (keys->field_count)
		return print_keyed(v);
	if (v->parts) {
		print_unkeyed(v);
	} else {
		counters = event_counters(event);
		text_printf(v->out, "%llu\n", counters.acted + counters.dropped);
	}
	return 0;
}

static int print_tables(struct view *v, const struct event *event)
{
	unsigned int i, fed = 0;
	int err = 0;

	v->layout = layout_first_table(event->layout);
	for (i = 0; i < event->layout->table_count && !err; i++) {
		v->parts = table_is_fed(v->layout) ? event->tables[fed++] : NULL;
		err = print_table(v, event);
		v->layout = layout_next_table(v->layout);
	}
	return err;
}

static int show_tables(struct text *out)
{
	struct view *v = kzalloc(sizeof(*v), GFP_KERNEL);
	const struct owner *owner;
	const struct event *event;
	int err = 0;

	if (!v)
		return -ENOMEM;
	v->out = out;
	v->names.symbolizer.lookup = plain_name;
	for_each_event(event, owner)
		if (event->layout && !err)
			err = print_tables(v, event);
	kfree(v);
	return err;
}

const struct file_kind tables_file = {
	.name = "tables",
	.show = show_tables,
	.shows_registry = true,
};
