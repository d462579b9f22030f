/* SPDX-License-Identifier: GPL-2.0 */
/* Reading any address safely. Interrupts must be off. */
#ifndef PROBES_HIT_MEMORY_H
#define PROBES_HIT_MEMORY_H

#include "../arch/arch.h"
#include "program.h"

/* A copy may write this far past the bytes that it was asked for. */
#define COPY_SLACK 16

#define COPY_USER 1 /* fail unless the address is a user's */
#define COPY_TEXT 2 /* stop at a NUL */

/* It holds no devices, so it needs no look at the page tables. */
struct linear_map {
	unsigned long start, size;
};

extern struct linear_map linear_map;

static inline unsigned int copy_flags(const struct instruction *insn)
{
	return insn->flags & INSN_USER ? COPY_USER : 0;
}

void memory_init(void);
/*
 * Returns the number of bytes, which are followed by a word of zeros; or
 * -EFAULT, with the address that failed in *fault.
 */
long copy_memory(void *to, unsigned long from, size_t most, unsigned int flags,
		 unsigned long *fault);
bool load_word(unsigned long address, unsigned long *word);

#endif
