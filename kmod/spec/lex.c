// SPDX-License-Identifier: GPL-2.0
/* Words, names, numbers and quotes. */
#include "lex.h"

bool lex_take(struct parser *ps, const char *token)
{
	if (lex_peek(ps) != *token || !span_starts(lex_rest(ps), token))
		return false;
	ps->p += strlen(token);
	return true;
}

/* A keyword is a whole word, though "if(" is allowed as in C. */
bool lex_take_keyword(struct parser *ps, const char *word)
{
	char after = lex_peek_at(ps, strlen(word));

	return (!after || is_blank(after) || after == '(') && lex_take(ps, word);
}

int lex_expect(struct parser *ps, const char *token)
{
	if (lex_take(ps, token))
		return 0;
	return refusef(ps->why, ERR_EXPECTED, ps->p, "%s", token);
}

void lex_skip_blanks(struct parser *ps)
{
	while (is_blank(lex_peek(ps)))
		ps->p++;
}

void lex_skip_inner_blanks(struct parser *ps)
{
	if (!ps->blanks_end_value)
		lex_skip_blanks(ps);
}

struct span lex_name(struct parser *ps)
{
	const char *start = ps->p;

	if (is_name_start(lex_peek(ps)))
		while (is_name_char(lex_peek(ps)))
			ps->p++;
	return span_between(start, ps->p);
}

struct span lex_until(struct parser *ps, const char *stops)
{
	const char *start = ps->p;

	while (ps->p < ps->end && !strchr(stops, *ps->p))
		ps->p++;
	return span_between(start, ps->p);
}

/* Just past the quoted text that starts at quote, or NULL if it is open. */
const char *lex_past_quote(const char *quote, const char *end)
{
	const char *p;

	for (p = quote + 1; p < end; p++) {
		if (*p == *quote)
			return p + 1;
		if (*p == '\\' && p + 1 < end)
			p++;
	}
	return NULL;
}

/* A word ends at a blank outside brackets and quotes. */
struct span lex_word(struct parser *ps)
{
	const char *start = ps->p;
	unsigned int depth = 0;

	while (ps->p < ps->end && (depth || !is_blank(*ps->p))) {
		if (*ps->p == '"') {
			ps->p = lex_past_quote(ps->p, ps->end) ?: ps->end;
			continue;
		}
		if (strchr("([{", *ps->p))
			depth++;
		else if (depth && strchr(")]}", *ps->p))
			depth--;
		ps->p++;
	}
	return span_between(start, ps->p);
}

int lex_quoted(struct parser *ps, struct span *inside)
{
	const char *past = lex_past_quote(ps->p, ps->end);

	if (!past)
		return refuse(ps->why, ERR_OPEN_QUOTE, ps->p);
	*inside = span_between(ps->p + 1, past - 1);
	ps->p = past;
	return 0;
}

static int lex_digits(struct parser *ps, unsigned int base, const char *start, u64 *value)
{
	const char *first = ps->p;
	u64 most = base == 16 ? ~0ULL / 16 : base == 10 ? ~0ULL / 10 : ~0ULL / 8;
	unsigned int digit;

	for (*value = 0; (digit = digit_value(lex_peek(ps))) < base; ps->p++) {
		if (*value > most || *value * base + digit < digit)
			return refuse(ps->why, ERR_BAD_NUMBER, start);
		*value = *value * base + digit;
	}
	if (ps->p == first || digit < 16)
		return refuse(ps->why, ERR_BAD_NUMBER, start);
	return 0;
}

/* Decimal, hex or octal, as C and kprobe_events read them. */
int lex_number(struct parser *ps, u64 *value)
{
	const char *start = ps->p;

	if (lex_take(ps, "0x") || lex_take(ps, "0X"))
		return lex_digits(ps, 16, start, value);
	return lex_digits(ps, lex_peek(ps) == '0' ? 8 : 10, start, value);
}

int lex_signed_number(struct parser *ps, u64 *value)
{
	bool negative = lex_take(ps, "-");
	int err;

	if (!negative)
		lex_take(ps, "+");
	err = lex_number(ps, value);
	if (!err && negative)
		*value = -*value;
	return err;
}

/* Always decimal: line 010 is line 10. */
int lex_count(struct parser *ps, unsigned int *count)
{
	const char *start = ps->p;
	u64 value;
	int err = lex_digits(ps, 10, start, &value);

	if (!err && value > 0x7fffffff)
		return refuse(ps->why, ERR_BAD_NUMBER, start);
	*count = (unsigned int)value;
	return err;
}

int lex_unexpected(struct parser *ps)
{
	return refuse_span(ps->why, ERR_UNEXPECTED, lex_until(ps, " \t"));
}

int lex_check_name(struct parser *ps, struct span name)
{
	unsigned int i;

	if (!name.len || !is_name_start(*name.p))
		return refuse_span(ps->why, ERR_BAD_NAME, name);
	for (i = 0; i < name.len; i++)
		if (!is_name_char(name.p[i]))
			return refusef(ps->why, ERR_BAD_NAME, name.p + i, "%.*s", SPAN_ARGS(name));
	if (name.len > SPEC_MAX_NAME)
		return refuse(ps->why, ERR_NAME_TOO_LONG, name.p);
	return 0;
}
