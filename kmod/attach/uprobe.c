// SPDX-License-Identifier: GPL-2.0
/*
 * The handlers of user programs' sites.
 *
 * A return is not probed with the kernel's uretprobe. That replaces the return address, which kills
 * a program that throws an exception past the function, or switches stacks inside it. Instead there
 * is a hook on each return instruction. A call that leaves by a tail call is seen at its return
 * address, where a hook is added (a watch) when the function is first entered from there.
 *
 * A hit may sleep, for instance on a page of a hung file system. It holds no site meanwhile: the
 * handlers are only read with preemption off, so that removing a site never waits for I/O.
 */
#include <linux/mm.h>
#include <linux/rculist.h>

#include "../arch/user-return.h"
#include "../hit/enter.h"
#include "uprobe.h"
#include "user-hook.h"

#define PREFAULT_PAGES_MAX 32

/* What a hit has found out before it looks at the handlers. */
struct user_hit {
	struct pt_regs *regs;
	const struct pt_regs *returned; /* as they are after a return instruction; or NULL */
	unsigned long watched; /* at an entry: the return address, if it has a watch */
};

#define for_each_handler(handler, hook) \
	list_for_each_entry_lockless(handler, &(hook)->handlers, node)

static __always_inline struct hit_source get_plain_source(struct pt_regs *regs)
{
	return (struct hit_source){ .regs = regs, .address = instruction_pointer(regs) };
}

static struct hit_source get_return_source(const struct pt_regs *returned, unsigned long function)
{
	return (struct hit_source){
		.regs = returned,
		.address = function,
		.caller = instruction_pointer((struct pt_regs *)returned),
	};
}

/* False if the handler fetches no values at this hit. */
static bool get_source(const struct user_handler *handler, const struct user_hit *hit,
		       struct hit_source *source)
{
	*source = get_plain_source(hit->regs);
	if (handler->role != USER_RETURN)
		return handler->role == USER_HIT ||
		       (handler->role == USER_ENTRY && handler->site->entry_words);
	if (hit->returned)
		*source = get_return_source(hit->returned,
					    source->address - handler->entry_distance);
	return hit->returned;
}

static bool fault_in_page(unsigned long address)
{
	struct page *page;

	if (!address || get_user_pages_fast(address, 1, 0, &page) != 1)
		return false;
	put_page(page);
	return true;
}

/* With preemption off. NULL if the hook has no more than index handlers. */
static struct user_handler *get_handler(struct user_hook *hook, unsigned int index)
{
	struct user_handler *handler;

	for_each_handler(handler, hook)
		if (!index--)
			return handler;
	return NULL;
}

/* The hit itself cannot sleep, and a string constant is often in a page that was never touched. */
static void fault_in_pages(struct user_hook *hook, const struct user_hit *hit)
{
	unsigned int index = 0, pages = 0;
	struct user_handler *handler;

	do {
		struct hit_source source;
		unsigned long address = 0;

		preempt_disable();
		handler = get_handler(hook, index);
		if (handler && handler->site->reads_memory && get_source(handler, hit, &source))
			address = hit_wanted_page(handler->site, &source,
						  handler->role == USER_ENTRY);
		preempt_enable();
		if (!fault_in_page(address) || ++pages == PREFAULT_PAGES_MAX) {
			index++;
			pages = 0;
		}
	} while (handler);
}

static noinline void run_return_handler(struct user_handler *handler, const struct user_hit *hit)
{
	unsigned long frame = arch_entry_frame(hit->regs);
	struct hit_site *site = handler->site;
	struct hit_source source;
	bool has_source = get_source(handler, hit, &source);

	if (handler->role == USER_JUMP) {
		user_call_jump(site, frame);
	} else if (handler->role == USER_ENTRY) {
		if (handler->has_jumps)
			user_call_enter(site, frame, source.address, hit->watched);
		if (has_source)
			hit_keep_entry(site, &source);
	} else if (has_source) {
		if (handler->has_jumps)
			user_call_end(site, register_at(hit->returned, ARCH_STACK_POINTER), 0);
		hit_from(site, &source);
	} else {
		hit_miss(site);
	}
}

static __always_inline void run_handlers(struct user_hook *hook, const struct user_hit *hit)
{
	struct hit_source source = get_plain_source(hit->regs);
	struct user_handler *handler;

	preempt_disable();
	for_each_handler(handler, hook) {
		if (likely(handler->role == USER_HIT))
			hit_from(handler->site, &source);
		else
			run_return_handler(handler, hit);
	}
	preempt_enable();
}

static unsigned long watch_return_address(struct user_hook *hook, struct pt_regs *regs)
{
	unsigned long address;

	if (arch_caller_is_on_stack(regs, &address) && !read_user_word(address, &address))
		return 0;
	address = arch_user_code_address(address);
	return user_hook_watch(hook, address) ? address : 0;
}

static noinline void prepare_and_run_handlers(struct user_hook *hook, struct pt_regs *regs)
{
	struct user_hit hit = { regs };
	struct pt_regs returned;

	if (READ_ONCE(hook->return_count)) {
		returned = *regs;
		if (arch_user_emulate_return(hook->content.code + CONTENT_CODE_MARGIN, &returned))
			hit.returned = &returned;
	}
	if (READ_ONCE(hook->watching_count))
		hit.watched = watch_return_address(hook, regs);
	if (READ_ONCE(hook->prefaulting_count))
		fault_in_pages(hook, &hit);
	run_handlers(hook, &hit);
}

/* Each round finds a page that the record of one of the owner's sites needs, or makes the record. */
static noinline void handle_watch(struct user_hook *owner, struct pt_regs *regs)
{
	unsigned long frame = register_at(regs, ARCH_STACK_POINTER), function = 0;
	unsigned long return_address = arch_user_has_returned(regs) ? instruction_pointer(regs) : 0;
	struct user_handler *handler, *previous = NULL;
	unsigned int index = 0, pages = 0;

	do {
		unsigned long address = 0;

		preempt_disable();
		handler = get_handler(owner, index);
		if (handler != previous)
			function = handler && handler->role == USER_ENTRY && handler->has_jumps ?
					   user_call_end(handler->site, frame, return_address) :
					   0;
		previous = handler;
		if (handler && function) {
			struct hit_source source = get_return_source(regs, function);

			if (handler->site->reads_memory && pages < PREFAULT_PAGES_MAX)
				address = hit_wanted_page(handler->site, &source, false);
			if (!address)
				hit_from(handler->site, &source);
		}
		preempt_enable();
		if (address) {
			pages = fault_in_page(address) ? pages + 1 : PREFAULT_PAGES_MAX;
		} else {
			index++;
			pages = 0;
		}
	} while (handler);
}

UPROBE_HANDLER(user_hook_handle_hit)
{
	struct user_hook *hook = container_of(consumer, struct user_hook, handle.consumer);

	if (unlikely(hook->owner))
		handle_watch(hook->owner, regs);
	else if (READ_ONCE(hook->prefaulting_count) | READ_ONCE(hook->return_count) |
		 READ_ONCE(hook->watching_count))
		prepare_and_run_handlers(hook, regs);
	else
		run_handlers(hook, &(struct user_hit){ regs });
	return 0;
}

int user_handler_set_hook(struct user_handler *handler, struct user_hook *hook,
			  unsigned long semaphore)
{
	/* The kernel would refuse a second one too. */
	if (hook->semaphore != semaphore)
		return -EINVAL;
	user_hook_hold(hook);
	handler->hook = hook;
	return 0;
}

static void count_handler(const struct user_handler *handler, int change, struct list_head *updates)
{
	struct user_hook *hook = handler->hook;

	if (handler->site->reads_memory && handler->role != USER_JUMP)
		WRITE_ONCE(hook->prefaulting_count, hook->prefaulting_count + change);
	if (handler->role == USER_RETURN)
		WRITE_ONCE(hook->return_count, hook->return_count + change);
	if (handler->role == USER_ENTRY && handler->has_jumps)
		WRITE_ONCE(hook->watching_count, hook->watching_count + change);
	user_hook_activate(hook, change, updates);
}

static int get_registration_error(const struct user_probe *probe)
{
	unsigned int i;
	int err = 0;

	for (i = 0; i < probe->count && !err; i++)
		err = READ_ONCE(probe->handlers[i].hook->error);
	return err;
}

int user_probe_attach(struct user_probe *probe, struct list_head *updates)
{
	int err = get_registration_error(probe);
	struct user_handler *handler;

	if (err)
		return err;
	for (handler = probe->handlers; handler < probe->handlers + probe->count; handler++) {
		count_handler(handler, 1, updates);
		list_add_tail_rcu(&handler->node, &handler->hook->handlers);
	}
	probe->is_attached = true;
	return 0;
}

void user_probe_detach(struct user_probe *probe, struct list_head *updates)
{
	struct user_handler *handler;

	for (handler = probe->handlers; handler < probe->handlers + probe->count; handler++) {
		list_del_rcu(&handler->node);
		count_handler(handler, -1, updates);
	}
	probe->is_attached = false;
}

bool user_probe_is_intact(const struct user_probe *probe)
{
	unsigned int i;

	for (i = 0; i < probe->count; i++)
		if (!user_hook_is_intact(probe->handlers[i].hook))
			return false;
	return true;
}

const char *user_probe_get_warning(const struct user_probe *probe)
{
	unsigned int i;

	if (get_registration_error(probe))
		return "the kernel refused the uprobe: pause and resume the event";
	for (i = 0; i < probe->count; i++)
		if (READ_ONCE(probe->handlers[i].hook->has_skipped_process))
			return "a process was not probed, since the file could not be read in time";
	return NULL;
}
