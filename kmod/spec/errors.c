// SPDX-License-Identifier: GPL-2.0
#include "errors.h"

/* A long line is shown from this many bytes before the caret. */
#define CONTEXT_BYTES 200

/* End to end, as each pointer would cost the module a relocation. */
static const char texts[] =
#define CAUSE(id, err, words, advice) #id "\0" words "\0" advice "\0"
#include "error-table.h"
#undef CAUSE
	;

static const u8 errnos[] = {
#define CAUSE(id, err, words, advice) err,
#include "error-table.h"
#undef CAUSE
};

enum cause_text {
	CAUSE_ID,
	CAUSE_WORDS,
	CAUSE_ADVICE,
	TEXTS_OF_A_CAUSE
};

static const char *text_of(enum refusal_cause cause, enum cause_text which)
{
	unsigned int before = cause * TEXTS_OF_A_CAUSE + which;
	const char *text = texts;

	while (before--)
		text += strlen(text) + 1;
	return text;
}

int refusal_errno(const struct refusal *why)
{
	return -errnos[why->cause];
}

int refuse(struct refusal *why, enum refusal_cause cause, const char *at)
{
	if (!why)
		return -errnos[cause];
	why->cause = cause;
	why->at = at;
	why->detail[0] = '\0';
	why->advice[0] = '\0';
	return refusal_errno(why);
}

int refusef(struct refusal *why, enum refusal_cause cause, const char *at, const char *fmt, ...)
{
	int err = refuse(why, cause, at);
	va_list ap;

	if (!why)
		return err;
	va_start(ap, fmt);
	vsnprintf(why->detail, sizeof(why->detail), fmt, ap);
	va_end(ap);
	return err;
}

int refuse_span(struct refusal *why, enum refusal_cause cause, struct span subject)
{
	if (subject.len > CONTEXT_BYTES)
		subject.len = CONTEXT_BYTES;
	return refusef(why, cause, subject.p, "%.*s", SPAN_ARGS(subject));
}

int refusal_advise(struct refusal *why, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(why->advice, sizeof(why->advice), fmt, ap);
	va_end(ap);
	return refusal_errno(why);
}

const char *refusal_id(enum refusal_cause cause)
{
	return text_of(cause, CAUSE_ID);
}

enum refusal_cause refusal_by_id(struct span id)
{
	unsigned int cause = 0;

	while (cause < ERR_COUNT && !span_is(id, text_of(cause, CAUSE_ID)))
		cause++;
	return cause;
}

size_t refusal_column(const struct refusal *why, struct span line)
{
	size_t column = (size_t)why->at - (size_t)line.p;

	return why->at && column <= line.len ? column : 0;
}

void refusal_words(struct text *out, const struct refusal *why)
{
	text_string(out, text_of(why->cause, CAUSE_WORDS));
	if (why->detail[0]) {
		text_string(out, ": ");
		text_printable(out, span_of(why->detail));
	}
}

void refusal_print(struct text *out, const struct refusal *why, struct span line)
{
	size_t column = refusal_column(why, line);
	bool cut;

	if (column > CONTEXT_BYTES) {
		line = span_between(line.p + column - CONTEXT_BYTES, line.p + line.len);
		text_string(out, "...");
		column = CONTEXT_BYTES + 3;
	}
	cut = line.len > 2 * CONTEXT_BYTES;
	if (cut)
		line.len = 2 * CONTEXT_BYTES;
	text_printable(out, line);
	text_printf(out, "%s\n%*s^\nerror: ", cut ? "..." : "", (int)column, "");
	refusal_words(out, why);
	text_string(out, "\ntry: ");
	text_printable(out,
		       span_of(why->advice[0] ? why->advice : text_of(why->cause, CAUSE_ADVICE)));
	text_char(out, '\n');
}
