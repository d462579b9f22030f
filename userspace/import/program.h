/* SPDX-License-Identifier: GPL-2.0 */
/* A user program or library, with its debug file. */
#ifndef PROBECTL_IMPORT_PROGRAM_H
#define PROBECTL_IMPORT_PROGRAM_H

#include "import/elf-file.h"
#include "import/finder.h"

/* The importer of a TARGET_PROGRAM. */
struct program {
	struct elf_file *code;
	struct arena arena;
	struct frames *unwinding;
	/* Filled in by program-returns.c, when it is first asked about a return. */
	const char *runtime_refusal;
	bool is_runtime_checked;
};

struct symbol_list {
	const struct symbol **items;
	size_t count, room;
};

static inline struct program *program_of(const struct target *target)
{
	return target->importer;
}

/* program.c */
/*
 * path is absolute. debuginfo is what -k named, or NULL. A target is opened
 * once, and kept.
 */
struct target *program_open(const char *path, const char *debuginfo, struct refusal *why);
/*
 * From here on, paths are those of the process that has this root and working
 * folder. Debug files are still looked for under the old root as well.
 */
int program_change_root(int root, int folder);
/* Each is false if no segment has bytes there. */
bool program_address(const struct target *target, u64 file_offset, u64 *address);
bool program_file_offset(const struct target *target, u64 address, u64 *file_offset);
/* The addresses of the section of code, or else the segment, that holds it. */
bool program_code_at(struct target *target, u64 address, struct range *out);
/*
 * From the unwinding tables: an instruction at or before the address, and
 * whether the stack is there as a call leaves it.
 */
bool program_frame_at(struct target *target, u64 address, u64 *start, bool *is_fresh);
/* From the same tables: the function that holds the address. */
bool program_function_at(struct target *target, u64 address, struct range *out);

/* program-cxx.c */
/* As people write it, with or without its parameters; else name itself. */
const char *demangled(struct arena *arena, const char *name, bool parameters);
/* Adds the functions whose C++ name, or its last parts, are as written. */
void program_find_cxx(struct target *target, struct span written, struct symbol_list *out);

/* program-ifunc.c */
/* Adds the functions that an IFUNC's resolver may pick. */
void program_implementations(struct target *target, const struct symbol *ifunc,
			     struct symbol_list *out);

/* program-exports.c */
/* FUNC@VERSION. Adds the function's other versions to known if it is NULL. */
const struct symbol *program_find_version(struct target *target, struct span function,
					  struct span version, struct text *known);
/* For target->slot_of. */
u64 program_slot_of(struct target *target, u64 address, u64 *offset);
/* Visits each pointer that the dynamic linker fills in by a name. */
typedef void import_visitor(void *context, u64 slot, const char *name);
void program_each_import(struct target *target, import_visitor *visit, void *context);

/* program-exits.c. For target->find_exits. */
bool program_find_exits(struct target *target, u64 entry, bool is_compiled,
			struct exit_list *exits);

/* program-returns.c. Each gives a reason to refuse the function at entry, or NULL. */
const char *program_check_return(struct target *target, u64 entry);
/* In addition, for the kernel's own return probes, which replace the return address. */
const char *program_check_uretprobe(struct target *target, u64 entry);

/* program-veto.c */
/* Whether the address is in a pool of constants of the function that starts at function. */
bool program_has_constant_at(struct target *target, u64 function, u64 address);
/* For target->veto. */
const char *program_veto(struct target *target, u64 address, bool is_return);

#endif
