/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Probes in user programs. Without CONFIG_UPROBES none of this is built, and the callers test for
 * that with IS_ENABLED().
 */
#ifndef PROBES_ATTACH_UPROBE_H
#define PROBES_ATTACH_UPROBE_H

#include <linux/fs.h>

#include "../hit/hit.h"

struct user_hook;

enum user_role {
	USER_HIT, /* the site's own instruction */
	/* Of a return probe. */
	USER_ENTRY,
	USER_RETURN, /* a return instruction */
	USER_JUMP /* a jump that may leave the function */
};

/* What one site does at one hook. */
struct user_handler {
	struct list_head node;
	struct user_hook *hook;
	struct hit_site *site;
	enum user_role role;
	bool has_jumps; /* the site has a USER_JUMP */
	long entry_distance; /* its offset in the file, less that of the function's entry */
};

struct user_probe {
	bool is_attached;
	unsigned int count;
	struct user_handler handlers[];
};

/* user-hook.c. The registry's lock must not be held, since these can wait for I/O. */
int user_hooks_init(void);
void user_hooks_exit(void);
/* Returns the hook, or an ERR_PTR(). It has been registered, unless that set its error. */
struct user_hook *user_hook_acquire(struct file *file, struct inode *inode, unsigned long offset,
				    unsigned long semaphore);
void user_hook_release(struct user_hook *hook, struct list_head *updates);
/* Registers or unregisters each hook on the list as it is needed, and empties the list. */
void user_hooks_update(struct list_head *updates);
/* Compares the hooks of the inode, or with NULL all, with their files. It has a timeout. */
void user_hooks_verify(const struct inode *inode);

/* These two do no I/O. */
void user_hook_put(struct user_hook *hook);
void user_hooks_move_updates(struct list_head *from, struct list_head *to);

/* uprobe.c, under the registry's lock. The caller passes updates to user_hooks_update() later. */
/* The handler takes a reference. -EINVAL if the hook has another semaphore. */
int user_handler_set_hook(struct user_handler *handler, struct user_hook *hook,
			  unsigned long semaphore);
/* Returns 0, or the error with which one of its hooks failed to register. */
int user_probe_attach(struct user_probe *probe, struct list_head *updates);
/* It must be neither freed nor attached until after hit_synchronize(). */
void user_probe_detach(struct user_probe *probe, struct list_head *updates);
bool user_probe_is_intact(const struct user_probe *probe);
/* Why it may not fire though its code is intact, or NULL. */
const char *user_probe_get_warning(const struct user_probe *probe);

#endif
