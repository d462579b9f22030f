// SPDX-License-Identifier: GPL-2.0
/* Where the calling conventions put integers, pointers and structs of them. */
#include <sys/param.h>

#include "resolve/location.h"

#define MOST_NESTING 16
#define ARM64_RESULT_ADDRESS 8 /* x8 */

struct shape {
	u64 size, alignment;
	bool is_record, is_float;
	/* It has floats, odd alignment or a C++ constructor to change the rules. */
	bool is_doubtful;
};

/* The registers and stack that parameters have not taken yet. */
struct allocation {
	struct viewpoint *v;
	const struct arch *arch;
	unsigned int next_register, floats;
	u64 stack;
};

static u64 alignment_of(struct debuginfo *info, type_id id, struct shape *shape, int depth)
{
	const struct ctype *type = type_complete(info, id);
	u64 most = 1;

	shape->is_doubtful |= type->kind == CTYPE_FLOAT || type->kind == CTYPE_VOID || !depth;
	if (shape->is_doubtful)
		return 1;
	if (type->kind == CTYPE_ARRAY)
		return alignment_of(info, type->target, shape, depth - 1);
	if (!type_is_record(type))
		return type->size ?: 1;
	array_for_each(member, type->members, type->member_count) {
		u64 alignment = alignment_of(info, member->type, shape, depth - 1);

		shape->is_doubtful |= !member->bit_size && member->bit_offset / 8 % alignment;
		most = MAX(most, alignment);
	}
	return most;
}

static struct shape shape_of(const struct viewpoint *v, struct debuginfo *info, type_id id)
{
	const struct ctype *type = type_complete(info, id);
	const struct symbol *symbol = v->site->symbol;
	struct shape shape = { type->size, 1, type_is_record(type), type->kind == CTYPE_FLOAT };

	if (shape.is_float)
		shape.is_doubtful = shape.size > 8;
	else
		shape.alignment = alignment_of(info, id, &shape, MOST_NESTING);
	shape.is_doubtful |= type->is_incomplete || type->kind == CTYPE_ARRAY ||
			     (shape.is_record && symbol && !strncmp(symbol->name, "_Z", 2));
	return shape;
}

static bool is_returned_in_memory(const struct arch *arch, struct shape shape)
{
	return shape.is_record && shape.size > (arch->convention == CONVENTION_AAPCS32 ? 4 : 16);
}

static struct piece on_stack(struct allocation *a, struct shape shape, u64 size)
{
	unsigned int word = a->arch->word;
	u64 offset = roundup(a->stack, MAX(shape.alignment, word));

	a->stack = offset + roundup(size, word);
	if (a->v->target->big_endian && !shape.is_record && size < word)
		offset += word - size;
	return (struct piece){ PIECE_MEMORY, size * 8,
			       term_add(a->v, location_frame(a->v), offset) };
}

static struct piece in_register(const struct viewpoint *v, struct term term, struct shape shape)
{
	return (struct piece){ PIECE_VALUE,
			       8 * (shape.is_record ? term.size : MIN(shape.size, term.size)),
			       term };
}

static struct pieces allocate_direct(struct allocation *a, struct shape shape)
{
	const struct arch *arch = a->arch;
	u64 words = howmany(shape.size, arch->word), left;
	struct piece *pieces = arena_new(a->v->arena, struct piece,
					 arch->argument_register_count + 1);
	size_t count = 0;

	if (arch->convention != CONVENTION_SYSV64 && shape.alignment > arch->word)
		a->next_register += a->next_register % 2;
	left = arch->argument_register_count - a->next_register;
	/* Only arm splits a struct between the last registers and the stack. */
	if (arch->convention != CONVENTION_AAPCS32 && words > MIN(left, 2))
		left = 0;
	for (; count < MIN(words, left); count++)
		pieces[count] =
			in_register(a->v,
				    term_register(a->v,
						  arch->argument_registers[a->next_register++]),
				    shape);
	if (count == words)
		return (struct pieces){ pieces, count };
	if (arch->convention != CONVENTION_SYSV64)
		a->next_register = arch->argument_register_count;
	pieces[count] = on_stack(a, shape, shape.size - count * arch->word);
	return (struct pieces){ pieces, count + 1 };
}

static struct pieces allocate(struct allocation *a, struct shape shape)
{
	struct piece address;

	if (a->arch->convention != CONVENTION_AAPCS64 || shape.size <= 16)
		return allocate_direct(a, shape);
	address = *allocate_direct(a, (struct shape){ 8, 8 }).items;
	if (address.kind == PIECE_MEMORY)
		address.term = term_load(a->v, address.term, 8);
	return pieces_of(a->v, PIECE_MEMORY, address.term, ALL_BITS);
}

struct pieces convention_parameter(struct viewpoint *v, const struct signature *signature,
				   size_t index)
{
	struct allocation a = { v, v->target->arch };
	struct shape result = shape_of(v, signature->info, signature->result);
	struct pieces pieces = {};

	if (result.is_record && a.arch->convention != CONVENTION_AAPCS64) {
		if (result.is_doubtful)
			return pieces;
		a.next_register = is_returned_in_memory(a.arch, result);
	}
	for (size_t i = 0; i <= index; i++) {
		struct shape shape = shape_of(v, signature->info, signature->parameters[i].type);

		/* Eight floats have registers of their own; but not on every arm. */
		if (shape.is_doubtful ||
		    (shape.is_float &&
		     (++a.floats > 8 || a.arch->convention == CONVENTION_AAPCS32)))
			return (struct pieces){};
		pieces = shape.is_float ? (struct pieces){} : allocate(&a, shape);
	}
	return pieces;
}

struct pieces convention_result(struct viewpoint *v, const struct signature *signature)
{
	struct shape shape = shape_of(v, signature->info, signature->result);
	const struct arch *arch = v->target->arch;
	struct term first = term_value(v, "$retval");
	struct piece pieces[2];

	if (shape.is_doubtful || shape.is_float)
		return (struct pieces){};
	if (is_returned_in_memory(arch, shape)) {
		/* Only on x86 is the address returned, as well as passed. */
		if (arch->convention != CONVENTION_SYSV64)
			first = term_wrap(v, "$entry(",
					  term_register(v, arch == &arch_arm64 ?
								   ARM64_RESULT_ADDRESS :
								   0),
					  ")");
		return pieces_of(v, PIECE_MEMORY, first, ALL_BITS);
	}
	pieces[0] = in_register(v, first, shape);
	pieces[1] = in_register(v, term_register(v, arch->result_registers[1]), shape);
	return (struct pieces){ arena_copy(v->arena, pieces, sizeof(pieces)),
				shape.size > arch->word ? 2 : 1 };
}
