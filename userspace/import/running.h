/* SPDX-License-Identifier: GPL-2.0 */
/* What the running kernel says of itself and its modules. */
#ifndef PROBECTL_RUNNING_H
#define PROBECTL_RUNNING_H

#include "import/finder.h"

const char *running_release(void);
/* module is NULL for the kernel. False, and hex is "", if it is not known. */
bool running_build_id(const char *module, char *hex);
void running_modules(struct arena *arena, struct name_list *out);

#endif
