// SPDX-License-Identifier: GPL-2.0
/*
 * Places where a uprobe would break the program, or never fire: the kernel looks
 * at an instruction only as the file is mapped, and then tells nobody.
 */
#include "import/program.h"

#define CANNOT_STEP "the kernel cannot step over this instruction"
/* The most instructions that the architecture lets an exclusive pair span. */
#define MOST_EXCLUSIVE 32

struct instruction_rules {
	const struct arch *arch;
	const char *(*veto)(struct target *target, u64 address);
};

/* How to tell the ends of a sequence that any trap inside makes start again. */
struct exclusive_pair {
	u32 mask, load, store;
};

static bool is_among(u8 byte, const char *set)
{
	return byte && strchr(set, byte);
}

static bool is_bad_x86_opcode(u8 opcode)
{
	/* Port input and output, interrupts, hlt, cli and sti, and invalid ones. */
	return is_among(opcode, "\x06\x07\x0e\x16\x17\x1e\x1f\x27\x2f\x37\x3f\x60\x61\x62\x6c\x6d"
				"\x6e\x6f\x82\x9a\xcc\xcd\xce\xcf\xd4\xd5\xd6\xe4\xe5\xe6\xe7\xea"
				"\xec\xed\xee\xef\xf1\xf4\xfa\xfb");
}

/* The kernel takes the opcode byte of a vector instruction for a plain one's. */
static const char *veto_vector(u8 opcode)
{
	if ((opcode & 0xf0) == 0x70 ||
	    is_among(opcode, "\x0f\x90\x9c\x9d\xc2\xc3\xca\xcb\xe8\xe9\xeb\xff"))
		return "the kernel would run this vector instruction as a branch";
	return is_bad_x86_opcode(opcode) ? CANNOT_STEP : NULL;
}

static const char *veto_x86_64(struct target *target, u64 address)
{
	struct cursor c = cursor_in(target_bytes(target, address), false);
	u8 byte = cursor_u8(&c);

	while ((byte & 0xf0) == 0x40 || is_among(byte, "\x64\x65\x66\x67\xf2\xf3"))
		byte = cursor_u8(&c);
	if (is_among(byte, "\x26\x2e\x36\x3e\xf0"))
		return "the kernel cannot step over an instruction with a lock or segment prefix";
	if (byte == 0xc5 || byte == 0xc4 || byte == 0x62) {
		cursor_bytes(&c, byte == 0xc5 ? 1 : byte == 0xc4 ? 2 : 3);
		return veto_vector(cursor_u8(&c));
	}
	if (byte == 0x8e && (cursor_u8(&c) >> 3 & 7) == 2) /* mov to %ss */
		return CANNOT_STEP;
	return is_bad_x86_opcode(byte) ? CANNOT_STEP : NULL;
}

static const char *veto_exclusive(struct target *target, u64 address, struct exclusive_pair pair)
{
	struct instruction in;

	for (unsigned int back = 0; back <= MOST_EXCLUSIVE; back++, address -= 4) {
		u32 kind = target_word(target, address) & pair.mask;

		if (kind == pair.load || (kind == pair.store && !back))
			return "it is in an atomic sequence, which a probe would make retry for ever";
		if (kind == pair.store || !target_decode(target, address, false, &in) ||
		    (back && in.flow != FLOW_NEXT && in.flow != FLOW_BRANCH))
			break;
	}
	return NULL;
}

static const char *veto_arm64(struct target *target, u64 address)
{
	u32 in = target_word(target, address), hint = in >> 5 & 0x7f;

	if ((in & 0xff000000) == 0xd4000000 || /* svc, brk */
	    (in & 0xfff8f01f) == 0xd500401f || (in & 0xfff00000) == 0xd5100000 || /* msr */
	    (in & 0xfe000800) == 0xd6000800 || /* a branch that authenticates */
	    (in & 0xbf000000) == 0x1c000000 || (in & 0xbf000000) == 0x9c000000 ||
	    (in & 0xff000000) == 0xd8000000) /* a literal for a vector, or prfm */
		return CANNOT_STEP;
	/* Of the hints it takes nop, bti, and those that sign a pointer. */
	if ((in & 0xfffff01f) == 0xd503201f && hint &&
	    !is_among(hint, "\x07\x08\x0a\x18\x19\x1a\x1b\x20\x22\x24\x26"))
		return CANNOT_STEP;
	return veto_exclusive(target, address,
			      (struct exclusive_pair){ 0x3fc00000, 0x08400000, 0x08000000 });
}

/* Without mapping symbols, a literal is known by the load that reads it. */
static bool is_arm_literal(struct target *target, u64 function, u64 address)
{
	for (u64 at = address - function > 4096 ? address - 4096 : function; at < address;
	     at += 4) {
		u32 in = target_word(target, at);

		if ((in & 0x0fff0000) == 0x059f0000 && at + 8 + (in & 0xfff) == address)
			return true;
		if ((in & 0x0fbf0e00) == 0x0d9f0a00 && /* vldr */
		    address - (at + 8 + (in & 0xff) * 4ULL) < (in & 0x100 ? 8 : 4))
			return true;
	}
	return false;
}

static const char *veto_arm(struct target *target, u64 address)
{
	const struct symbol *symbol = symbols_code_at(&target->symbols, address);
	enum code_kind kind = target_code_kind(target, address);
	u32 in = target_word(target, address);

	if (kind == CODE_THUMB || (kind == CODE_UNKNOWN && symbol && symbol->is_thumb) ||
	    address % 4)
		return "it is Thumb code, which uprobes cannot probe; build it with -marm";
	if (kind == CODE_UNKNOWN && (!symbol || symbol->kind == SYMBOL_LABEL))
		return "no symbol says that it is not Thumb code, which uprobes cannot probe";
	if (kind == CODE_UNKNOWN && is_arm_literal(target, symbol->address, address))
		return "it is a constant among the instructions";
	if ((in & 0x0c000000) == 0x0c000000) /* svc, floating point and coprocessors */
		return CANNOT_STEP;
	return veto_exclusive(target, address,
			      (struct exclusive_pair){ 0x0f900ff0, 0x01900f90, 0x01800f90 });
}

static const struct instruction_rules rules[] = {
	{ &arch_x86_64, veto_x86_64 },
	{ &arch_arm64, veto_arm64 },
	{ &arch_arm, veto_arm },
};

bool program_has_constant_at(struct target *target, u64 function, u64 address)
{
	enum code_kind kind = target_code_kind(target, address);

	return kind == CODE_DATA || (kind == CODE_UNKNOWN && target->arch == &arch_arm &&
				     is_arm_literal(target, function, address));
}

const char *program_veto(struct target *target, u64 address, bool is_return)
{
	const char *reason = is_return ? program_check_return(target, address) : NULL;

	if (!reason && target_code_kind(target, address) == CODE_DATA)
		reason = "it is a constant among the instructions";
	array_for_each(rule, rules, ARRAY_SIZE(rules))
		if (!reason && rule->arch == target->arch)
			reason = rule->veto(target, address);
	return reason;
}
