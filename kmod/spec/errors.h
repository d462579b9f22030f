/* SPDX-License-Identifier: GPL-2.0 */
/* Why a line was refused. The causes are the rows of error-table.h. */
#ifndef PROBES_SPEC_ERRORS_H
#define PROBES_SPEC_ERRORS_H

#include "text.h"

enum refusal_cause {
#define CAUSE(id, err, words, advice) ERR_##id,
#include "error-table.h"
#undef CAUSE
	ERR_COUNT
};

/* The status with which "probectl --answer" exits when it reaches its memory limit. */
#define HELPER_EXIT_NO_MEMORY 12

struct refusal {
	enum refusal_cause cause;
	const char *at; /* in the refused line; NULL is its start */
	char detail[1024]; /* follows the cause's words, after a colon */
	char advice[512]; /* replaces the cause's advice */
};

/* Each fills in why, unless it is NULL, and returns the cause's -errno. */
int refuse(struct refusal *why, enum refusal_cause cause, const char *at);
__printf(4, 5) int refusef(struct refusal *why, enum refusal_cause cause, const char *at,
			   const char *fmt, ...);
/* The detail is the subject, and the caret goes under it. */
int refuse_span(struct refusal *why, enum refusal_cause cause, struct span subject);
/* Call it after one of those. */
__printf(2, 3) int refusal_advise(struct refusal *why, const char *fmt, ...);

int refusal_errno(const struct refusal *why);
const char *refusal_id(enum refusal_cause cause);
/* ERR_COUNT if there is none. */
enum refusal_cause refusal_by_id(struct span id);
size_t refusal_column(const struct refusal *why, struct span line);
/* The cause and its detail, on one line with no newline. */
void refusal_words(struct text *out, const struct refusal *why);
/* The line, a caret, "error: CAUSE" and "try: ADVICE". */
void refusal_print(struct text *out, const struct refusal *why, struct span line);

#endif
