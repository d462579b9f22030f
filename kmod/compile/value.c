// SPDX-License-Identifier: GPL-2.0
/* Any value: constants and built-ins here, and the rest by its kind. */
#include <linux/sched.h>
#include <linux/sched/task_stack.h>

#include "compiler.h"

/* For a refusal, and for interrupts, which on 32-bit arm may run on the task's 8 KB. */
#define STACK_RESERVE 2560

/*
 * Every recursion of the compiler passes through here, and lowers c->depth on its way
 * back. A name stands for its ARG's whole tree, so the parser's bound is not enough.
 */
int descend(struct compiler *c, const struct spec_node *node)
{
	if (c->depth > SPEC_MAX_DEPTH + 4)
		return refuse(c->why, ERR_TOO_DEEP, node->at);
	if (__builtin_frame_address(0) - task_stack_page(current) < STACK_RESERVE)
		return refuse(c->why, ERR_NO_STACK, node->at);
	c->depth++;
	return 0;
}

const struct spec_node *past_references(const struct compiler *c, const struct spec_node *node)
{
	return node->op == OP_ARG_REF ? spec_arg(c->spec, node->value) : node;
}

/* $comm, $func or a literal, cut to limit bytes unless that is 0. */
int compile_text(struct compiler *c, const struct spec_node *node, unsigned int r,
		 unsigned int limit)
{
	size_t start = c->literals.len, len;

	if (node->op == OP_COMM) {
		emit(c, DO_CURRENT, r, 0);
		add_offset(c, r, offsetof(struct task_struct, comm));
		emit_text(c, r, min_not_zero(limit, (unsigned int)TASK_COMM_LEN), 0);
		return 0;
	}
	if (node->op == OP_TEXT)
		text_unescaped(&c->literals, node->name);
	else if (c->site->function.len)
		text_span(&c->literals, c->site->function);
	else
		return refusef(c->why, ERR_NOT_HERE, node->at, "an offset has no function");
	len = min_t(size_t, c->literals.len - start, limit ?: SIZE_MAX);
	if (len > TEXT_MOST)
		return refusef(c->why, ERR_TOO_MANY, node->at, "%d bytes of text", TEXT_MOST);
	c->overflowed |= text_overflowed(&c->literals);
	emit(c, DO_LITERAL, r, start)->size = len;
	set_bytes(c, r, FIELD_TEXT, len ?: 1);
	return 0;
}

static int key_of(const struct spec_node *key)
{
	if (!key)
		return STAMP_UNKEYED;
	return key->op == OP_PID ? STAMP_PID :
	       key->op == OP_TID ? STAMP_TID :
	       key->op == OP_CPU ? STAMP_CPU :
				   0;
}

static noinline int compile_since(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	struct reference *reference;
	int err = 0;

	if (node->a)
		err = compile_number(c, node->a, r);
	else
		emit(c, DO_CONSTANT, r, 0);
	if (err)
		return err;
	reference = add_reference(c, DO_SINCE, r, node);
	reference->key = key_of(node->a);
	if (node->a)
		reference->key_name = keep_string(c, node->a->known_as);
	set_number(c, r, 64, false);
	return 0;
}

static int compile_caller(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	struct operand *operand;

	if (!c->site->at_entry && !c->in_entry && (c->site->is_user || !ARCH_UNWINDS_EXACTLY))
		return refuse(c->why, ERR_NOT_AT_ENTRY, node->at);
	emit(c, DO_CALLER, r, 0);
	operand = set_number(c, r, BITS_PER_LONG, false);
	operand->format = FIELD_SYMBOL_TEXT;
	operand->by_name = true;
	return 0;
}

static int compile_at_return(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	if (!c->spec->is_return || c->in_entry)
		return refuse(c->why, ERR_NOT_AT_RETURN, node->at);
	if (node->op == OP_RETVAL) {
		emit_register(c, r, ARCH_RETURN_VALUE);
		return 0;
	}
	c->facts.keeps_time = true;
	c->facts.entry_words = max(c->facts.entry_words, ENTRY_TIME + 1U);
	emit(c, DO_DURATION, r, 0);
	set_number(c, r, 64, false);
	return 0;
}

static int compile_stack(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	bool user = node->op == OP_USER_STACK;

	if (!user && !IS_ENABLED(CONFIG_STACKTRACE))
		return refusef(c->why, ERR_KERNEL_LACKS, node->at, "CONFIG_STACKTRACE");
	/* The kernel's stack under a uprobe is that of the trap. */
	user |= c->site->is_user;
	c->facts.reads_memory |= user;
	emit(c, user ? DO_USER_STACK : DO_KERNEL_STACK, r, 0);
	set_bytes(c, r, user ? FIELD_USER_STACK : FIELD_STACK, STACK_MOST * sizeof(long))->bits =
		BITS_PER_LONG;
	return 0;
}

static noinline int compile_builtin(struct compiler *c, const struct spec_node *node,
				    unsigned int r)
{
	struct operand *operand = &c->operands[r];

	switch (node->op) {
	case OP_RETVAL:
	case OP_DURATION:
		return compile_at_return(c, node, r);
	case OP_CALLER:
		return compile_caller(c, node, r);
	case OP_KERNEL_STACK:
	case OP_USER_STACK:
		return compile_stack(c, node, r);
	case OP_PID:
	case OP_TID:
		emit(c, DO_CURRENT, r, 0);
		emit(c, DO_LOAD, r,
		     node->op == OP_PID ? offsetof(struct task_struct, tgid) :
					  offsetof(struct task_struct, pid))
			->size = sizeof(pid_t);
		set_number(c, r, 32, false);
		convert(c, r, 32, true);
		return 0;
	case OP_CPU:
		emit(c, DO_CPU, r, 0);
		set_number(c, r, 32, true);
		return 0;
	case OP_CONTEXT:
		emit(c, DO_CONTEXT, r, 0);
		set_number(c, r, 8, false)->format = FIELD_ENUM;
		operand->enumerators = span_of("task=0,softirq=1,irq=2");
		return 0;
	case OP_CURRENT:
	case OP_ABSENT:
		emit(c, node->op == OP_CURRENT ? DO_CURRENT : DO_ABSENT, r, 0);
		set_word(c, r);
		return 0;
	case OP_GROUP:
		return refusef(c->why, ERR_NOT_HERE, node->at, "a struct is only for recording");
	default:
		return refusef(c->why, ERR_HELPER_FAILED, node->at,
			       "a C value is left in its answer");
	}
}

static int compile_pointer(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	unsigned int flags = 0;
	int err;

	if (node->op == OP_ADDRESS_OF && !node_is_memory(node->a))
		return refuse(c->why, ERR_NOT_MEMORY, node->at);
	if (node->op == OP_THIS_CPU) {
		err = compile_number(c, node->a, r);
		emit(c, DO_THIS_CPU, r, 0);
	} else {
		err = compile_address(c, node->a, r, &flags);
		if (BITS_PER_LONG < 64)
			emit_sized(c, DO_EXTEND, r, BITS_PER_LONG, 0);
	}
	set_word(c, r);
	return err;
}

static int compile_stack_word(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	int err = compile_saved_register(c, node, r, ARCH_STACK_POINTER);

	if (!err && node->op == OP_STACK_SLOT)
		emit_load(c, r, node->value * sizeof(long), sizeof(long), 0);
	return err;
}

static int compile_by_kind(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	if (node_is_memory(node))
		return compile_load(c, node, r, sizeof(long));
	if (node->op >= OP_NEGATE)
		return compile_operator(c, node, r);
	switch (node->op) {
	case OP_NUMBER:
		set_constant(c, r, node->value, 8 * node->type.size, node->type.is_signed)
			->is_literal = true;
		return 0;
	case OP_IMMEDIATE:
		set_constant(c, r, node->value, BITS_PER_LONG, false)->format = FIELD_HEX;
		return 0;
	case OP_TEXT:
	case OP_COMM:
	case OP_FUNC:
		return compile_text(c, node, r, 0);
	case OP_REGISTER:
		return compile_register(c, node, r);
	case OP_ARGUMENT:
		return compile_argument(c, node, r);
	case OP_STACK_POINTER:
	case OP_STACK_SLOT:
		return compile_stack_word(c, node, r);
	case OP_TYPED:
		return compile_typed(c, node, r);
	case OP_ENTRY:
		return compile_entry(c, node, r);
	case OP_SINCE:
		return compile_since(c, node, r);
	case OP_THIS_CPU:
	case OP_ADDRESS_OF:
		return compile_pointer(c, node, r);
	default:
		return compile_builtin(c, node, r);
	}
}

int compile_value(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	unsigned int start = c->code_count;
	int err;

	if (r + 2 >= PROGRAM_REGISTERS)
		return refuse(c->why, ERR_TOO_DEEP, node->at);
	if (c->overflowed)
		return refuse(c->why, ERR_TOO_COMPLEX, node->at);
	err = descend(c, node);
	if (err)
		return err;
	err = compile_by_kind(c, past_references(c, node), r);
	c->depth--;
	c->operands[r].start = min(start, MOST_CODE - 1U);
	return err;
}

int compile_number(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	int err = compile_value(c, node, r);

	if (!err && !is_number(&c->operands[r]))
		return refuse(c->why, ERR_NOT_NUMBER, node->at);
	return err;
}
