// SPDX-License-Identifier: GPL-2.0
/* C's operators, with its promotions. Constants are folded. */
#include <linux/err.h>

#include "compiler.h"

static const u8 opcodes[] = {
	[OP_MUL] = DO_MUL, [OP_DIV] = DO_DIV, [OP_MOD] = DO_MOD, [OP_ADD] = DO_ADD,
	[OP_SUB] = DO_SUB, [OP_SHL] = DO_SHL, [OP_SHR] = DO_SHR, [OP_LT] = DO_LT,
	[OP_LE] = DO_LE,   [OP_GT] = DO_GT,   [OP_GE] = DO_GE,	 [OP_EQ] = DO_EQ,
	[OP_NE] = DO_NE,   [OP_AND] = DO_AND, [OP_XOR] = DO_XOR, [OP_OR] = DO_OR,
};

static unsigned int promoted_bits(const struct operand *operand)
{
	return operand->width <= 32 ? 32 : 64;
}

static bool promoted_sign(const struct operand *operand)
{
	return operand->width < 32 || operand->is_signed;
}

struct operand common_type(const struct operand *a, const struct operand *b)
{
	struct operand common = { .bits = max(promoted_bits(a), promoted_bits(b)) };

	common.is_signed = (promoted_sign(a) || promoted_bits(a) < common.bits) &&
			   (promoted_sign(b) || promoted_bits(b) < common.bits);
	return common;
}

static bool can_fold(const struct compiler *c, enum spec_op op, unsigned int r)
{
	return c->operands[r].is_constant && c->operands[r + 1].is_constant &&
	       (constant_in(c, r + 1) || (op != OP_DIV && op != OP_MOD));
}

noinline void apply_operator(struct compiler *c, enum spec_op op, unsigned int r)
{
	struct operand *a = &c->operands[r], *b = a + 1;
	bool shifts = op == OP_SHL || op == OP_SHR, compares = op >= OP_LT && op <= OP_NE;
	bool untyped = !compares && (a->untyped || (b->untyped && !shifts));
	bool is_literal = a->is_literal && b->is_literal;
	struct operand type = common_type(a, shifts ? a : b);

	convert(c, r, type.bits, type.is_signed);
	if (!shifts)
		convert(c, r + 1, type.bits, type.is_signed);
	if (can_fold(c, op, r)) {
		u64 result = arithmetic(opcodes[op], constant_in(c, r), constant_in(c, r + 1),
					type.is_signed);

		c->code_count = a->start;
		set_constant(c, r, result, compares ? 32 : type.bits, compares || type.is_signed);
		a->is_literal = is_literal;
		return;
	}
	emit_sized(c, opcodes[op], r, 0, type.is_signed ? INSN_SIGNED : 0);
	if (type.bits < 64 && !compares)
		emit_sized(c, DO_EXTEND, r, type.bits, type.is_signed ? INSN_SIGNED : 0);
	if (untyped && type.bits == BITS_PER_LONG)
		set_word(c, r);
	else
		set_number(c, r, compares ? 32 : type.bits, compares || type.is_signed);
}

static bool is_symbol(const struct operand *operand)
{
	return is_number(operand) &&
	       (operand->format == FIELD_SYMBOL || operand->format == FIELD_SYMBOL_TEXT);
}

/* Text, or a symbol's name. */
static int make_text(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	const struct operand *operand = &c->operands[r];

	if (operand->format == FIELD_TEXT)
		return 0;
	if (!is_symbol(operand))
		return refuse(c->why, ERR_NOT_TEXT, node->at);
	if (c->site->is_user)
		return refusef(c->why, ERR_NOT_HERE, node->at,
			       "a program's addresses have no names");
	emit_sized(c, DO_SYMBOL_NAME, r, 0,
		   operand->by_name || operand->format == FIELD_SYMBOL ? 0 : INSN_OFFSET);
	return 0;
}

static noinline int compare_texts(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	int err = make_text(c, node->a, r) ?: make_text(c, node->b, r + 1);

	c->text_comparisons++;
	emit(c, node->op == OP_MATCH ? DO_TEXT_MATCH : DO_TEXT_EQUAL, r, 0);
	set_number(c, r, 32, true);
	if (node->op == OP_NE) {
		set_constant(c, r + 1, 0, 32, true);
		apply_operator(c, OP_EQ, r);
	}
	return err;
}

static bool names_a_context(const struct compiler *c, const struct spec_node *name,
			    const struct spec_node *other)
{
	return name->op == OP_TEXT && past_references(c, other)->op == OP_CONTEXT;
}

static noinline int compile_context(struct compiler *c, const struct spec_node *name,
				    unsigned int r)
{
	static const char *const names[] = { [IN_TASK] = "task",
					     [IN_SOFTIRQ] = "softirq",
					     [IN_IRQ] = "irq" };
	unsigned int context = 0;

	while (!span_is(name->name, names[context]))
		if (++context == ARRAY_SIZE(names))
			return refusef(c->why, ERR_EXPECTED, name->at, "task, softirq or irq");
	set_constant(c, r, context, 32, true);
	return 0;
}

static bool is_error_number(const struct compiler *c, unsigned int r)
{
	return c->operands[r].is_literal && constant_in(c, r) >= (u64)-MAX_ERRNO;
}

int compile_sides(struct compiler *c, const struct spec_node *node, unsigned int r, bool *done)
{
	const struct operand *a = &c->operands[r], *b = a + 1;
	bool equates = node->op == OP_EQ || node->op == OP_NE;
	int err;

	*done = false;
	if (!equates && node->op != OP_MATCH)
		return compile_number(c, node->a, r) ?: compile_number(c, node->b, r + 1);
	err = equates && names_a_context(c, node->a, node->b) ? compile_context(c, node->a, r) :
								compile_value(c, node->a, r);
	if (err)
		return err;
	err = equates && names_a_context(c, node->b, node->a) ? compile_context(c, node->b, r + 1) :
								compile_value(c, node->b, r + 1);
	if (err)
		return err;
	*done = !equates || !is_number(a) || !is_number(b);
	if (*done)
		return compare_texts(c, node, r);
	if (a->untyped && is_error_number(c, r + 1))
		read_as_errno(c, r);
	else if (b->untyped && is_error_number(c, r))
		read_as_errno(c, r + 1);
	return 0;
}

static int compile_truth(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	int err = compile_number(c, node, r);

	if (!err) {
		set_constant(c, r + 1, 0, 32, true);
		apply_operator(c, OP_NE, r);
	}
	return err;
}

static int compile_logic(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	unsigned int jump;
	int err = compile_truth(c, node->a, r);

	if (err)
		return err;
	if (node->op == OP_EITHER)
		emit(c, DO_JUMP_IF_ZERO, r, 1);
	jump = c->code_count;
	emit(c, node->op == OP_EITHER ? DO_JUMP : DO_JUMP_IF_ZERO, r, 0);
	err = compile_truth(c, node->b, r);
	land(c, jump);
	set_number(c, r, 32, true);
	return err;
}

static noinline void join_choices(struct compiler *c, unsigned int r, unsigned int width,
				  bool is_signed)
{
	struct operand first = { .width = width, .is_signed = is_signed };
	struct operand type = common_type(&first, &c->operands[r]);

	if (type.bits < 64)
		emit_sized(c, DO_EXTEND, r, type.bits, type.is_signed ? INSN_SIGNED : 0);
	set_number(c, r, type.bits, type.is_signed);
}

static int compile_choice(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	unsigned int to_second, to_end, width;
	bool is_signed;
	int err = compile_number(c, node->a, r);

	to_second = c->code_count;
	emit(c, DO_JUMP_IF_ZERO, r, 0);
	err = err ?: compile_number(c, node->b, r);
	width = c->operands[r].width;
	is_signed = c->operands[r].is_signed;
	to_end = c->code_count;
	emit(c, DO_JUMP, r, 0);
	land(c, to_second);
	err = err ?: compile_number(c, node->c, r);
	land(c, to_end);
	if (!err)
		join_choices(c, r, width, is_signed);
	return err;
}

static int compile_unary(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	int err = compile_number(c, node->a, r);

	if (err)
		return err;
	set_constant(c, r + 1, node->op == OP_NOT ? 0 : -1, 32, true)->is_literal = true;
	apply_operator(c, node->op == OP_NOT ? OP_EQ : node->op == OP_NEGATE ? OP_MUL : OP_XOR, r);
	return 0;
}

int compile_operator(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	bool done;
	int err;

	if (node->op < OP_CHOOSE)
		return compile_unary(c, node, r);
	if (node->op == OP_CHOOSE)
		return compile_choice(c, node, r);
	if (node->op >= OP_BOTH)
		return compile_logic(c, node, r);
	err = compile_sides(c, node, r, &done);
	if (!err && !done)
		apply_operator(c, node->op, r);
	return err;
}
