/* SPDX-License-Identifier: GPL-2.0 */
/* What call stacks need to know that a hit cannot find out. */
#ifndef PROBES_HIT_STACK_H
#define PROBES_HIT_STACK_H

#include <linux/types.h>

struct stack_knowledge {
	/* Where a return probe and the graph tracer make functions return to. */
	struct {
		unsigned long start, size;
	} trampolines[2];
	/* Set once a stack is wanted from an unwinder that stops at a kretprobe. */
	u32 returns_memo_id;
};

extern struct stack_knowledge stack_knowledge;

#endif
