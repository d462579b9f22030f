/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps this process from making the kernel kill another for memory. */
#ifndef PROBECTL_MEMORY_LIMIT_H
#define PROBECTL_MEMORY_LIMIT_H

/* Makes allocations fail past what the system can spare, and this the OOM killer's first choice. */
void memory_limit_apply(void);
/* Restores both settings, so that a child can inherit them. */
void memory_limit_lift(void);

#endif
