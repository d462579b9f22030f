// SPDX-License-Identifier: GPL-2.0
/* An event: what its sites share. */
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/sizes.h>

#include "../hit/budget.h"
#include "private.h"

/* With what refers to it, such as its marks and its line in the listing. */
#define EVENT_CHARGE \
	(SZ_512 + sizeof(struct event) + num_possible_cpus() * sizeof(struct hit_counters))

static unsigned int event_count;
static u64 last_serial;

struct event *event_create(struct change *change, struct span group, struct span name,
			   struct refusal *why)
{
	struct event *event;

	if (event_count == MOST_EVENTS) {
		refusef(why, ERR_TOO_MANY, NULL, "%d events", MOST_EVENTS);
		return NULL;
	}
	if (!budget_charge(EVENT_CHARGE)) {
		out_of_memory(why);
		return NULL;
	}
	event = kzalloc(sizeof(*event), GFP_KERNEL);
	if (event)
		event->hit.counters = alloc_percpu(struct hit_counters);
	if (!event || !event->hit.counters) {
		kfree(event);
		budget_uncharge(EVENT_CHARGE);
		out_of_memory(why);
		return NULL;
	}
	snprintf(event->group, sizeof(event->group), "%.*s", SPAN_ARGS(group));
	snprintf(event->name, sizeof(event->name), "%.*s", SPAN_ARGS(name));
	event->owner = change->owner;
	event->serial = ++last_serial;
	INIT_LIST_HEAD(&event->sites);
	INIT_LIST_HEAD(&event->listing);
	INIT_LIST_HEAD(&event->marks);
	INIT_LIST_HEAD(&event->timings);
	INIT_LIST_HEAD(&event->doomed);
	list_add(&event->created, &change->events);
	registry_add(event);
	event_count++;
	return event;
}

/* The layout's schema, with the event's names after its own strings. */
static struct schema *named_schema(const struct event *event, const struct raw_schema *unnamed)
{
	size_t size = raw_size(&unnamed->chunk), group_size = strlen(event->group) + 1;
	size_t whole = raw_padded(size + group_size + strlen(event->name) + 1);
	struct raw_schema *raw = kvzalloc(whole, GFP_KERNEL);
	struct schema *schema;

	if (!raw)
		return NULL;
	memcpy((void *)raw, unnamed, size);
	raw->chunk.words = whole / RAW_WORD;
	raw->group = size;
	raw->event = size + group_size;
	memcpy((char *)raw + raw->group, event->group, group_size);
	memcpy((char *)raw + raw->event, event->name, strlen(event->name));
	schema = schema_create(raw);
	kvfree(raw);
	return schema;
}

static bool charge_event(struct event *event, u64 size)
{
	if (!budget_charge(size))
		return false;
	event->charged += size;
	return true;
}

static bool create_tables(struct event *event, const struct layout *layout)
{
	const struct table_layout *table = layout_first_table(layout);
	unsigned int i, fed = 0;

	for (i = 0; i < layout->table_count; i++, table = layout_next_table(table)) {
		if (!table_is_fed(table))
			continue;
		if (!charge_event(event, table_get_size(table->kind, table->keys.field_count)))
			return false;
		event->tables[fed] = table_create(table->kind, table->keys.field_count);
		if (!event->tables[fed++])
			return false;
	}
	return true;
}

static void drop_layout(struct event *event)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(event->tables); i++) {
		table_destroy(event->tables[i]);
		event->tables[i] = NULL;
	}
	schema_put(event->schema);
	event->schema = NULL;
	kvfree(event->layout);
	event->layout = NULL;
	budget_uncharge(event->charged);
	event->charged = 0;
}

static bool take_layout(struct event *event, const struct layout *layout)
{
	struct ring_set *rings = &event->owner->buffer->set;
	bool logs = layout->actions & BIT(ACTION_LOG);

	/* The schema is a second copy of most of it. */
	if (!charge_event(event, 2ULL * layout->size))
		return false;
	event->layout = kvmalloc(layout->size, GFP_KERNEL);
	event->schema = named_schema(event, &layout->record);
	event->hit.log = logs ? log_rings() : NULL;
	if (!event->layout || !event->schema || (logs && !event->hit.log) ||
	    !create_tables(event, layout)) {
		drop_layout(event);
		return false;
	}
	memcpy((void *)event->layout, layout, layout->size);
	event->hit.trace = layout->actions & BIT(ACTION_PRINT) ? rings : NULL;
	event->hit.freezes = layout->actions & BIT(ACTION_FREEZE) ? rings : NULL;
	event->hit.limit = layout->limit;
	atomic_set(&event->hit.left, layout->limit);
	return true;
}

int event_agree(struct event *event, const struct layout *layout, struct refusal *why)
{
	struct site *site;

	if (event->layout && event->layout->size == layout->size &&
	    !memcmp(event->layout, layout, layout->size))
		return 0;
	list_for_each_entry(site, &event->sites, link)
		if (site->program)
			return refusef(why, ERR_EVENT_EXISTS, NULL, "%s/%s", event->group,
				       event->name);
	/* Any that it has was left by a write that failed. */
	drop_layout(event);
	return take_layout(event, layout) ? 0 : out_of_memory(why);
}

static struct hit_counters all_counters(const struct event *event)
{
	struct hit_counters sum = {};
	const struct site *site;
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct hit_counters *own = per_cpu_ptr(event->hit.counters, cpu);

		sum.acted += read_counter(&own->acted);
		sum.filtered += read_counter(&own->filtered);
		sum.dropped += read_counter(&own->dropped);
		sum.missed += read_counter(&own->missed);
		sum.faults += read_counter(&own->faults);
		sum.evicted += read_counter(&own->evicted);
	}
	list_for_each_entry(site, &event->sites, link)
		sum.missed += attach_missed(&site->attachment);
	return sum;
}

struct hit_counters event_counters(const struct event *event)
{
	struct hit_counters counters = all_counters(event);

	counters.acted -= event->at_reset.acted;
	counters.filtered -= event->at_reset.filtered;
	counters.dropped -= event->at_reset.dropped;
	counters.missed -= event->at_reset.missed;
	counters.faults -= event->at_reset.faults;
	counters.evicted -= event->at_reset.evicted;
	return counters;
}

const char *event_get_pause_reason(const struct event *event)
{
	static const char *const reasons[] = {
		[STOPPED_BY_USER] = "by the pause command",
		[STOPPED_AT_LIMIT] = "at its limit",
		[STOPPED_RUNAWAY] = "it fired so often that a CPU made no progress",
	};

	return reasons[READ_ONCE(event->hit.stopped)];
}

static void clear_tables(void *arg, int cpu)
{
	const struct event *event = arg;
	const struct table_layout *table = layout_first_table(event->layout);
	unsigned int i, fed = 0;

	for (i = 0; i < event->layout->table_count; i++, table = layout_next_table(table))
		if (table_is_fed(table))
			table_clear(per_cpu_ptr(event->tables[fed++], cpu), table->kind);
}

void event_reset(struct event *event)
{
	if (event->tables[0])
		hit_exclude(clear_tables, event);
	event->at_reset = all_counters(event);
	event->past_pauses = 0;
	event->past_skips = 0;
	event->reported = (struct losses){};
}

void event_refresh(struct event *event)
{
	struct site *site;

	list_for_each_entry(site, &event->sites, link)
		if (site->is_live)
			site_go(site);
}

void event_free(struct event *event)
{
	struct listed *listed, *next_listed;
	struct mark *mark, *next_mark;

	list_for_each_entry_safe(listed, next_listed, &event->listing, link)
		kfree(listed);
	list_for_each_entry_safe(mark, next_mark, &event->marks, link)
		mark_free(mark);
	event_free_timings(event);
	drop_layout(event);
	free_percpu(event->hit.counters);
	hash_del(&event->by_name);
	list_del(&event->link);
	kfree(event);
	budget_uncharge(EVENT_CHARGE);
	event_count--;
}
