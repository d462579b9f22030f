/* SPDX-License-Identifier: GPL-2.0 */
/* The compiler's state, shared by the files of this folder. */
#ifndef PROBES_COMPILE_COMPILER_H
#define PROBES_COMPILE_COMPILER_H

#include <linux/sizes.h>

#include "compile.h"

#define MOST_CODE 8192
#define MOST_SLOTS 900
#define MOST_VALUES 1200
#define MOST_FIELDS 2048
#define MOST_STEPS 512
#define MOST_KEPT 128
#define MOST_REFERENCES 256
/* A kretprobe's data holds no more. */
#define MOST_ENTRY_WORDS 500

/* What a register holds. A number is always extended to 64 bits, as its sign says. */
struct operand {
	u8 format;
	u8 bits; /* of a number's type, or of an array's elements */
	u8 width; /* less than bits in a bitfield */
	bool is_signed;
	bool untyped; /* a raw word */
	bool is_constant; /* its whole code is the DO_CONSTANT at start */
	bool is_literal; /* a constant that was written in C's way */
	bool by_name; /* a symbol that compares without its offset */
	u8 array_flags;
	u16 most_bytes; /* behind a slot; 0 for text of any length */
	unsigned int start;
	struct span enumerators;
};

/* Until the program is put together, a value's code and a step's links are indexes. */
struct draft_value {
	struct value value;
	unsigned int code;
};

struct draft_step {
	struct draft_value value;
	u64 low, mask, span;
	unsigned int yes, no, failed;
};

/* The steps that are no tests. */
enum {
	TO_ACCEPT,
	TO_REJECT,
	TO_FOLLOW,
	FIRST_TEST
};

struct draft_row {
	unsigned int first; /* of its values */
	unsigned int slots, size, most;
};

struct draft_feed {
	enum table_kind kind;
	bool is_signed;
	struct draft_value value;
	struct draft_row keys;
};

struct draft_kept {
	struct draft_value value;
	unsigned int length, word;
	bool is_bytes;
};

struct compiler {
	const struct spec *spec;
	const struct site_traits *site;
	struct refusal *why;
	bool overflowed; /* some array below is full */
	bool in_condition, in_entry, user_memory_only;
	unsigned int depth, text_comparisons;
	unsigned int base; /* the operand that is register 0 to the code in hand */
	struct program facts; /* only its numbers and flags */
	unsigned int code_count, entry_code_count, value_count, step_count, field_count;
	unsigned int first_step;
	struct draft_row record;
	struct text literals, strings, layout;
	/* The rest is valid up to the counts above. */
	struct operand operands[PROGRAM_REGISTERS];
	struct instruction code[MOST_CODE], entry_code[MOST_CODE / 8];
	struct draft_value values[MOST_VALUES];
	struct draft_step steps[MOST_STEPS];
	struct draft_feed feeds[SPEC_MAX_ACTIONS];
	struct draft_kept kept[MOST_KEPT];
	struct reference references[MOST_REFERENCES];
	struct raw_field fields[MOST_FIELDS];
	char literal_room[SZ_64K], string_room[SZ_64K + SZ_16K];
	u64 layout_room[SZ_128K / sizeof(u64)];
};

static inline bool is_number(const struct operand *operand)
{
	return operand->format < FIELD_TEXT && !operand->array_flags;
}

static inline u64 low_bits(unsigned int bits)
{
	return ~0ULL >> (64 - bits);
}

/* Those that return an int return 0, or -errno with c->why filled in. */

/* code.c */
struct instruction *emit(struct compiler *c, enum opcode op, unsigned int r, u64 imm);
void emit_sized(struct compiler *c, enum opcode op, unsigned int r, unsigned int size,
		unsigned int flags);
/* Makes the jump with that index lead to the next instruction. */
void land(struct compiler *c, unsigned int jump);
struct operand *set_number(struct compiler *c, unsigned int r, unsigned int bits, bool is_signed);
struct operand *set_word(struct compiler *c, unsigned int r);
struct operand *set_bytes(struct compiler *c, unsigned int r, enum field_format format,
			  unsigned int most);
struct operand *set_constant(struct compiler *c, unsigned int r, u64 value, unsigned int bits,
			     bool is_signed);
u64 constant_in(const struct compiler *c, unsigned int r);
void add_offset(struct compiler *c, unsigned int r, u64 offset);
/* Ends the code of operand r, which is register 0 to it. */
void finish_value(struct compiler *c, unsigned int r, struct draft_value *value);
struct reference *add_reference(struct compiler *c, enum opcode op, unsigned int r,
				const struct spec_node *node);
struct span keep_string(struct compiler *c, struct span string);

/* value.c: each leaves the node's value in register r. */
int compile_value(struct compiler *c, const struct spec_node *node, unsigned int r);
int compile_text(struct compiler *c, const struct spec_node *node, unsigned int r,
		 unsigned int limit);
int compile_number(struct compiler *c, const struct spec_node *node, unsigned int r);
int descend(struct compiler *c, const struct spec_node *node);
const struct spec_node *past_references(const struct compiler *c, const struct spec_node *node);

/* fetch.c */
/* For a memory fetch its address, and for anything else its value. Adds to *flags. */
int compile_address(struct compiler *c, const struct spec_node *node, unsigned int r,
		    unsigned int *flags);
int compile_load(struct compiler *c, const struct spec_node *node, unsigned int r,
		 unsigned int size);
void emit_load(struct compiler *c, unsigned int r, u64 offset, unsigned int size,
	       unsigned int flags);
int compile_saved_register(struct compiler *c, const struct spec_node *node, unsigned int r,
			   unsigned int offset);
int compile_register(struct compiler *c, const struct spec_node *node, unsigned int r);
int compile_argument(struct compiler *c, const struct spec_node *node, unsigned int r);
void emit_register(struct compiler *c, unsigned int r, unsigned int offset);

/* entry.c */
int compile_entry(struct compiler *c, const struct spec_node *node, unsigned int r);
int compile_kept(struct compiler *c, const struct spec_node *node, unsigned int r);

/* type.c */
int compile_typed(struct compiler *c, const struct spec_node *node, unsigned int r);
void convert(struct compiler *c, unsigned int r, unsigned int bits, bool is_signed);
/* At the address in r. limit is that of a string(N), or 0. */
void emit_text(struct compiler *c, unsigned int r, unsigned int limit, unsigned int flags);
void read_as_errno(struct compiler *c, unsigned int r);

/* operator.c */
int compile_operator(struct compiler *c, const struct spec_node *node, unsigned int r);
/* Leaves two numbers in r and r + 1, or sets *done and leaves the result in r. */
int compile_sides(struct compiler *c, const struct spec_node *node, unsigned int r, bool *done);
void apply_operator(struct compiler *c, enum spec_op op, unsigned int r);
struct operand common_type(const struct operand *a, const struct operand *b);

/* condition.c */
int compile_condition(struct compiler *c);

/* row.c */
int compile_rows(struct compiler *c);

#endif
