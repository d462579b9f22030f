// SPDX-License-Identifier: GPL-2.0
/*
 * The usual actions: a record or one table, of values that are fetched in line.
 * Each starts under the guard and leaves it, or at any trouble hands over to
 * hit_in_full(). They are apart so that none pays for another's registers.
 */
#include <linux/kprobes.h>

#include "copy.h"
#include "quick.h"

static noinline void leave_with_sample(struct hit_site *site)
{
	struct hit *hit = raw_cpu_ptr(&hit_state);

	runaway_add_cost(hit, site, U8_MAX + 1, 0);
	runaway_sample(hit, site);
	light_guard_leave();
}
NOKPROBE_SYMBOL(leave_with_sample);

/* A record is sampled when it starts a block, which is no quick hit. The rest are here. */
static __always_inline void count_and_leave(struct hit_site *site, u64 __percpu *counter)
{
	raw_cpu_inc(*counter);
	if (unlikely(!raw_cpu_read(*(u8 __percpu *)counter)))
		leave_with_sample(site);
	else
		light_guard_leave();
}

void hit_count(struct hit_site *site, u64 __percpu *counter)
{
	count_and_leave(site, counter);
}
NOKPROBE_SYMBOL(hit_count);

/*
 * For a row of at least one value. Counting up to 0 saves a comparison. A load takes a whole word,
 * so the mask keeps the value's neighbours in memory out of records and keys.
 */
static __always_inline bool fill_quick(const struct row *row, const void *regs, void *slots_end,
				       enum reach reach)
{
	const struct value *value = row->values;
	int faulted = 0;
	long i = row->back;

	for (;; value++) {
		unsigned long word;

		if (unlikely(!fetch_unchecked(value, regs, reach, &word, &faulted)))
			return false;
		*(u64 *)(slots_end + i) = word & value->mask;
		i += RAW_WORD;
		if (!i)
			break;
	}
	return !faulted;
}

static noinline long copy_other_text(char *to, unsigned long from, const struct row_text *text)
{
	unsigned long fault;

	return copy_memory(to, from, text->most, text->flags | COPY_TEXT, &fault);
}
NOKPROBE_SYMBOL(copy_other_text);

/* Returns its length, which is most if it goes on; or more, if it cannot be read. */
static __always_inline size_t copy_text(char *to, unsigned long from, const struct row_text *text)
{
	long len;

	if (unlikely(offset_in_page(from) > PAGE_SIZE - QUICK_TEXT_MOST))
		return copy_other_text(to, from, text);
	if (from < ARCH_USER_END && has_user_memory() && arch_surely_maps_user_ram(from))
		len = copy_user_words(to, from, text->most, true);
	else if (from - linear_map.start < linear_map.size && !(text->flags & COPY_USER))
		len = copy_words(to, from, text->most, true, false);
	else
		return copy_other_text(to, from, text);
	return unlikely(len < 0) ? len : end_copy(to, len);
}

/* Their slots hold their addresses so far. Returns the row's size, or 0. */
static __always_inline size_t add_texts(const struct row *row, char *base)
{
	const struct row_text *text;
	size_t used = row->size;

	for (text = row->texts; text != row->texts_end; text++) {
		size_t len = copy_text(base + used, *(u64 *)(base + text->slot) + text->offset,
				       text);

		if (unlikely(len >= text->too_long))
			return 0;
		*(u64 *)(base + text->slot) = used | len << 16;
		used += raw_padded(len);
	}
	return used;
}

/* Fills in its header, if there is room for size bytes. */
static __always_inline bool start_quick_record(const struct hit_site *site,
					       struct raw_record *record, unsigned int size)
{
	if (unlikely((unsigned long)record + size > raw_cpu_read(site->rings->stop) ||
		     !quick_now(&record->time)))
		return false;
	start_record(record, site, raw_cpu_read(hit_state.from.context));
	return true;
}

static __always_inline void commit_and_leave(const struct hit_site *site, void *end)
{
	ring_commit(site->rings, end);
	raw_cpu_inc(site->counters->acted);
	light_guard_leave();
}

void hit_record(struct hit_site *site, const void *regs)
{
	unsigned int size = site->record.size;
	void *record = raw_cpu_read(site->rings->next);

	if (likely(start_quick_record(site, record, size) &&
		   fill_quick(&site->record, regs, record + size, REACH_TASK)))
		commit_and_leave(site, record + size);
	else
		hit_in_full(site, regs);
}
NOKPROBE_SYMBOL(hit_record);

static __always_inline bool find_amount(const struct table_feed *feed, const void *regs,
					u64 *amount, unsigned int *bucket)
{
	unsigned long word;

	if (!fetch_quick(&feed->value, regs, REACH_ALL, &word))
		return false;
	*amount = table_amount(feed, with_sign(&feed->value, word), bucket);
	return true;
}

void hit_total(struct hit_site *site, const void *regs)
{
	const struct table_feed *feed = site->feeds;
	unsigned int bucket = 0;
	u64 amount;

	if (unlikely(!find_amount(feed, regs, &amount, &bucket))) {
		hit_in_full(site, regs);
		return;
	}
	raw_cpu_add(feed->parts->totals[bucket], amount);
	count_and_leave(site, &site->counters->acted);
}
NOKPROBE_SYMBOL(hit_total);

/* A new key is no quick hit. */
static __always_inline bool add_to_row(const struct table_feed *feed, const u64 *key,
				       unsigned int size, u64 amount)
{
	struct table_rows *rows = raw_cpu_read(feed->parts->rows);
	struct table_row *row = table_find(rows, *table_chain(rows, key, size), key, size);

	if (likely(row))
		WRITE_ONCE(row->total, row->total + amount);
	return row;
}

/* A count by one number or two, which stay in registers. */
static __always_inline bool count_by_numbers(const struct table_feed *feed, const void *regs)
{
	const struct value *values = feed->keys.values;
	unsigned long word;
	u64 key[3] = {};

	if (!fetch_quick(&values[0], regs, REACH_TASK, &word))
		return false;
	key[1] = word & values[0].mask;
	if (feed->keys.slots == 1)
		return add_to_row(feed, key, 2 * sizeof(*key), 1);
	if (!fetch_quick(&values[1], regs, REACH_TASK, &word))
		return false;
	key[2] = word & values[1].mask;
	return add_to_row(feed, key, 3 * sizeof(*key), 1);
}

void hit_keyed(struct hit_site *site, const void *regs)
{
	if (likely(count_by_numbers(site->feeds, regs)))
		count_and_leave(site, &site->counters->acted);
	else
		hit_in_full(site, regs);
}
NOKPROBE_SYMBOL(hit_keyed);

void hit_key_row(struct hit_site *site, const void *regs)
{
	const struct table_feed *feed = site->feeds;
	u64 amount = 1, *key = raw_cpu_read(hit_state.scratch)->row;
	unsigned int size = 0, bucket = 0;

	if ((feed->kind == TABLE_COUNT || find_amount(feed, regs, &amount, &bucket)) &&
	    fill_quick(&feed->keys, regs, (void *)key + feed->keys.size, REACH_ALL))
		size = add_texts(&feed->keys, (char *)key);
	key[0] = bucket;
	if (likely(size && add_to_row(feed, key, size, amount)))
		count_and_leave(site, &site->counters->acted);
	else
		hit_in_full(site, regs);
}
NOKPROBE_SYMBOL(hit_key_row);

void hit_record_row(struct hit_site *site, const void *regs)
{
	struct raw_record *record = raw_cpu_read(site->rings->next);
	const struct row *row = &site->record;
	struct mirror *mirror;
	size_t size = 0;

	if (likely(start_quick_record(site, record, row->quick_most) &&
		   (!row->back || fill_quick(row, regs, (void *)record + row->size, REACH_ALL))))
		size = add_texts(row, (char *)record);
	if (unlikely(!size)) {
		hit_in_full(site, regs);
		return;
	}
	record->chunk.words = size / RAW_WORD;
	mirror = raw_cpu_read(site->rings->mirror);
	if (unlikely(mirror))
		mirror_append(mirror, record);
	commit_and_leave(site, (void *)record + size);
}
NOKPROBE_SYMBOL(hit_record_row);
