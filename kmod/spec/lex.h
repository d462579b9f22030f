/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the parser share. */
#ifndef PROBES_SPEC_LEX_H
#define PROBES_SPEC_LEX_H

#include "spec.h"

struct parser {
	struct spec *spec;
	struct refusal *why;
	const char *p, *end;
	bool blanks_end_value; /* in an ARG, outside brackets */
	bool in_choice; /* between ? and : */
	bool wants_operand;
	unsigned int depth; /* of spec->pending */
};

struct binary_operator {
	char token[3]; /* empty after the last */
	u8 op;
	u8 precedence;
};

/* How tightly an operator binds; the binary ones lie between a choice and the unary ones. */
enum {
	BINDS_BRACKET,
	BINDS_CHOICE,
	BINDS_UNARY = 12,
	BINDS_TYPE,
	BINDS_POINTER,
	BINDS_POSTFIX,
};

struct builtin {
	char name[15]; /* empty after the last */
	u8 op;
};

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_name_start(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static inline bool is_name_char(char c)
{
	return is_name_start(c) || is_digit(c);
}

/* '\0' past the end: a line holds none. */
static inline char lex_peek_at(const struct parser *ps, unsigned int ahead)
{
	return ps->end - ps->p > (long)ahead ? ps->p[ahead] : '\0';
}

static inline char lex_peek(const struct parser *ps)
{
	return lex_peek_at(ps, 0);
}

static inline struct span lex_rest(const struct parser *ps)
{
	return span_between(ps->p, ps->end);
}

static inline struct spec_pending *innermost(const struct parser *ps)
{
	return &ps->spec->pending[ps->depth - 1];
}

/* lex.c */
bool lex_take(struct parser *ps, const char *token);
bool lex_take_keyword(struct parser *ps, const char *word);
int lex_expect(struct parser *ps, const char *token);
void lex_skip_blanks(struct parser *ps);
void lex_skip_inner_blanks(struct parser *ps);
struct span lex_name(struct parser *ps);
struct span lex_until(struct parser *ps, const char *stops);
struct span lex_word(struct parser *ps);
const char *lex_past_quote(const char *quote, const char *end);
int lex_quoted(struct parser *ps, struct span *inside);
int lex_number(struct parser *ps, u64 *value);
int lex_signed_number(struct parser *ps, u64 *value);
int lex_count(struct parser *ps, unsigned int *count);
int lex_unexpected(struct parser *ps);
int lex_check_name(struct parser *ps, struct span name);

/*
 * Those that return a node return NULL when they have refused, or have set
 * wants_operand. The two in expr.c always get to a value's end.
 */

/* tree.c */
struct spec_node *new_node(struct parser *ps, u8 op, const char *at);
struct spec_node *adopt(struct parser *ps, struct spec_node *parent, struct spec_node *child);
struct spec_node *wrap(struct parser *ps, u8 op, const char *at, struct spec_node *child);
struct spec_node *await_operand(struct parser *ps, struct spec_node *node, u8 binding);
struct spec_node *complete_pending(struct parser *ps, struct spec_node *node, u8 binding);

/* bracket.c */
int open_bracket(struct parser *ps, struct spec_node *owner);
struct spec_node *close_bracket(struct parser *ps, struct spec_node *value);

/* expr.c */
extern const struct binary_operator binary_operators[];
struct spec_node *parse_expression(struct parser *ps);
struct spec_node *parse_labelled(struct parser *ps);

/* operand.c */
extern const struct builtin builtins[];
struct spec_node *parse_operand(struct parser *ps);

/* type.c */
bool type_follows(const struct parser *ps);
int parse_type(struct parser *ps, struct spec_type *type);

/* point.c */
int parse_point(struct parser *ps);

/* note.c */
int parse_note(struct parser *ps);

/* names.c */
int lex_label(struct parser *ps, struct span *label);
struct spec_node *give_label(struct parser *ps, struct spec_node *node, struct span label);
int name_values(struct parser *ps, struct spec_node *list, bool keys);
const struct spec_node *find_named(const struct spec_node *list, struct span name, u64 *index);

/* bind.c */
void bind_since_keys(struct spec *spec);
void bind_names(const struct spec *spec, struct spec_node *node);

#endif
