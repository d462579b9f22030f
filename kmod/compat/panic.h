/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_PANIC_H
#define PROBES_COMPAT_PANIC_H

#ifdef HAVE_PANIC_HEADER
#include <linux/panic_notifier.h>
#else
#include <linux/kernel.h>
#endif

#endif
