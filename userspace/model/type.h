/* SPDX-License-Identifier: GPL-2.0 */
/* C types. They name each other by id, so each is decoded only when needed. */
#ifndef PROBECTL_TYPE_H
#define PROBECTL_TYPE_H

#include "spec/text.h"

struct debuginfo;

/* An importer's own number for a type. 0 is void. */
typedef u64 type_id;

enum ctype_kind {
	CTYPE_VOID, /* also whatever is not understood */
	CTYPE_INTEGER,
	CTYPE_FLOAT,
	CTYPE_ENUM,
	CTYPE_POINTER, /* to target; a C++ reference too */
	CTYPE_ARRAY, /* of count targets */
	CTYPE_STRUCT,
	CTYPE_UNION,
	CTYPE_FUNCTION, /* returns target; the members are its parameters */
	CTYPE_TYPEDEF,
	CTYPE_QUALIFIER, /* name is "const", "volatile"... */
};

/* A member, a parameter or an enumerator. */
struct member {
	const char *name; /* NULL if it is anonymous, or a base class */
	type_id type;
	union {
		/* From the struct's start, in memory order: as BTF has it. */
		u64 bit_offset;
		u64 value; /* sign-extended if the enum is signed */
	};
	u32 bit_size; /* 0 unless it is a bitfield */
};

struct ctype {
	enum ctype_kind kind;
	bool is_signed;
	bool is_incomplete; /* a struct or union that is only declared */
	const char *name; /* NULL if it has none */
	u64 size; /* unset for arrays, typedefs and qualifiers: type_size() */
	type_id target;
	u64 count; /* 0 if the array has no bound */
	struct member *members;
	size_t member_count;
};

/* None of these returns NULL. */
const struct ctype *type_get(struct debuginfo *info, type_id id);
/* Without its typedefs and qualifiers. */
const struct ctype *type_bare(struct debuginfo *info, type_id id);
/* The same, and a struct that is only declared is looked up by name. */
const struct ctype *type_complete(struct debuginfo *info, type_id id);
u64 type_size(struct debuginfo *info, type_id id);
/* As perf probe spells it: "struct file*", "char[]". */
void type_print(struct text *out, struct debuginfo *info, type_id id);
void type_print_decoded(struct text *out, struct debuginfo *info, const struct ctype *type);

static inline bool type_is_record(const struct ctype *type)
{
	return type->kind == CTYPE_STRUCT || type->kind == CTYPE_UNION;
}

#endif
