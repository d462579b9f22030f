// SPDX-License-Identifier: GPL-2.0
/* Emitting instructions, and knowing the values that need none of them at a hit. */
#include "../hit/memory.h"
#include "compiler.h"

/* When the array is full the last instruction is reused, and the spec is refused in the end. */
struct instruction *emit(struct compiler *c, enum opcode op, unsigned int r, u64 imm)
{
	struct instruction *insn;

	if (c->code_count == MOST_CODE) {
		c->overflowed = true;
		c->code_count--;
	}
	insn = &c->code[c->code_count++];
	*insn = (struct instruction){ .op = op, .to = r - c->base, .imm = imm };
	return insn;
}

void emit_sized(struct compiler *c, enum opcode op, unsigned int r, unsigned int size,
		unsigned int flags)
{
	struct instruction *insn = emit(c, op, r, 0);

	insn->size = size;
	insn->flags = flags;
}

void land(struct compiler *c, unsigned int jump)
{
	if (!c->overflowed)
		c->code[jump].imm = c->code_count - jump - 1;
}

struct operand *set_number(struct compiler *c, unsigned int r, unsigned int bits, bool is_signed)
{
	struct operand *operand = &c->operands[r];

	*operand = (struct operand){
		.format = is_signed ? FIELD_SIGNED : FIELD_UNSIGNED,
		.bits = bits,
		.width = bits,
		.is_signed = is_signed,
		.start = operand->start,
	};
	return operand;
}

struct operand *set_word(struct compiler *c, unsigned int r)
{
	struct operand *operand = set_number(c, r, BITS_PER_LONG, false);

	operand->format = FIELD_HEX;
	operand->untyped = true;
	return operand;
}

struct operand *set_bytes(struct compiler *c, unsigned int r, enum field_format format,
			  unsigned int most)
{
	struct operand *operand = set_number(c, r, 8, false);

	operand->format = format;
	operand->most_bytes = most;
	return operand;
}

struct operand *set_constant(struct compiler *c, unsigned int r, u64 value, unsigned int bits,
			     bool is_signed)
{
	struct operand *operand = set_number(c, r, bits, is_signed);

	emit(c, DO_CONSTANT, r, extend(value, bits, is_signed));
	operand->start = c->code_count - 1;
	operand->is_constant = true;
	return operand;
}

u64 constant_in(const struct compiler *c, unsigned int r)
{
	return c->code[c->operands[r].start].imm;
}

void add_offset(struct compiler *c, unsigned int r, u64 offset)
{
	if (offset)
		emit(c, DO_OFFSET, r, offset);
}

static bool is_task_id(u64 offset)
{
	return offset == offsetof(struct task_struct, pid) ||
	       offset == offsetof(struct task_struct, tgid);
}

static bool find_start(const struct instruction *insn, struct value *value)
{
	if (insn->op == DO_REGISTER) {
		value->reg = insn->imm;
	} else if (insn->op == DO_CURRENT) {
		value->start = FROM_CURRENT;
	} else if (insn->op == DO_ENTRY || (insn->op == DO_DURATION && ARCH_CLOCK_IS_IN_LINE)) {
		value->start = insn->op == DO_ENTRY ? FROM_ENTRY : FROM_DURATION;
		value->word = insn->imm;
	} else {
		return false;
	}
	return true;
}

/* A start, words loaded through it, and at the end a cut to the value's own type, or its text. */
static bool find_chain(const struct instruction *code, const struct operand *operand,
		       struct value *value)
{
	const struct instruction *insn = code + 1;
	unsigned int bits = BITS_PER_LONG;
	/* What was kept has been cut already. */
	bool is_cut = code->op == DO_ENTRY && insn->op == DO_END, is_signed = false;

	if (!find_start(code, value))
		return false;
	for (; insn->op == DO_LOAD; insn++) {
		if (bits != BITS_PER_LONG || insn->size > sizeof(long) || insn->flags ||
		    value->loads == VALUE_MOST_LOADS)
			return false;
		/* The task is sure to be there, though the idle one is outside the linear map. */
		if (insn == code + 1 && value->start == FROM_CURRENT && is_task_id(insn->imm)) {
			value->start = FROM_TASK;
			value->word = insn->imm;
		} else {
			memmove(value->offsets + 1, value->offsets, value->loads++ * sizeof(long));
			value->offsets[0] = insn->imm - linear_map.start;
		}
		bits = 8 * insn->size;
	}
	if (operand->format == FIELD_TEXT) {
		insn += insn->op == DO_OFFSET;
		value->text = insn - code;
		return bits == BITS_PER_LONG && insn->op == DO_TEXT && insn[1].op == DO_END;
	}
	if (insn->op == DO_EXTEND && insn->size <= bits) {
		bits = insn->size;
		is_signed = insn++->flags & INSN_SIGNED;
	}
	if (insn->op != DO_END || !is_number(operand))
		return false;
	if (is_cut)
		return operand->bits <= BITS_PER_LONG;
	return bits == operand->bits && (bits == 64 || is_signed == operand->is_signed);
}

void finish_value(struct compiler *c, unsigned int r, struct draft_value *draft)
{
	const struct operand *operand = &c->operands[r];
	struct value *value = &draft->value;

	emit(c, DO_END, r, 0);
	*draft = (struct draft_value){ .code = operand->start };
	if (c->overflowed || !find_chain(c->code + operand->start, operand, value))
		*value = (struct value){ .start = FROM_NOWHERE };
	if (value->start != FROM_REGISTER)
		value->loads = ~value->loads;
	value->mask = is_number(operand) ? low_bits(operand->bits) : ~0ULL;
	/* NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a number has at least one bit */
	value->sign = is_number(operand) && operand->is_signed ? BIT_ULL(operand->bits - 1) : 0;
}

/* It stays valid in the program, which has a copy of the literals. */
struct span keep_string(struct compiler *c, struct span string)
{
	const char *start = c->literals.buf + c->literals.len;

	text_span(&c->literals, string);
	text_char(&c->literals, '\0');
	if (!text_overflowed(&c->literals))
		return span_between(start, start + string.len);
	c->overflowed = true;
	return span_between(c->literals.buf, c->literals.buf);
}

static bool names_the_same(const struct reference *reference, const struct spec_node *node)
{
	return !reference->is_event && node->op == OP_AT_SYMBOL && reference->nth == node->nth &&
	       span_equal(reference->name, node->name) &&
	       span_equal(reference->scope, node->module);
}

struct reference *add_reference(struct compiler *c, enum opcode op, unsigned int r,
				const struct spec_node *node)
{
	unsigned int i = 0, *count = &c->facts.reference_count;

	while (i < *count && !names_the_same(&c->references[i], node))
		i++;
	if (i == MOST_REFERENCES) {
		c->overflowed = true;
		i--;
	} else if (i == *count) {
		c->references[(*count)++] = (struct reference){
			.is_event = op == DO_SINCE,
			.in_condition = c->in_condition,
			.nth = node->nth,
			.scope = keep_string(c, node->module),
			.name = keep_string(c, node->name),
			.section = keep_string(c, node->section),
			.in_section = node->in_section,
			.key_name = keep_string(c, span_of("")),
			.at = node->at,
		};
	}
	emit_sized(c, op, r, i, 0);
	return &c->references[i];
}
