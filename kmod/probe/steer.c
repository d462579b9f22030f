// SPDX-License-Identifier: GPL-2.0
/* Pausing, resuming and resetting. A paused event has its probes out, and costs nothing. */
#include <linux/security.h>

#include "private.h"

static void stop_sites(struct event *event)
{
	struct site *site;

	list_for_each_entry(site, &event->sites, link)
		site_stop(site);
}

static int steer(struct owner *owner, struct span glob,
		 void (*visit)(struct event *event, void *arg), void *arg, struct refusal *why)
{
	struct span group, name;

	lockdep_assert_held(&registry_lock);
	spec_split_glob(glob.len ? glob : span_of("*"), &group, &name);
	return events_matching(owner, group, name, visit, arg, why);
}

static void pause(struct event *event, void *unused)
{
	cmpxchg(&event->hit.stopped, RUNNING, STOPPED_BY_USER);
	stop_sites(event);
	event_announce_loss(event);
}

int events_pause(struct owner *owner, struct span glob, struct refusal *why)
{
	int err = steer(owner, glob, pause, NULL, why);

	sites_flush();
	return err;
}

static void resume(struct event *event, void *restarted)
{
	struct site *site;

	buffer_thaw(event->owner->buffer);
	if (!READ_ONCE(event->hit.stopped))
		return;
	event_end_pause(event);
	if (atomic_read(&event->hit.left) <= 0)
		atomic_set(&event->hit.left, event->hit.limit);
	WRITE_ONCE(event->hit.stopped, RUNNING);
	list_for_each_entry(site, &event->sites, link)
		site_restart(site, restarted);
}

int events_resume(struct owner *owner, struct span glob, struct refusal *why)
{
	LIST_HEAD(restarted);
	int err;

	if (security_locked_down(LOCKDOWN_KPROBES))
		return refuse(why, ERR_LOCKDOWN, NULL);
	err = steer(owner, glob, resume, &restarted, why);
	sites_settle(&restarted);
	/* The event that froze the buffer may be gone. */
	if (!glob.len)
		buffer_thaw(owner->buffer);
	return err;
}

static void reset(struct event *event, void *unused)
{
	event_reset(event);
}

int events_reset(struct owner *owner, struct span glob, struct refusal *why)
{
	if (!glob.len)
		buffer_overwritten(owner->buffer, true);
	return steer(owner, glob, reset, NULL, why);
}

/* A hit has stopped its event, and could not take the probes out itself. */
void events_settle_stopped(void)
{
	struct owner *owner;
	struct event *event;

	mutex_lock(&registry_lock);
	for_each_event(event, owner) {
		enum stop_reason stopped = READ_ONCE(event->hit.stopped);

		if (stopped)
			stop_sites(event);
		if (stopped == STOPPED_RUNAWAY)
			event_announce_loss(event);
	}
	sites_flush();
	registry_unlock();
}
