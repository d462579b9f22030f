/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_FTRACE_H
#define PROBES_COMPAT_FTRACE_H

#include <linux/ftrace.h>

#ifdef HAVE_FTRACE_REGS
#define ftrace_callback_regs ftrace_regs
#else
#define ftrace_callback_regs pt_regs
#endif

/* Ask ftrace for no recursion guard: it would drop hits without counting them. */
#ifdef HAVE_FTRACE_RECURSION_SAFE
#define FTRACE_UNGUARDED FTRACE_OPS_FL_RECURSION_SAFE
#else
#define FTRACE_UNGUARDED 0
#endif

#ifdef HAVE_FTRACE_FILTER_IPS
#define ftrace_filter_addresses(ops, ips, count, remove) \
	ftrace_set_filter_ips(ops, ips, count, remove, 0)
#else
static inline int ftrace_filter_addresses(struct ftrace_ops *ops, unsigned long *ips,
					  unsigned int count, int remove)
{
	unsigned int done;
	int err = 0;

	for (done = 0; done < count && !err; done++) {
		err = ftrace_set_filter_ip(ops, ips[done], remove, 0);
		cond_resched();
	}
	return err;
}
#endif

#endif
