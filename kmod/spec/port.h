/* SPDX-License-Identifier: GPL-2.0 */
/* What the code shared with probectl needs, from the kernel or from libc. */
#ifndef PROBES_SPEC_PORT_H
#define PROBES_SPEC_PORT_H

#ifdef __KERNEL__

#include <linux/ctype.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>
#include <linux/types.h>

/* Divides in place, and returns the remainder. */
static inline u32 divide(u64 *number, u32 by)
{
	u32 remainder;

	*number = div_u64_rem(*number, by, &remainder);
	return remainder;
}

#else

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The kernel's widths, so that one format string suits both sides. */
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char s8;
typedef short s16;
typedef int s32;
typedef long long s64;

#define __printf(a, b) __attribute__((__format__(printf, a, b)))
#ifndef __always_inline
#define __always_inline inline __attribute__((__always_inline__))
#endif
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif

static inline u32 divide(u64 *number, u32 by)
{
	u32 remainder = (u32)(*number % by);

	*number /= by;
	return remainder;
}

#endif

#endif
