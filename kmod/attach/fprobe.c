// SPDX-License-Identifier: GPL-2.0
/* Returns, on a kernel that has fprobe and no kretprobes. */
#include "../compat/fprobe.h"
#include "tap.h"

struct fprobe_tap {
	struct tap tap;
	struct fprobe fprobe;
};

/* The data of a call. */
struct call {
	u64 caller;
	u64 kept; /* whether the entry state could be */
	u64 entry[];
};

static __always_inline struct hit_source source_of(void *regs, struct call *call)
{
	u32 count = preempt_count();

	return (struct hit_source){
		.regs = regs,
		.caller = call->caller,
		.entry = call->entry,
		.context = hit_context(count & PREEMPT_MASK ? count - PREEMPT_DISABLE_OFFSET :
							      count,
				       irqs_disabled()),
	};
}

static __always_inline void on_call(struct fprobe *fprobe, void *regs, unsigned long caller,
				    struct call *call)
{
	struct hit_site *site = container_of(fprobe, struct fprobe_tap, fprobe)->tap.first;
	struct hit_source source;

	if (!caller && arch_caller_is_on_stack(regs, &caller))
		caller = READ_ONCE_NOCHECK(*(unsigned long *)caller);
	call->caller = arch_code_address(caller);
	source = source_of(regs, call);
	call->kept = !site->entry_words || hit_keep_entry(site, &source);
}

static __always_inline void on_return(struct fprobe *fprobe, void *regs, unsigned long caller,
				      struct call *call)
{
	struct hit_source source = source_of(regs, call);

	if (caller)
		source.caller = arch_code_address(caller);
	if (call->kept)
		hit_from(container_of(fprobe, struct fprobe_tap, fprobe)->tap.first, &source);
}

FPROBE_ENTRY_HANDLER(entry_handler, on_call)
FPROBE_EXIT_HANDLER(exit_handler, on_return)

static struct fprobe *fprobe_of(const struct tap *tap)
{
	return &container_of((struct tap *)tap, struct fprobe_tap, tap)->fprobe;
}

static int add(struct tap *tap, const struct attach_place *place)
{
	struct fprobe *fprobe = fprobe_of(tap);
	unsigned long site = place->ftrace_site;

	if (place->registers & ~ARCH_FTRACE_REGISTERS)
		return -EOPNOTSUPP;
	fprobe->entry_handler = entry_handler;
	fprobe->exit_handler = exit_handler;
	fprobe->entry_data_size = sizeof(struct call) + tap->first->entry_words * sizeof(u64);
	fprobe_set_maxactive(fprobe, place->maxactive);
	return register_fprobe_ips(fprobe, &site, 1);
}

static void remove(struct list_head *dead)
{
	struct tap *tap;

	list_for_each_entry(tap, dead, link)
		unregister_fprobe(fprobe_of(tap));
	hit_synchronize();
}

static u64 missed(const struct tap *tap)
{
	return READ_ONCE(fprobe_of(tap)->nmissed);
}

static const char *get_warning(const struct tap *tap)
{
	return is_ftrace_off() ? FTRACE_DISABLED_MESSAGE : NULL;
}

const struct mechanism fprobe_mechanism = {
	.name = "fprobe",
	.size = sizeof(struct fprobe_tap),
	.add = add,
	.remove = remove,
	.missed = missed,
	.trouble = get_warning,
};
