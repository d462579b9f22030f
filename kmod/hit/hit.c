// SPDX-License-Identifier: GPL-2.0
/* Any hit, in full: guard, condition, actions, accounting. */
#include <linux/kprobes.h>
#include <linux/sched.h>

#include "quick.h"

const struct step step_idle = { .kind = STEP_IDLE };
static const struct step step_reject = { .kind = STEP_REJECT };
const struct step step_note_child = { .kind = STEP_NOTE_CHILD };
const struct step step_keep_entry = { .kind = STEP_KEEP_ENTRY };

noinline u64 hit_clock_anchor(struct hit *hit)
{
	return arch_clock_anchor(&hit->clock);
}
NOKPROBE_SYMBOL(hit_clock_anchor);

static bool fetch_number(struct hit *hit, const struct value *value, u64 *number)
{
	unsigned long word;

	if (likely(fetch_quick(value, hit->from.regs, REACH_ALL, &word)))
		*number = with_sign(value, word);
	else if (run_number(hit, value->code))
		*number = hit->scratch->registers[0];
	else
		return false;
	return true;
}
NOKPROBE_SYMBOL(fetch_number);

static __always_inline bool task_is_followed(const struct hit_event *event)
{
	return test_bit(current->tgid, event->followed);
}

/* The child is the first argument. Its number may have been that of a followed process. */
static void note_child(struct hit *hit)
{
	static const unsigned int arguments[] = { ARCH_ARGUMENTS };
	const struct task_struct *child = (void *)register_at(hit->from.regs, arguments[0]);

	assign_bit(child->tgid, hit->site->event->followed, task_is_followed(hit->site->event));
}
NOKPROBE_SYMBOL(note_child);

static __always_inline void pass_tests(struct hit *hit, const struct step *step, unsigned int *kind)
{
	u64 bits;

	for (;; *kind = READ_ONCE(step->kind)) {
		if (*kind == STEP_TEST || is_quick_test(*kind))
			step = fetch_number(hit, &step->value, &bits) ? step_after(step, bits) :
									step->failed;
		else if (*kind == STEP_TEST_TASK)
			step = task_is_followed(hit->site->event) ? step->yes : &step_reject;
		else
			return;
	}
}

/* Returns its size, or 0 if it needs more room. */
static __always_inline unsigned int build_record(struct hit *hit, struct hit_site *site,
						 struct raw_record *record, unsigned int room)
{
	unsigned int size;

	record->time = hit_now(hit);
	start_record(record, site, hit->from.context);
	size = fill_row(hit, &site->record, record, record->slots, room);
	if (size & ROW_MARKED)
		record->context |= CONTEXT_MARKED;
	record->chunk.words = size / RAW_WORD;
	return size & ~ROW_MARKED;
}

static noinline bool record_by_copy(struct hit *hit, struct ring_set *trace, struct ring_set *log)
{
	struct raw_record *record = (void *)hit->scratch->row;
	bool kept = true;

	build_record(hit, hit->site, record, hit->site->record.most);
	if (trace)
		kept = ring_append(raw_cpu_ptr(trace->rings), record);
	/* The log's reader reports what it loses. */
	if (log)
		ring_append(raw_cpu_ptr(log->rings), record);
	return kept;
}
NOKPROBE_SYMBOL(record_by_copy);

/* In its place in the ring if it fits there, as most do though their most would not. */
static __always_inline bool record(struct hit *hit, struct hit_site *site)
{
	struct ring *ring = raw_cpu_ptr(site->rings);
	unsigned int size = 0, room = min(ring_room(site->rings), site->record.most);
	struct raw_record *record = ring->next;

	if (likely(room >= site->record.least))
		size = build_record(hit, site, record, room);
	if (unlikely(!size)) {
		/* Quick records come here only to start a block, so this stands for many. */
		if (ring->stop) {
			hit->until_sample = 1;
			if (unlikely(hit->runaway.is_measuring))
				runaway_add_cost(hit, site, RING_BLOCK / site->record.size, 0);
		}
		return record_by_copy(hit, ring->set, NULL);
	}
	ring_commit(site->rings, (void *)record + size);
	if (ring->mirror)
		mirror_append(ring->mirror, record);
	return true;
}

static void feed_table(struct hit *hit, const struct table_feed *feed)
{
	struct table_part *part = raw_cpu_ptr(feed->parts);
	unsigned int size, bucket = 0;
	u64 amount = 1, *key, evicted = raw_cpu_read(hit->site->counters->evicted);

	if (feed->kind != TABLE_COUNT) {
		if (!fetch_number(hit, &feed->value, &amount)) {
			/* A loss is reported under one cause. */
			if (raw_cpu_read(hit->site->counters->evicted) == evicted)
				WRITE_ONCE(part->unread, part->unread + 1);
			return;
		}
		amount = table_amount(feed, amount, &bucket);
	}
	if (!part->rows) {
		WRITE_ONCE(part->totals[bucket], part->totals[bucket] + amount);
		return;
	}
	key = hit->scratch->row;
	size = fill_row(hit, &feed->keys, key, key + 1, feed->keys.most);
	key[0] = bucket | (size & ROW_MARKED ? KEY_MARKED : 0);
	table_add(part, key, size & ~ROW_MARKED, amount);
}
NOKPROBE_SYMBOL(feed_table);

static bool stamp_key(struct hit *hit, const struct stamp *stamp, u64 *key)
{
	if (stamp->key >= 0)
		return fetch_number(hit, &hit->site->record.values[stamp->key], key);
	*key = stamp->key == STAMP_PID ? current->tgid :
	       stamp->key == STAMP_TID ? current->pid :
	       stamp->key == STAMP_CPU ? raw_smp_processor_id() :
					 0;
	return true;
}
NOKPROBE_SYMBOL(stamp_key);

static noinline void leave_stamps(struct hit *hit, bool filtered)
{
	const struct stamp *stamp = rcu_dereference_raw(hit->site->event->stamps);
	u64 key;

	for (; stamp; stamp = rcu_dereference_raw(stamp->next))
		if ((!filtered || stamp->even_if_filtered) && stamp_key(hit, stamp, &key))
			memo_put((struct memo_key){ stamp->memo_id, 0, key }, hit_now(hit));
}
NOKPROBE_SYMBOL(leave_stamps);

static bool within_limit(struct hit_site *site)
{
	int left = atomic_dec_if_positive(&site->event->left);

	if (left <= 0)
		stop_event(site, STOPPED_AT_LIMIT);
	return left >= 0;
}
NOKPROBE_SYMBOL(within_limit);

static noinline void act(struct hit *hit, struct hit_site *site)
{
	struct hit_event *event = site->event;
	bool kept = true;
	unsigned int i;

	/* Past its limit the event is paused, though its probes are still in. */
	if (event->limit && !within_limit(site))
		return;
	for (i = 0; i < site->feed_count; i++)
		feed_table(hit, &site->feeds[i]);
	if (event->trace || event->log)
		kept = record_by_copy(hit, event->trace, event->log);
	leave_stamps(hit, false);
	if (event->freezes && !READ_ONCE(event->freezes->frozen))
		ring_set_freeze(event->freezes);
	if (kept)
		this_cpu_inc(site->counters->acted);
	else
		this_cpu_inc(site->counters->dropped);
}
NOKPROBE_SYMBOL(act);

static noinline void keep_entry(struct hit *hit)
{
	u64 *entry = hit->from.entry ?: hit->scratch->row;
	unsigned int word;

	keep_entry_values(hit, entry);
	if (hit->from.entry)
		return;
	hit->frame = arch_entry_frame(hit->from.regs);
	for (word = !hit->site->keeps_time; word < hit->site->entry_words; word++)
		memo_put(get_call_key(hit, word), entry[word]);
}
NOKPROBE_SYMBOL(keep_entry);

static noinline void take_other_step(struct hit *hit, unsigned int kind)
{
	struct hit_site *site = hit->site;

	if (kind == STEP_ACT) {
		act(hit, site);
	} else if (kind == STEP_TABLE || (kind >= STEP_TOTAL_QUICK && kind <= STEP_KEY_ROW_QUICK)) {
		feed_table(hit, site->feeds);
		this_cpu_inc(site->counters->acted);
	} else if (kind == STEP_COUNT) {
		this_cpu_inc(site->counters->acted);
	} else if (kind == STEP_KEEP_ENTRY) {
		keep_entry(hit);
	} else if (kind == STEP_NOTE_CHILD) {
		note_child(hit);
	} else if (kind != STEP_IDLE) {
		this_cpu_inc(site->counters->filtered);
		leave_stamps(hit, true);
	}
}
NOKPROBE_SYMBOL(take_other_step);

void hit_miss(struct hit_site *site)
{
	const struct step *first = READ_ONCE(site->first);

	if (first != &step_idle && first != &step_keep_entry)
		this_cpu_inc(site->counters->missed);
}
NOKPROBE_SYMBOL(hit_miss);

static noinline void forget_entry(struct hit *hit)
{
	unsigned int word;

	for (word = !hit->site->keeps_time; word < hit->site->entry_words; word++)
		memo_forget(get_call_key(hit, word));
}
NOKPROBE_SYMBOL(forget_entry);

static __always_inline bool find_frame(struct hit *hit, const struct hit_site *site)
{
	if (!site->memo_id || !site->is_return)
		return false;
	hit->frame = register_at(hit->from.regs, ARCH_STACK_POINTER);
	return true;
}

/* It starts again from the first step, since nothing before it has had any effect. */
void hit_in_full(struct hit_site *site, const void *regs)
{
	const struct step *step = READ_ONCE(site->first);
	unsigned int kind = READ_ONCE(step->kind);
	struct hit *hit = raw_cpu_ptr(&hit_state);
	u64 start = unlikely(hit->runaway.is_measuring) ? hit_now(hit) : 0;
	bool remembered;

	pagefault_disable();
	hit->site = site;
	hit->from.regs = regs;
	/* ftrace does not spend an instruction on this. */
	if (!site->is_return)
		hit->from.entry = NULL;
	remembered = find_frame(hit, site);
	if (kind != STEP_RECORD)
		pass_tests(hit, step, &kind);
	if (kind != STEP_RECORD && kind != STEP_RECORD_QUICK && kind != STEP_RECORD_ROW_QUICK)
		take_other_step(hit, kind);
	else if (likely(record(hit, site)))
		this_cpu_inc(site->counters->acted);
	else
		this_cpu_inc(site->counters->dropped);
	if (remembered)
		forget_entry(hit);
	if (unlikely(start))
		runaway_add_cost(hit, site, 1, time_between(start, hit_now(hit)));
	if (unlikely(!--hit->until_sample))
		runaway_sample(hit, site);
	guard_leave();
}
NOKPROBE_SYMBOL(hit_in_full);

bool hit_keep_entry(struct hit_site *site, const struct hit_source *source)
{
	struct hit *hit = guard_enter();

	if (unlikely(!hit)) {
		hit_miss(site);
		return false;
	}
	if (source->entry && !site->kept_count) {
		source->entry[ENTRY_TIME] = hit_now(hit);
	} else {
		hit->site = site;
		hit->from = *source;
		keep_entry(hit);
	}
	guard_leave();
	return true;
}
NOKPROBE_SYMBOL(hit_keep_entry);

static void rehearse(struct hit *hit, struct hit_site *site, bool entry)
{
	const struct step *step = READ_ONCE(site->first);
	unsigned int i, kind = READ_ONCE(step->kind);
	u64 *row = hit->scratch->row, number;

	if (entry || kind == STEP_KEEP_ENTRY) {
		keep_entry_values(hit, row);
		return;
	}
	find_frame(hit, site);
	pass_tests(hit, step, &kind);
	if (kind == STEP_IDLE || kind == STEP_REJECT || kind == STEP_REJECT_STAMPED)
		return;
	if (site->event->trace || site->event->log)
		build_record(hit, site, (void *)row, site->record.most);
	for (i = 0; i < site->feed_count; i++) {
		if (site->feeds[i].kind != TABLE_COUNT)
			fetch_number(hit, &site->feeds[i].value, &number);
		fill_row(hit, &site->feeds[i].keys, row, row + 1, site->feeds[i].keys.most);
	}
}

/* Fetches all that the hit will, and keeps none of it. */
unsigned long hit_wanted_page(struct hit_site *site, const struct hit_source *source, bool entry)
{
	struct hit *hit = guard_enter();
	unsigned long page;

	if (!hit)
		return 0;
	hit->site = site;
	hit->rehearsing = true;
	hit->wanted_page = 0;
	hit->from = *source;
	rehearse(hit, site, entry);
	hit->rehearsing = false;
	page = hit->wanted_page;
	guard_leave();
	return page;
}

void hit_track_return(unsigned long return_to, bool *tracked)
{
	struct hit *hit = guard_enter();

	if (hit) {
		track_return(return_to, tracked);
		guard_leave();
	}
}
NOKPROBE_SYMBOL(hit_track_return);

void hit_untrack_return(void)
{
	struct hit *hit = guard_enter();

	if (hit) {
		untrack_return();
		guard_leave();
	}
}
NOKPROBE_SYMBOL(hit_untrack_return);
