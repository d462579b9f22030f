// SPDX-License-Identifier: GPL-2.0
/* Callers and call stacks, without our own frames or anybody's trampoline. */
#include <linux/kprobes.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <linux/uprobes.h>

#include "../compat/kprobes.h"
#include "memo.h"
#include "stack.h"
#include "state.h"

/* The frame of a probed function is this near to the site. */
#define NEAR_SITE (ARCH_FTRACE_REACH + 8)

struct stack_knowledge stack_knowledge;

static bool is_trampoline(unsigned long address)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(stack_knowledge.trampolines); i++)
		if (address - stack_knowledge.trampolines[i].start <
		    stack_knowledge.trampolines[i].size)
			return true;
	return false;
}
NOKPROBE_SYMBOL(is_trampoline);

/* Each task has a stack of the return addresses that our kretprobes took. Key 0 is its depth. */
static __always_inline struct memo_key taken_return(u64 depth)
{
	return (struct memo_key){ READ_ONCE(stack_knowledge.returns_memo_id), current->pid, depth };
}

static u64 taken_returns(void)
{
	u64 depth;

	if (!READ_ONCE(stack_knowledge.returns_memo_id))
		return 0;
	return memo_get(taken_return(0), &depth) == MEMO_FOUND ? depth : 0;
}
NOKPROBE_SYMBOL(taken_returns);

void track_return(unsigned long return_to, bool *tracked)
{
	u64 depth = taken_returns() + 1;

	/* The store may have gone since the caller looked, or another probe has taken the address. */
	if (!READ_ONCE(stack_knowledge.returns_memo_id) || is_trampoline(return_to))
		return;
	memo_put(taken_return(depth), return_to);
	memo_put(taken_return(0), depth);
	*tracked = true;
}
NOKPROBE_SYMBOL(track_return);

void untrack_return(void)
{
	u64 depth = taken_returns();

	if (!depth)
		return;
	memo_forget(taken_return(depth));
	if (depth > 1)
		memo_put(taken_return(0), depth - 1);
	else
		memo_forget(taken_return(0));
}
NOKPROBE_SYMBOL(untrack_return);

/* Trampolines must be offered innermost first. */
static unsigned long see_past(u64 *taken, unsigned long address)
{
	u64 real;

	if (!is_trampoline(address))
		return address;
	return *taken && memo_get(taken_return((*taken)--), &real) == MEMO_FOUND ? real : 0;
}
NOKPROBE_SYMBOL(see_past);

/* Puts the real callers back. The stack ends where one is not known. */
static unsigned int mend(unsigned long *frames, unsigned int count, bool *cut)
{
	u64 taken = taken_returns();
	unsigned int i;

	for (i = 0; i < count; i++) {
		frames[i] = see_past(&taken, frames[i]);
		if (!frames[i]) {
			*cut = true;
			break;
		}
	}
	return i;
}
NOKPROBE_SYMBOL(mend);

/* At an entry or a return; else 0. It may be a trampoline. */
static unsigned long direct_caller(const struct hit *hit)
{
	unsigned long caller = hit->from.caller;

	if (!caller && hit->site->at_entry && arch_caller_is_on_stack(hit->from.regs, &caller) &&
	    !load_word(caller, &caller))
		return 0;
	if (!caller)
		return 0;
	return hit->site->is_user ? arch_user_code_address(caller) : arch_code_address(caller);
}
NOKPROBE_SYMBOL(direct_caller);

/* The frames above the probed function, or after a return those above its caller. */
static unsigned int unwind(struct hit *hit, unsigned long caller, unsigned long *frames,
			   unsigned int most, bool *cut)
{
	const struct hit_site *site = hit->site;
	bool returned = site->is_return && !hit->entering;
	struct unwinding unwinding = {
		.regs = hit->from.regs,
		.ip = returned ? caller : site->address,
		.at_entry = site->at_entry,
		.returned = returned,
		.frames = frames,
		.most = most,
		.see_past = see_past,
		.taken_returns = taken_returns(),
	};
	int i, count = 0;

	if (arch_unwind(&unwinding))
		return unwinding.count;
#ifdef CONFIG_STACKTRACE
	count = stack_trace_save(frames, most, 0);
#endif
	for (i = 0; i < count; i++)
		frames[i] = arch_code_address(frames[i]);
	for (i = 0; i < count; i++) {
		if (returned ? frames[i] == caller || is_trampoline(frames[i]) :
			       frames[i] - site->address <= NEAR_SITE) {
			memmove(frames, frames + i + 1, (count - i - 1) * sizeof(*frames));
			*cut = count == most;
			return count - i - 1;
		}
	}
	*cut = true;
	return 0;
}
NOKPROBE_SYMBOL(unwind);

unsigned int kernel_stack(struct hit *hit, bool *cut)
{
	unsigned long *frames = hit->scratch->frames, caller = direct_caller(hit);
	bool returned = hit->site->is_return && !hit->entering;
	unsigned int count;

	count = unwind(hit, caller, frames + 2, ARRAY_SIZE(hit->scratch->frames) - 2, cut);
	frames[0] = hit->site->address;
	frames[1] = caller;
	/* Before a function has made its frame, some unwinders pass over its caller. */
	if (caller && (returned || !count ||
		       (frames[2] != caller && !is_trampoline(frames[2]) &&
			!(is_trampoline(caller) && UNWINDER_SEES_PAST_KRETPROBES))))
		count++;
	else
		memmove(frames + 1, frames + 2, count * sizeof(*frames));
	count = mend(frames, count + 1, cut);
	*cut |= count > STACK_MOST;
	return min_t(unsigned int, count, STACK_MOST);
}
NOKPROBE_SYMBOL(kernel_stack);

/*
 * Another tracer's uretprobe makes a function return to the start of a page of
 * its own, and the task keeps the real addresses, innermost first.
 */
static unsigned long mend_user_return(unsigned long address, void **pending)
{
#ifdef CONFIG_UPROBES
	struct return_instance *instance = *pending;

	if (!instance || offset_in_page(address))
		return address;
	address = instance->orig_ret_vaddr;
	while (instance->chained && instance->next)
		instance = instance->next;
	*pending = instance->next;
#endif
	return arch_user_code_address(address);
}
NOKPROBE_SYMBOL(mend_user_return);

static void *pending_user_returns(const struct hit *hit)
{
#ifdef CONFIG_UPROBES
	/* A kernel probe may have fired while that list is being changed. */
	if (hit->site->is_user && current->utask)
		return current->utask->return_instances;
#endif
	return NULL;
}
NOKPROBE_SYMBOL(pending_user_returns);

/* It follows frame pointers, so it ends early in code that keeps none. */
unsigned int user_stack(struct hit *hit, bool *cut)
{
	unsigned long *frames = hit->scratch->frames, frame, above, caller;
	struct pt_regs *regs = hit->site->is_user ? (void *)hit->from.regs : task_pt_regs(current);
	void *pending = pending_user_returns(hit);
	unsigned int count = 0;

	if (!current->mm || (current->flags & (PF_KTHREAD | PF_IO_WORKER)))
		return 0;
	frames[count++] = hit->site->is_user ? hit->from.address : instruction_pointer(regs);
	caller = hit->site->is_user ? direct_caller(hit) : 0;
	if (caller)
		frames[count++] = mend_user_return(caller, &pending);
	frame = register_at(regs, ARCH_FRAME_POINTER);
	above = register_at(regs, ARCH_STACK_POINTER);
	while (ARCH_USER_FRAMES && frame >= above && frame < ARCH_USER_END &&
	       IS_ALIGNED(frame, sizeof(long))) {
		above = frame + 2 * sizeof(long);
		if (!load_word(frame + sizeof(long), &caller) || !load_word(frame, &frame) ||
		    caller < PAGE_SIZE)
			break;
		*cut = count == STACK_MOST;
		if (*cut)
			break;
		frames[count++] = mend_user_return(arch_user_code_address(caller), &pending);
	}
	return count;
}
NOKPROBE_SYMBOL(user_stack);

/* 0 if it is not known. */
unsigned long hit_caller(struct hit *hit)
{
	unsigned long caller = direct_caller(hit);
	void *pending;
	bool cut = false;

	if (hit->site->is_user) {
		pending = pending_user_returns(hit);
		return caller ? mend_user_return(caller, &pending) : 0;
	}
	if (caller && !is_trampoline(caller))
		return caller;
	return kernel_stack(hit, &cut) > 1 ? hit->scratch->frames[1] : 0;
}
NOKPROBE_SYMBOL(hit_caller);
