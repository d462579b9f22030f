// SPDX-License-Identifier: GPL-2.0
/* sites and stats. */
#include "../board/board.h"
#include "proc.h"

static const char *why_waiting(const struct site *site)
{
	struct symbol_matches matches = {};

	if (modules_find(span_of(site->place.module_name)))
		return "for its module's next load: this code was freed after its init function";
	kernel_find_function(span_of(site->place.symbol), &matches);
	return matches.count ? "for its module, which may be built in: the kernel has this name" :
			       "for its module";
}

static void show_site(struct text *out, const struct site *site)
{
	const char *pause_reason = event_get_pause_reason(site->event);
	const char *state = "armed", *detail = site_get_mechanism(site), *trouble = NULL;

	if (site->state == SITE_SKIPPED) {
		state = "skipped";
		detail = site->reason ?: "out of memory";
	} else if (pause_reason) {
		state = "paused";
		detail = pause_reason;
	} else if (site->state == SITE_WAITING) {
		state = "waiting";
		detail = why_waiting(site);
	} else {
		trouble = site_get_warning(site);
	}
	text_printf(out, "%s/%s %s ", site->event->group, site->event->name, state);
	site_print_place(out, site);
	text_printf(out, " %s %s", site->source && *site->source ? site->source : "-", detail);
	if (site->note && *site->note)
		text_printf(out, " (%s)", site->note);
	if (site->is_unchecked)
		text_string(out, " (unchecked: it may not be the start of an instruction)");
	if (trouble)
		text_printf(out, " (%s)", trouble);
	text_char(out, '\n');
}

static int show_sites(struct text *out)
{
	const struct owner *owner;
	const struct event *event;
	const struct site *site;

	if (IS_ENABLED(CONFIG_UPROBES))
		user_hooks_verify(NULL);
	if (mutex_lock_killable(&registry_lock))
		return -EINTR;
	for_each_event(event, owner) {
		list_for_each_entry(site, &event->sites, link)
			show_site(out, site);
		cond_resched();
	}
	registry_unlock();
	boot_print_waiting(out);
	return 0;
}

const struct file_kind sites_file = { .name = "sites", .show = show_sites };

static int show_stats(struct text *out)
{
	const struct owner *owner;
	const struct event *event;

	for_each_event(event, owner) {
		struct hit_counters n = event_counters(event);

		text_printf(out,
			    "%s/%s hits=%llu filtered=%llu missed=%llu dropped=%llu faults=%llu\n",
			    event->group, event->name, n.acted + n.filtered + n.dropped, n.filtered,
			    n.missed, n.dropped, n.faults);
		cond_resched();
	}
	text_printf(out, "buffer overwritten=%llu\n", buffer_overwritten(shared_buffer, false));
	return 0;
}

const struct file_kind stats_file = { .name = "stats", .show = show_stats, .shows_registry = true };
