/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the architectures that can be probed: a table each. */
#ifndef PROBECTL_ARCH_H
#define PROBECTL_ARCH_H

#include "util/cursor.h"

/* Where control goes after an instruction. Calls count as FLOW_NEXT. */
enum flow_kind {
	FLOW_NEXT,
	FLOW_BRANCH, /* to the target, or to the next one */
	FLOW_JUMP, /* to the target */
	FLOW_INDIRECT, /* to an address that is computed */
	FLOW_STOP, /* a return */
};

struct instruction {
	u8 size;
	u8 flow;
	bool is_call;
	bool is_return; /* of a form that kmod/arch/user-return.h emulates; it may be conditional */
	bool is_table_jump; /* arm: through a table that follows it */
	/* It changes no register or memory, and does not branch. */
	bool is_nop;
	/* All that it does is set flags and the registers in writes, by DWARF number. */
	bool is_plain;
	u32 writes;
	u32 reads; /* some of the registers whose values it uses */
	u8 copy_of; /* 1 + the register that it copies whole; else 0 */
	u8 guards; /* how many after it a Thumb IT makes conditional */
	bool is_indirect; /* it calls or jumps to the address in a register */
	u8 through; /* that register, by its DWARF number */
	u16 error; /* the errno whose negative it has as a constant; else 0 */
	u64 target; /* of a direct branch, jump or call; else 0 */
};

/* For instruction.error. */
static inline u16 errno_of_constant(s64 constant)
{
	return constant < 0 && constant >= -4095 ? -constant : 0;
}

static inline u32 rotate_right(u32 value, unsigned int by)
{
	return value >> by | value << (-by & 31);
}

/* The address that an adrp computes; 0 for another instruction. */
static inline u64 arm64_page_of(u64 address, u32 in)
{
	if ((in & 0x9f000000) != 0x90000000)
		return 0;
	return (address & ~0xfffULL) +
	       sign_extend((in >> 3 & 0x1ffffc) | (in >> 29 & 3), 21) * 4096;
}

/* How the calling convention passes structs by value. */
enum convention {
	CONVENTION_SYSV64,
	CONVENTION_AAPCS64,
	CONVENTION_AAPCS32
};

struct arch {
	const char *name;
	u16 elf_machine;
	u8 word; /* in bytes */
	u8 alignment; /* of instructions */
	enum convention convention;
	/* By DWARF number, as kprobe_events names them. */
	const char *const *registers;
	u8 register_count;
	u8 stack_pointer;
	u8 argument_registers[8], argument_register_count;
	u8 result_registers[2];
	/* At a function's entry, the canonical frame address less the sp. */
	u8 entry_frame;
	/* False if code does not start with an instruction. */
	bool (*decode)(struct bytes code, u64 address, bool thumb, struct instruction *out);
};

extern const struct arch arch_x86_64, arch_arm64, arch_arm;

/* NULL if it is none of those. */
const struct arch *arch_by_machine(unsigned int elf_machine);
/* That of the running kernel. */
const struct arch *arch_native(void);

#endif
