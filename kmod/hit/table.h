/* SPDX-License-Identifier: GPL-2.0 */
/* Counts, sums and histograms. Each CPU has its own part, written under the hit guard. */
#ifndef PROBES_HIT_TABLE_H
#define PROBES_HIT_TABLE_H

#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/percpu.h>
#include <linux/sizes.h>

#include "program.h"

#define TABLE_BYTES SZ_256K /* of a keyed table, on each CPU */
#define TABLE_HASH_BITS 11
#define KEY_MOST 2048

/* Bucket n holds the numbers of n bits, and the last one all that are negative. */
#define HIST_NEGATIVE 65
#define HIST_BUCKETS 66

/* A key starts with a word that holds its bucket, and this if it ends in marks. */
#define KEY_MARKED 0x100

enum table_kind {
	TABLE_COUNT,
	TABLE_SUM,
	TABLE_HIST
};

struct table_row {
	u32 next; /* an offset in the part's rows; 0 ends a chain */
	u32 size; /* of key */
	u64 total;
	u64 key[];
};

/* Rows are only ever added, at the end, so a reader needs no lock. */
struct table_rows {
	u32 used;
	u32 chains[1 << TABLE_HASH_BITS];
	u64 first[];
};

struct table_part {
	struct table_rows *rows; /* NULL without keys */
	u64 overflow; /* hits whose new key found no space */
	u64 unread; /* hits whose value faulted or was absent */
	u64 totals[]; /* without keys: a sum, or a histogram's buckets */
};

/* How one site feeds one table. */
struct table_feed {
	struct table_part __percpu *parts;
	enum table_kind kind;
	bool is_signed;
	struct value value;
	struct row keys;
};

static __always_inline unsigned int hist_bucket(u64 value, bool is_signed)
{
	return (s64)value < 0 && is_signed ? HIST_NEGATIVE : fls64(value);
}

static __always_inline struct table_row *table_row_at(const struct table_rows *rows, u32 offset)
{
	return (void *)rows + offset;
}

/* What a value adds, and to which bucket. */
static __always_inline u64 table_amount(const struct table_feed *feed, u64 value,
					unsigned int *bucket)
{
	if (feed->kind != TABLE_HIST)
		return value;
	*bucket = hist_bucket(value, feed->is_signed);
	return 1;
}

static __always_inline u32 *table_chain(struct table_rows *rows, const u64 *key, unsigned int size)
{
	u64 hash = key[0];
	unsigned int i;

	for (i = 1; i < size / sizeof(u64); i++)
		hash = (rol64(hash, 23) ^ key[i]) * GOLDEN_RATIO_64;
	return &rows->chains[hash >> (64 - TABLE_HASH_BITS)];
}

static __always_inline struct table_row *table_find(const struct table_rows *rows, u32 at,
						    const u64 *key, unsigned int size)
{
	struct table_row *row;
	long i;

	for (; at; at = row->next) {
		row = table_row_at(rows, at);
		if (row->size != size)
			continue;
		for (i = size / sizeof(u64) - 1; row->key[i] == key[i];)
			if (--i < 0)
				return row;
	}
	return NULL;
}

void table_add(struct table_part *part, const u64 *key, unsigned int size, u64 amount);
/* What table_create() allocates, on all possible CPUs. */
u64 table_get_size(enum table_kind kind, bool keyed);
struct table_part __percpu *table_create(enum table_kind kind, bool keyed);
void table_destroy(struct table_part __percpu *parts);
/* With hits kept off that part's CPU. */
void table_clear(struct table_part *part, enum table_kind kind);

#endif
