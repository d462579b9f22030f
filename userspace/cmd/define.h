/* SPDX-License-Identifier: GPL-2.0 */
/* Resolving specs: for -D, for the module, and for other commands. */
#ifndef PROBECTL_DEFINE_H
#define PROBECTL_DEFINE_H

#include "cmd/options.h"

typedef int target_visitor(void *context, struct target *target, struct refusal *why);

/*
 * Offers visit the kernel or module that the point is in. With no MOD: and no
 * -m, that is the kernel if it has the function or file, else the one likely
 * module that does. Returns what visit did.
 */
int visit_kernel_targets(struct options *options, const struct spec_point *point,
			 target_visitor *visit, void *context, struct refusal *why);
/* Prints what -D does for a line; or nothing, and refuses. */
int define_line(struct options *options, struct span line, FILE *out, struct refusal *why);

/* Commands, which return the exit status. */
int command_define(struct options *options);
int command_answer(struct options *options);

#endif
