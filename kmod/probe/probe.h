/* SPDX-License-Identifier: GPL-2.0 */
/* Events and their sites, as the files in /proc and the boot list see them. All of it sleeps. */
#ifndef PROBES_PROBE_H
#define PROBES_PROBE_H

#include <linux/path.h>
#include <linux/xarray.h>

#include "../attach/attach.h"
#include "../attach/uprobe.h"
#include "../compile/compile.h"
#include "../symbols/symbols.h"
#include "../trace/trace.h"

#define MOST_EVENTS 32768
#define MOST_SITES 131072

/* Why hits are missing from a result. The first five count hits; the others, events or sites. */
enum loss_cause {
	LOSS_MISSED,
	LOSS_EVICTED,
	LOSS_DROPPED,
	LOSS_OVERFLOW,
	LOSS_UNREAD,
	LOSS_PAUSED,
	LOSS_SKIPPED,
	LOSS_INACTIVE,
	LOSS_CAUSES
};

struct losses {
	u64 counts[LOSS_CAUSES];
};

/* The shared list, or a session. */
struct owner {
	struct list_head link;
	struct list_head events;
	struct trace_buffer *buffer;
	struct follower *follower;
	struct losses of_removed; /* of events that have gone, and not yet reported */
	/* Counts the specs that match and are yet to be written, and may withdraw them. */
	unsigned int (*match_pending)(struct span group, struct span event, bool withdraw);
};

struct event {
	struct hit_event hit;
	struct owner *owner;
	struct list_head link;
	struct list_head sites, listing, marks, timings;
	struct hlist_node by_name;
	struct layout *layout; /* NULL while it has only sites that the helper skipped */
	struct schema *schema;
	struct table_part __percpu *tables[SPEC_MAX_ACTIONS]; /* one for each that is fed */
	struct hit_counters at_reset;
	/* Since the last reset: pauses and skips that have ended; what the trace's readers know. */
	unsigned int past_pauses, past_skips;
	struct losses reported;
	u64 charged; /* to the memory budget, for the layout and the tables */
	u64 serial;
	/* Only during a write. */
	struct list_head created, doomed;
	char group[SPEC_MAX_NAME + 1], name[SPEC_MAX_NAME + 1];
};

/* A program's file, pinned by the sites in it. */
struct user_file {
	struct kref users;
	struct list_head link;
	struct file *file;
	struct inode *inode; /* under an overlay, the real one */
	loff_t size;
	/* Only during its write: by offset, a hook, or as a value the semaphore of one to acquire. */
	struct xarray hooks;
	struct build_id build;
	int err; /* why it could not be opened */
	char name[];
};

struct place {
	/* A place in a module is found anew each time that loads. */
	char module_name[MODULE_NAME_LEN];
	char *symbol; /* NULL in a program */
	unsigned int nth;
	unsigned long offset; /* from the symbol, or in the file */
	struct build_id build; /* that it is bound to, if any */
	struct user_file *file;
	unsigned long semaphore;
	/* Set while the code is there. */
	struct module *module;
	unsigned long address, size; /* of the function */
};

enum site_state {
	SITE_PLACED,
	SITE_WAITING,
	SITE_SKIPPED
};

struct site {
	struct attachment attachment;
	struct attachment *entry; /* keeps values for a site inside a function */
	struct user_probe *user_probe; /* in a program; the attachments then have no tap */
	struct event *event;
	struct list_head link;
	struct list_head added; /* during a write */
	struct program *program; /* NULL if it can never be probed */
	struct link *links; /* one for each of the program's references */
	struct label *label;
	bool has_run; /* under that label */
	bool is_live; /* between site_go() and site_stop() */
	bool is_unchecked; /* nobody has made sure that an instruction starts there */
	bool uses_memo;
	unsigned int maxactive;
	u64 charged; /* to the memory budget */
	enum site_state state;
	struct place place;
	char *shown_place, *source, *note, *reason;
};

/* What /proc/probes shows for one accepted line. */
struct listed {
	struct list_head link;
	struct list_head added;
	const char *binding, *unbinding; /* "# build-id:" lines, behind text */
	char text[];
};

/* registry.c. Its lock is held for all of this header, but where it says not. */
extern struct mutex registry_lock;
extern struct owner shared_owner;
extern struct list_head owners;

#define for_each_event(event, owner)              \
	list_for_each_entry(owner, &owners, link) \
		list_for_each_entry(event, &(owner)->events, link)

/* Releases registry_lock, and then registers and unregisters the uprobes that changed under it. */
void registry_unlock(void);

/* These four take the lock themselves. */
int registry_init(void);
void registry_exit(void);
void owner_add(struct owner *owner, struct trace_buffer *buffer);
/* Removes its events. Afterwards no hit can reach its buffer. */
void owner_remove(struct owner *owner);

/* event.c */
/* Since the last reset. */
struct hit_counters event_counters(const struct event *event);
/* NULL unless it is paused. */
const char *event_get_pause_reason(const struct event *event);

/* steer.c: glob is "[GROUP/]EVENT", or empty for all of the owner's. */
int events_pause(struct owner *owner, struct span glob, struct refusal *why);
int events_resume(struct owner *owner, struct span glob, struct refusal *why);
int events_reset(struct owner *owner, struct span glob, struct refusal *why);

/* loss.c. A visitor returns false if it has no space for the report. */
typedef bool (*loss_visitor)(void *arg, const struct loss_report *report);

/* What is missing from one table, since the last reset. parts is NULL for a plain count. */
void table_visit_losses(const struct event *event, struct table_part __percpu *parts,
			loss_visitor visit, void *arg);
/* What is missing from the records that have not been consumed. */
void owner_peek_losses(struct owner *owner, loss_visitor visit, void *arg);
/* What readers have not been told yet. False if the visitor left some for the next call. */
bool owner_consume_losses(struct owner *owner, loss_visitor visit, void *arg);
/* For a new reader, who is to be told of the pauses and skips that still last. */
void owner_repeat_losses(struct owner *owner);

/* site.c */
const char *site_get_mechanism(const struct site *site);
void site_print_place(struct text *out, const struct site *site);
/* Why a site that is placed does not fire as it should, or NULL. */
const char *site_get_warning(const struct site *site);

/* listing.c: the shared events. */
void listing_print(struct text *out);

/* helper.c, without the lock. */
int helper_set_debuginfo(struct span path, struct refusal *why);
void helper_print_settings(struct text *out);

/* writer.c, without the lock. A writer keeps "# build-id:" and "# site:" lines between calls. */
#define APPLY_PATIENT 1 /* -EAGAIN and no report, if a file system that comes later may help */

struct writer *writer_open(struct owner *owner);
void writer_close(struct writer *writer);
/* Paths in specs are taken from the calling task's root and working folder. */
int writer_note_caller(struct writer *writer);
/* Once this is set, under the registry's lock, the writer changes nothing. */
void writer_heed(struct writer *writer, const bool *withdrawn);
/* All or none. A refusal is reported, and its -errno returned. */
int writer_apply(struct writer *writer, struct span lines, unsigned int flags);

/* refusals.c, without the lock. */
/* ERR_NO_MEMORY, with the state of the budget. */
int out_of_memory(struct refusal *why);
int refusals_report(const struct refusal *why, struct span line);
void refusals_print(struct text *out);
void refusals_clear(void);

#endif
