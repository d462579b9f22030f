/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_KPROBES_H
#define PROBES_COMPAT_KPROBES_H

#include <linux/kprobes.h>

#ifndef HAVE_GET_KRETPROBE
#define get_kretprobe(instance) READ_ONCE((instance)->rp)
#endif

#ifndef HAVE_KRETPROBE_RETADDR
#ifdef CONFIG_KRETPROBE_ON_RETHOOK
#define get_kretprobe_retaddr(instance) ((instance)->node.ret_addr)
#else
#define get_kretprobe_retaddr(instance) ((unsigned long)(instance)->ret_addr)
#endif
#endif

/* Whether the unwinder shows the real caller of a function with a kretprobe. */
#if defined(HAVE_KRETPROBE_UNWIND) && !defined(CONFIG_ARM_UNWIND)
#define UNWINDER_SEES_PAST_KRETPROBES true
#else
#define UNWINDER_SEES_PAST_KRETPROBES false
#endif

#endif
