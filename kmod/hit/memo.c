// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "budget.h"
#include "memo.h"

#define MEMO_SIZE_MIN SZ_1M
#define MEMO_SIZE_MAX SZ_16M
#define MEMO_BUDGET_SHARE 16
#define WAYS 10

struct memo_bucket {
	u32 busy;
	u32 victim;
	u64 evicted; /* a Bloom filter of the keys that were evicted, with one bit for each */
	struct memo_cell {
		struct memo_key key; /* id is 0 when it is free */
		u64 value;
	} cells[WAYS];
};

static struct memo_bucket *buckets;
static unsigned int bucket_shift; /* from a hash to its bucket's index */
static size_t memo_size;
static u32 last_id;

int memo_prepare(void)
{
	unsigned long share_kb = budget_get_status().limit_kb / MEMO_BUDGET_SHARE;

	BUILD_BUG_ON_NOT_POWER_OF_2(sizeof(*buckets));
	if (buckets)
		return 0;
	share_kb = clamp_t(unsigned long, share_kb, MEMO_SIZE_MIN / SZ_1K, MEMO_SIZE_MAX / SZ_1K);
	for (memo_size = rounddown_pow_of_two(share_kb) * SZ_1K; !budget_charge(memo_size);
	     memo_size /= 2)
		if (memo_size == MEMO_SIZE_MIN)
			return -ENOMEM;
	bucket_shift = 64 - ilog2(memo_size / sizeof(*buckets));
	buckets = alloc_if_available(memo_size);
	if (!buckets)
		budget_uncharge(memo_size);
	return buckets ? 0 : -ENOMEM;
}

void memo_release(void)
{
	if (!buckets)
		return;
	/* A hit uses the store with interrupts off, so every CPU has left it when it answers. */
	kick_all_cpus_sync();
	kvfree(buckets);
	budget_uncharge(memo_size);
	buckets = NULL;
}

u32 memo_new_ids(unsigned int count)
{
	if (last_id > U32_MAX - count)
		last_id = 0;
	last_id += count;
	return last_id - count + 1;
}

static __always_inline u64 hash_key(struct memo_key key)
{
	u64 hash = ((u64)key.id << 32 | key.tid) * GOLDEN_RATIO_64;

	return (rol64(hash, 32) ^ key.key) * GOLDEN_RATIO_64;
}

/* From bits of the hash that no bucket's index uses. */
static __always_inline u64 get_eviction_bit(struct memo_key key)
{
	return BIT_ULL(hash_key(key) >> 40 & 63);
}

/*
 * Safe even in an NMI: the holder has interrupts off, and the hit guard keeps
 * anything that does interrupt it from coming here.
 */
static __always_inline struct memo_bucket *lock_bucket(struct memo_key key)
{
	struct memo_bucket *bucket = &buckets[hash_key(key) >> bucket_shift];

	while (cmpxchg_acquire(&bucket->busy, 0, 1))
		cpu_relax();
	return bucket;
}

static __always_inline void unlock_bucket(struct memo_bucket *bucket)
{
	/* Pairs with lock_bucket(). */
	smp_store_release(&bucket->busy, 0);
}

static __always_inline struct memo_cell *find(struct memo_bucket *bucket, struct memo_key key)
{
	struct memo_cell *cell;

	for (cell = bucket->cells; cell < bucket->cells + WAYS; cell++)
		if (cell->key.id == key.id && cell->key.tid == key.tid && cell->key.key == key.key)
			return cell;
	return NULL;
}

void memo_put(struct memo_key key, u64 value)
{
	struct memo_bucket *bucket = lock_bucket(key);
	struct memo_cell *cell = find(bucket, key) ?: find(bucket, (struct memo_key){});

	if (!cell) {
		cell = &bucket->cells[bucket->victim++ % WAYS];
		bucket->evicted |= get_eviction_bit(cell->key);
	}
	cell->key = key;
	cell->value = value;
	unlock_bucket(bucket);
}
NOKPROBE_SYMBOL(memo_put);

enum memo_result memo_get(struct memo_key key, u64 *value)
{
	struct memo_bucket *bucket = lock_bucket(key);
	struct memo_cell *cell = find(bucket, key);
	enum memo_result result = MEMO_FOUND;

	if (cell)
		*value = cell->value;
	else
		result = bucket->evicted & get_eviction_bit(key) ? MEMO_EVICTED : MEMO_ABSENT;
	unlock_bucket(bucket);
	return result;
}
NOKPROBE_SYMBOL(memo_get);

void memo_forget(struct memo_key key)
{
	struct memo_bucket *bucket = lock_bucket(key);
	struct memo_cell *cell = find(bucket, key);

	if (cell)
		cell->key = (struct memo_key){};
	unlock_bucket(bucket);
}
NOKPROBE_SYMBOL(memo_forget);
