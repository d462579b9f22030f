// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/hashtable.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "../arch/user-return.h"
#include "../hit/budget.h"
#include "uprobe.h"
#include "user-hook.h"

/* With the kernel's struct uprobe. */
#define HOOK_CHARGE (sizeof(struct user_hook) + SZ_512)
/* A process that maps the file waits this long for it to be read. */
#define CHECK_TIMEOUT (10 * HZ)
/* This also ends a deadlock: a registration that fails waits for the handler that waits for it. */
#define WATCH_TIMEOUT (3 * HZ)

static DEFINE_SPINLOCK(hooks_lock);
static DEFINE_HASHTABLE(hooks_by_location, 9);
static LIST_HEAD(all_hooks);
static DECLARE_WAIT_QUEUE_HEAD(check_waiters);
static struct workqueue_struct *hook_workqueue;
/* No handler runs any more for the unregistrations up to the second number. */
static atomic_long_t last_unregistration, synchronized_unregistration;

#define for_each_hook_at(hook, at_inode, at_offset)                     \
	hash_for_each_possible(hooks_by_location, hook, by_location,    \
			       (unsigned long)(at_inode) + (at_offset)) \
		if (hook->content.inode == (at_inode) && hook->content.offset == (at_offset))

void user_hook_hold(struct user_hook *hook)
{
	refcount_inc(&hook->references);
}

/* The last reference goes only after an update has unregistered it. fput() defers its I/O. */
void user_hook_put(struct user_hook *hook)
{
	while (hook && refcount_dec_and_lock(&hook->references, &hooks_lock)) {
		struct user_hook *owner = hook->owner;

		hash_del(&hook->by_location);
		list_del(&hook->node);
		spin_unlock(&hooks_lock);
		fput(hook->content.file);
		kfree(hook);
		budget_uncharge(HOOK_CHARGE);
		hook = owner;
	}
}

static void check_content(struct work_struct *work)
{
	struct user_hook *hook = container_of(work, struct user_hook, check_work);
	unsigned long requested;

	spin_lock(&hooks_lock);
	requested = hook->checks_requested;
	spin_unlock(&hooks_lock);
	user_content_verify(&hook->content);
	WRITE_ONCE(hook->checks_done, requested);
	wake_up_all(&check_waiters);
	user_hook_put(hook);
}

/* The caller holds a reference, or is a callback of the registered hook. */
static void queue_hook_work(struct user_hook *hook, struct work_struct *work)
{
	user_hook_hold(hook);
	if (!queue_work(hook_workqueue, work))
		refcount_dec(&hook->references);
}

/* A worker reads the file, since the caller may hold mmap_lock or must not wait for ever. */
static bool verify_content(struct user_hook *hook, long timeout)
{
	unsigned long request;

	if (!user_content_needs_verifying(&hook->content))
		return true;
	spin_lock(&hooks_lock);
	request = ++hook->checks_requested;
	spin_unlock(&hooks_lock);
	queue_hook_work(hook, &hook->check_work);
	return wait_event_timeout(check_waiters,
				  (long)(READ_ONCE(hook->checks_done) - request) >= 0, timeout);
}

/* Puts previous, and returns the next hook with a reference. */
static struct user_hook *get_next_hook(struct user_hook *previous)
{
	struct list_head *next;
	struct user_hook *hook = NULL;

	spin_lock(&hooks_lock);
	next = previous ? previous->node.next : all_hooks.next;
	if (next != &all_hooks) {
		hook = list_entry(next, struct user_hook, node);
		user_hook_hold(hook);
	}
	spin_unlock(&hooks_lock);
	user_hook_put(previous);
	return hook;
}

void user_hooks_verify(const struct inode *inode)
{
	long timeout = inode ? CHECK_TIMEOUT : HZ;
	struct user_hook *hook = NULL;

	while ((hook = get_next_hook(hook))) {
		/* After one timeout the others are only started. */
		if (!hook->owner && (!inode || hook->content.inode == inode) &&
		    !verify_content(hook, timeout))
			timeout = 0;
		cond_resched();
	}
}

bool user_hook_is_intact(struct user_hook *hook)
{
	return !READ_ONCE(hook->is_retired) && user_content_is_intact(&hook->content);
}

/* The kernel asks before it sets a breakpoint in a process, with that process's mmap_lock held. */
static bool may_set_breakpoint(struct uprobe_consumer *consumer, UPROBE_FILTER_MM)
{
	struct user_hook *hook = container_of(consumer, struct user_hook, handle.consumer);

	if (verify_content(hook, CHECK_TIMEOUT))
		return user_content_is_intact(&hook->content);
	WRITE_ONCE(hook->has_skipped_process, true);
	return false;
}

static bool is_needed(struct user_hook *hook)
{
	bool result;

	spin_lock(&hooks_lock);
	result = hook->active_count && !hook->is_retired;
	spin_unlock(&hooks_lock);
	return result;
}

/* One grace period serves all the unregistrations before it. */
static void wait_for_handlers(const struct user_hook *hook)
{
	long last = atomic_long_read(&last_unregistration);

	lockdep_assert_held(&hook->lock);
	if (hook->unregistration <= atomic_long_read(&synchronized_unregistration))
		return;
	uprobe_unregister_sync();
	atomic_long_set(&synchronized_unregistration, last);
}

static void tell_kernel(struct user_hook *hook, bool waits)
{
	mutex_lock(&hook->lock);
	if (!is_needed(hook)) {
		if (hook->is_registered) {
			uprobe_remove(&hook->handle);
			hook->unregistration = atomic_long_inc_return(&last_unregistration);
		}
		WRITE_ONCE(hook->is_registered, false);
		WRITE_ONCE(hook->error, 0);
	} else if (!hook->is_registered && !hook->error) {
		wait_for_handlers(hook);
		WRITE_ONCE(hook->error, uprobe_add(&hook->handle, hook->semaphore));
		WRITE_ONCE(hook->is_registered, !hook->error);
	}
	if (waits)
		wait_for_handlers(hook);
	mutex_unlock(&hook->lock);
}

/* Retires the hooks at the same location on other code. Returns one that is still registered. */
static struct user_hook *retire_outdated(const struct user_hook *hook)
{
	struct user_hook *other, *registered = NULL;

	spin_lock(&hooks_lock);
	for_each_hook_at(other, hook->content.inode, hook->content.offset) {
		if (other->content.fingerprint == hook->content.fingerprint)
			continue;
		WRITE_ONCE(other->is_retired, true);
		if (!registered && READ_ONCE(other->is_registered))
			registered = other;
	}
	if (registered)
		user_hook_hold(registered);
	spin_unlock(&hooks_lock);
	return registered;
}

/* The kernel would step over the old code's instruction for as long as the old uprobe exists. */
static void update_hook(struct user_hook *hook)
{
	struct user_hook *outdated;

	while (is_needed(hook) && user_content_is_intact(&hook->content) &&
	       (outdated = retire_outdated(hook))) {
		tell_kernel(outdated, true);
		user_hook_put(outdated);
	}
	tell_kernel(hook, false);
}

static void add_update(struct user_hook *hook, struct list_head *updates)
{
	lockdep_assert_held(&hooks_lock);
	/* Else it is on another task's list, and that task will see its new state. */
	if (list_empty(&hook->update_node)) {
		user_hook_hold(hook);
		list_add_tail(&hook->update_node, updates);
	}
}

void user_hook_activate(struct user_hook *hook, int change, struct list_head *updates)
{
	spin_lock(&hooks_lock);
	hook->active_count += change;
	add_update(hook, updates);
	spin_unlock(&hooks_lock);
}

/* When no handler of the owner can add one. */
static void retire_watches(struct user_hook *owner, struct list_head *updates)
{
	struct user_hook *watch, *next;

	spin_lock(&hooks_lock);
	list_for_each_entry_safe(watch, next, &owner->watches, watch_node) {
		list_del_init(&watch->watch_node);
		WRITE_ONCE(watch->is_retired, true);
		add_update(watch, updates);
		/* The owner's reference; the list of updates has another. */
		refcount_dec(&watch->references);
	}
	spin_unlock(&hooks_lock);
}

void user_hooks_update(struct list_head *updates)
{
	struct user_hook *hook, *next;
	LIST_HEAD(watches);

	while (!list_empty(updates)) {
		/* All of them first, so that they share one grace period. */
		list_for_each_entry(hook, updates, update_node) {
			update_hook(hook);
			cond_resched();
		}
		list_for_each_entry_safe(hook, next, updates, update_node) {
			spin_lock(&hooks_lock);
			list_del_init(&hook->update_node);
			spin_unlock(&hooks_lock);
			/* Another task may have changed it while it was on our list. */
			update_hook(hook);
			mutex_lock(&hook->lock);
			wait_for_handlers(hook);
			if (!hook->is_registered)
				retire_watches(hook, &watches);
			mutex_unlock(&hook->lock);
			user_hook_put(hook);
		}
		user_hooks_move_updates(&watches, updates);
	}
}

/* Other tasks test whether a node is on any list. */
void user_hooks_move_updates(struct list_head *from, struct list_head *to)
{
	spin_lock(&hooks_lock);
	list_splice_init(from, to);
	spin_unlock(&hooks_lock);
}

static void register_watch(struct work_struct *work)
{
	struct user_hook *watch = container_of(work, struct user_hook, register_work);

	update_hook(watch);
	complete_all(&watch->register_done);
	user_hook_put(watch);
}

static void init_hook(struct user_hook *hook, unsigned long semaphore, struct user_hook *owner)
{
	hook->handle.inode = hook->content.inode;
	hook->handle.offset = hook->content.offset;
	hook->handle.consumer.handler = user_hook_handle_hit;
	hook->handle.consumer.filter = may_set_breakpoint;
	hook->semaphore = semaphore;
	hook->owner = owner;
	refcount_set(&hook->references, 1);
	INIT_LIST_HEAD(&hook->handlers);
	INIT_LIST_HEAD(&hook->update_node);
	INIT_LIST_HEAD(&hook->watch_node);
	INIT_LIST_HEAD(&hook->watches);
	INIT_WORK(&hook->check_work, check_content);
	INIT_WORK(&hook->register_work, register_watch);
	init_completion(&hook->register_done);
	mutex_init(&hook->lock);
}

/* Returns a hook like this one with a reference; or else makes this one known, and returns it. */
static struct user_hook *find_or_insert(struct user_hook *hook)
{
	const struct user_content *content = &hook->content;
	struct user_hook *other;

	lockdep_assert_held(&hooks_lock);
	for_each_hook_at(other, content->inode, content->offset) {
		if (other->content.fingerprint == content->fingerprint && !other->is_retired &&
		    other->semaphore == hook->semaphore && other->owner == hook->owner) {
			user_hook_hold(other);
			return other;
		}
	}
	get_file(content->file);
	if (hook->owner)
		user_hook_hold(hook->owner);
	hash_add(hooks_by_location, &hook->by_location,
		 (unsigned long)content->inode + content->offset);
	list_add_tail(&hook->node, &all_hooks);
	return hook;
}

static struct user_hook *get_hook(struct file *file, struct inode *inode, unsigned long offset,
				  unsigned long semaphore, struct user_hook *owner)
{
	struct user_hook *hook, *result;
	int err;

	if (!budget_charge(HOOK_CHARGE))
		return ERR_PTR(-ENOMEM);
	hook = kzalloc(sizeof(*hook), GFP_KERNEL);
	err = hook ? user_content_init(&hook->content, file, inode, offset) : -ENOMEM;
	result = ERR_PTR(err);
	if (!err) {
		init_hook(hook, semaphore, owner);
		spin_lock(&hooks_lock);
		result = find_or_insert(hook);
		spin_unlock(&hooks_lock);
	}
	if (result != hook) {
		kfree(hook);
		budget_uncharge(HOOK_CHARGE);
	}
	return result;
}

struct user_hook *user_hook_acquire(struct file *file, struct inode *inode, unsigned long offset,
				    unsigned long semaphore)
{
	struct user_hook *hook = get_hook(file, inode, offset, semaphore, NULL);

	if (IS_ERR(hook))
		return hook;
	spin_lock(&hooks_lock);
	hook->active_count++;
	spin_unlock(&hooks_lock);
	update_hook(hook);
	return hook;
}

void user_hook_release(struct user_hook *hook, struct list_head *updates)
{
	user_hook_activate(hook, -1, updates);
	user_hook_put(hook);
}

/* The owner's list of watches holds the result for as long as a handler of the owner runs. */
static struct user_hook *find_watch(const struct user_hook *owner, const struct inode *inode,
				    unsigned long offset)
{
	struct user_hook *watch, *found = NULL;

	spin_lock(&hooks_lock);
	for_each_hook_at(watch, inode, offset) {
		if (watch->owner == owner && !list_empty(&watch->watch_node) &&
		    user_hook_is_intact(watch))
			found = watch;
	}
	spin_unlock(&hooks_lock);
	return found;
}

/* A worker registers it: a handler holds locks of the kernel's that a registration takes. */
static struct user_hook *add_watch(struct user_hook *owner, struct file *file, unsigned long offset)
{
	struct user_hook *watch = get_hook(file, file_inode(file), offset, 0, owner);
	bool is_new;

	if (IS_ERR(watch))
		return NULL;
	spin_lock(&hooks_lock);
	is_new = list_empty(&watch->watch_node);
	if (is_new) {
		list_add(&watch->watch_node, &owner->watches);
		/* One that is not safe stays too, so that the file is not read at each call. */
		watch->active_count =
			arch_user_can_watch(watch->content.code + CONTENT_CODE_MARGIN);
	}
	spin_unlock(&hooks_lock);
	if (is_new)
		queue_hook_work(watch, &watch->register_work);
	else /* The owner's list has another reference. */
		refcount_dec(&watch->references);
	return watch;
}

/* The file whose code is mapped at the address, for fput(); NULL if a uprobe cannot go there. */
static struct file *get_mapped_file(unsigned long address, unsigned long *offset)
{
	struct vm_area_struct *area;
	struct file *file = NULL;

	mmap_read_lock(current->mm);
	area = find_vma(current->mm, address);
	if (area && area->vm_start <= address && area->vm_file &&
	    S_ISREG(file_inode(area->vm_file)->i_mode) &&
	    (area->vm_flags & (VM_EXEC | VM_WRITE | VM_MAYSHARE | VM_HUGETLB)) == VM_EXEC) {
		file = get_file(area->vm_file);
		*offset = address - area->vm_start + (area->vm_pgoff << PAGE_SHIFT);
	}
	mmap_read_unlock(current->mm);
	return file;
}

bool user_hook_watch(struct user_hook *owner, unsigned long address)
{
	struct user_hook *watch;
	unsigned long offset;
	struct file *file;

	/* On arm, an odd address is in Thumb code. */
	file = address % ARCH_USER_INSTRUCTION_ALIGN ? NULL : get_mapped_file(address, &offset);
	if (!file)
		return false;
	watch = find_watch(owner, file_inode(file), offset) ?: add_watch(owner, file, offset);
	fput(file);
	return watch &&
	       wait_for_completion_killable_timeout(&watch->register_done, WATCH_TIMEOUT) > 0 &&
	       READ_ONCE(watch->is_registered) && !READ_ONCE(watch->has_skipped_process);
}

int __init user_hooks_init(void)
{
	hook_workqueue = alloc_workqueue("probes_uprobes", WQ_UNBOUND, 0);
	return hook_workqueue ? 0 : -ENOMEM;
}

void user_hooks_exit(void)
{
	destroy_workqueue(hook_workqueue);
}
