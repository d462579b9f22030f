/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's BTF: types, and the parameters of functions. */
#ifndef PROBECTL_BTF_H
#define PROBECTL_BTF_H

#include "model/target.h"

/* For the kernel or a module that is loaded. NULL if it has none. */
struct debuginfo *btf_import(struct target *target);

#endif
