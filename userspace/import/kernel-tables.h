/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's lists of instructions that it patches or traps on. */
#ifndef PROBECTL_KERNEL_TABLES_H
#define PROBECTL_KERNEL_TABLES_H

#include "import/elf-file.h"

/* Sets target->find_obstacles, and takes target->importer for it. */
void kernel_tables_attach(struct target *target, struct elf_file *file);

#endif
