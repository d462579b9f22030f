// SPDX-License-Identifier: GPL-2.0
/* C's operators, and the :TYPE suffix. */
#include "lex.h"

/* A token stands before any that it starts with. */
const struct binary_operator binary_operators[] = {
	{ "||", OP_EITHER, 2 }, { "&&", OP_BOTH, 3 }, { "|", OP_OR, 4 },   { "^", OP_XOR, 5 },
	{ "&", OP_AND, 6 },	{ "==", OP_EQ, 7 },   { "!=", OP_NE, 7 },  { "~", OP_MATCH, 7 },
	{ "<<", OP_SHL, 9 },	{ ">>", OP_SHR, 9 },  { "<=", OP_LE, 8 },  { ">=", OP_GE, 8 },
	{ "<", OP_LT, 8 },	{ ">", OP_GT, 8 },    { "+", OP_ADD, 10 }, { "-", OP_SUB, 10 },
	{ "*", OP_MUL, 11 },	{ "/", OP_DIV, 11 },  { "%", OP_MOD, 11 }, { "", 0, 0 },
};

static struct spec_node *parse_member(struct parser *ps, struct spec_node *of, bool arrow)
{
	struct spec_node *node = wrap(ps, OP_MEMBER, of->at, of);

	if (!node)
		return NULL;
	node->value = arrow;
	node->name = lex_name(ps);
	if (node->name.len)
		return node;
	refusef(ps->why, ERR_EXPECTED, ps->p, "a member's name");
	return NULL;
}

static struct spec_node *parse_postfix(struct parser *ps, struct spec_node *node)
{
	for (node = complete_pending(ps, node, BINDS_POSTFIX); node;) {
		if (lex_take(ps, "->"))
			node = parse_member(ps, node, true);
		else if (lex_take(ps, "."))
			node = parse_member(ps, node, false);
		else if (lex_take(ps, "@user"))
			node = wrap(ps, OP_USER, node->at, node);
		else
			break;
	}
	if (!node || !lex_take(ps, "["))
		return node;
	node = wrap(ps, OP_INDEX, node->at, node);
	if (node)
		open_bracket(ps, node);
	return NULL;
}

static bool is_type_word(struct span word)
{
	static const char words[][9] = {
		"struct", "union", "enum", "const", "volatile", "unsigned", "signed",
		"char",	  "short", "int",  "long",  "void",	"u8",	    "u16",
		"u32",	  "u64",   "s8",   "s16",   "s32",	"s64",	    "bool",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(words); i++)
		if (span_is(word, words[i]))
			return true;
	return false;
}

/* With no typedefs to hand, a cast is known by its look. */
static bool lex_cast(struct parser *ps, struct span *type)
{
	const char *start = ps->p;
	struct span first;
	bool pointer = false;

	if (!lex_take(ps, "("))
		return false;
	lex_skip_blanks(ps);
	first = lex_name(ps);
	while (is_name_char(lex_peek(ps)) || is_blank(lex_peek(ps)))
		ps->p++;
	for (; lex_take(ps, "*"); lex_skip_blanks(ps))
		pointer = true;
	*type = span_between(first.p, ps->p);
	if (first.len && lex_take(ps, ")") &&
	    (pointer || is_type_word(first) || is_name_char(lex_peek(ps)) || lex_peek(ps) == '$' ||
	     lex_peek(ps) == '('))
		return true;
	ps->p = start;
	return false;
}

/* "*", "&" and casts bind tighter, so that "*p:u32" types what p points at. */
static struct spec_node *parse_types(struct parser *ps, struct spec_node *node)
{
	node = complete_pending(ps, node, BINDS_POINTER);
	while (node && lex_take(ps, ":")) {
		if (ps->in_choice && !type_follows(ps)) {
			ps->p--;
			break;
		}
		node = wrap(ps, OP_TYPED, node->at, node);
		if (node && parse_type(ps, &node->type))
			return NULL;
		/* perf probe takes "@user" after the type too. */
		if (node && lex_take(ps, "@user")) {
			struct spec_node *user = wrap(ps, OP_USER, node->at, node->a);

			node->a = NULL;
			node = adopt(ps, node, user);
		}
	}
	return node;
}

/* "+8(" and "-u8(" start a fetch. */
static bool fetch_follows(const struct parser *ps)
{
	unsigned int i = lex_peek_at(ps, 1) == 'u' ? 2 : 1;

	if (!is_digit(lex_peek_at(ps, i)))
		return false;
	while (is_name_char(lex_peek_at(ps, i)))
		i++;
	return lex_peek_at(ps, i) == '(';
}

static struct spec_node *parse_cast(struct parser *ps, const char *at, struct span type)
{
	struct spec_node *node = new_node(ps, OP_CAST, at);

	if (node)
		node->name = type;
	lex_skip_inner_blanks(ps);
	return await_operand(ps, node, strchr("-!~", lex_peek(ps)) ? BINDS_UNARY : BINDS_POINTER);
}

/* An operand, or one operator in front of it. */
static struct spec_node *parse_prefix(struct parser *ps)
{
	const char *at = ps->p;
	struct span type;

	if (!ps->depth || innermost(ps)->binding <= BINDS_UNARY) {
		if (lex_take(ps, "!"))
			return await_operand(ps, new_node(ps, OP_NOT, at), BINDS_UNARY);
		if (lex_take(ps, "~"))
			return await_operand(ps, new_node(ps, OP_COMPLEMENT, at), BINDS_UNARY);
		if (!fetch_follows(ps) && lex_take(ps, "-"))
			return await_operand(ps, new_node(ps, OP_NEGATE, at), BINDS_UNARY);
	}
	if (lex_take(ps, "*"))
		return await_operand(ps, new_node(ps, OP_INDIRECT, at), BINDS_POINTER);
	if (lex_take(ps, "&"))
		return await_operand(ps, new_node(ps, OP_ADDRESS_OF, at), BINDS_POINTER);
	return lex_cast(ps, &type) ? parse_cast(ps, at, type) : parse_operand(ps);
}

static const struct binary_operator *lex_binary(struct parser *ps)
{
	const struct binary_operator *op;

	for (op = binary_operators; *op->token; op++)
		if (lex_peek(ps) == *op->token && lex_take(ps, op->token))
			return op;
	return NULL;
}

/* Returns a node only where a value ends: at a closing bracket, or for good. */
static struct spec_node *parse_infix(struct parser *ps, struct spec_node *node)
{
	const struct binary_operator *op;

	if (!node)
		return NULL;
	lex_skip_inner_blanks(ps);
	op = lex_binary(ps);
	node = complete_pending(ps, node, op ? op->precedence : BINDS_CHOICE + 1);
	if (node && op)
		return await_operand(ps, wrap(ps, op->op, node->at, node), op->precedence);
	if (!node || !lex_take(ps, "?"))
		return complete_pending(ps, node, BINDS_CHOICE);
	node = wrap(ps, OP_CHOOSE, node->at, node);
	if (node)
		open_bracket(ps, node);
	return NULL;
}

struct spec_node *parse_expression(struct parser *ps)
{
	struct spec_node *node;

	do {
		ps->wants_operand = false;
		for (node = parse_prefix(ps); node; node = close_bracket(ps, node)) {
			node = parse_infix(ps, parse_types(ps, parse_postfix(ps, node)));
			if (!node || !ps->depth)
				break;
		}
	} while (ps->wants_operand);
	return node;
}

/* [NAME=]VALUE */
struct spec_node *parse_labelled(struct parser *ps)
{
	struct span label;

	lex_skip_inner_blanks(ps);
	return lex_label(ps, &label) ? NULL : give_label(ps, parse_expression(ps), label);
}
