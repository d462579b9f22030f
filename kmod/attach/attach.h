/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Putting a kernel site's probe in and taking it out, by whichever mechanism suits.
 * The caller serialises all of it.
 */
#ifndef PROBES_ATTACH_H
#define PROBES_ATTACH_H

#include <linux/list.h>

#include "../hit/hit.h"
#include "../spec/errors.h"

struct attach_place {
	unsigned long address;
	unsigned long ftrace_site; /* if the place is a function's entry; else 0 */
	unsigned long symbol_end;
	u64 registers; /* that the site reads; at a return, those it reads at entry */
	unsigned int maxactive; /* of a return: how many calls may be in progress */
};

struct attachment {
	struct hit_site hit;
	struct tap *tap; /* NULL when it is not attached */
	struct list_head link;
	u64 missed; /* by earlier taps */
	u64 missed_before; /* by this tap, before it was joined */
};

/* It may not fire until the next attach_flush(). */
int attach(struct attachment *attachment, const struct attach_place *place, struct refusal *why);
/* It may fire, and must be neither freed nor attached, until the next attach_flush(). */
void detach(struct attachment *attachment);
/* One update and one grace period for all. If it fails, detach what was new and call it again. */
int attach_flush(void);

/* Before the registry's lock is released: forgets what it has read of the kernel's settings. */
void attach_forget_settings(void);
/* The memory that a return probe needs for each call that may be in progress. */
size_t attach_get_call_size(unsigned int entry_words);

const char *attach_mechanism(const struct attachment *attachment);
/* The times that the kernel could not call us. */
u64 attach_missed(const struct attachment *attachment);
/* Why it does not fire though it is attached, or NULL. */
const char *attach_trouble(const struct attachment *attachment);

#ifdef CONFIG_DYNAMIC_FTRACE
#define CAN_FTRACE (ARCH_FTRACE_REGISTERS != 0)
/* Where a function calls ftrace; 0 if it does not. It fails only for want of memory. */
int ftrace_site_of(unsigned long function, unsigned long size, unsigned long *site);
#else
#define CAN_FTRACE false
static inline int ftrace_site_of(unsigned long function, unsigned long size, unsigned long *site)
{
	*site = 0;
	return 0;
}
#endif

#define CAN_RETURN (IS_ENABLED(CONFIG_KRETPROBES) || IS_ENABLED(CONFIG_FPROBE))

#endif
