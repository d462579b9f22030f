/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_FPROBE_H
#define PROBES_COMPAT_FPROBE_H

#include <linux/fprobe.h>

#ifdef HAVE_FPROBE_FTRACE_REGS
#define fprobe_regs ftrace_regs
#define fprobe_set_maxactive(probe, count) ((void)(count))
#else
#define fprobe_regs pt_regs
#define fprobe_set_maxactive(probe, count) ((probe)->nr_maxactive = (count))
#endif

/* Define name(), which calls handler(probe, regs, data). */
#ifdef HAVE_FPROBE_RET_IP
#define FPROBE_ENTRY_HANDLER(name, handler)                                              \
	static int name(struct fprobe *probe, unsigned long ip, unsigned long return_to, \
			struct fprobe_regs *regs, void *data)                            \
	{                                                                                \
		handler(probe, regs, return_to, data);                                   \
		return 0;                                                                \
	}
#define FPROBE_EXIT_HANDLER(name, handler)                                                \
	static void name(struct fprobe *probe, unsigned long ip, unsigned long return_to, \
			 struct fprobe_regs *regs, void *data)                            \
	{                                                                                 \
		handler(probe, regs, return_to, data);                                    \
	}
#else
/* Here the handler finds no return address, and has to keep its own. */
#define FPROBE_ENTRY_HANDLER(name, handler)                                                        \
	static void name(struct fprobe *probe, unsigned long ip, struct pt_regs *regs, void *data) \
	{                                                                                          \
		handler(probe, regs, 0, data);                                                     \
	}
#define FPROBE_EXIT_HANDLER FPROBE_ENTRY_HANDLER
#endif

#endif
