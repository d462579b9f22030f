// SPDX-License-Identifier: GPL-2.0
/* What the names in conditions, KEYs and $since() refer to. */
#include "lex.h"

/* In "$context == irq", irq is no variable. */
static void bind_context(const struct spec_node *context, struct spec_node *name)
{
	if (context->op == OP_CONTEXT && name->op == OP_VARIABLE)
		name->op = OP_TEXT;
}

/* Nor is a name that the other side's enum(...) lists. */
static void bind_enumerator(const struct spec *spec, const struct spec_node *typed,
			    struct spec_node *node)
{
	struct span list, name;
	u64 value;

	if (typed->op == OP_ARG_REF)
		typed = spec_arg(spec, typed->value);
	if (node->op != OP_VARIABLE || typed->op != OP_TYPED || typed->type.kind != TYPE_ENUM)
		return;
	for (list = typed->type.extra; spec_next_enumerator(&list, &name, &value);) {
		if (span_equal(name, node->name)) {
			node->op = OP_NUMBER;
			node->value = value;
			node->type.size = typed->type.size;
			node->type.is_signed = typed->type.is_signed;
		}
	}
}

/* Among the ARGs, only a $since's KEY can name another, and that must be an earlier one. */
void bind_since_keys(struct spec *spec)
{
	struct spec_node *node;
	u64 index;

	for (node = spec->nodes; node < spec->nodes + spec->node_count; node++) {
		const struct spec_node *arg;

		if (node->op != OP_SINCE || !node->a || node->a->op != OP_VARIABLE)
			continue;
		arg = find_named(spec->args, node->a->name, &index);
		if (arg && arg->next && arg->next->at <= node->at) {
			node->a->op = OP_ARG_REF;
			node->a->value = index;
		}
	}
}

/* ARG names shadow variables. */
void bind_names(const struct spec *spec, struct spec_node *node)
{
	struct spec_node *operand;

	if (node->op == OP_EQ || node->op == OP_NE) {
		bind_context(node->a, node->b);
		bind_context(node->b, node->a);
	}
	if (node->op == OP_VARIABLE && find_named(spec->args, node->name, &node->value))
		node->op = OP_ARG_REF;
	for (operand = node->a; operand; operand = operand->next)
		bind_names(spec, operand);
	if (node->b)
		bind_names(spec, node->b);
	if (node->c)
		bind_names(spec, node->c);
	if ((node->op == OP_EQ || node->op == OP_NE) && node->a->op == OP_ARG_REF)
		bind_context(spec_arg(spec, node->a->value), node->b);
	if (node->a && node->b && node->op >= OP_LT && node->op <= OP_NE) {
		bind_enumerator(spec, node->a, node->b);
		bind_enumerator(spec, node->b, node->a);
	}
}
