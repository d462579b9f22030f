/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_ARCH_ARM_H
#define PROBES_ARCH_ARM_H

#if __LINUX_ARM_ARCH__ < 6 || !defined(CONFIG_MMU)
#error "probes needs ARMv6K or later with an MMU, whose address translation tells RAM from devices"
#endif

#include <asm/cputype.h>
#include <linux/vmalloc.h>

#include "../compat/arm-unwind.h"

/* clang-format off */
#define R(n) { "r" #n, REGISTER(uregs[n]) }
#define ARCH_REGISTERS \
	R(0), R(1), R(2), R(3), R(4), R(5), R(6), R(7), R(8), R(9), R(10), R(11), R(12), \
	{ "fp", REGISTER(ARM_fp) }, { "ip", REGISTER(ARM_ip) }, { "sp", REGISTER(ARM_sp) }, \
	{ "lr", REGISTER(ARM_lr) }, { "pc", REGISTER(ARM_pc) }, { "cpsr", REGISTER(ARM_cpsr) }, \
	{ "ORIG_r0", REGISTER(ARM_ORIG_r0) }
/* clang-format on */

#define ARCH_ARGUMENTS 0, 4, 8, 12
#define ARCH_RETURN_VALUE REGISTER(ARM_r0)
#define ARCH_STACK_POINTER REGISTER(ARM_sp)
#define ARCH_FRAME_POINTER REGISTER(ARM_fp)
#define ARCH_LINK_REGISTER REGISTER(ARM_lr)
#define ARCH_PROGRAM_COUNTER REGISTER(ARM_pc)
#define ARCH_STATUS_REGISTER REGISTER(ARM_cpsr)
/* The return trampoline saves no more. */
#define ARCH_RETURN_REGISTERS GENMASK_ULL(11, 0)
/* Programs keep no chain of frames in one layout. */
#define ARCH_USER_FRAMES false
#define ARCH_USER_END TASK_SIZE

/* The ftrace site follows the prologue, which spares only the arguments. */
#ifdef CONFIG_DYNAMIC_FTRACE_WITH_REGS
#define ARCH_FTRACE_FLAGS FTRACE_OPS_FL_SAVE_REGS
#define ARCH_FTRACE_REGISTERS GENMASK_ULL(3, 0)
#else
#define ARCH_FTRACE_FLAGS 0
#define ARCH_FTRACE_REGISTERS 0ULL
#endif

#define ARCH_INSTRUCTION_ALIGN (IS_ENABLED(CONFIG_THUMB2_KERNEL) ? 2 : 4)
#define ARCH_FTRACE_STEP ARCH_INSTRUCTION_ALIGN
#define ARCH_FTRACE_REACH 64
/* An undefined instruction finds its handler under a spinlock. */
#define ARCH_UNSAFE_FUNCTIONS                                                                \
	"__und_*", "*raw_spin_lock_irqsave", "*raw_spin_unlock_irqrestore", "do_raw_spin_*", \
		"preempt_count_*", "lock_acquire", "lock_release", "trace_hardirqs_*",       \
		"do_undefinstr", "call_undef_hook", "*kprobe*", "*optimized_callback*",      \
		"*emulate_*", "*simulate_*", "__check_??", "probes_*", "__patch_text*",      \
		"patch_text*", "multi_cpu_stop", "vector_*",

/* The undefined instruction of a kprobe, or the branch of an optimized one. */
#define arch_may_be_probe(code)                                                     \
	(IS_ENABLED(CONFIG_THUMB2_KERNEL) || ((code) & 0x0fffffff) == 0x07f001f8 || \
	 ((code) & 0x0f000000) == 0x0a000000)
#define arch_code_address(address) ((address) & ~1UL)
#define arch_user_code_address(address) (address)
#define arch_emulates(code) false
#define arch_emulate(code, regs) ((void)0)
#define arch_untagged(address) (address)

#define arch_suspend_tag_checks() 0UL
#define arch_restore_tag_checks(state) ((void)(state))

#include "arm-common.h"

/* Of the CPUs that run an ARMv6 kernel, only the ARM1136 lacks what arm_translate() uses. */
static inline int arch_check_cpu(void)
{
	if (read_cpuid_part() != ARM_CPU_PART_ARM1136)
		return 0;
	pr_err("the ARM1136 has no address translation operation, to tell RAM from devices\n");
	return -EOPNOTSUPP;
}

static __always_inline unsigned long arch_load_word(unsigned long address, int *faulted)
{
	unsigned long word;
	int loaded = 0;

	asm volatile("1:	ldr	%1, [%2]\n"
		     "	mov	%0, #1\n"
		     "2:\n"
		     "	.pushsection __ex_table, \"a\"\n"
		     "	.align	3\n"
		     "	.long	1b, 2b\n"
		     "	.popsection\n"
		     : "+r"(loaded), "=r"(word)
		     : "r"(address));
	if (unlikely(!loaded))
		*faulted = 1;
	return word;
}

/* The page frame that the MMU gives for an address, or 0 for a fault. */
static __always_inline unsigned long arm_translate(unsigned long address)
{
	unsigned int access = uaccess_save_and_enable();
	u32 low, high = 0;

	asm volatile("mcr p15, 0, %0, c7, c8, 0" : : "r"(address));
	isb();
	if (IS_ENABLED(CONFIG_ARM_LPAE))
		asm volatile("mrrc p15, 0, %0, %1, c7" : "=r"(low), "=r"(high));
	else
		asm volatile("mrc p15, 0, %0, c7, c4, 0" : "=r"(low));
	uaccess_restore(access);
	if (low & 1)
		return 0;
	return ((u64)(high & 0xff) << 32 | low) >> PAGE_SHIFT;
}

static __always_inline bool arch_maps_ram(unsigned long address, bool user)
{
	unsigned long pfn = arm_translate(address);
	struct page *page;

	/* A task's tables learn of a vmalloc area only when it faults there. */
	if (!pfn && !user &&
	    (is_vmalloc_addr((void *)address) ||
	     address - MODULES_VADDR < MODULES_END - MODULES_VADDR)) {
		page = vmalloc_to_page((void *)address);
		pfn = page ? page_to_pfn(page) : 0;
	}
	return pfn && pfn_valid(pfn);
}

struct arm_walk {
	struct stackframe frame;
	struct unwinding *unwinding;
	bool skip;
};

/* Unwind tables are looked up by the address, so a trampoline's is replaced on the way. */
static inline bool arm_visit_frame(void *cookie, unsigned long address)
{
	struct arm_walk *walk = cookie;
	struct unwinding *u = walk->unwinding;

	address = arch_code_address(address);
	if (address < ARCH_USER_END)
		return false;
	if (!walk->skip)
		u->frames[u->count++] = address;
	walk->skip = false;
	walk->frame.pc = u->see_past(&u->taken_returns, address);
	return walk->frame.pc && u->count < u->most;
}

ARM_FRAME_VISITOR(arm_frame_visitor, arm_visit_frame)

/* stack_trace_save() loses the probed function under ftrace, and stops at a return's trampoline. */
static inline bool arch_unwind(struct unwinding *u)
{
	struct arm_walk walk = { .unwinding = u, .skip = true };
	struct pt_regs from = {};

	/* A return's trampoline saves nothing past r11, and the stack may end there. */
	memcpy(&from, u->regs, u->returned ? REGISTER(ARM_ip) : REGISTER(ARM_cpsr));
	if (u->returned) {
		from.ARM_sp = (unsigned long)u->regs + ARM_RETURN_FRAME_SIZE;
		from.ARM_pc = u->ip;
	} else if (u->at_entry && arch_code_address(from.ARM_pc) == u->ip) {
		/* Nothing has been pushed yet, so the frame is still the caller's. */
		from.ARM_pc = from.ARM_lr;
		from.ARM_lr = 0;
		walk.skip = false;
	}
	arm_get_current_stackframe(&from, &walk.frame);
	walk_stackframe(&walk.frame, arm_frame_visitor, &walk);
	return true;
}

#endif
