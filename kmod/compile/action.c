// SPDX-License-Identifier: GPL-2.0
/* Picks the cheapest step that does all that an event asks. */
#include "compile.h"

enum row_need {
	PLAIN_NUMBERS,
	QUICK_VALUES,
	ANY_VALUES
};

static enum row_need need_of(const struct row *row)
{
	enum row_need need = row->quick_most > row->most ? ANY_VALUES : PLAIN_NUMBERS;
	const struct value *value;

	for (value = row->values; value != row->end && need != ANY_VALUES; value++)
		if (value->start == FROM_NOWHERE)
			need = ANY_VALUES;
		else if (value->text || value->start >= FROM_ENTRY)
			need = QUICK_VALUES;
	return need;
}

static enum step_kind recording_step(const struct row *row, const struct ring_set *rings)
{
	enum row_need need = need_of(row);

	if (need == ANY_VALUES)
		return STEP_RECORD;
	if (need == PLAIN_NUMBERS && row->slots && !rings->mirror)
		return STEP_RECORD_QUICK;
	return STEP_RECORD_ROW_QUICK;
}

static enum step_kind feeding_step(const struct table_feed *feed)
{
	enum row_need need = need_of(&feed->keys);

	if (need == ANY_VALUES || (feed->kind != TABLE_COUNT && feed->value.start == FROM_NOWHERE))
		return STEP_TABLE;
	if (!raw_cpu_ptr(feed->parts)->rows)
		return STEP_TOTAL_QUICK;
	/* The quick steps need a value to fetch, and an empty struct has none. */
	if (!feed->keys.slots)
		return STEP_TABLE;
	if (need == PLAIN_NUMBERS && feed->kind == TABLE_COUNT && feed->keys.slots <= 2)
		return STEP_KEYED_QUICK;
	return STEP_KEY_ROW_QUICK;
}

enum step_kind accepting_step(const struct program *program, const struct hit_event *event)
{
	if (event->log || event->freezes || event->limit || rcu_access_pointer(event->stamps) ||
	    program->feed_count + !!event->trace > 1)
		return STEP_ACT;
	if (event->trace)
		return recording_step(&program->record, event->trace);
	return program->feed_count ? feeding_step(program->feeds) : STEP_COUNT;
}
