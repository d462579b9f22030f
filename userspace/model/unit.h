/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A compilation unit: its lines, functions, scopes and variables. It is plain
 * data, which an importer fills in a part at a time, as the accessors of
 * debuginfo.h ask for it. Addresses are those of the file, before any loading.
 */
#ifndef PROBECTL_UNIT_H
#define PROBECTL_UNIT_H

#include "model/type.h"
#include "util/cursor.h"
#include "util/memory.h"
#include "util/path.h"

/*
 * Statements that left no instructions share an address. Views number the
 * states that the program goes through there, from 0.
 */
struct position {
	u64 address;
	u32 view;
};

#define VIEW_LAST 0xffff /* just before the instruction runs */

static inline int position_compare(struct position a, struct position b)
{
	return COMPARE(a.address, b.address) ?: COMPARE(a.view, b.view);
}

struct range {
	u64 start, end;
};

struct source_file {
	const char *folder; /* NULL if name says it all */
	const char *name;
	const char *path; /* use unit_path() */
};

/* The start of a statement. Other rows of the line table are left out. */
struct row {
	u64 address;
	u32 line;
	u16 file;
	u16 view;
};

/* The rows in one of a function's ranges. */
struct row_span {
	const struct row *rows;
	size_t count;
};

/*
 * Where a variable is, from start up to end. The DWARF expression stands
 * alone: operations that point into other sections have been replaced. So
 * DW_OP_addrx is DW_OP_addr, a constant value is an expression too, and the
 * operand of a typed operation is a BASE_TYPE_* with the size in bytes.
 */
struct location {
	struct position start, end;
	struct bytes expression;
};

#define BASE_TYPE_SIZE 0x1f
#define BASE_TYPE_SIGNED 0x20
#define BASE_TYPE_FLOAT 0x40

/* One location from 0 to this holds wherever the variable is in scope. */
#define ADDRESS_MAX (~0ULL)

struct variable {
	const char *name;
	type_id type;
	u32 line; /* where a local is declared; 0 if unknown */
	bool is_parameter;
	bool is_external; /* only declared here: the symbols have its address */
	struct location *locations; /* none if it was optimized out */
	size_t location_count;
};

/* A function of the source. Each copy of its code is a scope. */
struct routine {
	const char *name; /* in C++, with its namespaces and classes */
	u16 file;
	u32 line; /* of its name in the definition */
	type_id result;
	bool is_inlined; /* it may have inlined copies in this unit */
	u64 handle; /* the importer's */
};

enum scope_kind {
	SCOPE_FUNCTION,
	SCOPE_INLINED,
	SCOPE_BLOCK
};

struct scope {
	enum scope_kind kind;
	struct routine *routine; /* NULL for a block */
	struct scope *parent, *child, *sibling;
	struct range *ranges; /* some may be empty */
	size_t range_count;
	/* An inlined copy may lack one, or have it outside its ranges. */
	struct position entry;
	bool has_entry;
	u16 call_file;
	u32 call_line;
	/* Through scope_variables(): parameters first, as they are declared. */
	struct variable *variables;
	size_t variable_count;
	struct variable frame_base; /* of a function; loaded with those */
	/* Of a function, through function_branches(). Sorted by next. */
	struct branch *branches;
	size_t branch_count;
	struct lead_in *lead_ins;
	size_t lead_in_count;
	bool may_lack_result; /* loaded with those: it is a clone, and no caller is seen to use it */
	bool has_children, has_variables, has_branches; /* loaded yet */
	u64 handle; /* the importer's */
};

/* An instruction whose flow is not FLOW_NEXT. */
struct branch {
	u64 next; /* the address just after it */
	u64 target; /* 0 if it has none inside the function */
	u8 flow;
};

/*
 * A plain instruction (see struct instruction) just before an obstacle or the head of a loop.
 * A probe on it can stand in for one there.
 */
struct lead_in {
	u64 next;
	u32 writes;
	u8 size;
	u8 copy_of;
};

/* A statement whose mark the compiler moved ahead of the branch that guards it. */
struct hoist {
	u64 guarded; /* the side of the branch that it belongs on; 0 if no probe can stand in there */
	u32 writes; /* the registers that change on the way */
};

struct unit {
	struct debuginfo *info;
	size_t number;
	struct arena arena; /* for all that the unit points to */
	bool has_lines, has_loose_rows, has_functions; /* loaded yet */

	/* After unit_load_lines(). */
	const char *folder; /* where it was compiled */
	const char *root; /* of the source tree, which paths are relative to */
	/*
	 * Each row marks a statement, in the order of the source (gcc, when it
	 * optimizes). Otherwise a row is any change of line.
	 */
	bool marks_statements;
	bool is_optimized; /* else variables are stored only by the prologue */
	struct source_file *files;
	size_t file_count;
	struct row *rows; /* sorted by position */
	size_t row_count;
	struct line_bookmark *bookmarks; /* the DWARF importer's own */
	size_t bookmark_count;

	/*
	 * After unit_load_loose_rows(). Where the instructions start of lines that have no
	 * statement here, as when gcc turns "else x = 0;" into a move. Sorted by position.
	 */
	struct row *loose_rows;
	size_t loose_row_count;

	/* After unit_load_functions(). */
	struct routine **routines; /* all that have code here */
	size_t routine_count;
	struct scope *functions; /* the out-of-line copies */
	size_t function_count;
};

/* From the source root if it is under that; "?" if there is no such file. */
const char *unit_path(struct unit *unit, unsigned int file);
/* The same, as the compiler opened it. */
const char *unit_full_path(struct unit *unit, unsigned int file);
/* The out-of-line function that holds the address, or NULL. */
struct scope *unit_function_at(struct unit *unit, u64 address);
/* The index of the first row at or after the address. */
size_t unit_row_from(struct unit *unit, u64 address);
struct row_span rows_in(struct unit *unit, const struct range *range);
/* The routine whose text holds that line, or NULL. */
struct routine *unit_routine_of(struct unit *unit, unsigned int file, unsigned int line);
/* The last line before the next routine of its file. */
unsigned int unit_routine_end(struct unit *unit, const struct routine *routine);
/* A file may have several numbers. */
bool unit_same_file(struct unit *unit, unsigned int a, unsigned int b);

#define function_for_each_row(row, unit, function)                                          \
	array_for_each(range_, (function)->ranges, (function)->range_count)                 \
		for (struct row_span in_ = rows_in(unit, range_); in_.count; in_.count = 0) \
			array_for_each(row, in_.rows, in_.count)

static inline struct position row_position(const struct row *row)
{
	return (struct position){ row->address, row->view };
}

bool scope_contains(const struct scope *scope, u64 address);
/* The function or inlined copy that scope is, or is a block of. */
struct scope *scope_copy(struct scope *scope);
/* Walks root and all below it, parents first. NULL at the end. */
struct scope *scope_next(const struct scope *root, const struct scope *scope);
/* NULL if the variable has none there. */
const struct location *variable_location(const struct variable *variable, struct position at);

#endif
