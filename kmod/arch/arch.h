/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each architecture's header provides. A register is known by its offset
 * in struct pt_regs; those in ARCH_FTRACE_REGISTERS have the same offset in
 * what an ftrace callback gets.
 *
 * ARCH_REGISTERS		initialisers of struct arch_register
 * ARCH_ARGUMENTS		the registers that hold arguments
 * ARCH_STACK_ARGUMENTS		where the other arguments start, from the stack pointer
 * ARCH_CHECKS_BOUNDARIES	the kernel refuses a kprobe that is not on an instruction
 * ARCH_UNSAFE_FUNCTIONS	globs of what a kprobe's trap runs and the kernel does not refuse
 * ARCH_DECODES_WHOLE_SYMBOL	registering a kprobe reads all of the symbol that it is in
 * ARCH_KERNEL_FAULTS_NEVER_SLEEP	not even without pagefault_disable()
 * ARCH_UNWINDS_EXACTLY		the unwinder finds the caller from any instruction
 * arch_check_cpu()		0, or -errno after logging why this CPU is not supported
 * arch_load_word()		reads kernel memory that is not a device's; a fault sets *faulted
 * arch_maps_ram()		whether reading an address is free of side effects
 * arch_surely_maps_user_ram()	the same, or false where that would take longer
 * arch_suspend_tag_checks()	lets loads ignore memory tags, until arch_restore_tag_checks()
 * arch_skip_ftrace_call()	an address after a function's ftrace call that stands for its entry
 *				when ftrace is off; 0 if there is none
 * arch_cpu_write()		sets a member of this CPU's variable
 * arch_clock_quick()		CLOCK_MONOTONIC, if it can be had for less than arch_clock_anchor()
 * arch_kprobe_context()	the probed code's preemption count, inside a kprobe handler
 * arch_emulate()		runs a kprobe's instruction, if that is trivial and spares a trap
 * arch_unwind()		callers from registers; false if only the kernel's
 *				stack_trace_save() can give them
 */
#ifndef PROBES_ARCH_H
#define PROBES_ARCH_H

#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

struct arch_register {
	char name[12];
	unsigned int offset;
};

#define REGISTER(member) offsetof(struct pt_regs, member)
#define REGISTER_BIT(offset) BIT_ULL((offset) / sizeof(long))
#define ALL_REGISTERS (~0ULL)

static __always_inline unsigned long register_at(const void *regs, unsigned int offset)
{
	return *(const unsigned long *)(regs + offset);
}

struct unwinding {
	const void *regs;
	unsigned long ip; /* the site, or after a return the caller */
	bool at_entry, returned;
	unsigned long *frames;
	unsigned int count, most;
	/* Where a frame returns to, if address is a trampoline; 0 if that is not known. */
	unsigned long (*see_past)(u64 *taken_returns, unsigned long address);
	u64 taken_returns; /* for see_past() */
};

#if defined(CONFIG_X86_64)
#include "x86_64.h"
#elif defined(CONFIG_ARM64)
#include "arm64.h"
#elif defined(CONFIG_ARM)
#include "arm.h"
#else
#error "probes supports x86-64, arm64 and arm"
#endif

#ifdef __BIG_ENDIAN
#error "probes supports little-endian kernels"
#endif

#endif
