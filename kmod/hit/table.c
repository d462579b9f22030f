// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "budget.h"
#include "table.h"

void table_add(struct table_part *part, const u64 *key, unsigned int size, u64 amount)
{
	struct table_rows *rows = part->rows;
	u32 *chain = table_chain(rows, key, size);
	struct table_row *row = table_find(rows, *chain, key, size);

	if (row) {
		WRITE_ONCE(row->total, row->total + amount);
		return;
	}
	row = table_row_at(rows, rows->used);
	if (rows->used + sizeof(*row) + size > TABLE_BYTES) {
		WRITE_ONCE(part->overflow, part->overflow + 1);
		return;
	}
	row->next = *chain;
	row->size = size;
	row->total = amount;
	memcpy(row->key, key, size);
	*chain = rows->used;
	/* Pairs with the reader of tables: the row is whole before it is counted. */
	smp_store_release(&rows->used, rows->used + sizeof(*row) + size);
}
NOKPROBE_SYMBOL(table_add);

static size_t totals_size(enum table_kind kind)
{
	return sizeof(u64) * (kind == TABLE_HIST ? HIST_BUCKETS : 1);
}

void table_clear(struct table_part *part, enum table_kind kind)
{
	part->overflow = 0;
	part->unread = 0;
	memset(part->totals, 0, totals_size(kind));
	if (part->rows) {
		memset(part->rows, 0, sizeof(*part->rows));
		part->rows->used = sizeof(*part->rows);
	}
}

u64 table_get_size(enum table_kind kind, bool keyed)
{
	return (u64)num_possible_cpus() *
	       (sizeof(struct table_part) + totals_size(kind) + (keyed ? TABLE_BYTES : 0));
}

struct table_part __percpu *table_create(enum table_kind kind, bool keyed)
{
	struct table_part __percpu *parts;
	int cpu;

	parts = __alloc_percpu(sizeof(struct table_part) + totals_size(kind), sizeof(u64));
	if (!parts || !keyed)
		return parts;
	for_each_possible_cpu(cpu) {
		struct table_part *part = per_cpu_ptr(parts, cpu);

		part->rows = alloc_if_available(TABLE_BYTES);
		if (!part->rows) {
			table_destroy(parts);
			return NULL;
		}
		table_clear(part, kind);
	}
	return parts;
}

void table_destroy(struct table_part __percpu *parts)
{
	int cpu;

	if (!parts)
		return;
	for_each_possible_cpu(cpu)
		kvfree(per_cpu_ptr(parts, cpu)->rows);
	free_percpu(parts);
}
