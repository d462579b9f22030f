/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBECTL_LOG_H
#define PROBECTL_LOG_H

#include "spec/port.h"

extern int log_verbosity;

/* A line on standard error, with -v. */
__printf(1, 2) void log_verbose(const char *fmt, ...);

#endif
