/* SPDX-License-Identifier: GPL-2.0 */
/* A failed call, in words. */
#ifndef PROBECTL_WHY_CHAIN_H
#define PROBECTL_WHY_CHAIN_H

#include "cmd/options.h"
#include "why/calls.h"

/* The callee whose error explains the call's, or NULL. */
const struct call *chain_next(const struct call *call);
/* A line for each function, inlined ones too, and then the verdict. */
void chain_print(FILE *out, const struct options *options, const struct call *call);
/* "-EINVAL (-22)", until the next call. */
const char *error_text(int error);

#endif
