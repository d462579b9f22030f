/* SPDX-License-Identifier: GPL-2.0 */
/* A C value at a site: its type, and where its bits are. */
#ifndef PROBECTL_OBJECT_H
#define PROBECTL_OBJECT_H

#include "resolve/location.h"

struct object {
	struct debuginfo *info;
	const struct ctype *type;
	unsigned int pointers; /* how many '*' follow the type */
	struct pieces pieces;
	u64 bit_offset; /* into the pieces */
	u32 bit_size; /* of a bitfield */
	bool is_from_entry; /* a parameter at a return, which is read at the entry */
	bool is_address; /* from '&', so not text */
	bool is_this_cpus; /* a per-CPU variable, or its address */
	/* A typed value of the raw language, in place of all the above. */
	const char *raw;
};

/* The type without typedefs; for a pointer of any kind, one of CTYPE_POINTER. */
const struct ctype *object_type(const struct viewpoint *v, const struct object *object);
/* The same, after looking up a struct that is only declared. */
const struct ctype *object_complete(const struct viewpoint *v, struct object *object);
u64 object_size(const struct viewpoint *v, struct object *object);
const char *object_type_name(const struct viewpoint *v, const struct object *object);
/* What is at a member's place in it. */
struct object object_part(const struct object *whole, const struct member *member);
/* False if it is not all in memory. The address may be absent. */
bool object_address(const struct viewpoint *v, const struct object *object, struct term *out);
/* An integer, enum or pointer. Bits above its size are left for its type to drop. */
struct term object_number(const struct viewpoint *v, const struct object *object);

static inline bool type_is_scalar(const struct ctype *type)
{
	return (type->kind == CTYPE_INTEGER || type->kind == CTYPE_ENUM ||
		type->kind == CTYPE_POINTER) &&
	       type->size && type->size <= 8 && !(type->size & (type->size - 1));
}

/* format.c: objects as typed raw values. */
struct format {
	const struct viewpoint *v;
	const char *at; /* for the caret */
	struct refusal *why;
	bool wants_number; /* so text is its address, and an enum has no names */
	bool is_tested; /* and not recorded, so an enum needs no names */
	bool is_uniform; /* other sites must get the very same types */
	bool is_blank; /* every number is to be absent */
	unsigned int numbers, present; /* how many there were, and how many not absent */
};

/* A value of more numbers than this is refused. */
#define MOST_NUMBERS 128

/* Compilers make names such as "_vptr.A", which a spec cannot have. */
const char *name_as_label(struct arena *arena, const char *name);
/* Each returns NULL after a refusal. */
const char *format_object(struct format *f, struct object object);
const char *format_as(struct format *f, struct object object, const struct spec_type *type);

#endif
