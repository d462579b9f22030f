/* SPDX-License-Identifier: GPL-2.0 */
/* Where gdb looks for the debug file of a stripped one. */
#ifndef PROBECTL_DEBUG_PLACES_H
#define PROBECTL_DEBUG_PLACES_H

#include "import/elf-file.h"
#include "import/finder.h"

/* The name in .gnu_debuglink, with that file's checksum; or NULL. */
const char *debug_link(struct elf_file *code, u32 *crc);
/* Adds paths, the likeliest first. build_id may be "", and code NULL. */
void debug_places(struct arena *arena, const char *build_id, struct elf_file *code,
		  struct name_list *out);

#endif
