// SPDX-License-Identifier: GPL-2.0
/*
 * A condition becomes steps. Each tests one value against a range and names
 * the next step, so they are built from the last test to the first.
 */
#include "compiler.h"

struct exits {
	unsigned int yes, no;
	bool negated; /* an odd number of times, which is where a failed read must lead to yes */
};

/* The numbers of a type, in the order that they have after conversion to another. */
struct domain {
	const struct operand *own;
	struct operand common;
	u64 first; /* bit pattern */
};

static u64 nth_number(const struct domain *domain, u64 n)
{
	u64 number = extend(domain->first + n, domain->own->width, domain->own->is_signed);

	return extend(number, domain->common.bits, domain->common.is_signed);
}

static bool nth_passes(const struct domain *domain, u64 n, enum opcode op, u64 constant)
{
	return arithmetic(op, nth_number(domain, n), constant, domain->common.is_signed);
}

/* Finds the numbers that are ==, < or <= the constant. False if all or none are. */
static bool find_range(const struct domain *domain, enum opcode op, u64 constant,
		       struct draft_step *step)
{
	u64 passes = 0, fails = step->mask;

	if (op == DO_EQ) {
		step->low = constant;
		return nth_passes(domain, constant - domain->first, op, constant);
	}
	if (!nth_passes(domain, passes, op, constant) || nth_passes(domain, fails, op, constant))
		return false;
	while (fails - passes > 1) {
		u64 middle = passes + (fails - passes) / 2;

		*(nth_passes(domain, middle, op, constant) ? &passes : &fails) = middle;
	}
	step->low = domain->first;
	step->span = passes;
	return true;
}

static enum spec_op mirrored(enum spec_op op)
{
	return op == OP_LT ? OP_GT :
	       op == OP_GT ? OP_LT :
	       op == OP_LE ? OP_GE :
	       op == OP_GE ? OP_LE :
			     op;
}

static void invert(struct draft_step *step)
{
	swap(step->yes, step->no);
}

static int refuse_constant(struct compiler *c, const struct spec_node *node, u64 constant)
{
	const struct operand *own = &c->operands[0];

	refusef(c->why, ERR_CONSTANT_TEST, node->at, "the value is %s%s, of %u bits",
		own->untyped ? "untyped and so " : "", own->is_signed ? "signed" : "unsigned",
		own->width);
	if (!own->is_signed && (s64)constant <= 0)
		return refusal_advise(c->why, "add :s32 for an int, or :s%d for a long",
				      BITS_PER_LONG);
	return refusal_errno(c->why);
}

/* Register 0 has the value and 1 the constant. Sets *done if a range can say it. */
static noinline int compare_by_range(struct compiler *c, const struct spec_node *node,
				     struct draft_step *step, bool *done)
{
	const struct operand *own = &c->operands[0], *other = own + 1;
	struct domain domain = { own, common_type(own, other) };
	u64 constant = extend(constant_in(c, 1), domain.common.bits, domain.common.is_signed);
	enum spec_op op = node->op;
	enum opcode below = op == OP_LT || op == OP_GE ? DO_LT : DO_LE;

	if (own->is_signed && domain.common.is_signed)
		domain.first = BIT_ULL(own->width - 1);
	step->mask = low_bits(own->width);
	*done = find_range(&domain, op >= OP_EQ ? DO_EQ : below, constant, step);
	if (!*done)
		return other->is_literal ? refuse_constant(c, node, constant_in(c, 1)) : 0;
	if (op == OP_NE || op == OP_GT || op == OP_GE)
		invert(step);
	/* Out goes the constant, but not what was done to the value after it. */
	memmove(c->code + other->start, c->code + other->start + 1,
		(--c->code_count - other->start) * sizeof(*c->code));
	return 0;
}

static void test_bits(struct draft_step *step, u64 mask)
{
	step->low = 0;
	step->mask = mask;
	step->span = 0;
	invert(step);
}

static bool is_number_literal(const struct spec_node *node)
{
	return (node->op == OP_NEGATE ? node->a : node)->op == OP_NUMBER;
}

static int compile_binary_test(struct compiler *c, const struct spec_node *written,
			       struct draft_step *step, bool *done)
{
	const struct operand *own = &c->operands[0], *other = own + 1;
	struct spec_node node = *written;
	bool compared;
	int err;

	if (is_number_literal(node.a)) {
		swap(node.a, node.b);
		node.op = mirrored(node.op);
	}
	err = compile_sides(c, &node, 0, &compared);
	if (err || compared)
		return err;
	if (other->is_constant && !own->is_constant && !c->overflowed) {
		if (node.op != OP_AND) {
			err = compare_by_range(c, &node, step, done);
		} else if (constant_in(c, 1) <= low_bits(own->width)) {
			test_bits(step, constant_in(c, 1));
			c->code_count = other->start;
			*done = true;
		}
	}
	if (!err && !*done)
		apply_operator(c, node.op, 0);
	return err;
}

static bool is_same_quick_value(const struct draft_step *a, const struct draft_step *b)
{
	const struct value *x = &a->value.value, *y = &b->value.value;

	return x->start != FROM_NOWHERE && x->start == y->start && x->loads == y->loads &&
	       x->reg == y->reg && x->word == y->word &&
	       !memcmp(x->offsets, y->offsets, sizeof(x->offsets)) && x->mask == y->mask &&
	       a->mask == x->mask && b->mask == x->mask;
}

/* Turns the test round, if need be, so that the numbers outside its range lead to out. */
static bool orient(struct draft_step *step, unsigned int out)
{
	if (step->yes == out && step->span < step->mask) {
		step->low += step->span + 1;
		step->span = step->mask - step->span - 1;
		invert(step);
	}
	return step->no == out;
}

/* "n > 8 && n < 99" is one range, and so one step. Ranges wrap, so they may meet at either end. */
static void absorb_next_test(struct compiler *c, struct draft_step *step)
{
	unsigned int out = step->failed;
	struct draft_step first = *step, second;
	u64 apart;

	if (!orient(&first, out) || first.yes < FIRST_TEST)
		return;
	second = c->steps[first.yes];
	if (!is_same_quick_value(&first, &second) || second.failed != out || !orient(&second, out))
		return;
	if (((second.low - first.low) & first.mask) > first.span) {
		swap(first.low, second.low);
		swap(first.span, second.span);
	}
	/* Now the second starts inside the first. If it also wraps round into it, there are two. */
	apart = (second.low - first.low) & first.mask;
	if (apart > first.span || second.span > first.mask - apart)
		return;
	step->low = second.low;
	step->span = min(second.span, first.span - apart);
	step->yes = second.yes;
	step->no = out;
}

static noinline int compile_test(struct compiler *c, const struct spec_node *node,
				 struct exits exits, unsigned int *first)
{
	struct draft_step *step = &c->steps[c->step_count];
	unsigned int start = c->code_count;
	bool done = false;
	int err;

	if (c->step_count == MOST_STEPS || start == MOST_CODE)
		return refuse(c->why, ERR_TOO_COMPLEX, node->at);
	*step = (struct draft_step){ .yes = exits.yes, .no = exits.no };
	step->failed = exits.negated ? exits.yes : exits.no;
	if ((node->op >= OP_LT && node->op <= OP_NE) || node->op == OP_AND)
		err = compile_binary_test(c, node, step, &done);
	else
		err = compile_number(c, node, 0);
	if (err)
		return err;
	if (c->operands[0].is_constant) {
		*first = constant_in(c, 0) ? exits.yes : exits.no;
		return 0;
	}
	if (!done)
		test_bits(step, low_bits(c->operands[0].bits));
	c->operands[0].start = start;
	finish_value(c, 0, &step->value);
	*first = c->step_count++;
	absorb_next_test(c, step);
	return 0;
}

static int compile_steps(struct compiler *c, const struct spec_node *node, struct exits exits,
			 unsigned int *first)
{
	int err;

	if (node->op != OP_NOT && node->op < OP_BOTH)
		return compile_test(c, node, exits, first);
	err = descend(c, node);
	if (err)
		return err;
	if (node->op == OP_NOT) {
		swap(exits.yes, exits.no);
		exits.negated = !exits.negated;
	} else {
		err = compile_steps(c, node->b, exits,
				    node->op == OP_BOTH ? &exits.yes : &exits.no);
	}
	err = err ?: compile_steps(c, node->a, exits, first);
	c->depth--;
	return err;
}

int compile_condition(struct compiler *c)
{
	struct exits exits = { TO_ACCEPT, TO_REJECT };
	int err = 0;

	c->step_count = FIRST_TEST;
	c->first_step = TO_ACCEPT;
	c->in_condition = true;
	if (c->spec->condition)
		err = compile_steps(c, c->spec->condition, exits, &c->first_step);
	c->in_condition = false;
	return err;
}
