/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_HEX_H
#define PROBES_COMPAT_HEX_H

#ifdef HAVE_HEX_HEADER
#include <linux/hex.h>
#else
#include <linux/kernel.h>
#endif

#endif
