// SPDX-License-Identifier: GPL-2.0
/* The POINT of a spec. The parser's end is the end of the point's word. */
#include "lex.h"

static bool is_source(struct span name)
{
	static const char suffixes[][5] = {
		".c", ".h",   ".S",   ".s",  ".cc", ".cpp", ".cxx", ".c++",
		".C", ".hpp", ".hxx", ".hh", ".rs", ".go",  ".inc", ".tcc",
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (span_ends(name, suffixes[i]))
			return true;
	return false;
}

static int bad_point(struct parser *ps, const char *at)
{
	return refusef(ps->why, ERR_BAD_POINT, at, "%.*s", SPAN_ARGS(ps->spec->point.whole));
}

/* Quoted, or up to one of stops. The line's quotes are known to be closed. */
static struct span lex_part(struct parser *ps, const char *stops)
{
	struct span part;

	if (lex_peek(ps) == '"' && !lex_quoted(ps, &part))
		return part;
	return lex_until(ps, stops);
}

/* After a ':', what is "N", "N-M" or "*" and not the start of a name. */
static bool lines_follow(const struct parser *ps)
{
	unsigned int i = 1;

	if (lex_peek_at(ps, i) == '*')
		i++;
	else
		while (is_digit(lex_peek_at(ps, i)))
			i++;
	return lex_peek(ps) == ':' && i > 1 && strchr("-+@%", lex_peek_at(ps, i));
}

static int parse_lines(struct parser *ps, struct spec_point *point)
{
	const char *start = ps->p;
	unsigned int count;
	int err;

	if (lex_take(ps, "*")) {
		point->last_line = ~0U;
		return 0;
	}
	err = lex_count(ps, &point->line);
	point->last_line = point->line;
	if (!err && lex_take(ps, "-")) {
		err = lex_count(ps, &point->last_line);
	} else if (!err && lex_take(ps, "+")) {
		err = lex_count(ps, &count);
		point->last_line = point->line + count - 1;
	}
	if (!err &&
	    (point->last_line < point->line || (point->kind == POINT_LINES && !point->line)))
		return refuse(ps->why, ERR_BAD_RANGE, start);
	return err;
}

static int parse_pattern(struct parser *ps, struct spec_point *point)
{
	const char *start = ps->p;

	point->kind = POINT_PATTERN;
	point->pattern = lex_part(ps, "");
	if (ps->p < ps->end) {
		point->pattern = span_between(start, ps->end);
		ps->p = ps->end;
	}
	return point->pattern.len ? 0 : bad_point(ps, start);
}

static int parse_source(struct parser *ps, struct spec_point *point)
{
	point->source = lex_part(ps, ":;");
	if (!point->source.len)
		return bad_point(ps, ps->p);
	if (lex_take(ps, ";"))
		return parse_pattern(ps, point);
	if (!lex_take(ps, ":"))
		return refuse(ps->why, ERR_NO_LINE_NUMBER, ps->p);
	point->kind = POINT_LINES;
	return parse_lines(ps, point);
}

static bool is_symbol_char(char c)
{
	return is_name_char(c) || (c && strchr(".$*?[]!-", c));
}

/* A C++ name has "::", brackets and operators, which are not ours. */
static struct span lex_user_function(struct parser *ps)
{
	const char *start = ps->p;
	unsigned int depth = 0;

	while (ps->p < ps->end) {
		if (lex_take(ps, "::"))
			continue;
		if (lex_take(ps, "operator")) {
			while (lex_peek(ps) && strchr("+-*/<>=!&|^~", lex_peek(ps)) &&
			       !is_digit(lex_peek_at(ps, 1)))
				ps->p++;
			continue;
		}
		if (!depth && strchr("+@%:;", *ps->p))
			break;
		if (strchr("(<", *ps->p))
			depth++;
		else if (depth && strchr(")>", *ps->p))
			depth--;
		ps->p++;
	}
	return span_between(start, ps->p);
}

static struct span lex_function(struct parser *ps, bool user)
{
	const char *start = ps->p;

	if (lex_peek(ps) == '"')
		return lex_part(ps, "");
	if (user)
		return lex_user_function(ps);
	while (is_symbol_char(lex_peek(ps)))
		ps->p++;
	return span_between(start, ps->p);
}

static bool lex_return(struct parser *ps)
{
	if (!lex_take(ps, "%return"))
		return false;
	ps->spec->is_return = true;
	return true;
}

static int parse_function(struct parser *ps, struct spec_point *point)
{
	int err = 0;

	point->function = lex_function(ps, point->path.len);
	if (!point->function.len)
		return bad_point(ps, ps->p);
	if (lex_take(ps, "#") && (lex_count(ps, &point->nth) || !point->nth))
		return bad_point(ps, point->function.p);
	while (!err) {
		bool placed = point->has_offset || point->kind != POINT_FUNCTION;

		if (!point->source.len && lex_take(ps, "@")) {
			point->source = lex_part(ps, ":;+%");
			err = point->source.len ? 0 : bad_point(ps, ps->p);
		} else if (!placed && lex_take(ps, "+")) {
			point->has_offset = true;
			err = lex_number(ps, &point->offset);
		} else if (!placed && lex_take(ps, ":")) {
			point->kind = POINT_RELATIVE_LINES;
			err = parse_lines(ps, point);
		} else if (!placed && lex_take(ps, ";")) {
			err = parse_pattern(ps, point);
		} else if (!lex_return(ps)) {
			break;
		}
	}
	return err;
}

static int parse_address(struct parser *ps, struct spec_point *point)
{
	int err = lex_number(ps, &point->offset);

	point->kind = POINT_ADDRESS;
	lex_return(ps);
	if (!err && point->path.len && lex_take(ps, "("))
		err = lex_number(ps, &point->semaphore) ?: lex_expect(ps, ")");
	return err;
}

static int parse_marker(struct parser *ps, struct spec_point *point, bool sdt)
{
	point->function = lex_until(ps, ":@%");
	if (lex_take(ps, ":")) {
		point->provider = point->function;
		point->function = lex_until(ps, ":@%");
	}
	if (span_starts(point->provider, "sdt_")) {
		point->provider.p += strlen("sdt_");
		point->provider.len -= strlen("sdt_");
		sdt = true;
	}
	point->kind = sdt ? POINT_MARKER : POINT_CACHED;
	return point->function.len ? 0 : bad_point(ps, ps->p);
}

/* The first part of what is left, and the character after it. */
static struct span peek_head(const struct parser *ps, char *after)
{
	struct parser ahead = *ps;
	struct span head = lex_part(&ahead, ":;@");

	*after = lex_peek(&ahead);
	return head;
}

static bool marker_follows(const struct parser *ps)
{
	char after;
	struct span head = peek_head(ps, &after);

	return span_starts(head, "sdt_") && after == ':' && !is_source(head);
}

/* What may follow a module or a path, or stand alone. */
static int parse_place(struct parser *ps, struct spec_point *point)
{
	char after;
	struct span head = peek_head(ps, &after);

	if (!point->module.len && lex_take(ps, "%"))
		return parse_marker(ps, point, point->path.len);
	if (!point->module.len && marker_follows(ps))
		return parse_marker(ps, point, true);
	if (lex_take(ps, "@") || (is_source(head) && after != '@'))
		return parse_source(ps, point);
	if (is_digit(lex_peek(ps)) && !point->module.len)
		return parse_address(ps, point);
	return parse_function(ps, point);
}

static bool is_module_name(struct span name)
{
	unsigned int i;

	for (i = 0; i < name.len; i++)
		if (!is_name_char(name.p[i]) && name.p[i] != '-')
			return false;
	return name.len;
}

/* NAME.ko, also with a folder and a compressor's suffix. */
static bool take_module_file(struct span head, struct spec_point *point)
{
	static const char suffixes[][8] = { ".ko", ".ko.xz", ".ko.gz", ".ko.zst" };
	const char *name = head.p + head.len;
	struct span module;
	unsigned int i = 0;

	while (!span_ends(head, suffixes[i]))
		if (++i == ARRAY_SIZE(suffixes))
			return false;
	while (name > head.p && name[-1] != '/')
		name--;
	module = span_between(name, head.p + head.len - strlen(suffixes[i]));
	if (!is_module_name(module))
		return false;
	point->module = module;
	if (name > head.p)
		point->module_file = head;
	return true;
}

/* Takes "MOD:", "PATH:" or "PATH", by the order that settles ambiguity. */
static void parse_container(struct parser *ps, struct spec_point *point)
{
	struct parser past = *ps;
	struct span head = lex_part(&past, ":;");
	bool colon = lex_peek(&past) == ':';

	if (lex_peek(&past) == ';' || !take_module_file(head, point)) {
		if (marker_follows(ps) || is_source(head))
			return;
		if (span_starts(head, "/") || span_starts(head, "."))
			point->path = head;
		else if (colon && !lines_follow(&past) && is_module_name(head))
			point->module = head;
		else
			return;
	}
	ps->p = past.p + colon;
}

static int check_return(struct parser *ps, const struct spec_point *point)
{
	if (!ps->spec->is_return || point->kind == POINT_ADDRESS || point->kind == POINT_CACHED)
		return 0;
	/* A function with no unique name is reached from _stext. */
	if (point->kind == POINT_FUNCTION && (!point->offset || span_is(point->function, "_stext")))
		return 0;
	return refuse(ps->why, ERR_RETURN_NOT_ENTRY, point->whole.p);
}

static bool has_any(struct span part, const char *signs)
{
	for (; *signs && part.len; signs++)
		if (memchr(part.p, *signs, part.len))
			return true;
	return false;
}

static bool is_function_name(const struct spec_point *point)
{
	struct spec_point unused;

	return !is_source(point->function) && !is_digit(*point->function.p) &&
	       !strchr("./", *point->function.p) && !take_module_file(point->function, &unused);
}

/* A pattern with a quote is printed bare, so no bracket or ' before it may hold it together. */
static bool pattern_stands_alone(const struct spec_point *point)
{
	return !has_any(point->pattern, "\"") ||
	       !has_any(span_between(point->whole.p, point->pattern.p), "([{'");
}

/* Only what can be printed again and read back the same is a point. */
static int check_parts(struct parser *ps, const struct spec_point *point)
{
	bool marker = point->kind == POINT_MARKER || point->kind == POINT_CACHED;
	const char *odd = marker ? "\\\"' \t({" : "\\\"";

	if (has_any(point->path, "\\\"") || has_any(point->module_file, "\\\"") ||
	    has_any(point->source, odd) || has_any(point->function, odd) ||
	    has_any(point->provider, odd) || span_ends(point->pattern, "\\") ||
	    !pattern_stands_alone(point) || (point->provider.p && !point->provider.len) ||
	    (!marker && point->function.len && !is_function_name(point)))
		return bad_point(ps, point->whole.p);
	return 0;
}

int parse_point(struct parser *ps)
{
	struct spec_point *point = &ps->spec->point;
	struct parser word = *ps;
	int err;

	point->whole = lex_word(ps);
	if (!point->whole.len)
		return refuse(ps->why, ERR_NO_POINT, ps->p);
	word.end = ps->p;
	parse_container(&word, point);
	if ((point->path.len || point->module.len) && word.p == word.end && word.p[-1] != ':') {
		lex_skip_blanks(ps);
		word.p = ps->p;
		if (!lex_word(ps).len)
			return refuse(ps->why, ERR_NO_POINT, ps->p);
		word.end = ps->p;
		point->whole = span_between(point->whole.p, ps->p);
	}
	err = parse_place(&word, point);
	if (err)
		return err;
	lex_return(&word);
	if (word.p < word.end)
		return bad_point(ps, word.p);
	return check_parts(ps, point) ?: check_return(ps, point);
}
