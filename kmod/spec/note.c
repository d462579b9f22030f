// SPDX-License-Identifier: GPL-2.0
/* Comment lines that mean something. Any other stays a comment. */
#include "lex.h"

static struct span lex_field(struct parser *ps)
{
	struct span field;

	lex_skip_blanks(ps);
	if (lex_peek(ps) != '"' || lex_quoted(ps, &field))
		field = lex_until(ps, " \t");
	lex_skip_blanks(ps);
	return field;
}

/* A damaged binding must not pass for a comment: it is the only check. */
static int parse_build_id(struct parser *ps, struct spec_note *note)
{
	unsigned int i;

	ps->spec->kind = SPEC_BUILD_ID;
	note->word = lex_field(ps);
	note->rest = lex_peek(ps) == '"' ? lex_field(ps) : lex_rest(ps);
	if (span_is(note->word, "none"))
		return 0;
	for (i = 0; i < note->word.len; i++)
		if (digit_value(note->word.p[i]) > 15)
			break;
	if (!i || i < note->word.len || i % 2 || i > 2 * SPEC_MAX_BUILD_ID)
		return refuse_span(ps->why, ERR_BAD_BUILD_ID, note->word);
	return 0;
}

static enum spec_kind parse_site(struct parser *ps, struct spec_note *note)
{
	if (lex_count(ps, &note->number) || !lex_take(ps, "/") || lex_count(ps, &note->total) ||
	    !note->number || note->number > note->total)
		return SPEC_BLANK;
	note->word = lex_field(ps);
	return SPEC_SITE;
}

static enum spec_kind parse_skipped(struct parser *ps, struct spec *spec)
{
	spec->group = lex_name(ps);
	if (!lex_take(ps, "/"))
		return SPEC_BLANK;
	spec->event = lex_name(ps);
	if (lex_check_name(ps, spec->group) || lex_check_name(ps, spec->event))
		return SPEC_BLANK;
	lex_skip_blanks(ps);
	spec->note.word = lex_word(ps);
	lex_skip_blanks(ps);
	return SPEC_SKIPPED;
}

static enum spec_kind parse_refused(struct parser *ps, struct spec_note *note)
{
	note->word = lex_field(ps);
	if (lex_count(ps, &note->number))
		return SPEC_BLANK;
	lex_skip_blanks(ps);
	return SPEC_REFUSED;
}

bool spec_next_exit(struct span *list, struct spec_exit *exit)
{
	struct parser ps = { .p = list->p, .end = list->p + list->len };

	lex_skip_blanks(&ps);
	exit->is_jump = lex_take(&ps, "jump=");
	if (lex_number(&ps, &exit->offset))
		return false;
	*list = span_between(ps.p, ps.end);
	return true;
}

/* A damaged list must not pass for a comment, or for a shorter list. */
static int parse_exits(struct parser *ps, struct spec_note *note)
{
	struct spec_exit exit;
	struct span list;

	ps->spec->kind = SPEC_EXITS;
	lex_skip_blanks(ps);
	note->rest = lex_rest(ps);
	for (list = note->rest; spec_next_exit(&list, &exit);)
		note->total++;
	if (list.len)
		return refusef(ps->why, ERR_EXPECTED, list.p, "OFFSET or jump=OFFSET");
	if (note->total > SPEC_MAX_EXITS)
		return refusef(ps->why, ERR_TOO_MANY, note->rest.p, "%d exits", SPEC_MAX_EXITS);
	return 0;
}

int parse_note(struct parser *ps)
{
	struct spec *spec = ps->spec;

	lex_take(ps, "#");
	lex_skip_blanks(ps);
	if (lex_take(ps, "build-id:"))
		return parse_build_id(ps, &spec->note);
	if (lex_take(ps, "function-exits:"))
		return parse_exits(ps, &spec->note);
	if (lex_take(ps, "site: "))
		spec->kind = parse_site(ps, &spec->note);
	else if (lex_take(ps, "skipped: "))
		spec->kind = parse_skipped(ps, spec);
	else if (lex_take(ps, "refused: "))
		spec->kind = parse_refused(ps, &spec->note);
	else if (lex_take(ps, "try: "))
		spec->kind = SPEC_ADVICE;
	else if (lex_take(ps, "spec: ") && !lex_count(ps, &spec->note.number))
		spec->kind = SPEC_ANSWER;
	spec->note.rest = lex_rest(ps);
	return 0;
}
