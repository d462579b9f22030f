// SPDX-License-Identifier: GPL-2.0
/* What is missing from an event's records and tables, by cause, for wherever they are read. */
#include "private.h"

#define REASON_MAX 400

static const struct {
	const char *name, *reason;
} causes[LOSS_CAUSES] = {
	[LOSS_MISSED] = { "missed", "hits inside another hit, or calls whose return was not seen" },
	[LOSS_EVICTED] = { "evicted", "times for $since or entry values that had been evicted" },
	[LOSS_DROPPED] = { "dropped", "records that found the buffer full or frozen" },
	[LOSS_OVERFLOW] = { "overflow", "hits whose key found the table full" },
	[LOSS_UNREAD] = { "unread", "hits whose value faulted or was absent" },
	[LOSS_PAUSED] = { "paused", "the event was paused for a time" },
	[LOSS_SKIPPED] = { "skipped", "sites that could not be probed for a time" },
	[LOSS_INACTIVE] = { "inactive", "sites that did not fire for a time" },
};

struct event_losses {
	struct losses total; /* since the last reset */
	struct losses ongoing; /* the part of that which is a present state */
	const struct site *first_skipped, *first_inactive;
};

/* A limit, and a session's own pause, end an event where its user asked for that. */
static bool is_paused_by_others(const struct event *event)
{
	enum stop_reason stopped = READ_ONCE(event->hit.stopped);

	return stopped == STOPPED_RUNAWAY ||
	       (stopped == STOPPED_BY_USER && event->owner == &shared_owner);
}

/* The shared trace need not tell of an event that only feeds tables. */
static bool is_reported_with_records(const struct event *event)
{
	return event->owner != &shared_owner || event->hit.trace || !event->layout ||
	       !event->layout->table_count;
}

static void add_table_losses(struct losses *losses, struct table_part __percpu *parts)
{
	int cpu;

	if (!parts)
		return;
	for_each_possible_cpu(cpu) {
		losses->counts[LOSS_OVERFLOW] += read_counter(&per_cpu_ptr(parts, cpu)->overflow);
		losses->counts[LOSS_UNREAD] += read_counter(&per_cpu_ptr(parts, cpu)->unread);
	}
}

/* Without those of its tables. */
static void get_losses(const struct event *event, struct event_losses *losses)
{
	struct hit_counters counters = event_counters(event);
	u64 *ongoing = losses->ongoing.counts, *total = losses->total.counts;
	const struct site *site;

	*losses = (struct event_losses){};
	list_for_each_entry(site, &event->sites, link) {
		if (site->state == SITE_SKIPPED && !ongoing[LOSS_SKIPPED]++)
			losses->first_skipped = site;
		if (site->is_live && site_get_warning(site) && !ongoing[LOSS_INACTIVE]++)
			losses->first_inactive = site;
	}
	ongoing[LOSS_PAUSED] = is_paused_by_others(event);
	losses->total = losses->ongoing;
	total[LOSS_MISSED] = counters.missed;
	total[LOSS_EVICTED] = counters.evicted;
	total[LOSS_DROPPED] = counters.dropped;
	total[LOSS_PAUSED] += event->past_pauses;
	total[LOSS_SKIPPED] += event->past_skips;
}

/* A session's stream also stands for its tables, which an export may be made from. */
static void get_record_losses(const struct event *event, struct event_losses *losses)
{
	unsigned int i;

	get_losses(event, losses);
	for (i = 0; event->owner != &shared_owner && i < ARRAY_SIZE(event->tables); i++)
		add_table_losses(&losses->total, event->tables[i]);
}

static u64 get_unreported(const struct event *event, const struct event_losses *losses,
			  enum loss_cause cause)
{
	u64 total = losses->total.counts[cause];

	return total - min(total, event->reported.counts[cause]);
}

static void print_reason(struct text *out, const struct event *event,
			 const struct event_losses *losses, enum loss_cause cause)
{
	const struct site *site = cause == LOSS_SKIPPED	 ? losses->first_skipped :
				  cause == LOSS_INACTIVE ? losses->first_inactive :
							   NULL;

	if (site) {
		site_print_place(out, site);
		text_string(out, ": ");
		text_printable(
			out,
			span_of((cause == LOSS_SKIPPED ? site->reason : site_get_warning(site)) ?:
					"-"));
	} else if (cause == LOSS_PAUSED && losses->ongoing.counts[cause]) {
		text_string(out, event_get_pause_reason(event) ?: causes[cause].reason);
	} else {
		text_string(out, causes[cause].reason);
	}
}

static bool visit_loss(const struct event *event, bool is_named, const struct event_losses *losses,
		       enum loss_cause cause, u64 count, loss_visitor visit, void *arg)
{
	char name[2 * SPEC_MAX_NAME + 2] = "", reason[REASON_MAX];
	struct loss_report report = { causes[cause].name, name, reason, count };
	struct text text = text_in(reason, sizeof(reason));

	if (!count)
		return true;
	if (is_named)
		snprintf(name, sizeof(name), "%s/%s", event->group, event->name);
	print_reason(&text, event, losses, cause);
	return visit(arg, &report);
}

void table_visit_losses(const struct event *event, struct table_part __percpu *parts,
			loss_visitor visit, void *arg)
{
	struct event_losses losses;
	enum loss_cause cause;

	get_losses(event, &losses);
	add_table_losses(&losses.total, parts);
	/* A dropped record is still in the table, whose heading has the overflow. */
	for (cause = 0; cause < LOSS_CAUSES; cause++)
		if (cause != LOSS_DROPPED && cause != LOSS_OVERFLOW)
			visit_loss(event, false, &losses, cause, losses.total.counts[cause], visit,
				   arg);
}

/* A stream has dropped records as losses in their place, so consuming them reports none. */
static bool visit_removed(struct owner *owner, bool consumes, loss_visitor visit, void *arg)
{
	enum loss_cause cause;

	for (cause = 0; cause < LOSS_CAUSES; cause++) {
		u64 *count = &owner->of_removed.counts[cause];
		struct loss_report report = { causes[cause].name, "", "of removed events", *count };

		if (*count && !(consumes && cause == LOSS_DROPPED) && !visit(arg, &report))
			return false;
		if (consumes)
			*count = 0;
	}
	return true;
}

static bool visit_event(struct event *event, bool consumes, loss_visitor visit, void *arg)
{
	struct event_losses losses;
	enum loss_cause cause;

	get_record_losses(event, &losses);
	for (cause = 0; cause < LOSS_CAUSES; cause++) {
		u64 count = get_unreported(event, &losses, cause);

		if (!consumes)
			count = max(count, losses.ongoing.counts[cause]);
		if (!(consumes && cause == LOSS_DROPPED) &&
		    !visit_loss(event, true, &losses, cause, count, visit, arg))
			return false;
		if (consumes)
			event->reported.counts[cause] = losses.total.counts[cause];
	}
	return true;
}

static bool visit_owner(struct owner *owner, bool consumes, loss_visitor visit, void *arg)
{
	struct event *event;

	lockdep_assert_held(&registry_lock);
	if (!visit_removed(owner, consumes, visit, arg))
		return false;
	list_for_each_entry(event, &owner->events, link) {
		if (is_reported_with_records(event) && !visit_event(event, consumes, visit, arg))
			return false;
		cond_resched();
	}
	return true;
}

void owner_peek_losses(struct owner *owner, loss_visitor visit, void *arg)
{
	visit_owner(owner, false, visit, arg);
}

bool owner_consume_losses(struct owner *owner, loss_visitor visit, void *arg)
{
	return visit_owner(owner, true, visit, arg);
}

void owner_repeat_losses(struct owner *owner)
{
	struct event_losses losses;
	enum loss_cause cause;
	struct event *event;

	list_for_each_entry(event, &owner->events, link) {
		u64 *reported = event->reported.counts;

		get_losses(event, &losses);
		for (cause = LOSS_PAUSED; cause < LOSS_CAUSES; cause++)
			reported[cause] =
				min(reported[cause],
				    losses.total.counts[cause] - losses.ongoing.counts[cause]);
		cond_resched();
	}
}

void event_announce_loss(const struct event *event)
{
	if (is_reported_with_records(event))
		buffer_announce_loss(event->owner->buffer);
}

void event_end_pause(struct event *event)
{
	event->past_pauses += is_paused_by_others(event);
}

/* Its records outlive it, and so must the report that some are missing. */
void event_hand_over_losses(const struct event *event)
{
	struct hit_counters counters = event_counters(event);
	struct event_losses losses;
	enum loss_cause cause;

	if (!event->hit.trace || !(counters.acted + counters.dropped + counters.missed))
		return;
	get_record_losses(event, &losses);
	for (cause = 0; cause < LOSS_CAUSES; cause++)
		event->owner->of_removed.counts[cause] += get_unreported(event, &losses, cause);
}
