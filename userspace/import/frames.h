/* SPDX-License-Identifier: GPL-2.0 */
/* Call frame information, from .debug_frame and .eh_frame. */
#ifndef PROBECTL_FRAMES_H
#define PROBECTL_FRAMES_H

#include "import/elf-file.h"

/* debug is NULL, or has the DWARF of code. Both must stay open. */
struct frames *frames_read(struct elf_file *code, struct elf_file *debug);
/*
 * False if the address has no entry. Else start is where its rule begins, and the rule's
 * register is FRAME_NO_REGISTER if the rule is not a register and an offset.
 */
bool frames_rule(struct frames *frames, u64 address, u64 *start, struct frame_rule *out);
/* All the code that the address's entry describes. False if it has none. */
bool frames_extent(struct frames *frames, u64 address, struct range *out);

#define FRAME_NO_REGISTER (~0U)

#endif
