/* SPDX-License-Identifier: GPL-2.0 */
/* The life of events and sites, shared by the files of this folder. */
#ifndef PROBES_PROBE_PRIVATE_H
#define PROBES_PROBE_PRIVATE_H

#include <linux/slab.h>

#include "probe.h"

/* What one write does to the registry. Nothing of it shows to a hit before it is committed. */
struct change {
	struct owner *owner;
	struct list_head events, sites, listing, marks; /* that it has added */
	struct list_head doomed;
	bool lacks_hooks; /* so it is to be undone, and made again when they have been acquired */
};

/* Says that an event has had some spec, or has some site, by a hash of it. */
struct mark {
	struct hlist_node by_key;
	struct list_head link, added;
	struct event *event;
	u64 key;
	u64 version; /* of what a spec resolved to; or the run of "# site:" lines that had a site */
	bool is_spec;
};

/* What a reference of a site's program stands for. */
struct link {
	struct build_id build; /* that a symbol's module must have, if any */
	char module_name[MODULE_NAME_LEN]; /* where a symbol was found */
	unsigned long address;
	bool is_settled; /* the symbol is the kernel's, and stays */
	struct timing *timing;
	struct list_head user; /* in that */
	struct site *site;
};

/* An empty span gives NULL too. */
static inline char *span_duplicate(struct span s)
{
	return s.len ? kmemdup_nul(s.p, s.len, GFP_KERNEL) : NULL;
}

static inline bool event_is_doomed(const struct event *event)
{
	return !list_empty(&event->doomed);
}

/* registry.c. Lookups pass over what is doomed. */
extern struct list_head hook_updates; /* for registry_unlock() */
void registry_add(struct event *event);
struct event *event_find(const struct owner *owner, struct span group, struct span name);
/* Refuses if there is none, unless the glob is "*". */
int events_matching(struct owner *owner, struct span group, struct span name,
		    void (*visit)(struct event *event, void *arg), void *arg, struct refusal *why);
u64 hash_more(u64 hash, const void *bytes, size_t len);
struct mark *mark_find(u64 key);
struct mark *mark_add(struct change *change, struct event *event, u64 key);
void mark_free(struct mark *mark);

/* change.c */
void change_start(struct change *change, struct owner *owner);
void change_doom(struct event *event, void *change);
/* Does all that can still fail. If it does, the change has been undone. */
int change_check(struct change *change, struct refusal *why);
void change_commit(struct change *change);
void change_undo(struct change *change);

/* event.c */
struct event *event_create(struct change *change, struct span group, struct span name,
			   struct refusal *why);
/* Takes it as the event's own, or refuses if that is another. */
int event_agree(struct event *event, const struct layout *layout, struct refusal *why);
void event_reset(struct event *event);
/* Tells the sites that fire of a change in what the event does. */
void event_refresh(struct event *event);
/* When its sites have been freed. */
void event_free(struct event *event);

/* loss.c */
/* Wakes the readers of its records, after a pause or a skip. */
void event_announce_loss(const struct event *event);
/* Before it is resumed. */
void event_end_pause(struct event *event);
/* Before it is removed. */
void event_hand_over_losses(const struct event *event);

/* site.c */
struct site *site_create(struct change *change, struct event *event, struct refusal *why);
/* Charges its program and its return instances. return_count is that of the whole write. */
int site_charge(struct site *site, unsigned int return_count, struct refusal *why);
/* Finds its code and attaches it, idle, or leaves it waiting. attach_flush() comes next. */
int site_start(struct site *site, struct refusal *why);
/* The same for a site that stays whatever happens. sites_settle() comes next. */
void site_restart(struct site *site, struct list_head *restarted);
void site_go(struct site *site);
void site_stop(struct site *site);
/* Its code has gone. */
void site_wait(struct site *site);
void site_skip(struct site *site, const struct refusal *why);
/* After site_stop() and attach_flush(). */
void site_free(struct site *site);
/* attach_flush(), for programs' sites too. */
int sites_flush(void);
/* Keeps the store of hit/memo.h allocated for as long as the site exists. */
int site_use_memo(struct site *site);
/* Frees that store if no site uses it. */
void sites_release_unused(void);
/* Lets them fire. What the kernel refuses now is skipped. */
void sites_settle(struct list_head *restarted);

/* place.c: in the kernel and its modules. */
int place_at_address(struct place *place, unsigned long address, struct refusal *why);
int place_at_point(struct place *place, const struct spec_point *point, struct refusal *why);
/* Sets its address, which stays 0 while its module is away. */
int place_find(struct place *place, struct refusal *why);
/* Refuses what is unsafe, and else gives the function's ftrace site, or 0. */
int place_check(const struct place *place, unsigned long *ftrace_site, struct refusal *why);
bool place_is_entry(const struct place *place);
int check_build(const struct build_id *wanted, const struct module *module, struct refusal *why);
void place_release(struct place *place);

/* link.c */
int link_events(struct site *site, struct refusal *why);
/* Says where symbols are now. With why it refuses one that should be there and is not. */
int link_symbols(struct site *site, struct refusal *why);
bool links_to(const struct site *site, const struct module *module);
void unlink_events(struct site *site);
/* An event that stays and times itself against this one, or NULL. */
struct event *event_timed_by(const struct event *event);
void event_free_timings(struct event *event);

/* notifier.c */
int notifier_init(void);
void notifier_exit(void);

/* steer.c */
void events_settle_stopped(void);

/* follow.c */
int follower_create(struct owner *owner, struct refusal *why);
void follower_add(struct owner *owner, pid_t root);
void follower_destroy(struct owner *owner);
unsigned long *follower_processes(const struct follower *follower);

/* user-file.c */
struct folders {
	struct path root, cwd;
	char *cwd_name; /* NULL if it has none */
};

int folders_take(struct folders *folders);
void folders_release(struct folders *folders);
/* Without the lock, since opening a file may load a module. Only -ENOMEM is told at once. */
int user_file_open(struct list_head *files, const struct folders *folders, struct span path);
int place_in_file(struct place *place, struct list_head *files, const struct folders *folders,
		  const struct spec_point *point, struct refusal *why);
/* Whether its path now leads to another file. */
bool user_file_is_replaced(const struct user_file *file);
void user_file_put(struct user_file *file);

/* user-site.c */
/* Gives it its handlers, or sets lacks_hooks. exits is NULL if they are not known. */
int user_site_create(struct change *change, struct site *site, const char *exits,
		     struct refusal *why);
int user_site_attach(struct site *site, struct refusal *why);
void user_site_free(struct site *site);
/* Whether the code of one of its sites has been overwritten. */
bool event_is_outdated(const struct event *event);
/* These two are for one write, and without the lock. */
int user_file_acquire_hooks(struct user_file *file, struct refusal *why);
void user_file_release_hooks(struct user_file *file, struct list_head *updates);

/* helper.c, without the lock. One run of probectl, for the specs of one write. */
struct query {
	struct file *questions;
	loff_t size;
	char *answer;
	struct span unread;
	unsigned int next;
	bool failed;
	struct refusal failure;
};

int helper_init(void);
void helper_exit(void);
int query_add(struct query *query, struct span line);
/* With folders it runs in the writer's place. It may set failed. */
void query_run(struct query *query, const struct folders *folders);
void query_release(struct query *query);

#endif
