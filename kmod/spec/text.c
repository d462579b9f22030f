// SPDX-License-Identifier: GPL-2.0
#include "text.h"

bool span_starts(struct span s, const char *prefix)
{
	size_t len = strlen(prefix);

	return s.len >= len && !memcmp(s.p, prefix, len);
}

bool span_ends(struct span s, const char *suffix)
{
	size_t len = strlen(suffix);

	return s.len >= len && !memcmp(s.p + s.len - len, suffix, len);
}

static struct span take_until(struct span *text, char stop, char other_stop)
{
	struct span taken = { text->p, 0 };
	unsigned int used;

	while (taken.len < text->len && taken.p[taken.len] != stop &&
	       taken.p[taken.len] != other_stop)
		taken.len++;
	used = taken.len + (taken.len < text->len);
	*text = span_between(text->p + used, text->p + text->len);
	return taken;
}

bool span_next_line(struct span *text, struct span *line)
{
	if (!text->len)
		return false;
	*line = take_until(text, '\n', '\r');
	return true;
}

struct span span_next_word(struct span *text)
{
	struct span word = *text;

	while (text->len && !(word = take_until(text, ' ', '\t')).len)
		;
	return word;
}

void text_printf(struct text *t, const char *fmt, ...)
{
	bool full = text_overflowed(t);
	va_list ap;

	va_start(ap, fmt);
	t->len += vsnprintf(full ? NULL : t->buf + t->len, full ? 0 : t->size - t->len, fmt, ap);
	va_end(ap);
}

static const char escape_letters[] = "\"\\nrt";
static const char escaped_bytes[] = "\"\\\n\r\t";

void text_escaped(struct text *t, struct span s)
{
	unsigned int i, plain_from = 0;

	if (!s.len)
		return;
	for (i = 0; i < s.len; i++) {
		u8 c = s.p[i];
		const char *named;

		if (c >= ' ' && c <= '~' && c != '"' && c != '\\')
			continue;
		text_span(t, span_between(s.p + plain_from, s.p + i));
		plain_from = i + 1;
		named = c ? strchr(escaped_bytes, c) : NULL;
		if (named)
			text_printf(t, "\\%c", escape_letters[named - escaped_bytes]);
		else
			text_printf(t, "\\x%02x", c);
	}
	text_span(t, span_between(s.p + plain_from, s.p + s.len));
}

int digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 'a' - 'A';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : 99;
}

void text_unescaped(struct text *t, struct span s)
{
	unsigned int i;

	for (i = 0; i < s.len; i++) {
		const char *p = s.p + i, *named = NULL;
		char c = *p;

		if (c == '\\' && i + 1 < s.len)
			named = strchr(escape_letters, p[1]);
		if (named) {
			c = escaped_bytes[named - escape_letters];
			i++;
		} else if (c == '\\' && i + 3 < s.len && p[1] == 'x' && digit_value(p[2]) < 16 &&
			   digit_value(p[3]) < 16) {
			c = (char)(digit_value(p[2]) * 16 + digit_value(p[3]));
			i += 3;
		}
		text_char(t, c);
	}
}

void text_printable(struct text *t, struct span s)
{
	unsigned int i;

	for (i = 0; i < s.len; i++) {
		char c = s.p[i];

		if (c == '\t')
			c = ' ';
		else if ((u8)c < ' ' || (u8)c > '~')
			c = '?';
		text_char(t, c);
	}
}
