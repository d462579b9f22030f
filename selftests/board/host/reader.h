/* SPDX-License-Identifier: GPL-2.0 */
#ifndef READER_H
#define READER_H

#include "../../../kmod/board/bank.h"

/*
 * Prints the newest bank's records a CPU at a time, with the module's reader.
 * Addresses are named by their offset in a module or from _stext.
 */
int print_region(FILE *out, const char *region, size_t size);

#endif
