/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel, or a loaded module, when no file of it is at hand. */
#ifndef PROBECTL_KALLSYMS_H
#define PROBECTL_KALLSYMS_H

#include "model/target.h"

/* module is NULL for the kernel. It has only symbols; NULL if there are none. */
struct target *kallsyms_target(const char *module);
/* The loaded module that has a symbol of this name, or NULL. */
const char *kallsyms_module_of(struct span symbol);

#endif
