/* SPDX-License-Identifier: GPL-2.0 */
/* What a board's device tree, or the module's parameters, ask for. */
#ifndef PROBES_BOARD_H
#define PROBES_BOARD_H

#include "../trace/trace.h"

/* recorder.c. After the shared buffer and the symbols, and before any probe. */
int recorder_init(void);
/* After the last probe has gone, and before the shared buffer does. */
void recorder_exit(void);

/* last.c: the previous boot's records, or NULL. */
const struct snapshot *recorder_last(void);

/* boot.c. The last step of loading, and the first of unloading. */
int boot_init(void);
void boot_exit(void);
/* A line of sites for each spec that waits for a file system. */
void boot_print_waiting(struct text *out);

#endif
