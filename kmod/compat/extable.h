/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_EXTABLE_H
#define PROBES_COMPAT_EXTABLE_H

#include <linux/uaccess.h>

/* A fault at insn goes on at fixup. */
#if !defined(_ASM_EXTABLE_KACCESS) && defined(_ASM_EXTABLE_KACCESS_ERR)
#define _ASM_EXTABLE_KACCESS(insn, fixup) _ASM_EXTABLE_KACCESS_ERR(insn, fixup, wzr)
#elif !defined(_ASM_EXTABLE_KACCESS)
#define _ASM_EXTABLE_KACCESS(insn, fixup) _ASM_EXTABLE(insn, fixup)
#endif

#endif
