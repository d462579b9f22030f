/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that an error may pass through, and the places to watch in them. */
#ifndef PROBECTL_WHY_PLAN_H
#define PROBECTL_WHY_PLAN_H

#include "import/finder.h"
#include "resolve/site.h"

struct function;

/* An instruction to watch, for one or more reasons. */
struct step {
	struct function *function;
	u64 address;
	unsigned int file, line; /* of a statement that starts here; else line is 0 */
	int error; /* the errno whose negative it loads; else 0 */
	/* It calls or jumps to another function: by name, or through a register. */
	const char *callee, *through;
	struct function *called; /* NULL if that is not known */
	bool is_tail_call;
	bool follows_call;
	/* Steps of one stretch run one after the other, so a probe on the first tells of all. */
	u64 stretch;
	bool is_implied; /* it has no probe, and ran if the step before it did */
	bool is_untouchable; /* a probe on it would crash the kernel */
	const char *pointer; /* the register to record here: the target of this call or the next */
};

struct function {
	struct target *target;
	const struct symbol *symbol;
	struct unit *unit; /* these two are NULL with no debug information */
	struct scope *scope;
	unsigned int result_size; /* 0 if it cannot return an error */

	VECTOR(struct step) steps; /* in the order of the code */
	bool is_examined, has_steps;
	bool is_root; /* it is the one that was asked about */
	bool is_seed; /* the search for functions to probe starts at it */
	bool is_explained; /* a seed that needs none of its callees probed */
	unsigned int round; /* the last in which it was chosen to be probed */
};

struct function_list {
	struct function **items;
	size_t count, room;
};

/* Set finder and zero the rest. */
struct plan {
	struct finder *finder;
	struct arena arena;
	struct map functions; /* by their symbols */
	struct function_list seeds;
	VECTOR(struct target *) modules; /* that the seeds may call through pointers */
	unsigned int round;
	/* Of this round. A record has its index in one of these. */
	struct function_list probed;

	VECTOR(struct step) steps;
};

/* function.c */
struct function *function_of(struct plan *plan, struct target *target, const struct symbol *symbol);
/* Adds those of that name: in the module if it is not NULL, else wherever they are. */
void functions_named(struct plan *plan, const char *name, const char *module,
		     struct function_list *out);
/* Finds its debug information, and whether it can return an error. */
struct function *function_examine(struct function *function);
/* Finds its steps. */
struct function *function_decode(struct plan *plan, struct function *function);
/* As the source has it. */
const char *function_name(const struct function *function);
/* The errno that it failed with, or 0. */
int function_error(const struct function *function, u64 result);

/* plan.c */
void plan_seed(struct plan *plan, struct function *function);
/* Starts a round, and prints the specs of its events: "enter", "leave" and "step". */
void plan_round(struct plan *plan, const char *group, bool with_steps, FILE *out);
void plan_free(struct plan *plan);

#endif
