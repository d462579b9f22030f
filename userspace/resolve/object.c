// SPDX-License-Identifier: GPL-2.0
#include "resolve/object.h"

#include <sys/param.h>

const struct ctype *object_type(const struct viewpoint *v, const struct object *object)
{
	static const struct ctype pointers[] = { { CTYPE_POINTER, .size = 4 },
						 { CTYPE_POINTER, .size = 8 } };
	const struct ctype *type = object->type;

	if (object->pointers)
		return &pointers[v->target->arch->word == 8];
	if (type->kind == CTYPE_TYPEDEF || type->kind == CTYPE_QUALIFIER)
		return type_bare(object->info, type->target);
	return type;
}

static bool find_definition(struct debuginfo *info, const struct ctype *declared,
			    struct object *object)
{
	struct definition found;

	if (!debuginfo_lookup(info, NULL, declared->kind == CTYPE_UNION ? NAME_UNION : NAME_STRUCT,
			      declared->name, &found))
		return false;
	object->info = info;
	object->type = type_bare(info, found.variable.type);
	return true;
}

const struct ctype *object_complete(const struct viewpoint *v, struct object *object)
{
	const struct ctype *type = object_type(v, object);
	struct target *kernel;

	if (!type->is_incomplete || !type->name || find_definition(object->info, type, object))
		return object_type(v, object);
	kernel = v->target->kernel ? v->target->kernel(v->target) : NULL;
	if (kernel)
		find_definition(kernel->info, type, object);
	return object_type(v, object);
}

u64 object_size(const struct viewpoint *v, struct object *object)
{
	const struct ctype *type = object_complete(v, object);

	return type->kind == CTYPE_ARRAY ? type->count * type_size(object->info, type->target) :
					   type->size;
}

const char *object_type_name(const struct viewpoint *v, const struct object *object)
{
	char buffer[256];
	struct text name = text_in(buffer, sizeof(buffer));

	type_print_decoded(&name, object->info, object->type);
	for (unsigned int i = 0; i < object->pointers; i++)
		text_char(&name, '*');
	return arena_string(v->arena, span_of(buffer));
}

struct object object_part(const struct object *whole, const struct member *member)
{
	struct object part = *whole;

	part.type = type_get(whole->info, member->type);
	part.bit_offset += member->bit_offset;
	part.bit_size = member->bit_size;
	return part;
}

bool object_address(const struct viewpoint *v, const struct object *object, struct term *out)
{
	struct object copy = *object;
	u64 offset = object->bit_offset;

	*out = absent;
	if (object->bit_size)
		return false;
	array_for_each(piece, object->pieces.items, object->pieces.count) {
		if (offset >= piece->bits) {
			offset -= piece->bits;
			continue;
		}
		if (piece->kind != PIECE_MEMORY || offset % 8 ||
		    (piece->bits != ALL_BITS && object_size(v, &copy) * 8 > piece->bits - offset))
			return false;
		*out = term_add(v, piece->term, offset / 8);
		return true;
	}
	return !object->pieces.count;
}

static unsigned int container_for(u64 bits)
{
	return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
}

static struct term bitfield(const struct viewpoint *v, struct term term, unsigned int shift,
			    unsigned int bits, bool is_signed)
{
	char type[32];

	if (term.kind == TERM_CONSTANT) {
		term.offset = term.offset >> shift & ~0ULL >> (64 - bits);
		term.offset = is_signed ? (u64)sign_extend(term.offset, bits) : term.offset;
	} else if (term.kind != TERM_ABSENT) {
		snprintf(type, sizeof(type), "%sb%u@%u/%u", is_signed ? "s" : "", bits, shift,
			 term.size * 8);
		term = (struct term){ TERM_VALUE, term_typed(v, term, type, term.size), 0,
				      term.size, .depth = term.depth + 2 };
	}
	term.is_signed = is_signed;
	return term;
}

/* A stretch of an object's bits. */
struct stretch {
	u64 offset;
	unsigned int bits;
	unsigned int size; /* of its type */
	bool is_signed;
};

static struct term read_memory(const struct viewpoint *v, struct term address, struct stretch s)
{
	unsigned int size = s.size, skip = s.offset % (size * 8);
	struct term term;

	/* A packed struct does not keep a bitfield inside one unit of its type. */
	if (skip + s.bits > size * 8 || (s.offset % 8 == 0 && s.bits == size * 8)) {
		skip = s.offset % 8;
		size = container_for(skip + s.bits);
	}
	if (skip + s.bits > 64)
		return absent;
	term = term_load(v, term_add(v, address, (s.offset - skip) / 8), size);
	if (s.bits == size * 8)
		return term_convert(v, term, size, s.is_signed);
	return bitfield(v, term, v->target->big_endian ? size * 8 - skip - s.bits : skip, s.bits,
			s.is_signed);
}

static struct term read_bytes(const struct viewpoint *v, struct bytes bytes, struct stretch s)
{
	struct cursor c = cursor_in(bytes, v->target->big_endian);
	unsigned int skip = s.offset % 8, size = howmany(skip + s.bits, 8);
	struct term term = { TERM_CONSTANT, .size = 8 };

	cursor_bytes(&c, s.offset / 8);
	term.offset = cursor_number(&c, MIN(size, 8));
	if (c.failed || size > 8)
		return absent;
	return bitfield(v, term, v->target->big_endian ? size * 8 - skip - s.bits : skip, s.bits,
			s.is_signed);
}

/* With exact, the bits above the stretch are cleared or signed; else its type does that. */
static struct term read_piece(const struct viewpoint *v, const struct piece *piece,
			      struct stretch s, bool exact)
{
	u64 shift = v->target->big_endian ? piece->bits - s.offset - s.bits : s.offset;
	struct term term = piece->term;

	if (piece->kind == PIECE_MEMORY)
		return read_memory(v, term, s);
	if (piece->kind == PIECE_BYTES)
		return read_bytes(v, piece->bytes, s);
	if (term.kind == TERM_CONSTANT)
		term.size = 8;
	if (shift + s.bits > term.size * 8ULL)
		return absent;
	if (!shift && !exact)
		return term;
	if (!shift && s.bits == container_for(s.bits) * 8)
		return term_convert(v, term, s.bits / 8, s.is_signed);
	return bitfield(v, term, shift, s.bits, s.is_signed);
}

static struct term read_stretch(const struct viewpoint *v, struct pieces pieces, struct stretch s)
{
	struct term whole = { TERM_CONSTANT, .size = MAX(s.size, 4) };
	unsigned int done = 0;

	array_for_each(piece, pieces.items, pieces.count) {
		struct stretch part = { s.offset, MIN(s.bits - done, piece->bits - s.offset) };
		struct term term;
		u64 shift;

		if (s.offset >= piece->bits) {
			s.offset -= piece->bits;
			continue;
		}
		if (part.bits == s.bits)
			return read_piece(v, piece, s, s.bits != s.size * 8);
		part.size = container_for(part.bits);
		term = term_convert(v, read_piece(v, piece, part, true), whole.size, false);
		shift = v->target->big_endian ? s.bits - done - part.bits : done;
		if (shift)
			term = term_binary(v, term, "<<", term_constant(v, shift));
		whole = done ? term_binary(v, whole, "|", term) : term;
		done += part.bits;
		s.offset = 0;
		if (done == s.bits)
			return s.bits == s.size * 8 ? whole :
						      bitfield(v, whole, 0, s.bits, s.is_signed);
	}
	return absent;
}

struct term object_number(const struct viewpoint *v, const struct object *object)
{
	const struct ctype *type = object_type(v, object);
	struct stretch s = { object->bit_offset, object->bit_size ?: type->size * 8, type->size,
			     type->is_signed };
	struct term term;

	if (!s.size || s.size > 8 || s.bits > s.size * 8)
		return absent;
	term = read_stretch(v, object->pieces, s);
	if (object->is_from_entry && term.kind != TERM_CONSTANT && term.kind != TERM_ADDRESS)
		term = term_wrap(v, "$entry(", term, ")");
	return term;
}
