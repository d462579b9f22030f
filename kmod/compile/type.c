// SPDX-License-Identifier: GPL-2.0
/* VALUE:TYPE, and C's conversions. */
#include <linux/dcache.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/if_ether.h>

#include "compiler.h"

#define IPV6_BYTES 16

static const u8 number_formats[] = {
	[TYPE_UNSIGNED] = FIELD_UNSIGNED,
	[TYPE_SIGNED] = FIELD_SIGNED,
	[TYPE_HEX] = FIELD_HEX,
	[TYPE_CHAR] = FIELD_CHAR,
	[TYPE_POINTER] = FIELD_POINTER,
	[TYPE_ENUM] = FIELD_ENUM,
	[TYPE_ERRNO] = FIELD_ERRNO,
	[TYPE_BIG_ENDIAN] = FIELD_UNSIGNED,
	[TYPE_IPV4] = FIELD_IPV4,
	[TYPE_SYMBOL] = FIELD_SYMBOL,
	[TYPE_SYMSTR] = FIELD_SYMBOL_TEXT,
};

void convert(struct compiler *c, unsigned int r, unsigned int bits, bool is_signed)
{
	struct operand *operand = &c->operands[r];
	bool is_constant = operand->is_constant, is_literal = operand->is_literal;
	bool fits = operand->is_signed == is_signed ? operand->width <= bits :
						      is_signed && operand->width < bits;

	if (is_constant)
		c->code[operand->start].imm = extend(constant_in(c, r), bits, is_signed);
	else if (!fits && bits < 64)
		emit_sized(c, DO_EXTEND, r, bits, is_signed ? INSN_SIGNED : 0);
	set_number(c, r, bits, is_signed);
	operand->is_constant = is_constant;
	operand->is_literal = is_literal;
}

/* A raw word may hold an int, whose sign is not in the upper half. */
void read_as_errno(struct compiler *c, unsigned int r)
{
	if (BITS_PER_LONG == 64 && c->operands[r].untyped)
		emit(c, DO_ERRNO, r, 0);
	convert(c, r, c->operands[r].bits, true);
}

/* In memory, or of an array's elements. */
static unsigned int size_of(const struct spec_type *type)
{
	return type->size ?: type->kind == TYPE_ERRNO ? sizeof(int) : sizeof(long);
}

static int compile_uncut(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	const struct spec_node *value = node->a;

	if (node_is_memory(value))
		return compile_load(c, value, r, size_of(&node->type));
	/* On a 32-bit machine a typed constant may be wider than a word. */
	if (value->op != OP_IMMEDIATE || node->type.size < 8)
		return compile_number(c, value, r);
	set_constant(c, r, value->value, 64, false);
	return 0;
}

static noinline void cut_to_type(struct compiler *c, const struct spec_type *type, unsigned int r)
{
	struct operand *operand = &c->operands[r];
	bool keeps_size = !type->size && type->kind <= TYPE_HEX;
	unsigned int bits = keeps_size ? operand->bits : 8 * size_of(type);

	if (type->kind == TYPE_ERRNO) {
		read_as_errno(c, r);
	} else if (type->bit_width) {
		if (type->bit_offset) {
			emit(c, DO_CONSTANT, r + 1, type->bit_offset);
			emit(c, DO_SHR, r, 0);
		}
		emit_sized(c, DO_EXTEND, r, type->bit_width, type->is_signed ? INSN_SIGNED : 0);
		set_number(c, r, bits, type->is_signed)->width = type->bit_width;
	} else if (type->kind == TYPE_BIG_ENDIAN) {
		emit_sized(c, DO_SWAP, r, type->size, 0);
		set_number(c, r, bits, false);
	} else {
		convert(c, r, bits, type->is_signed);
	}
	operand->format = number_formats[type->kind];
	operand->enumerators = type->extra;
	operand->is_literal = false;
}

void emit_text(struct compiler *c, unsigned int r, unsigned int limit, unsigned int flags)
{
	limit = min_t(unsigned int, limit, TEXT_MOST + 1);
	if (limit && limit <= TEXT_MOST)
		flags |= INSN_BOUNDED;
	emit(c, DO_TEXT, r, flags & INSN_BOUNDED ? limit : TEXT_MOST)->flags = flags;
	set_bytes(c, r, FIELD_TEXT, flags & INSN_BOUNDED ? limit : 0);
}

static int compile_string(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	unsigned int flags = node->type.kind == TYPE_USTRING ? INSN_USER : 0;
	const struct spec_node *value = past_references(c, node->a);
	int err;

	/* These are text already. */
	if (value->op == OP_TEXT || value->op == OP_COMM || value->op == OP_FUNC)
		return compile_text(c, value, r, node->type.limit);
	err = compile_address(c, node->a, r, &flags);
	if (!err)
		emit_text(c, r, node->type.limit, flags);
	return err;
}

static void follow(struct compiler *c, unsigned int r, size_t offset)
{
	emit_load(c, r, offset, sizeof(long), 0);
}

/* As dev_name() has it: the initial name, or else the kobject's. */
static int follow_to_device_name(struct compiler *c, const struct spec_node *device, unsigned int r)
{
	unsigned int jump;
	int err;

	follow(c, r, offsetof(struct device, init_name));
	emit(c, DO_JUMP_IF_ZERO, r, 1);
	jump = c->code_count;
	emit(c, DO_JUMP, r, 0);
	err = compile_number(c, device, r);
	follow(c, r, offsetof(struct device, kobj.name));
	land(c, jump);
	return err;
}

static noinline int compile_object_name(struct compiler *c, const struct spec_node *node,
					unsigned int r)
{
	int err = compile_number(c, node->a, r);

	if (err)
		return err;
	if (node->type.kind == TYPE_FILE)
		follow(c, r, offsetof(struct file, f_path.dentry));
	if (node->type.kind == TYPE_DEVICE)
		err = follow_to_device_name(c, node->a, r);
	else
		follow(c, r, offsetof(struct dentry, d_name.name));
	emit_text(c, r, NAME_MAX, 0);
	return err;
}

/* LEN in hex[LEN] names an earlier ARG. */
static int compile_length(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	const struct spec_node *arg;

	for (arg = c->spec->args; arg; arg = arg->next) {
		if (!span_equal(arg->known_as, node->type.extra))
			continue;
		if (arg->next && arg->next->at <= node->type.extra.p)
			return compile_number(c, arg, r);
		/* The last ARG is earlier than a KEY. */
		if (!arg->next && c->spec->action_count && node->at > c->spec->actions[0].at)
			return compile_number(c, arg, r);
	}
	refuse_span(c->why, ERR_BAD_ARRAY, node->type.extra);
	return refusal_advise(c->why, "LEN is a number, or the name of an earlier ARG");
}

static noinline int compile_block(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	const struct spec_type *type = &node->type;
	unsigned int flags = 0, size = type->limit;
	struct operand *operand;
	int err = compile_address(c, node->a, r, &flags);

	if (type->kind == TYPE_IPV6 || type->kind == TYPE_MAC)
		size = type->kind == TYPE_MAC ? ETH_ALEN : IPV6_BYTES;
	else if (type->count)
		size = type->count * size_of(type);
	if (!err && !size)
		err = compile_length(c, node, r + 1);
	else
		emit(c, DO_CONSTANT, r + 1, size);
	emit(c, DO_BYTES, r, size ?: SPEC_MAX_BYTES)->flags = flags;
	operand = set_bytes(c, r, FIELD_BYTES, size);
	if (type->kind == TYPE_IPV6 || type->kind == TYPE_MAC)
		operand->format = type->kind == TYPE_MAC ? FIELD_MAC : FIELD_IPV6;
	if (!type->count)
		return err;
	operand->format = number_formats[type->kind];
	operand->bits = 8 * size_of(type);
	operand->is_signed = type->is_signed;
	operand->enumerators = type->extra;
	operand->array_flags = FIELD_IS_ARRAY |
			       (type->kind == TYPE_BIG_ENDIAN ? FIELD_IS_BIG_ENDIAN : 0);
	return err;
}

int compile_typed(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	const struct spec_type *type = &node->type;
	int err;

	/* A row takes these apart before they come here. */
	if (type->count && (type->kind >= TYPE_STRING || type->bit_width))
		return refusef(c->why, ERR_NOT_HERE, node->at, "an array is only for recording");
	if (type->count || type->kind >= TYPE_IPV6)
		return compile_block(c, node, r);
	if (type->kind >= TYPE_DENTRY)
		return compile_object_name(c, node, r);
	if (type->kind >= TYPE_STRING)
		return compile_string(c, node, r);
	err = compile_uncut(c, node, r);
	if (!err)
		cut_to_type(c, type, r);
	return err;
}
