/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers that are known only at a hit, as text of the raw language. */
#ifndef PROBECTL_TERM_H
#define PROBECTL_TERM_H

#include "resolve/site.h"

#define ABSENT_TEXT "$optimized_out"

/* Where values are seen from. */
struct viewpoint {
	struct arena *arena;
	struct target *target;
	const struct site *site;
	/* The kernel that a module's value was found in, for its build id. */
	struct target *other;
};

enum term_kind {
	TERM_ABSENT,
	TERM_CONSTANT, /* offset */
	TERM_VALUE, /* text + offset; text is an operand of the term's type */
	TERM_FETCH, /* the same, but text is a memory fetch with no type yet */
	TERM_ADDRESS, /* that of the fetch at text + offset; text is "@SYM" */
};

/* Constants are kept apart from the text, so that they fold into a fetch. */
struct term {
	enum term_kind kind;
	const char *text;
	u64 offset;
	u8 size; /* in bytes */
	bool is_signed;
	bool is_typed; /* by a DWARF operation; others are of no sign in particular */
	u8 depth;
};

static const struct term absent = { TERM_ABSENT };

/* These make an unsigned word. */
struct term term_constant(const struct viewpoint *v, u64 value);
struct term term_value(const struct viewpoint *v, const char *text);
struct term term_register(const struct viewpoint *v, u64 number);
/* Where an address of the owner's file is, once the owner is loaded. */
struct term term_address(struct viewpoint *v, struct target *owner, u64 address);

struct term term_add(const struct viewpoint *v, struct term term, u64 offset);
struct term term_load(const struct viewpoint *v, struct term address, unsigned int size);
struct term term_convert(const struct viewpoint *v, struct term term, unsigned int size,
			 bool is_signed);
/* op is C's. The result has the type of a. */
struct term term_binary(const struct viewpoint *v, struct term a, const char *op, struct term b);
struct term term_choose(const struct viewpoint *v, struct term test, struct term a, struct term b);
/* "before TERM after", of the same type. */
struct term term_wrap(const struct viewpoint *v, const char *before, struct term term,
		      const char *after);

/* Each of these can stand as an operand. */
const char *term_text(const struct viewpoint *v, struct term term);
/* "TERM:type", for a type of that size. */
const char *term_typed(const struct viewpoint *v, struct term term, const char *type,
		       unsigned int size);
/* "+OFF(TERM):type" */
const char *term_memory(const struct viewpoint *v, struct term address, const char *type);
/* "u32" */
const char *integer_type(unsigned int size, bool is_signed);

#endif
