// SPDX-License-Identifier: GPL-2.0
#include <Zydis/Decoder.h>
#include <elf.h>

#include "model/arch.h"

static const char *const registers[] = {
	"ax", "dx", "cx",  "bx",  "si",	 "di",	"bp",  "sp",
	"r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
};

static enum flow_kind flow_of(const ZydisDecodedInstruction *in)
{
	bool relative = in->raw.imm[0].is_relative;

	switch (in->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		return FLOW_NEXT;
	case ZYDIS_MNEMONIC_JMP:
		return relative ? FLOW_JUMP : FLOW_INDIRECT;
	case ZYDIS_MNEMONIC_RET:
	case ZYDIS_MNEMONIC_IRETQ:
		return FLOW_STOP;
	default:
		return relative ? FLOW_BRANCH : FLOW_NEXT;
	}
}

static unsigned int dwarf_number(unsigned int low_bits, bool extended)
{
	static const u8 numbers[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	return extended ? 8 + low_bits : numbers[low_bits];
}

/* Moves, loads and arithmetic on whole registers: what compilers mostly emit. */
static void find_effect(const ZydisDecodedInstruction *in, struct instruction *out)
{
	static const u8 to_reg[] = { 0x03, 0x0b, 0x23, 0x2b, 0x33, 0x63, 0x8b, 0x8d };
	static const u8 to_rm[] = { 0x01, 0x09, 0x21, 0x29, 0x31, 0x81, 0x83, 0x89, 0xc1, 0xd1 };
	unsigned int reg = dwarf_number(in->raw.modrm.reg, in->raw.rex.R);
	unsigned int rm = dwarf_number(in->raw.modrm.rm, in->raw.rex.B);
	bool is_short = in->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT;

	out->is_plain = in->mnemonic == ZYDIS_MNEMONIC_CMP || in->mnemonic == ZYDIS_MNEMONIC_TEST ||
			in->mnemonic == ZYDIS_MNEMONIC_NOP;
	if (out->is_plain)
		return;
	if (in->mnemonic == ZYDIS_MNEMONIC_MOVZX || in->mnemonic == ZYDIS_MNEMONIC_MOVSX ||
	    (is_short && memchr(to_reg, in->opcode, sizeof(to_reg))))
		out->writes = 1U << reg;
	else if (is_short && in->raw.modrm.mod == 3 && memchr(to_rm, in->opcode, sizeof(to_rm)))
		out->writes = 1U << rm;
	else if (is_short && (in->opcode & ~7) == 0xb8)
		out->writes = 1U << dwarf_number(in->opcode & 7, in->raw.rex.B);
	out->is_plain = out->writes;
	if (out->writes && in->opcode == 0x89 && in->raw.rex.W)
		out->copy_of = 1 + reg;
}

/* "call *%reg" and "jmp *%reg". */
static void find_through(const ZydisDecodedInstruction *in, struct instruction *out)
{
	out->is_indirect = (out->is_call || out->flow == FLOW_INDIRECT) && in->raw.modrm.mod == 3;
	out->through = dwarf_number(in->raw.modrm.rm & 7, in->raw.rex.B);
}

static u16 error_of(const ZydisDecodedInstruction *in)
{
	u64 constant = in->raw.imm[0].value.u;

	if (in->mnemonic != ZYDIS_MNEMONIC_MOV || in->raw.imm[0].size < 32)
		return 0;
	return errno_of_constant(in->raw.imm[0].size == 32 ? (s32)constant : (s64)constant);
}

/* Tests, stores and copies: how a function's result is first used. */
static u32 find_reads(const ZydisDecodedInstruction *in)
{
	static const u8 from_reg[] = { 0x01, 0x09, 0x39, 0x84, 0x85, 0x88, 0x89 };
	static const u8 from_rm[] = { 0x39, 0x63, 0x80, 0x81, 0x84, 0x85 };
	static const u8 from_ax[] = { 0x3c, 0x3d, 0x98, 0xa8, 0xa9 };
	bool is_short = in->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT;
	u32 reads = is_short && memchr(from_ax, in->opcode, sizeof(from_ax));

	if (is_short && memchr(from_reg, in->opcode, sizeof(from_reg)))
		reads |= 1U << dwarf_number(in->raw.modrm.reg, in->raw.rex.R);
	if (in->raw.modrm.mod == 3 &&
	    (in->mnemonic == ZYDIS_MNEMONIC_CMP || in->mnemonic == ZYDIS_MNEMONIC_MOVZX ||
	     (is_short && memchr(from_rm, in->opcode, sizeof(from_rm)))))
		reads |= 1U << dwarf_number(in->raw.modrm.rm, in->raw.rex.B);
	return reads;
}

static bool decode(struct bytes code, u64 address, bool thumb, struct instruction *out)
{
	ZydisDecodedInstruction in;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code.data, code.size, &in)))
		return false;
	*out = (struct instruction){
		.size = in.length,
		.flow = flow_of(&in),
		.is_call = in.mnemonic == ZYDIS_MNEMONIC_CALL,
		.is_return = in.mnemonic == ZYDIS_MNEMONIC_RET && in.opcode == 0xc3 &&
			     in.length == 1 + ((*code.data & 0xfe) == 0xf2), /* bnd, rep */
		.is_nop = in.mnemonic == ZYDIS_MNEMONIC_NOP ||
			  in.mnemonic == ZYDIS_MNEMONIC_ENDBR64,
	};
	find_effect(&in, out);
	out->reads = find_reads(&in);
	find_through(&in, out);
	out->error = error_of(&in);
	if (in.raw.imm[0].is_relative)
		out->target = address + in.length + in.raw.imm[0].value.s;
	return true;
}

const struct arch arch_x86_64 = {
	.name = "x86-64",
	.elf_machine = EM_X86_64,
	.word = 8,
	.alignment = 1,
	.convention = CONVENTION_SYSV64,
	.registers = registers,
	.register_count = ARRAY_SIZE(registers),
	.stack_pointer = 7,
	.argument_registers = { 5, 4, 1, 2, 8, 9 },
	.argument_register_count = 6,
	.result_registers = { 0, 1 },
	.entry_frame = 8,
	.decode = decode,
};
