// SPDX-License-Identifier: GPL-2.0
#include <elf.h>

#include "model/arch.h"

#define ALWAYS 14
#define SP 13
#define LR 14
#define PC 15

static const char *const registers[] = {
	"r0", "r1", "r2",  "r3", "r4", "r5", "r6", "r7",
	"r8", "r9", "r10", "fp", "ip", "sp", "lr", "pc",
};

/* The pc is set from this register, or from memory at it. */
static enum flow_kind flow_through(unsigned int reg)
{
	return reg == SP || reg == LR ? FLOW_STOP : FLOW_INDIRECT;
}

static void find_effect(u32 in, struct instruction *out)
{
	/* Multiplies and system instructions are in the gaps of the same encoding. */
	bool computes = (in & 0xfc000000) == 0xe0000000 && (in & 0x02000090) != 0x90 &&
			(in & 0x01900000) != 0x01000000;
	bool loads = (in & 0xff300000) == 0xe5100000;

	out->is_plain = (computes || loads) && (in >> 12 & 15) != PC;
	if (out->is_plain && (loads || (in & 0x01800000) != 0x01000000))
		out->writes = 1U << (in >> 12 & 15);
	if (computes && (in & 0x01a00000) != 0x01a00000) /* but for mov and mvn */
		out->reads = 1U << (in >> 16 & 15);
	if (computes && !(in & 0x02000000))
		out->reads |= 1U << (in & 15);
	if ((in & 0xffff0ff0) == 0xe1a00000 && (in & 15) != PC)
		out->copy_of = 1 + (in & 15);
}

static void go_through(unsigned int reg, struct instruction *out)
{
	out->is_indirect = out->is_call || out->flow == FLOW_INDIRECT;
	out->through = reg;
}

static void decode_arm(u32 in, u64 address, struct instruction *out)
{
	unsigned int condition = in >> 28, base = in >> 16 & 15;
	bool sets_pc = (in >> 12 & 15) == PC;

	if ((in & 0x0e000000) == 0x0a000000) { /* b, bl, blx */
		out->is_call = condition > ALWAYS || (in >> 24 & 1);
		out->flow = out->is_call ? FLOW_NEXT : FLOW_JUMP;
		out->target = (u32)(address + 8 + sign_extend(in, 24) * 4);
		if (condition > ALWAYS)
			out->target += in >> 23 & 2;
	} else if (condition > ALWAYS) {
		return;
	} else if ((in & 0x0ffffff0) == 0x012fff30) { /* blx reg */
		out->is_call = true;
		go_through(in & 15, out);
	} else if ((in & 0x0fef0000) == 0x03e00000) { /* mvn */
		out->error = errno_of_constant((s32)~rotate_right(in & 0xff, in >> 7 & 30));
	} else if ((in & 0x0ffffff0) == 0x012fff10 ||
		   (in & 0x0ffffff0) == 0x01a0f000) { /* bx, mov pc */
		out->flow = flow_through(in & 15);
		go_through(in & 15, out);
	} else if ((in & 0x0e108000) == 0x08108000) { /* ldm with pc */
		out->flow = FLOW_STOP;
	} else if (sets_pc && (in & 0x0c500000) == 0x04100000 &&
		   (in & 0x02000010) != 0x02000010) { /* ldr pc */
		out->flow = flow_through(base);
	} else if (sets_pc && (in & 0x0de00000) == 0x00800000) { /* add pc */
		out->flow = FLOW_INDIRECT;
	}
	find_effect(in, out);
	out->is_return = (in & 0x0fffffff) == 0x012fff1e || (in & 0x0fffffff) == 0x01a0f00e ||
			 (in & 0x0fffffff) == 0x049df004 || (in & 0x0e508000) == 0x08108000;
	out->is_table_jump = out->flow == FLOW_INDIRECT && base == PC && !out->is_indirect &&
			     (in & 0x0e000000) != 0x04000000; /* a literal is a single address */
	out->is_nop = in == 0xe320f000 || in == 0xe1a00000;
	if (condition < ALWAYS && out->flow != FLOW_NEXT)
		out->flow = FLOW_BRANCH;
}

static void mark_plain(struct instruction *out, unsigned int result, bool only_compares)
{
	out->is_plain = only_compares || result != PC;
	if (out->is_plain && !only_compares)
		out->writes = 1U << result;
}

static void find_narrow_effect(u32 in, struct instruction *out)
{
	unsigned int operation = in >> 6 & 15, source = in >> 3 & 15;

	if (in < 0x2000 || (in >= 0x5600 && in < 0x6000) || (in & 0xe800) == 0x6800 ||
	    (in & 0xf800) == 0x8800 || (in & 0xf700) == 0xb200) {
		/* shifts, add, sub, loads, extensions */
		mark_plain(out, in & 7, false);
		out->reads = 1U << (source & 7);
	} else if (in < 0x4000) { /* mov, cmp, add and sub of a constant */
		mark_plain(out, in >> 8 & 7, in >> 11 == 5);
		out->reads = in >> 11 == 4 ? 0 : 1U << (in >> 8 & 7);
	} else if (in < 0x4400) { /* of which tst, cmp and cmn only compare */
		mark_plain(out, in & 7, operation == 8 || operation == 10 || operation == 11);
		out->reads = 1U << (source & 7);
	} else if (in < 0x4700) { /* add, cmp and mov of any register */
		mark_plain(out, (in & 7) | (in >> 4 & 8), in >> 8 == 0x45);
		out->reads = 1U << source;
		if (in >> 8 == 0x46 && source != PC && out->is_plain)
			out->copy_of = 1 + source;
	} else if ((in & 0xf800) == 0x4800 || (in >= 0x9800 && in < 0xb000)) { /* from pc or sp */
		mark_plain(out, in >> 8 & 7, false);
	}
}

static void decode_narrow(u32 in, u64 address, struct instruction *out)
{
	if ((in & 0xf000) == 0xd000 && (in >> 8 & 15) < ALWAYS) {
		out->flow = FLOW_BRANCH;
		out->target = address + 4 + sign_extend(in, 8) * 2;
	} else if ((in & 0xf800) == 0xe000) {
		out->flow = FLOW_JUMP;
		out->target = address + 4 + sign_extend(in, 11) * 2;
	} else if ((in & 0xf500) == 0xb100) { /* cbz, cbnz */
		out->flow = FLOW_BRANCH;
		out->target = address + 4 + (in >> 3 & 0x40) + (in >> 2 & 0x3e);
	} else if ((in & 0xff80) == 0x4780) { /* blx reg */
		out->is_call = true;
		go_through(in >> 3 & 15, out);
	} else if ((in & 0xff80) == 0x4700 || (in & 0xff87) == 0x4687) {
		out->flow = flow_through(in >> 3 & 15); /* bx, mov pc */
		go_through(in >> 3 & 15, out);
	} else if ((in & 0xff00) == 0xbd00) { /* pop with pc */
		out->flow = FLOW_STOP;
	} else if ((in & 0xff00) == 0xbf00 && (in & 15)) { /* it */
		out->guards = 4 - __builtin_ctz(in);
	}
	find_narrow_effect(in, out);
	out->is_nop = in == 0xbf00;
}

static void decode_wide_branch(u32 high, u32 low, u64 address, struct instruction *out)
{
	u32 sign = high >> 10 & 1, j1 = low >> 13 & 1, j2 = low >> 11 & 1;
	u32 offset = (low & 0x7ff) << 1;

	if (low & 0x5000) { /* b.w, bl, blx */
		offset |= sign << 24 | (j1 == sign) << 23 | (j2 == sign) << 22 |
			  (high & 0x3ff) << 12;
		out->is_call = low & 0x4000;
		out->flow = out->is_call ? FLOW_NEXT : FLOW_JUMP;
		out->target = (u32)(address + 4 + sign_extend(offset, 25));
		if (!(low & 0x1000))
			out->target &= ~3ULL;
	} else if ((high >> 6 & 15) < ALWAYS) {
		offset |= sign << 20 | j2 << 19 | j1 << 18 | (high & 0x3f) << 12;
		out->flow = FLOW_BRANCH;
		out->target = (u32)(address + 4 + sign_extend(offset, 21));
	}
}

/* Of mov and mvn: a byte, a byte in all four places, or a rotated one. */
static u32 wide_constant(u32 high, u32 low)
{
	u32 form = (high >> 7 & 8) | (low >> 12 & 7), byte = low & 0xff;
	u32 value = form > 3 ? rotate_right(byte | 0x80, form << 1 | byte >> 7) :
			       byte * (form ? 0x01010101 : 1);

	return form == 1 || form == 2 ? 0 : high & 0x20 ? ~value : value;
}

static void find_wide_effect(u32 high, u32 low, struct instruction *out)
{
	bool computes = ((high & 0xf800) == 0xf000 && !(low & 0x8000)) ||
			(high & 0xfe00) == 0xea00 || (high & 0xff00) == 0xfa00 ||
			(high & 0xff80) == 0xfb00;

	/* A comparison is written as if its result went to the pc. */
	if (computes)
		mark_plain(out, low >> 8 & 15, (low >> 8 & 15) == PC);
	else if ((high & 0xfe90) == 0xf890) /* loads that leave their base alone */
		mark_plain(out, low >> 12, false);
}

static void decode_wide(u32 high, u32 low, u64 address, struct instruction *out)
{
	if ((high & 0xf800) == 0xf000 && (low & 0x8000))
		decode_wide_branch(high, low, address, out);
	else if ((high & 0xfff0) == 0xe8d0 && (low & 0xffe0) == 0xf000)
		out->flow = FLOW_INDIRECT; /* tbb, tbh */
	else if (((high & 0xffd0) == 0xe890 || (high & 0xffd0) == 0xe910) && (low & 0x8000))
		out->flow = FLOW_STOP; /* ldm with pc */
	else if ((high & 0xff70) == 0xf850 && low >> 12 == PC)
		out->flow = flow_through(high & 15); /* ldr pc */
	else if ((high & 0xfbcf) == 0xf04f)
		out->error = errno_of_constant((s32)wide_constant(high, low));
	find_wide_effect(high, low, out);
	out->is_nop = high == 0xf3af && low == 0x8000;
}

static bool decode(struct bytes code, u64 address, bool thumb, struct instruction *out)
{
	struct cursor c = cursor_in(code, false);
	u32 in = cursor_number(&c, thumb ? 2 : 4);

	*out = (struct instruction){ .size = thumb && in < 0xe800 ? 2 : 4 };
	if (!thumb)
		decode_arm(in, address, out);
	else if (out->size == 2)
		decode_narrow(in, address, out);
	else
		decode_wide(in, cursor_number(&c, 2), address, out);
	return !c.failed;
}

const struct arch arch_arm = {
	.name = "arm",
	.elf_machine = EM_ARM,
	.word = 4,
	.alignment = 2,
	.convention = CONVENTION_AAPCS32,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.stack_pointer = SP,
	.argument_registers = { 0, 1, 2, 3 },
	.argument_register_count = 4,
	.result_registers = { 0, 1 },
	.decode = decode,
};
