// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "model/arch.h"

#define NOP 0xd503201f
#define BTI_C 0xd503245f

static const char *const registers[] = {
	"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",	 "x7",	"x8",  "x9",  "x10",
	"x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
	"x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",
};

static void find_effect(u32 in, struct instruction *out)
{
	bool computes = (in & 0x1c000000) == 0x10000000 || (in & 0x0e000000) == 0x0a000000;
	bool loads = (in & 0x3f000000) == 0x39000000 && (in & 0x00c00000);
	bool only_compares = computes && (in & 0x2000001f) == 0x2000001f;

	out->is_plain = computes || loads || (in & 0xfff00000) == 0xd5300000; /* mrs */
	if (out->is_plain && !only_compares)
		out->writes = 1U << (in & 31);
	if ((in & 0x1f000000) == 0x11000000 ||
	    (in & 0x1e000000) == 0x0a000000) /* add, and, cmp... */
		out->reads = 1U << (in >> 5 & 31);
	if ((in & 0x1e000000) == 0x0a000000)
		out->reads |= 1U << (in >> 16 & 31);
	if ((in & 0x7c000000) == 0x34000000 || (in & 0x3fc00000) == 0x39000000) /* cbz, tbz, str */
		out->reads = 1U << (in & 31);
	if ((in & 0xffe0ffe0) == 0xaa0003e0 && (in >> 16 & 31) != 31)
		out->copy_of = 1 + (in >> 16 & 31);
}

static bool decode(struct bytes code, u64 address, bool thumb, struct instruction *out)
{
	/* Instructions are little-endian whatever the data is. */
	struct cursor c = cursor_in(code, false);
	u32 in = cursor_number(&c, 4);

	*out = (struct instruction){ .size = 4 };
	if ((in & 0x7c000000) == 0x14000000) { /* b, bl */
		out->is_call = in >> 31;
		out->flow = out->is_call ? FLOW_NEXT : FLOW_JUMP;
		out->target = address + sign_extend(in, 26) * 4;
	} else if (in >> 24 == 0x54 || (in & 0x7e000000) == 0x34000000) {
		out->flow = FLOW_BRANCH; /* b.cond, cbz, cbnz */
		out->target = address + sign_extend(in >> 5, 19) * 4;
	} else if ((in & 0x7e000000) == 0x36000000) { /* tbz, tbnz */
		out->flow = FLOW_BRANCH;
		out->target = address + sign_extend(in >> 5, 14) * 4;
	} else if ((in & 0xfe000000) == 0xd6000000) { /* br, blr, ret */
		unsigned int kind = in >> 21 & 7;

		out->is_call = kind == 1;
		out->through = in >> 5 & 31;
		out->is_indirect = kind < 2 && out->through != 31;
		if (!out->is_call)
			out->flow = kind ? FLOW_STOP : FLOW_INDIRECT;
	}
	find_effect(in, out);
	if ((in & 0x7fe00000) == 0x12800000) /* movn */
		out->error = errno_of_constant(~(s64)(in >> 5 & 0xffff));
	out->is_return = (in & 0xfffffc1f) == 0xd65f0000;
	out->is_nop = in == NOP || in == BTI_C;
	return !c.failed;
}

const struct arch arch_arm64 = {
	.name = "arm64",
	.elf_machine = EM_AARCH64,
	.word = 8,
	.alignment = 4,
	.convention = CONVENTION_AAPCS64,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.stack_pointer = 31,
	.argument_registers = { 0, 1, 2, 3, 4, 5, 6, 7 },
	.argument_register_count = 8,
	.result_registers = { 0, 1 },
	.decode = decode,
};
