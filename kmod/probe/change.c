// SPDX-License-Identifier: GPL-2.0
/*
 * A write is all or nothing. New sites are attached idle, so that what can fail
 * has been done before the first of them fires or an old one stops.
 */
#include "private.h"

void change_start(struct change *change, struct owner *owner)
{
	lockdep_assert_held(&registry_lock);
	change->owner = owner;
	change->lacks_hooks = false;
	INIT_LIST_HEAD(&change->events);
	INIT_LIST_HEAD(&change->sites);
	INIT_LIST_HEAD(&change->listing);
	INIT_LIST_HEAD(&change->marks);
	INIT_LIST_HEAD(&change->doomed);
}

void change_doom(struct event *event, void *change)
{
	list_add_tail(&event->doomed, &((struct change *)change)->doomed);
}

static void finish(void)
{
	kernel_forget_data();
	labels_collect();
	sites_release_unused();
}

void change_undo(struct change *change)
{
	struct listed *listed, *next_listed;
	struct event *event, *next_event;
	struct site *site, *next_site;
	struct mark *mark, *next_mark;

	list_for_each_entry_safe(event, next_event, &change->doomed, doomed)
		list_del_init(&event->doomed);
	list_for_each_entry(site, &change->sites, added)
		site_stop(site);
	sites_flush();
	list_for_each_entry_safe(site, next_site, &change->sites, added)
		site_free(site);
	list_for_each_entry_safe(mark, next_mark, &change->marks, added)
		mark_free(mark);
	list_for_each_entry_safe(listed, next_listed, &change->listing, added) {
		list_del(&listed->link);
		kfree(listed);
	}
	list_for_each_entry_safe(event, next_event, &change->events, created)
		event_free(event);
	finish();
}

static int check(struct change *change, struct refusal *why)
{
	struct event *event, *user;
	int err;

	list_for_each_entry(event, &change->doomed, doomed) {
		user = event_timed_by(event);
		if (user)
			return refusef(why, ERR_EVENT_IN_USE, NULL, "%s/%s has $since(%s)",
				       user->group, user->name, event->name);
	}
	err = sites_flush();
	if (err == -ENOMEM)
		return out_of_memory(why);
	return err ? refusef(why, ERR_KERNEL_REFUSED, NULL, "ftrace: %pe", ERR_PTR(err)) : 0;
}

/* One grace period serves for all. Sites go first, since they may time another event. */
static void remove_doomed(struct change *change)
{
	struct event *event, *next_event;
	struct site *site, *next_site;

	sites_flush();
	list_for_each_entry(event, &change->doomed, doomed) {
		list_for_each_entry_safe(site, next_site, &event->sites, link)
			site_free(site);
		cond_resched();
	}
	list_for_each_entry_safe(event, next_event, &change->doomed, doomed)
		event_free(event);
}

int change_check(struct change *change, struct refusal *why)
{
	int err = check(change, why);

	if (err)
		change_undo(change);
	return err;
}

void change_commit(struct change *change)
{
	struct event *event;
	struct site *site;

	list_for_each_entry(event, &change->doomed, doomed) {
		event_hand_over_losses(event);
		list_for_each_entry(site, &event->sites, link)
			site_stop(site);
	}
	list_for_each_entry(site, &change->sites, added)
		site_go(site);
	remove_doomed(change);
	finish();
}
