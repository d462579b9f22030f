// SPDX-License-Identifier: GPL-2.0
/* What operators work on: constants, names, raw fetches and built-ins. */
#include "lex.h"

#define MOST_ARGUMENTS 64
#define MOST_STACK_SLOTS 2048

const struct builtin builtins[] = {
	{ "retval", OP_RETVAL },
	{ "duration", OP_DURATION },
	{ "comm", OP_COMM },
	{ "COMM", OP_COMM },
	{ "pid", OP_PID },
	{ "tid", OP_TID },
	{ "cpu", OP_CPU },
	{ "current", OP_CURRENT },
	{ "func", OP_FUNC },
	{ "caller", OP_CALLER },
	{ "context", OP_CONTEXT },
	{ "stack", OP_STACK_POINTER },
	{ "optimized_out", OP_ABSENT },
	{ "params", OP_PARAMS },
	{ "vars", OP_VARS },
	{ "entry", OP_ENTRY },
	{ "since", OP_SINCE },
	{ "", 0 },
};

/* C's rule, with a long of 64 bits. */
static int parse_number(struct parser *ps, struct spec_node *node)
{
	bool decimal = lex_peek(ps) != '0', is_unsigned = false, wide = false;
	int err = lex_number(ps, &node->value);

	for (; !err && is_name_char(lex_peek(ps)); ps->p++) {
		if (strchr("uU", *ps->p))
			is_unsigned = true;
		else if (strchr("lL", *ps->p))
			wide = true;
		else
			return refuse(ps->why, ERR_BAD_NUMBER, node->at);
	}
	wide |= node->value >> (decimal && !is_unsigned ? 31 : 32) != 0;
	node->op = OP_NUMBER;
	node->type.size = wide ? 8 : 4;
	node->type.is_signed = !is_unsigned && !(node->value >> (wide ? 63 : 31));
	node->name = span_between(node->at, ps->p);
	return err;
}

static int parse_character(struct parser *ps, struct spec_node *node)
{
	struct span inside;
	char buf[4];
	struct text byte = text_in(buf, sizeof(buf));
	int err = lex_quoted(ps, &inside);

	if (err)
		return err;
	if (span_is(inside, "\\0"))
		text_char(&byte, '\0');
	else if (span_is(inside, "\\'"))
		text_char(&byte, '\'');
	else
		text_unescaped(&byte, inside);
	if (byte.len != 1) {
		refuse(ps->why, ERR_BAD_NUMBER, node->at);
		return refusal_advise(ps->why, "put text in double quotes");
	}
	node->op = OP_NUMBER;
	node->value = (u8)buf[0];
	node->type.size = 4;
	node->type.is_signed = true;
	node->name = span_between(node->at, ps->p);
	return 0;
}

static int parse_immediate(struct parser *ps, struct spec_node *node)
{
	const char *start = ps->p;
	int err;

	if (lex_peek(ps) == '"') {
		node->op = OP_TEXT;
		node->value = 1;
		return lex_quoted(ps, &node->name);
	}
	node->op = OP_IMMEDIATE;
	err = lex_signed_number(ps, &node->value);
	node->name = span_between(start, ps->p);
	return err;
}

/* The next operand of node, after an opening bracket or a comma. */
static int parse_bracketed(struct parser *ps, struct spec_node *node)
{
	return lex_expect(ps, "(") ?: open_bracket(ps, node);
}

static int parse_fetch(struct parser *ps, struct spec_node *node)
{
	bool negative = *ps->p++ == '-';
	int err;

	node->op = OP_FETCH;
	node->user = lex_take(ps, "u");
	err = lex_number(ps, &node->value);
	if (negative)
		node->value = -node->value;
	return err ?: parse_bracketed(ps, node);
}

static struct span lex_symbol(struct parser *ps)
{
	const char *start = ps->p;

	while (is_name_char(lex_peek(ps)) || lex_peek(ps) == '.')
		ps->p++;
	return span_between(start, ps->p);
}

/* In "@a:b", b is a type, perhaps a misspelt one, unless it goes on as only a symbol can. */
static bool symbol_follows_colon(const struct parser *ps)
{
	struct parser ahead = *ps;

	if (!lex_take(&ahead, ":") || !is_name_start(lex_peek(&ahead)))
		return false;
	lex_symbol(&ahead);
	return lex_take(&ahead, "(.") || lex_take(&ahead, "(_") ||
	       (lex_peek(&ahead) && strchr("+-#", lex_peek(&ahead)));
}

static int parse_at(struct parser *ps, struct spec_node *node)
{
	struct parser ahead = *ps;
	unsigned int nth = 0;

	/* A module's name may start with a digit. */
	lex_symbol(&ahead);
	if (!symbol_follows_colon(&ahead) || span_starts(lex_rest(ps), "0x")) {
		node->op = lex_take(ps, "+") ? OP_AT_FILE_OFFSET : OP_AT_ADDRESS;
		if (node->op == OP_AT_FILE_OFFSET || is_digit(lex_peek(ps)))
			return lex_number(ps, &node->value);
	} else {
		node->module = lex_symbol(ps);
		ps->p++;
	}
	node->op = OP_AT_SYMBOL;
	node->name = lex_symbol(ps);
	if (!node->name.len)
		return refusef(ps->why, ERR_EXPECTED, ps->p, "a symbol");
	if (lex_take(ps, "#") && (lex_count(ps, &nth) || !nth || nth > 0xffff))
		return refuse(ps->why, ERR_BAD_NUMBER, node->at);
	node->nth = nth;
	if (node->module.len && lex_take(ps, "(")) {
		node->section = lex_until(ps, "+() \t\"");
		if (!node->section.len || !lex_take(ps, "+") || lex_count(ps, &node->in_section) ||
		    !lex_take(ps, ")"))
			return refusef(ps->why, ERR_EXPECTED, ps->p, "(SECTION+OFFSET)");
	}
	if ((lex_peek(ps) == '+' || lex_peek(ps) == '-') && is_digit(lex_peek_at(ps, 1)))
		return lex_signed_number(ps, &node->value);
	return 0;
}

static int parse_since(struct parser *ps, struct spec_node *node)
{
	int err = lex_expect(ps, "(");

	if (err)
		return err;
	lex_skip_blanks(ps);
	node->name = lex_name(ps);
	if (lex_take(ps, "/") || lex_take(ps, ":")) {
		node->module = node->name;
		node->name = lex_name(ps);
	}
	err = lex_check_name(ps, node->name);
	lex_skip_blanks(ps);
	if (!err && lex_take(ps, ","))
		return open_bracket(ps, node);
	return err ?: lex_expect(ps, ")");
}

/* "$arg3" and "$stack3". */
static bool lex_numbered(struct parser *ps, const char *stem)
{
	return is_digit(lex_peek_at(ps, strlen(stem))) && lex_take(ps, stem);
}

static int parse_index(struct parser *ps, struct spec_node *node, u8 op, unsigned int least,
		       unsigned int most)
{
	unsigned int n;

	if (lex_count(ps, &n) || n < least || n > most)
		return refusef(ps->why, ERR_BAD_NUMBER, node->at, "it goes from %u to %u", least,
			       most);
	node->op = op;
	node->value = n;
	return 0;
}

static int parse_builtin(struct parser *ps, struct spec_node *node)
{
	const struct builtin *builtin = builtins;

	if (lex_numbered(ps, "arg"))
		return parse_index(ps, node, OP_ARGUMENT, 1, MOST_ARGUMENTS);
	if (lex_numbered(ps, "stack"))
		return parse_index(ps, node, OP_STACK_SLOT, 0, MOST_STACK_SLOTS);
	if (lex_take(ps, "arg*")) {
		node->op = OP_PARAMS;
		return 0;
	}
	lex_name(ps);
	while (*builtin->name && !span_is(span_between(node->at + 1, ps->p), builtin->name))
		builtin++;
	if (!*builtin->name)
		return refuse_span(ps->why, ERR_BAD_BUILTIN, span_between(node->at, ps->p));
	node->op = builtin->op;
	if (node->op == OP_ENTRY)
		return parse_bracketed(ps, node);
	return node->op == OP_SINCE ? parse_since(ps, node) : 0;
}

static int parse_group(struct parser *ps, struct spec_node *node)
{
	node->op = OP_GROUP;
	return lex_take(ps, "}") ? 0 : open_bracket(ps, node);
}

/* It is +0(this_cpu_ptr(...)). */
static int parse_this_cpu_read(struct parser *ps, struct spec_node *node)
{
	struct spec_node *address = new_node(ps, OP_THIS_CPU, node->at);

	node->op = OP_FETCH;
	if (!address || lex_expect(ps, "("))
		return refusal_errno(ps->why);
	await_operand(ps, node, BINDS_POSTFIX);
	return open_bracket(ps, address);
}

static int parse_name(struct parser *ps, struct spec_node *node)
{
	node->name = lex_name(ps);
	if (!node->name.len || span_is(node->name, "if") || span_is(node->name, "do"))
		return refuse(ps->why, ERR_NO_VALUE, node->at);
	if (span_is(node->name, "this_cpu_read"))
		return parse_this_cpu_read(ps, node);
	if (span_is(node->name, "this_cpu_ptr")) {
		node->op = OP_THIS_CPU;
		return parse_bracketed(ps, node);
	}
	node->value = errno_number(node->name);
	if (node->value || span_is(node->name, "NULL")) {
		node->op = OP_NUMBER;
		node->type.size = 4;
		node->type.is_signed = true;
	}
	return 0;
}

static int parse_by_sigil(struct parser *ps, struct spec_node *node)
{
	char sigil = lex_peek(ps);

	if (is_digit(sigil))
		return parse_number(ps, node);
	if (sigil == '\'')
		return parse_character(ps, node);
	if (sigil == '+' || sigil == '-')
		return parse_fetch(ps, node);
	if (sigil == '"') {
		node->op = OP_TEXT;
		return lex_quoted(ps, &node->name);
	}
	if (lex_take(ps, "%")) {
		node->op = OP_REGISTER;
		node->name = lex_name(ps);
		return node->name.len ? 0 : refuse(ps->why, ERR_BAD_REGISTER, node->at);
	}
	if (lex_take(ps, "\\"))
		return parse_immediate(ps, node);
	if (lex_take(ps, "@"))
		return parse_at(ps, node);
	if (lex_take(ps, "$"))
		return parse_builtin(ps, node);
	if (lex_take(ps, "{"))
		return parse_group(ps, node);
	return parse_name(ps, node);
}

struct spec_node *parse_operand(struct parser *ps)
{
	struct spec_node *node;

	if (lex_take(ps, "(")) {
		open_bracket(ps, NULL);
		return NULL;
	}
	node = new_node(ps, OP_VARIABLE, ps->p);
	return node && !parse_by_sigil(ps, node) && !ps->wants_operand ? node : NULL;
}
