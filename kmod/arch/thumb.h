/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A Thumb-2 kernel steps over a kprobe on most 16-bit instructions with assembly
 * that overwrites r7 and does not say so. Where the compiler has put an operand
 * there, the first hit is fatal or corrupts memory. gcc 12 does that for PUSH
 * and POP, and gcc 16 for arithmetic, loads and stores too.
 */
#ifndef PROBES_ARCH_THUMB_H
#define PROBES_ARCH_THUMB_H

#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#ifdef CONFIG_THUMB2_KERNEL

#define ARCH_REPLACES_STEP_HANDLERS true

/* step-handler.c. Both need a kprobe that is registered. */
int arch_replace_step_handler(struct kprobe *kprobe);
void arch_restore_step_handler(struct kprobe *kprobe);

#define THUMB_IS_POP BIT(11)
#define THUMB_HAS_LR_OR_PC BIT(8)
#define THUMB_FLAGS (PSR_N_BIT | PSR_Z_BIT | PSR_C_BIT | PSR_V_BIT)

static inline bool thumb_is_push_or_pop(probes_opcode_t code)
{
	return (code & ~0x9ff) == 0xb400;
}

/* Arithmetic, loads and stores, extensions and reversals, LDM and STM: of r0 to r7 alone. */
static inline bool thumb_uses_low_registers(probes_opcode_t code)
{
	return code < 0x4400 || (code >= 0x5000 && code < 0x9000) || (code & ~0x8ff) == 0xb200 ||
	       (code & ~0xfff) == 0xc000;
}

/* CMP, TST and CMN, which set the flags even inside an IT block. */
static __always_inline bool thumb_compares(probes_opcode_t code)
{
	return (code & ~0x7ff) == 0x2800 || (code & ~0x3f) == 0x4200 || (code & ~0x7f) == 0x4280;
}

/* The kernel has made a copy of the instruction, which returns. r7 may be our frame pointer. */
static inline notrace void thumb_step_over_low(probes_opcode_t code, struct arch_probes_insn *insn,
					       struct pt_regs *regs)
{
	register unsigned long flags asm("r8") = regs->ARM_cpsr;
	register unsigned long *low asm("r9") = regs->uregs;
	register void *copy asm("r10") = insn->insn_fn;

	asm volatile("mov ip, r7\n"
		     "ldm %[low], {r0-r7}\n"
		     "msr APSR_nzcvq, %[flags]\n"
		     "blx %[copy]\n"
		     "mrs %[flags], APSR\n"
		     "stm %[low], {r0-r7}\n"
		     "mov r7, ip"
		     : [flags] "+r"(flags)
		     : [low] "r"(low), [copy] "r"(copy)
		     : "r0", "r1", "r2", "r3", "r4", "r5", "r6", "ip", "lr", "cc", "memory");
	if (!(regs->ARM_cpsr & PSR_IT_MASK) || thumb_compares(code))
		regs->ARM_cpsr = (regs->ARM_cpsr & ~THUMB_FLAGS) | (flags & THUMB_FLAGS);
}

/* The trap leaves room below the probed code's stack pointer. */
static inline notrace void thumb_step_over_stack(probes_opcode_t code,
						 struct arch_probes_insn *insn,
						 struct pt_regs *regs)
{
	unsigned long *sp = (unsigned long *)regs->ARM_sp;
	int i;

	if (code & THUMB_IS_POP) {
		for (i = 0; i < 8; i++)
			if (code & BIT(i))
				regs->uregs[i] = *sp++;
		if (code & THUMB_HAS_LR_OR_PC) {
			if (!(*sp & 1))
				regs->ARM_cpsr &= ~PSR_T_BIT;
			regs->ARM_pc = *sp++ & ~1UL;
		}
	} else {
		if (code & THUMB_HAS_LR_OR_PC)
			*--sp = regs->ARM_lr;
		for (i = 7; i >= 0; i--)
			if (code & BIT(i))
				*--sp = regs->uregs[i];
	}
	regs->ARM_sp = (unsigned long)sp;
}

/* Where a BL leads. */
static inline const u16 *thumb_callee(const u16 *call)
{
	u32 sign = call[0] >> 10 & 1;
	u32 high = (call[1] >> 12 & 2) | (call[1] >> 11 & 1);

	high = sign << 2 | (sign ? high : high ^ 3);
	return call + 2 +
	       sign_extend32(high << 21 | (call[0] & 0x3ff) << 11 | (call[1] & 0x7ff), 23);
}

/* Up to its call of the copy, maybe in a helper: "blx r7", or a form of "ldmia r7, {r0-r7}". */
static inline bool thumb_misuses_r7(const u16 *code, bool follows_calls)
{
	const u16 *end = code + 48;

	for (; code < end; code += *code >= 0xe800 ? 2 : 1) {
		if (*code == 0x47b8 || *code == 0xcfff || (code[0] == 0xe897 && code[1] == 0x00ff))
			return true;
		if ((*code & 0xff87) == 0x4780)
			break;
		if (follows_calls && (code[0] & 0xf800) == 0xf000 && (code[1] & 0xd000) == 0xd000 &&
		    thumb_misuses_r7(thumb_callee(code), false))
			return true;
	}
	return false;
}

/* What must step over the kprobe's instruction in place of the kernel's handler, or NULL. */
static inline probes_insn_handler_t *thumb_find_step_handler(const struct kprobe *kprobe)
{
	unsigned long handler = (unsigned long)kprobe->ainsn.insn_handler;
	bool on_stack = thumb_is_push_or_pop(kprobe->opcode);

	if ((on_stack || thumb_uses_low_registers(kprobe->opcode)) &&
	    thumb_misuses_r7((const u16 *)(handler & ~1UL), true))
		return on_stack ? thumb_step_over_stack : thumb_step_over_low;
	return NULL;
}

/* The blacklist holds odd addresses, so a function's first instruction is just outside it. */
static inline int arch_check_blacklist(unsigned long address)
{
	struct kprobe trial = { .addr = (void *)(address | 1), .flags = KPROBE_FLAG_DISABLED };
	u16 code;
	int err;

	/* A kprobe's undefined instruction: it has been tried, and would now be refused. */
	if (!copy_from_kernel_nofault(&code, (void *)address, sizeof(code)) &&
	    (code == 0xde18 || code == 0xf7f0))
		return 0;
	err = register_kprobe(&trial);
	if (!err)
		unregister_kprobe(&trial);
	return err;
}

#else

#define ARCH_REPLACES_STEP_HANDLERS false
#define arch_check_blacklist(address) 0
#define arch_replace_step_handler(kprobe) 0
#define arch_restore_step_handler(kprobe) ((void)(kprobe))

#endif

#endif
