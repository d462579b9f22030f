// SPDX-License-Identifier: GPL-2.0
/* Owners, and finding events by their names and by what they were made from. */
#include <linux/hashtable.h>
#include <linux/random.h>
#include <linux/siphash.h>

#include "../hit/stack.h"
#include "private.h"

/*
 * A module's loading waits for this lock, so its holder must not wait for
 * anything that may load one or hang: no helper runs under it, and no file of a
 * real file system is opened or read.
 */
DEFINE_MUTEX(registry_lock);
LIST_HEAD(owners);
LIST_HEAD(hook_updates);
struct owner shared_owner;

static DEFINE_HASHTABLE(events_by_name, 10);
static DEFINE_HASHTABLE(marks, 11);
static u64 hash_secret;

void registry_unlock(void)
{
	LIST_HEAD(updates);

	attach_forget_settings();
	if (IS_ENABLED(CONFIG_UPROBES))
		user_hooks_move_updates(&hook_updates, &updates);
	mutex_unlock(&registry_lock);
	if (IS_ENABLED(CONFIG_UPROBES))
		user_hooks_update(&updates);
}

u64 hash_more(u64 hash, const void *bytes, size_t len)
{
	const siphash_key_t key = { { hash_secret, hash } };

	return siphash(bytes, len, &key);
}

static u64 name_hash(struct span name)
{
	return hash_more(0, name.p, name.len);
}

void registry_add(struct event *event)
{
	lockdep_assert_held(&registry_lock);
	list_add_tail(&event->link, &event->owner->events);
	hash_add(events_by_name, &event->by_name, name_hash(span_of(event->name)));
}

struct event *event_find(const struct owner *owner, struct span group, struct span name)
{
	struct event *event;

	hash_for_each_possible(events_by_name, event, by_name, name_hash(name))
		if (event->owner == owner && !event_is_doomed(event) &&
		    span_is(name, event->name) && span_is(group, event->group))
			return event;
	return NULL;
}

struct search {
	struct owner *owner;
	struct span group, name;
	void (*visit)(struct event *event, void *arg);
	void *arg;
	bool found;
};

static void offer(struct search *search, struct event *event)
{
	if (event->owner != search->owner || event_is_doomed(event) ||
	    !glob_matches(search->name, span_of(event->name)) ||
	    !glob_matches(search->group, span_of(event->group)))
		return;
	search->found = true;
	search->visit(event, search->arg);
}

int events_matching(struct owner *owner, struct span group, struct span name,
		    void (*visit)(struct event *event, void *arg), void *arg, struct refusal *why)
{
	struct search search = { owner, group, name, visit, arg };
	struct event *event;

	if (span_is_glob(name)) {
		list_for_each_entry(event, &owner->events, link)
			offer(&search, event);
	} else {
		hash_for_each_possible(events_by_name, event, by_name, name_hash(name))
			offer(&search, event);
	}
	if (search.found || (span_is(group, "*") && span_is(name, "*")))
		return 0;
	if (span_is(group, "*"))
		return refuse_span(why, ERR_NO_EVENT, name);
	return refusef(why, ERR_NO_EVENT, group.p, "%.*s/%.*s", SPAN_ARGS(group), SPAN_ARGS(name));
}

struct mark *mark_find(u64 key)
{
	struct mark *mark;

	hash_for_each_possible(marks, mark, by_key, key)
		if (mark->key == key && !event_is_doomed(mark->event))
			return mark;
	return NULL;
}

struct mark *mark_add(struct change *change, struct event *event, u64 key)
{
	struct mark *mark = kzalloc(sizeof(*mark), GFP_KERNEL);

	if (!mark)
		return NULL;
	mark->key = key;
	mark->event = event;
	hash_add(marks, &mark->by_key, key);
	list_add(&mark->link, &event->marks);
	list_add(&mark->added, &change->marks);
	return mark;
}

void mark_free(struct mark *mark)
{
	hash_del(&mark->by_key);
	list_del(&mark->link);
	kfree(mark);
}

void owner_add(struct owner *owner, struct trace_buffer *buffer)
{
	*owner = (struct owner){ .buffer = buffer };
	INIT_LIST_HEAD(&owner->events);
	mutex_lock(&registry_lock);
	list_add_tail(&owner->link, &owners);
	registry_unlock();
}

void owner_remove(struct owner *owner)
{
	struct change change;
	struct event *event;

	mutex_lock(&registry_lock);
	change_start(&change, owner);
	list_for_each_entry(event, &owner->events, link)
		change_doom(event, &change);
	/* No other owner's event can depend on these, so there is nothing to check. */
	change_commit(&change);
	follower_destroy(owner);
	list_del(&owner->link);
	registry_unlock();
}

static void __init find_trampoline(unsigned int which, const char *name)
{
	struct symbol_matches matches = {};
	struct symbol symbol;

	kernel_find_function(span_of(name), &matches);
	if (matches.count && symbol_at(matches.addresses[0], &symbol)) {
		stack_knowledge.trampolines[which].start = matches.addresses[0];
		stack_knowledge.trampolines[which].size = symbol.size;
	}
}

int __init registry_init(void)
{
	int err;

	hash_secret = get_random_u64();
	find_trampoline(0, "kretprobe_trampoline");
	find_trampoline(0, "__kretprobe_trampoline");
	find_trampoline(0, "arch_rethook_trampoline");
	find_trampoline(1, "return_to_handler");
	err = IS_ENABLED(CONFIG_UPROBES) ? user_hooks_init() : 0;
	if (err)
		return err;
	err = hit_init(events_settle_stopped);
	if (err)
		goto no_hits;
	err = helper_init();
	if (err)
		goto no_helper;
	err = notifier_init();
	if (err)
		goto no_notifier;
	owner_add(&shared_owner, shared_buffer);
	return 0;
no_notifier:
	helper_exit();
no_helper:
	hit_exit();
no_hits:
	if (IS_ENABLED(CONFIG_UPROBES))
		user_hooks_exit();
	return err;
}

void registry_exit(void)
{
	owner_remove(&shared_owner);
	notifier_exit();
	helper_exit();
	hit_exit();
	if (IS_ENABLED(CONFIG_UPROBES))
		user_hooks_exit();
	refusals_clear();
}
