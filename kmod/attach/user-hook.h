/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hook is one uprobe, on one version of a file's code. Registering and unregistering it read the
 * file and lock the processes that map it, and either can block for ever on a hung file system. So
 * under the registry's lock a hook is only activated or deactivated, which puts it on a list of
 * updates. The kernel is told when that lock has been released.
 */
#ifndef PROBES_ATTACH_USER_HOOK_H
#define PROBES_ATTACH_USER_HOOK_H

#include <linux/completion.h>
#include <linux/mutex.h>
#include <linux/refcount.h>
#include <linux/workqueue.h>

#include "../compat/uprobes.h"
#include "user-content.h"

struct user_hook {
	struct uprobe_handle handle;
	struct user_content content;
	unsigned long semaphore;
	refcount_t references;

	/* Changed under the registry's lock, and read by hits under RCU. See uprobe.c. */
	struct list_head handlers;
	unsigned int prefaulting_count, return_count, watching_count;

	/* A watch is a hook on a return address of the function at whose entry its owner is. */
	struct user_hook *owner;
	struct work_struct register_work;
	struct completion register_done;

	/* Under hooks_lock. */
	struct hlist_node by_location;
	struct list_head node, update_node, watch_node, watches;
	unsigned int active_count;
	bool is_retired; /* for good: its code was overwritten, or its owner was unregistered */
	unsigned long checks_requested, checks_done;
	struct work_struct check_work;

	struct mutex lock; /* held while the kernel is told; protects the rest */
	bool is_registered;
	int error; /* of the last registration */
	long unregistration; /* the sequence number of the last one */

	bool has_skipped_process; /* which mapped the file while it could not be verified */
};

/* Called for every hit of a hook; in uprobe.c. */
UPROBE_HANDLER(user_hook_handle_hit);

void user_hook_hold(struct user_hook *hook);
/* Adds change to the count of those who need it registered, and the hook to updates. */
void user_hook_activate(struct user_hook *hook, int change, struct list_head *updates);
/* False once its code has been seen to be overwritten. */
bool user_hook_is_intact(struct user_hook *hook);

/*
 * In a handler of owner. Makes sure that a watch is registered at this address of the current
 * process, and waits for that. False if there can be none.
 */
bool user_hook_watch(struct user_hook *owner, unsigned long address);

#endif
