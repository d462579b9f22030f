// SPDX-License-Identifier: GPL-2.0
/*
 * The processes that a session follows: a bit for each. A probe of our own sees
 * each new task, so a child stays followed when its parent has gone.
 */
#include <linux/sched/signal.h>

#include "../hit/budget.h"
#include "private.h"

#define FOLLOWED_SIZE (BITS_TO_LONGS(PID_MAX_LIMIT) * sizeof(long))

struct follower {
	struct attachment forks;
	struct hit_event hit;
	bool has_any;
};

unsigned long *follower_processes(const struct follower *follower)
{
	return follower && follower->has_any ? follower->hit.followed : NULL;
}

static int watch_forks(struct follower *follower, struct refusal *why)
{
	struct spec_point point = { .function = span_of("wake_up_new_task") };
	struct attach_place where = { .registers = 0 };
	struct place place = {};
	int err;

	follower->forks.hit.first = &step_note_child;
	follower->forks.hit.event = &follower->hit;
	follower->forks.hit.counters = follower->hit.counters;
	err = place_at_point(&place, &point, why);
	where.address = place.address;
	where.symbol_end = place.address + place.size;
	err = err ?: place_check(&place, &where.ftrace_site, why);
	place_release(&place);
	err = err ?: attach(&follower->forks, &where, why);
	if (!err && attach_flush())
		err = refusef(why, ERR_KERNEL_REFUSED, NULL, "on %s", point.function.p);
	return err;
}

int follower_create(struct owner *owner, struct refusal *why)
{
	struct follower *follower;
	int err;

	if (owner->follower)
		return 0;
	follower = kzalloc(sizeof(*follower), GFP_KERNEL);
	if (!follower || !budget_charge(FOLLOWED_SIZE)) {
		kfree(follower);
		return out_of_memory(why);
	}
	owner->follower = follower;
	follower->hit.counters = alloc_percpu(struct hit_counters);
	follower->hit.followed = alloc_if_available(FOLLOWED_SIZE);
	if (follower->hit.counters && follower->hit.followed)
		err = watch_forks(follower, why);
	else
		err = out_of_memory(why);
	if (err)
		follower_destroy(owner);
	return err;
}

static bool descends_from(struct task_struct *task, pid_t root)
{
	for (; task->pid; task = rcu_dereference(task->real_parent))
		if (task->tgid == root)
			return true;
	return false;
}

void follower_add(struct owner *owner, pid_t root)
{
	struct follower *follower = owner->follower;
	struct task_struct *task;
	struct event *event;

	/* First, so that a child born during the walk is seen one way or the other. */
	set_bit(root, follower->hit.followed);
	rcu_read_lock();
	for_each_process(task)
		if (descends_from(task, root))
			set_bit(task->tgid, follower->hit.followed);
	rcu_read_unlock();
	follower->has_any = true;
	list_for_each_entry(event, &owner->events, link)
		event_refresh(event);
}

/* No event uses it any more, or none has yet. */
void follower_destroy(struct owner *owner)
{
	struct follower *follower = owner->follower;

	if (!follower)
		return;
	detach(&follower->forks);
	attach_flush();
	kvfree(follower->hit.followed);
	budget_uncharge(FOLLOWED_SIZE);
	free_percpu(follower->hit.counters);
	kfree(follower);
	owner->follower = NULL;
}
