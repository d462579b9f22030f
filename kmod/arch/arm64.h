/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_ARCH_ARM64_H
#define PROBES_ARCH_ARM64_H

#include <asm/sysreg.h>

#include "../compat/extable.h"

/* clang-format off */
#define X(n) { "x" #n, REGISTER(regs[n]) }
#define ARCH_REGISTERS \
	X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), \
	X(14), X(15), X(16), X(17), X(18), X(19), X(20), X(21), X(22), X(23), X(24), X(25), \
	X(26), X(27), X(28), X(29), X(30), { "lr", REGISTER(regs[30]) }, \
	{ "sp", REGISTER(sp) }, { "pc", REGISTER(pc) }, { "pstate", REGISTER(pstate) }
/* clang-format on */

#define ARCH_ARGUMENTS 0, 8, 16, 24, 32, 40, 48, 56
#define ARCH_RETURN_VALUE REGISTER(regs[0])
#define ARCH_STACK_POINTER REGISTER(sp)
#define ARCH_FRAME_POINTER REGISTER(regs[29])
#define ARCH_LINK_REGISTER REGISTER(regs[30])
#define ARCH_PROGRAM_COUNTER REGISTER(pc)
#define ARCH_STATUS_REGISTER REGISTER(pstate)
#define ARCH_RETURN_REGISTERS ALL_REGISTERS
#define ARCH_USER_FRAMES true
#define ARCH_USER_END TASK_SIZE_64

#if defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#define ARCH_FTRACE_FLAGS FTRACE_OPS_FL_SAVE_REGS
/* The call to ftrace takes x9, and pstate is not saved. */
#define ARCH_FTRACE_REGISTERS \
	(~(REGISTER_BIT(REGISTER(regs[9])) | REGISTER_BIT(ARCH_STATUS_REGISTER)))
#elif defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS)
#define ARCH_FTRACE_FLAGS 0
#define ARCH_FTRACE_REGISTERS GENMASK_ULL(8, 0)
#else
#define ARCH_FTRACE_FLAGS 0
#define ARCH_FTRACE_REGISTERS 0ULL
#endif

/* The ftrace site is at 4, at 8 after a BTI, or with -pg after the prologue. */
#define ARCH_FTRACE_STEP 4
#define ARCH_FTRACE_REACH (ARCH_FTRACE_REGISTERS ? 8 : 128)
#define ARCH_INSTRUCTION_ALIGN 4
#define ARCH_UNSAFE_FUNCTIONS "simulate_*", "arm64_*_el1_dbg", "debug_exception_*",

/* A BRK. */
#define arch_may_be_probe(code) (((code) & 0xffe0001f) == 0xd4200000)
/* A return address may be signed, in the bits above the address. */
#define arch_code_address(address) ((address) | GENMASK_ULL(63, vabits_actual))
#define arch_user_code_address(address) ((address) & ~GENMASK_ULL(63, vabits_actual))
#define arch_unwind(unwinding) false
#define arch_untagged(address) ((unsigned long)untagged_addr(address))

#define arch_check_cpu() 0

#include "arm-common.h"

/*
 * With MTE, a load from a program's memory is checked against the tag of each granule. A mismatch
 * faults, or in asynchronous mode sends the program a SIGSEGV later. PSTATE.TCO disables the check.
 */
#define ARM64_TCO_REGISTER sys_reg(3, 3, 4, 2, 7)

static __always_inline unsigned long arch_suspend_tag_checks(void)
{
	unsigned long state = 0;

	if (system_supports_mte()) {
		state = read_sysreg_s(ARM64_TCO_REGISTER);
		asm volatile(SET_PSTATE_TCO(1) : : : "memory");
	}
	return state;
}

static __always_inline void arch_restore_tag_checks(unsigned long state)
{
	if (system_supports_mte() && !state)
		asm volatile(SET_PSTATE_TCO(0) : : : "memory");
}

static __always_inline unsigned long arch_load_word(unsigned long address, int *faulted)
{
	unsigned long word;

	/* A fault skips the second count. */
	asm volatile("	add	%w0, %w0, #1\n"
		     "1:	ldr	%1, [%2]\n"
		     "	sub	%w0, %w0, #1\n"
		     "2:\n" _ASM_EXTABLE_KACCESS(1b, 2b)
		     : "+&r"(*faulted), "=r"(word)
		     : "r"(address));
	return word;
}

#define ARM64_NOP 0xd503201f
#define ARM64_MOV_X9_LR 0xaa1e03e9

/* Every function that ftrace can patch starts with one of these, unless with a BTI. */
#define arch_emulates(code) ((code) == ARM64_NOP || (code) == ARM64_MOV_X9_LR)

static __always_inline void arch_emulate(u32 code, struct pt_regs *regs)
{
	if (code == ARM64_MOV_X9_LR)
		regs->regs[9] = regs->regs[30];
	regs->pc += sizeof(code);
	regs->pstate &= ~PSR_BTYPE_MASK;
}

#define PAR_ATTRIBUTES(par) ((par) >> 56)
#define PAR_PFN(par) (((par) & GENMASK_ULL(51, 12)) >> PAGE_SHIFT)
#define ATTRIBUTES_WRITE_BACK 0xff

/*
 * The MMU is asked. The probed code may be about to read its own answer. read_sysreg_par() has the
 * barriers without which a Cortex-A77 can deadlock (erratum 1508412).
 */
static __always_inline bool arch_maps_ram(unsigned long address, bool user)
{
	u64 saved = read_sysreg_par(), par;

	if (user) {
		uaccess_ttbr0_enable();
		asm volatile("at s1e0r, %0" : : "r"(address));
	} else {
		asm volatile("at s1e1r, %0" : : "r"(address));
	}
	isb();
	par = read_sysreg_par();
	write_sysreg(saved, par_el1);
	if (user)
		uaccess_ttbr0_disable();
	if (par & SYS_PAR_EL1_F)
		return false;
	/* Uncached memory is a DMA buffer, or a device's own. */
	return PAR_ATTRIBUTES(par) == ATTRIBUTES_WRITE_BACK ||
	       (PAR_ATTRIBUTES(par) >> 4 && pfn_valid(PAR_PFN(par)));
}

#endif
