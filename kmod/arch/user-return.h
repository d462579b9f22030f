/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Returns in user programs. These run in a uprobe's handler, and may sleep. code points to the
 * file's bytes at the instruction, with 8 readable bytes on either side.
 *
 * arch_user_emulate_return()	changes regs as the return instruction would; false if it is none
 * arch_user_can_watch()	whether a uprobe is safe on the instruction, as a return address
 * arch_user_has_returned()	false if a jump, and no return, must have led to the program counter
 */
#ifndef PROBES_ARCH_USER_RETURN_H
#define PROBES_ARCH_USER_RETURN_H

#include "arch.h"

static inline bool read_user_word(unsigned long address, unsigned long *word)
{
	return !get_user(*word, (unsigned long __user *)address);
}

#if defined(CONFIG_X86_64)

static inline bool arch_user_emulate_return(const u8 *code, struct pt_regs *regs)
{
	if (*code == 0xf2 || *code == 0xf3) /* bnd, rep */
		code++;
	if (*code != 0xc3 || !read_user_word(regs->sp, &regs->ip))
		return false;
	regs->sp += sizeof(long);
	return true;
}

static inline bool arch_user_can_watch(const u8 *code)
{
	int size;

	/* Kernels take the opcode of a VEX or EVEX instruction for a plain one's, such as a branch. */
	if (*code == 0xc4 || *code == 0xc5 || *code == 0x62)
		return false;
	for (size = 2; size <= 7; size++)
		if (code[-size] == 0xff && (code[1 - size] & 0x38) == 0x10) /* an indirect call */
			return true;
	return code[-X86_CALL_SIZE] == 0xe8;
}

/* The calls that catch an exception overwrite that word; a signal's frame does not. */
static inline bool arch_user_has_returned(const struct pt_regs *regs)
{
	unsigned long popped;

	return read_user_word(regs->sp - sizeof(long), &popped) && popped == regs->ip;
}

#else

static inline u32 read_instruction(const u8 *code)
{
	u32 instruction;

	memcpy(&instruction, code, sizeof(instruction));
	return instruction;
}

#endif

#if defined(CONFIG_ARM64)

static inline bool arch_user_emulate_return(const u8 *code, struct pt_regs *regs)
{
	u32 instruction = read_instruction(code);

	if ((instruction & 0xfffffc1f) != 0xd65f0000) /* ret */
		return false;
	regs->pc = arch_user_code_address(pt_regs_read_reg(regs, instruction >> 5 & 31));
	return true;
}

static inline bool arch_user_can_watch(const u8 *code)
{
	u32 call = read_instruction(code - 4);

	return call >> 26 == 0x25 || (call & 0xfefff000) == 0xd63f0000; /* bl; blr and blraa */
}

static inline bool arch_user_has_returned(const struct pt_regs *regs)
{
	return arch_user_code_address(regs->regs[30]) == regs->pc;
}

#elif defined(CONFIG_ARM)

#define ARM_LDM_BEFORE BIT(24)
#define ARM_LDM_UP BIT(23)
#define ARM_LDM_WRITE_BACK BIT(21)

static inline bool arm_emulate_load_multiple(u32 instruction, struct pt_regs *regs)
{
	unsigned long *base = &regs->uregs[instruction >> 16 & 15];
	unsigned long size = hweight16(instruction) * sizeof(long);
	bool is_up = instruction & ARM_LDM_UP, is_before = instruction & ARM_LDM_BEFORE;
	unsigned long address = *base - (is_up ? 0 : size) + (is_up == is_before ? 4 : 0);
	unsigned int index;

	if (instruction & ARM_LDM_WRITE_BACK)
		*base += is_up ? size : -size;
	for (index = 0; index < 16; index++) {
		if (!(instruction & BIT(index)))
			continue;
		if (!read_user_word(address, &regs->uregs[index]))
			return false;
		address += sizeof(long);
	}
	return true;
}

/* The kernel calls the handler only if the instruction's condition holds. */
static inline bool arch_user_emulate_return(const u8 *code, struct pt_regs *regs)
{
	u32 instruction = read_instruction(code) & 0x0fffffff;

	if (instruction == 0x012fff1e || instruction == 0x01a0f00e) { /* bx lr; mov pc, lr */
		regs->ARM_pc = regs->ARM_lr;
		return true;
	}
	if (instruction == 0x049df004) /* ldr pc, [sp], #4 is pop {pc} */
		instruction = 0x08bd8000;
	return (instruction & 0x0e508000) == 0x08108000 &&
	       arm_emulate_load_multiple(instruction, regs);
}

/*
 * A call that does not return may be followed by a pool of constants. Addresses and offsets do not
 * look like an unconditional instruction, which is also the only kind whose handler always runs.
 */
static inline bool arch_user_can_watch(const u8 *code)
{
	u32 call = read_instruction(code - 4), instruction = read_instruction(code);

	return ((call & 0x0f000000) == 0x0b000000 || call >> 25 == 0x7d ||
		(call & 0x0ffffff0) == 0x012fff30) && /* bl; blx; blx to a register */
	       instruction >= 0xe0000000 &&
	       instruction < 0xec000000;
}

/* No register is sure to keep the address, and a signal's frame overwrites what was popped. */
static inline bool arch_user_has_returned(const struct pt_regs *regs)
{
	unsigned long popped;

	return regs->ARM_lr == regs->ARM_pc ||
	       (read_user_word(regs->ARM_sp - sizeof(long), &popped) && popped == regs->ARM_pc);
}

#endif

#endif
