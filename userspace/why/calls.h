/* SPDX-License-Identifier: GPL-2.0 */
/* Rebuilds, from the records of a plan's probes, the calls that failed. */
#ifndef PROBECTL_WHY_CALLS_H
#define PROBECTL_WHY_CALLS_H

#include "trace/stream.h"
#include "why/plan.h"

struct call;

/* What happened in a call: a step ran, or a call that it made failed. */
struct deed {
	const struct step *step; /* with a failure, the call instruction if that is known */
	struct call *failure;
};

struct call {
	struct function *function; /* NULL if it is not known which of that name */
	const char *name, *module; /* module is NULL unless a pointer led there */
	bool was_probed; /* else only its result is known */
	int error;

	VECTOR(struct deed) deeds;

	/* While it runs. */
	struct call *caller;
	const struct step *calling; /* the call instruction whose result is not in yet */
	const char *callee, *callee_module;
	size_t deeds_before_calling;
};

/* Set plan and failed, and zero the rest. */
struct calls {
	struct consumer consumer;
	struct plan *plan;
	/* A call of the function that was asked about failed; hit is its return. */
	void (*failed)(struct calls *calls, const struct call *call, const struct hit *hit);
	struct map threads, names;
	u64 root_calls;
};

struct consumer *calls_consumer(struct calls *calls);
/* Forgets the calls that have not returned. */
void calls_reset(struct calls *calls);

/* origin.c */
/* The deed that the call's error came from: a failure, a load of the errno, or NULL. */
const struct deed *call_cause(const struct call *call);

/* A line of a function. */
struct whereabouts {
	u64 address;
	unsigned int file, line; /* line is 0 if it is not known */
};

/* Where a call made its own error, or passed on that of cause. */
struct origin {
	struct whereabouts at;
	struct whereabouts test; /* the line that ran before it, and led there */
	struct whereabouts load; /* of the errno, if that is not known to be at */
	struct whereabouts inlined; /* the last line before that load, if of another routine */
	const struct deed *reason; /* another error that it was made in answer to */
};

struct origin call_origin(const struct call *call, const struct deed *cause);
/* The next line after that one which has code in the function, or 0. */
unsigned int function_line_after(const struct function *function, struct whereabouts where);

#endif
