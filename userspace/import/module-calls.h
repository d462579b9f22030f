/* SPDX-License-Identifier: GPL-2.0 */
/* A module's calls are completed only as it loads. Its relocations say where they go. */
#ifndef PROBECTL_MODULE_CALLS_H
#define PROBECTL_MODULE_CALLS_H

#include "model/target.h"

/*
 * For the call or jump at the address: the name of the symbol outside the module
 * that it goes to. Otherwise NULL, and destination is put right if need be.
 */
const char *module_call_at(struct target *target, u64 address, const struct instruction *in,
			   u64 *destination);

#endif
