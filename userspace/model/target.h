/* SPDX-License-Identifier: GPL-2.0 */
/* What is probed: the kernel, one module or one user program. */
#ifndef PROBECTL_TARGET_H
#define PROBECTL_TARGET_H

#include "model/arch.h"
#include "model/debuginfo.h"
#include "model/symbols.h"
#include "spec/spec.h"

enum target_kind {
	TARGET_KERNEL,
	TARGET_MODULE,
	TARGET_PROGRAM
};

/* Addresses that a file has bytes for. */
struct segment {
	u64 address, size;
	u64 file_offset;
	const u8 *data; /* NULL if the file is not at hand */
	bool is_code;
	const char *section; /* its name, in a module; NULL if that is not known */
};

/* An instruction that the kernel patches or traps on, so takes no kprobe. */
enum obstacle_kind {
	OBSTACLE_FTRACE,
	OBSTACLE_JUMP_LABEL,
	OBSTACLE_STATIC_CALL,
	OBSTACLE_BUG,
	OBSTACLE_EXCEPTION,
	OBSTACLE_PREFIXED_CALL, /* x86 emulates it as if it were a byte shorter */
};

struct obstacle {
	u64 address;
	u64 target; /* where a jump label or an exception can go; else 0 */
	u8 kind;
};

enum code_kind {
	CODE_UNKNOWN,
	CODE_WORDS, /* instructions of four bytes */
	CODE_THUMB,
	CODE_DATA /* a pool of constants */
};

/* On arm and arm64, what the code is from here to the next mark. */
struct code_mark {
	u64 address;
	u8 kind;
};

/* An instruction by which a call can leave a function. */
struct function_exit {
	u64 address;
	bool is_jump; /* else it is a return */
};

struct exit_list {
	struct function_exit *items;
	size_t count, room;
};

struct target {
	enum target_kind kind;
	const char *name; /* "kernel", the module's, or the path to print */
	const struct arch *arch;
	bool big_endian;
	char build_id[2 * SPEC_MAX_BUILD_ID + 1]; /* hex; "" if it has none */
	struct symbols symbols;
	VECTOR(struct segment) segments;
	/* NULL if there are only symbols; then missing says what was tried. */
	struct debuginfo *info;
	const char *missing;
	bool is_stale; /* what was found is of another build */
	/* For the globals and types of a module's kernel. It may give NULL. */
	struct target *(*kernel)(struct target *module);
	/*
	 * Optional. Adds the obstacles from start up to end, in any order, to
	 * the vector below. Use target_obstacles().
	 */
	void (*find_obstacles)(struct target *target, struct range range);
	VECTOR(struct obstacle) obstacles;
	/* Optional. A reason that no probe may go at the address, or NULL. */
	const char *(*veto)(struct target *target, u64 address, bool is_return);
	/*
	 * Optional. Adds the exits of the function at entry; false if they cannot be told.
	 * is_compiled says that it is known not to be written in assembly.
	 */
	bool (*find_exits)(struct target *target, u64 entry, bool is_compiled,
			   struct exit_list *exits);
	/*
	 * Optional. The dynamic linker may move a library's variable into the
	 * program. This gives the pointer that leads to the one in use, or 0.
	 */
	u64 (*slot_of)(struct target *target, u64 address, u64 *offset);
	/* Optional. Fills in the marks, sorted. Use target_load_code_marks(). */
	void (*find_code_marks)(struct target *target);
	VECTOR(struct code_mark) code_marks;
	void *marked_file; /* for find_code_marks */
	const struct symbol *text_start; /* use target_text_start() */
	struct elf_file *module_file; /* that has a module's relocations; may be NULL */
	void *importer;
};

/* A kernel's _stext, or NULL. */
const struct symbol *target_text_start(struct target *kernel);
const struct segment *target_segment(const struct target *target, u64 address);
/* The bytes from the address to its segment's end; none if not at hand. */
struct bytes target_bytes(const struct target *target, u64 address);
/* An instruction of four bytes; 0 if it is not at hand. */
u32 target_word(const struct target *target, u64 address);
/* False if the code is not at hand, or is no instruction. */
bool target_decode(struct target *target, u64 address, bool thumb, struct instruction *out);
/* Leaves those of the range in target->obstacles, sorted by address. */
void target_obstacles(struct target *target, struct range range);

/* branches.c. Fills in function->branches from the code. For an importer. */
void target_find_branches(struct target *target, struct unit *unit, struct scope *function);
/* For qsort(): by the address after each. */
int branch_compare(const void *a, const void *b);

/* hoist.c. For the hoist_at of an importer that has line_at, and the code. */
bool target_find_hoist(struct target *target, struct unit *unit, struct scope *function,
		       struct position at, struct hoist *out);

/* code-map.c */
void target_load_code_marks(struct target *target);
enum code_kind target_code_kind(struct target *target, u64 address);
/* The instruction that holds the address. One starts at from, which is not after it. */
struct range target_instruction_at(struct target *target, u64 from, u64 address);

#endif
