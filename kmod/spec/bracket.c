// SPDX-License-Identifier: GPL-2.0
/* What encloses a value: ( ), [ ], { } and the "? :" around a choice's first arm. */
#include "lex.h"

/* owner is the node that the value will belong to, or NULL if the brackets only group. */
int open_bracket(struct parser *ps, struct spec_node *owner)
{
	bool labelled = owner && (owner->op == OP_GROUP || owner->op == OP_SINCE);
	struct spec_pending *bracket;
	int err;

	await_operand(ps, owner, BINDS_BRACKET);
	if (!ps->wants_operand)
		return refusal_errno(ps->why);
	bracket = innermost(ps);
	bracket->blanks_ended_value = ps->blanks_end_value;
	bracket->was_in_choice = ps->in_choice;
	ps->in_choice = owner && owner->op == OP_CHOOSE;
	if (!ps->in_choice)
		ps->blanks_end_value = false;
	lex_skip_inner_blanks(ps);
	err = labelled ? lex_label(ps, &bracket->label) : 0;
	ps->wants_operand = !err;
	return err;
}

static struct spec_node *expect_after(struct parser *ps, struct spec_node *node, const char *token)
{
	return lex_expect(ps, token) ? NULL : node;
}

static struct spec_node *close_member(struct parser *ps, struct spec_node *group,
				      struct spec_node *previous, struct spec_node *member)
{
	if (previous)
		previous->next = member;
	if (!lex_take(ps, ","))
		return expect_after(ps, group, "}");
	if (!open_bracket(ps, group))
		innermost(ps)->previous = member;
	return NULL;
}

/* $entry(a) or $entry(a,b,NUMBER) */
static struct spec_node *close_entry(struct parser *ps, struct spec_node *entry)
{
	if (!entry->b && lex_take(ps, ",")) {
		open_bracket(ps, entry);
		return NULL;
	}
	if (entry->b) {
		if (lex_expect(ps, ","))
			return NULL;
		lex_skip_blanks(ps);
		if (lex_signed_number(ps, &entry->value))
			return NULL;
	}
	return expect_after(ps, entry, ")");
}

/* Ends the innermost bracket after its value. Its owner may go on to want another. */
struct spec_node *close_bracket(struct parser *ps, struct spec_node *value)
{
	struct spec_pending bracket = ps->spec->pending[--ps->depth];
	struct spec_node *owner = bracket.node;

	ps->blanks_end_value = bracket.blanks_ended_value;
	ps->in_choice = bracket.was_in_choice;
	if (!owner && lex_peek(ps) == '=') {
		refuse(ps->why, ERR_ASSIGNMENT, ps->p);
		return NULL;
	}
	if (!owner)
		return expect_after(ps, value, ")");
	if (!adopt(ps, owner, give_label(ps, value, bracket.label)))
		return NULL;
	switch (owner->op) {
	case OP_CHOOSE:
		return await_operand(ps, expect_after(ps, owner, ":"), BINDS_CHOICE);
	case OP_INDEX:
		return expect_after(ps, owner, "]");
	case OP_GROUP:
		return close_member(ps, owner, bracket.previous, value);
	case OP_ENTRY:
		return close_entry(ps, owner);
	case OP_SINCE:
		return name_values(ps, value, true) ? NULL : expect_after(ps, owner, ")");
	default:
		return expect_after(ps, owner, ")");
	}
}
