// SPDX-License-Identifier: GPL-2.0
#include "util/log.h"

#include <err.h>

int log_verbosity;

void log_verbose(const char *fmt, ...)
{
	va_list ap;

	if (log_verbosity <= 0)
		return;
	va_start(ap, fmt);
	vwarnx(fmt, ap);
	va_end(ap);
}
