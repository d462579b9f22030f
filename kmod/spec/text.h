/* SPDX-License-Identifier: GPL-2.0 */
/* Pieces of text, and a bounded buffer to build text in. */
#ifndef PROBES_SPEC_TEXT_H
#define PROBES_SPEC_TEXT_H

#include "port.h"

/* Part of a line. It is not terminated; len is 0 when it is absent. */
struct span {
	const char *p;
	unsigned int len;
};

/* The two arguments of a "%.*s". */
#define SPAN_ARGS(s) (int)(s).len, (s).p ?: ""

static inline struct span span_between(const char *from, const char *to)
{
	struct span s = { from, (unsigned int)(to - from) };

	return s;
}

static inline struct span span_of(const char *string)
{
	return span_between(string, string + strlen(string));
}

static inline bool span_equal(struct span a, struct span b)
{
	return a.len == b.len && (!a.len || !memcmp(a.p, b.p, a.len));
}

static inline bool span_is(struct span s, const char *string)
{
	return span_equal(s, span_of(string));
}

bool span_starts(struct span s, const char *prefix);
bool span_ends(struct span s, const char *suffix);
bool span_is_glob(struct span s);
/* Takes the next line off text. A CR ends one as a newline does. */
bool span_next_line(struct span *text, struct span *line);
/* The same for a word between blanks; it is empty at the end. */
struct span span_next_word(struct span *text);
/* Of a hex digit; more than 15 for anything else. */
int digit_value(char c);
/* Shell-style: *, ?, [a-z], [!a-z] and backslash. */
bool glob_matches(struct span glob, struct span subject);

/*
 * Like snprintf(), len goes on counting past size, so that the caller can
 * make room and try again. buf is terminated whenever size is not 0.
 */
struct text {
	char *buf;
	size_t size;
	size_t len;
};

static inline struct text text_in(char *buf, size_t size)
{
	struct text t = { buf, size, 0 };

	if (size)
		buf[0] = '\0';
	return t;
}

static inline bool text_overflowed(const struct text *t)
{
	return t->len >= t->size;
}

static inline void text_char(struct text *t, char c)
{
	size_t at = t->len++;
	char *buf = t->buf;

	if (at + 1 < t->size) {
		buf[at] = c;
		buf[at + 1] = '\0';
	}
}

static inline void text_span(struct text *t, struct span s)
{
	size_t start = t->len, len = s.len;

	t->len += len;
	if (t->len >= t->size)
		len = start < t->size ? t->size - start - 1 : 0;
	if (len) {
		t->buf[start + len] = '\0';
		memcpy(t->buf + start, s.p, len);
	}
}

static inline void text_string(struct text *t, const char *string)
{
	text_span(t, span_of(string));
}

__printf(2, 3) void text_printf(struct text *t, const char *fmt, ...);
/* C escapes for '"', '\\' and all that is not printable ASCII. */
void text_escaped(struct text *t, struct span s);
/* The reverse, for what stood between the quotes of a spec. */
void text_unescaped(struct text *t, struct span s);
/* Keeps every column: a tab becomes a blank, other odd bytes a '?'. */
void text_printable(struct text *t, struct span s);

#endif
