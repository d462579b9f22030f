// SPDX-License-Identifier: GPL-2.0
/* Registers, arguments and memory. */
#include "compiler.h"

static const struct arch_register registers[] = { ARCH_REGISTERS };
static const unsigned int argument_registers[] = { ARCH_ARGUMENTS };

void print_register_names(struct text *out)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(registers); i++)
		text_printf(out, " %s", registers[i].name);
}

void emit_register(struct compiler *c, unsigned int r, unsigned int offset)
{
	*(c->in_entry ? &c->facts.entry_registers : &c->facts.registers) |= REGISTER_BIT(offset);
	emit(c, DO_REGISTER, r, offset);
	set_word(c, r);
}

int compile_saved_register(struct compiler *c, const struct spec_node *node, unsigned int r,
			   unsigned int offset)
{
	if (c->spec->is_return && !c->in_entry && !c->site->is_user &&
	    !(ARCH_RETURN_REGISTERS & REGISTER_BIT(offset)))
		return refusef(c->why, ERR_NOT_HERE, node->at,
			       "a return does not save its register");
	emit_register(c, r, offset);
	return 0;
}

int compile_register(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	bool returned = c->spec->is_return && !c->in_entry;
	const struct arch_register *reg = registers;

	while (!span_is(node->name, reg->name))
		if (++reg == registers + ARRAY_SIZE(registers))
			return refusef(c->why, ERR_BAD_REGISTER, node->at, "%%%.*s",
				       SPAN_ARGS(node->name));
	/* What the mechanisms leave in this one is their own business. */
	if (reg->offset == ARCH_PROGRAM_COUNTER) {
		emit(c, returned ? DO_CALLER : DO_SITE_ADDRESS, r, 0);
		set_word(c, r);
		return 0;
	}
	return compile_saved_register(c, node, r, reg->offset);
}

void emit_load(struct compiler *c, unsigned int r, u64 offset, unsigned int size,
	       unsigned int flags)
{
	struct instruction *insn = emit(c, DO_LOAD, r, offset);

	insn->size = size;
	insn->flags = flags | (c->user_memory_only ? INSN_USER : 0);
	c->facts.reads_memory = true;
	if (size == sizeof(long))
		set_word(c, r);
	else
		set_number(c, r, 8 * size, false);
}

int compile_argument(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	unsigned int index = node->value - 1;

	if (c->spec->is_return && !c->in_entry)
		return compile_kept(c, node, r);
	if (!c->in_entry && !c->site->at_entry)
		return refuse(c->why, ERR_NOT_AT_ENTRY, node->at);
	if (index < ARRAY_SIZE(argument_registers)) {
		emit_register(c, r, argument_registers[index]);
		return 0;
	}
	index -= ARRAY_SIZE(argument_registers);
	emit_register(c, r, ARCH_STACK_POINTER);
	emit_load(c, r, ARCH_STACK_ARGUMENTS + index * sizeof(long), sizeof(long), 0);
	return 0;
}

/* Leaves in r what the node's own offset is to be added to. */
static int compile_base(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	if (node->op == OP_FETCH)
		return compile_number(c, node->a, r);
	if (node->op == OP_AT_ADDRESS) {
		emit(c, DO_CONSTANT, r, 0);
	} else if (node->op == OP_AT_FILE_OFFSET) {
		if (!c->site->is_user)
			return refusef(c->why, ERR_NOT_HERE, node->at,
				       "@+OFFSET is for user programs");
		emit(c, DO_SITE_ADDRESS, r,
		     -c->site->file_offset + (c->in_entry ? c->facts.entry_back : 0));
	} else {
		if (c->site->is_user)
			return refusef(c->why, ERR_NOT_HERE, node->at,
				       "@SYMBOL is for the kernel: name the variable");
		add_reference(c, DO_SYMBOL, r, node);
	}
	return 0;
}

int compile_address(struct compiler *c, const struct spec_node *node, unsigned int r,
		    unsigned int *flags)
{
	int err = node_is_memory(node) ? compile_base(c, node, r) : compile_number(c, node, r);

	if (err)
		return err;
	if (node_is_memory(node))
		add_offset(c, r, node->value);
	if (node->user || c->user_memory_only)
		*flags |= INSN_USER;
	c->facts.reads_memory = true;
	return 0;
}

int compile_load(struct compiler *c, const struct spec_node *node, unsigned int r,
		 unsigned int size)
{
	int err = compile_base(c, node, r);

	if (!err)
		emit_load(c, r, node->value, size, node->user ? INSN_USER : 0);
	return err;
}
