// SPDX-License-Identifier: GPL-2.0
/*
 * Builds the tree of nodes. An operator whose operand is still to come waits
 * in the spec, since the kernel's stack is too small for a recursive parser.
 */
#include "lex.h"

struct spec_node *new_node(struct parser *ps, u8 op, const char *at)
{
	struct spec_node *node;

	if (ps->spec->node_count == SPEC_MAX_NODES) {
		refuse(ps->why, ERR_TOO_COMPLEX, at);
		return NULL;
	}
	node = &ps->spec->nodes[ps->spec->node_count++];
	memset(node, 0, sizeof(*node));
	node->op = op;
	node->at = at;
	return node;
}

/*
 * Makes child the parent's next operand, and returns the parent. Either may
 * be NULL after a refusal. A bounded height bounds every walk of the tree.
 */
struct spec_node *adopt(struct parser *ps, struct spec_node *parent, struct spec_node *child)
{
	if (!parent || !child)
		return NULL;
	if (child->op == OP_PARAMS || child->op == OP_VARS) {
		refuse(ps->why, ERR_MISPLACED_SET, child->at);
		return NULL;
	}
	if (child->height >= SPEC_MAX_DEPTH) {
		refuse(ps->why, ERR_TOO_DEEP, child->at);
		return NULL;
	}
	if (parent->height <= child->height)
		parent->height = child->height + 1;
	if (!parent->a)
		parent->a = child;
	else if (parent->op == OP_GROUP)
		return parent;
	else if (!parent->b)
		parent->b = child;
	else
		parent->c = child;
	return parent;
}

struct spec_node *wrap(struct parser *ps, u8 op, const char *at, struct spec_node *child)
{
	return child ? adopt(ps, new_node(ps, op, at), child) : NULL;
}

/* Leaves node pending. Returns NULL, so that the parser goes back for the operand. */
struct spec_node *await_operand(struct parser *ps, struct spec_node *node, u8 binding)
{
	bool has_room = ps->depth < SPEC_MAX_PENDING;

	if (!has_room)
		refuse(ps->why, ERR_TOO_DEEP, ps->p);
	ps->wants_operand = has_room && (node || binding == BINDS_BRACKET);
	if (!ps->wants_operand)
		return NULL;
	ps->spec->pending[ps->depth++] = (struct spec_pending){ .node = node, .binding = binding };
	lex_skip_inner_blanks(ps);
	return NULL;
}

/* Gives node to each pending operator that binds at least as tightly as this. */
struct spec_node *complete_pending(struct parser *ps, struct spec_node *node, u8 binding)
{
	for (; node && ps->depth && innermost(ps)->binding >= binding; ps->depth--)
		node = adopt(ps, innermost(ps)->node, node);
	return node;
}
