/* SPDX-License-Identifier: GPL-2.0 */
/* An ELF file, unpacked if it is compressed and relocated if it is a module. */
#ifndef PROBECTL_ELF_FILE_H
#define PROBECTL_ELF_FILE_H

#include <gelf.h>

#include "model/target.h"

struct elf_file {
	const char *path;
	int fd; /* -1 if it has been unpacked into memory */
	Elf *elf;
	GElf_Ehdr header;
	struct bytes image; /* the whole file */
	const struct arch *arch;
	bool big_endian;
	bool is_relocated;
	char build_id[2 * SPEC_MAX_BUILD_ID + 1];
};

/* NULL, with why filled in, unless it is ELF for a known architecture. */
struct elf_file *elf_file_open(const char *path, struct refusal *why);
/* The same, and it takes over fd. path is only for messages. */
struct elf_file *elf_file_adopt(int fd, const char *path, struct refusal *why);
void elf_file_close(struct elf_file *file);
/* Makes image show the file's own bytes where uprobes are armed. It is not for a module. */
void elf_file_bypass_breakpoints(struct elf_file *file);

/* NULL if there is none. header may be NULL. */
Elf_Scn *elf_file_section(struct elf_file *file, const char *name, GElf_Shdr *header);
/* Decompressed; empty if there is no such section, or it has no bytes. */
struct bytes elf_file_bytes(struct elf_file *file, const char *name);
struct bytes elf_file_section_bytes(struct elf_file *file, Elf_Scn *section);
/* "" if it has none. */
const char *elf_file_section_name(struct elf_file *file, const GElf_Shdr *header);
/* The same bytes as part, copied to buffer if that saves mapping them. */
struct bytes elf_file_read(struct elf_file *file, struct bytes part, u8 *buffer);
/* Gives back the memory that reading this part of the file has mapped. */
void elf_file_forget(struct elf_file *file, struct bytes part);
/* Gives a module's sections addresses, and applies its relocations. */
void elf_file_relocate(struct elf_file *file);
/* From a table of either kind; one of SHT_REL has its addends in place. table may be NULL. */
bool elf_relocation(Elf_Data *table, int index, GElf_Rela *out);
bool elf_file_has_dwarf(struct elf_file *file);
/* Finds the GNU build id among notes, and writes it in hex. */
bool notes_build_id(struct bytes notes, bool big_endian, char *hex);

/* Adds those of .symtab, or else of .dynsym. */
void elf_file_symbols(struct elf_file *file, struct symbols *out);
/*
 * A target with the architecture, build id and segments of code, and with the
 * symbols and DWARF of debug. They may be one file, and debug may be NULL.
 */
struct target *elf_target(enum target_kind kind, const char *name, struct elf_file *code,
			  struct elf_file *debug);
/* For target->find_code_marks. */
void elf_find_code_marks(struct target *target);

#endif
