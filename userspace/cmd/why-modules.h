/* SPDX-License-Identifier: GPL-2.0 */
/* The drivers that a command is likely to reach through the kernel's function pointers. */
#ifndef PROBECTL_WHY_MODULES_H
#define PROBECTL_WHY_MODULES_H

#include "cmd/options.h"
#include "why/plan.h"

/* Fills in plan->modules. */
void add_command_modules(struct options *options, struct plan *plan);

#endif
