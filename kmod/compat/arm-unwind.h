/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_ARM_UNWIND_H
#define PROBES_COMPAT_ARM_UNWIND_H

#include <asm/stacktrace.h>

/* Defines what walk_stackframe() calls, from a function that returns whether to go on. */
#ifdef HAVE_ARM_WALK_BY_ADDRESS
#define ARM_FRAME_VISITOR(name, visit)                               \
	static inline bool name(void *cookie, unsigned long address) \
	{                                                            \
		return visit(cookie, address);                       \
	}
#else
#define ARM_FRAME_VISITOR(name, visit)                                 \
	static inline int name(struct stackframe *frame, void *cookie) \
	{                                                              \
		return !visit(cookie, frame->pc);                      \
	}
#endif

/* What a kretprobe's trampoline pushes: r0 to r11, and later a frame record too. */
#ifdef HAVE_KRETPROBE_UNWIND
#define ARM_RETURN_FRAME_SIZE (16 * sizeof(long))
#else
#define ARM_RETURN_FRAME_SIZE (12 * sizeof(long))
#endif

#endif
