// SPDX-License-Identifier: GPL-2.0
/* A whole line: its header, ARGs, condition and actions. */
#include "lex.h"

static const char action_names[][7] = {
	[ACTION_PRINT] = "print", [ACTION_STACK] = "stack", [ACTION_USTACK] = "ustack",
	[ACTION_COUNT] = "count", [ACTION_SUM] = "sum",	    [ACTION_HIST] = "hist",
	[ACTION_LIMIT] = "limit", [ACTION_LOG] = "log",	    [ACTION_FREEZE] = "freeze",
};

const char *spec_action_name(enum spec_action_kind kind)
{
	return action_names[kind];
}

static int check_names(struct parser *ps, bool event_needed)
{
	struct spec *spec = ps->spec;
	int err = spec->group.p ? lex_check_name(ps, spec->group) : 0;

	if (!err && (event_needed || spec->event.len))
		err = lex_check_name(ps, spec->event);
	return err;
}

/* Takes "[GROUP<separator>]EVENT", up to one of the stops after it. */
static void lex_event(struct parser *ps, const char *stops, unsigned int seps)
{
	struct spec *spec = ps->spec;

	spec->event = lex_until(ps, stops);
	if (ps->p < ps->end && memchr(stops, *ps->p, seps)) {
		ps->p++;
		spec->group = spec->event;
		spec->event = lex_until(ps, stops + seps);
	}
}

/* "p", "r" or "rN", then a colon or the word's end. */
static bool lex_kprobe_header(struct parser *ps)
{
	struct parser ahead = *ps;
	bool is_return = lex_take(&ahead, "r"), counted;
	unsigned int maxactive = 0;
	const char *after;

	if (!is_return && !lex_take(&ahead, "p"))
		return false;
	counted = is_return && is_digit(lex_peek(&ahead));
	if (counted && (lex_count(&ahead, &maxactive) || maxactive > SPEC_MAX_ACTIVE))
		return false;
	after = ahead.p;
	if (!strchr(": \t", lex_peek(&ahead)))
		return false;
	lex_until(&ahead, "= \t");
	if (lex_peek(&ahead) == '=')
		return false;
	ps->p = after;
	ps->spec->kprobe_form = true;
	ps->spec->is_return = is_return;
	ps->spec->maxactive = maxactive;
	return true;
}

static int parse_header(struct parser *ps)
{
	const char *start = ps->p;
	struct parser ahead = *ps;
	int err;

	if (lex_kprobe_header(ps)) {
		if (ps->p > start + 1 && !ps->spec->maxactive)
			return refuse(ps->why, ERR_BAD_MAXACTIVE, start + 1);
		if (!lex_take(ps, ":"))
			return 0;
		lex_event(ps, "/. \t", 2);
		return check_names(ps, !ps->spec->group.p);
	}
	/* Past any of the others, an '=' belongs to the point. */
	lex_until(&ahead, "=;@+%\"( \t");
	if (lex_peek(&ahead) != '=' || strchr("/.", lex_peek(ps)) ||
	    span_ends(span_between(start, ahead.p), "operator"))
		return 0;
	lex_event(ps, ":/=", 2);
	err = check_names(ps, true);
	ps->p++;
	return err;
}

static int parse_removal(struct parser *ps)
{
	struct span glob = lex_until(ps, " \t");

	ps->spec->kind = SPEC_REMOVE;
	if (!glob.len)
		return refusef(ps->why, ERR_EXPECTED, ps->p, "an event's name");
	spec_split_glob(glob, &ps->spec->group, &ps->spec->event);
	ps->spec->point.whole = glob;
	lex_skip_blanks(ps);
	return ps->p < ps->end ? lex_unexpected(ps) : 0;
}

static int end_word(struct parser *ps)
{
	if (ps->p < ps->end && !is_blank(*ps->p))
		return lex_unexpected(ps);
	lex_skip_blanks(ps);
	return 0;
}

static bool clause_follows(const struct parser *ps)
{
	struct parser ahead = *ps;

	return lex_take_keyword(&ahead, "if") || lex_take_keyword(&ahead, "do");
}

static int parse_args(struct parser *ps)
{
	struct spec *spec = ps->spec;
	struct spec_node **link = &spec->args;
	int err = end_word(ps);

	ps->blanks_end_value = true;
	while (!err && ps->p < ps->end && !clause_follows(ps)) {
		if (spec->arg_count++ == SPEC_MAX_ARGS)
			return refuse(ps->why, ERR_TOO_MANY_ARGS, ps->p);
		*link = parse_labelled(ps);
		if (!*link)
			return refusal_errno(ps->why);
		link = &(*link)->next;
		err = end_word(ps);
	}
	ps->blanks_end_value = false;
	err = err ?: name_values(ps, spec->args, false);
	if (!err)
		bind_since_keys(spec);
	return err;
}

static int bind_value(struct parser *ps, struct spec_node *node)
{
	if (!node)
		return refusal_errno(ps->why);
	if (node->op == OP_PARAMS || node->op == OP_VARS)
		return refuse(ps->why, ERR_MISPLACED_SET, node->at);
	bind_names(ps->spec, node);
	return 0;
}

static int parse_condition(struct parser *ps)
{
	int err;

	lex_skip_blanks(ps);
	if (clause_follows(ps))
		return refuse(ps->why, ERR_NO_VALUE, ps->p);
	ps->spec->condition = parse_expression(ps);
	err = bind_value(ps, ps->spec->condition);
	if (!err && lex_peek(ps) == '=')
		return refuse(ps->why, ERR_ASSIGNMENT, ps->p);
	return err;
}

static void bind_stack(struct spec_node *key)
{
	if (key->op == OP_VARIABLE && span_is(key->name, "stack"))
		key->op = OP_KERNEL_STACK;
	else if (key->op == OP_VARIABLE && span_is(key->name, "ustack"))
		key->op = OP_USER_STACK;
}

static int parse_keys(struct parser *ps, struct spec_action *action)
{
	struct spec_node **link = &action->keys;
	unsigned int count = 0;
	int err;

	do {
		if (count++ == SPEC_MAX_KEYS)
			return refuse(ps->why, ERR_TOO_MANY_ACTIONS, ps->p);
		*link = parse_labelled(ps);
		err = bind_value(ps, *link);
		if (err || !*link)
			return err;
		bind_stack(*link);
		link = &(*link)->next;
	} while (lex_take(ps, ","));
	return name_values(ps, action->keys, true);
}

static int parse_operands(struct parser *ps, struct spec_action *action)
{
	int err = 0;

	lex_skip_blanks(ps);
	if (action->kind == ACTION_LIMIT) {
		const char *start = ps->p;

		if (lex_number(ps, &action->limit) || !action->limit || action->limit > 0x7fffffff)
			return refusef(ps->why, ERR_BAD_NUMBER, start,
				       "it goes from 1 to 2147483647");
		lex_skip_blanks(ps);
	} else if (action->kind != ACTION_COUNT) {
		action->value = parse_labelled(ps);
		err = bind_value(ps, action->value) ?: name_values(ps, action->value, true);
		if (!err && lex_take(ps, ","))
			err = parse_keys(ps, action);
	} else if (lex_peek(ps) != ')') {
		err = parse_keys(ps, action);
	}
	return err ?: lex_expect(ps, ")");
}

static int parse_action(struct parser *ps, struct spec_action *action)
{
	struct span name = lex_name(ps);
	unsigned int kind = 0;

	while (!span_is(name, action_names[kind]))
		if (++kind == ARRAY_SIZE(action_names))
			return refuse_span(ps->why, ERR_BAD_ACTION, name);
	memset(action, 0, sizeof(*action));
	action->kind = kind;
	action->at = name.p;
	if (kind < ACTION_COUNT || kind > ACTION_LIMIT ||
	    (kind == ACTION_COUNT && lex_peek(ps) != '('))
		return 0;
	return lex_expect(ps, "(") ?: parse_operands(ps, action);
}

static int parse_actions(struct parser *ps)
{
	struct spec *spec = ps->spec;
	int err;

	do {
		lex_skip_blanks(ps);
		if (spec->action_count == SPEC_MAX_ACTIONS)
			return refuse(ps->why, ERR_TOO_MANY_ACTIONS, ps->p);
		err = parse_action(ps, &spec->actions[spec->action_count++]);
	} while (!err && (lex_take(ps, ",") || (!(err = end_word(ps)) && lex_peek(ps))));
	return err;
}

static int parse_probe(struct parser *ps)
{
	int err = parse_header(ps);

	ps->spec->kind = SPEC_PROBE;
	lex_skip_blanks(ps);
	err = err ?: parse_point(ps);
	err = err ?: parse_args(ps);
	if (!err && lex_take_keyword(ps, "if"))
		err = parse_condition(ps);
	if (!err && lex_take_keyword(ps, "do"))
		err = parse_actions(ps);
	if (!err && ps->p < ps->end)
		return lex_unexpected(ps);
	return err;
}

static void trim_end(struct parser *ps)
{
	while (ps->end > ps->p && (is_blank(ps->end[-1]) || ps->end[-1] == '\r'))
		ps->end--;
}

/* A '#' that starts a word, outside quotes, starts a comment. */
static int cut_comment(struct parser *ps)
{
	const char *p = ps->p, *past;

	while (p < ps->end && (*p != '#' || !is_blank(p[-1]))) {
		past = *p == '"' || *p == '\'' ? lex_past_quote(p, ps->end) : NULL;
		if (!past && *p == '"')
			return refuse(ps->why, ERR_OPEN_QUOTE, p);
		p = past ?: p + 1;
	}
	ps->end = p;
	trim_end(ps);
	return 0;
}

static int check_characters(struct parser *ps)
{
	const char *p;

	if (span_starts(lex_rest(ps), "\xff\xfe") || span_starts(lex_rest(ps), "\xfe\xff"))
		return refuse(ps->why, ERR_UTF16, ps->p);
	for (p = ps->p; p < ps->end; p++)
		if (((u8)*p < ' ' && *p != '\t') || *p == 0x7f)
			return refuse(ps->why, ERR_CONTROL_CHARACTER, p);
	return 0;
}

static int parse_line(struct parser *ps)
{
	int err;

	lex_take(ps, "\xef\xbb\xbf");
	lex_skip_blanks(ps);
	trim_end(ps);
	err = check_characters(ps);
	if (err || ps->p == ps->end)
		return err;
	if (*ps->p == '#')
		return parse_note(ps);
	err = cut_comment(ps);
	if (err)
		return err;
	return lex_take(ps, "-:") ? parse_removal(ps) : parse_probe(ps);
}

int spec_parse(struct spec *spec, struct span line, struct refusal *why)
{
	struct parser ps = { .spec = spec, .why = why, .p = line.p, .end = line.p + line.len };
	size_t column;
	int err;

	memset(spec, 0, offsetof(struct spec, actions));
	spec->line = line;
	if (line.len > SPEC_MAX_LINE)
		return refuse(why, ERR_LINE_TOO_LONG, line.p);
	err = line.len ? parse_line(&ps) : 0;
	if (!err || why->cause == ERR_UTF16)
		return err;
	/* Text pasted from a web page looks right, so say what is wrong. */
	column = refusal_column(why, line);
	if (column && column < line.len && (u8)line.p[column] > 0x7f)
		return refuse(why, ERR_NOT_ASCII, why->at);
	return err;
}
