// SPDX-License-Identifier: GPL-2.0
/* Gives a C value the raw fetch and type that print it as C would. */
#include <sys/param.h>

#include "resolve/object.h"

/* An enum with more names than fit here prints as a number. */
#define MOST_ENUM_TEXT 16384
#define MOST_STRING 0xffff
#define MOST_NESTING 12

struct part_list {
	const char **items;
	size_t count, room;
};

static const char *format_nested(struct format *f, struct object object, int depth, bool in_union);

/* A name in debug information can hold any byte, and a spec's syntax is made of some. */
static char *make_identifier(char *name)
{
	for (char *c = name; *c; c++)
		if (!isalnum((u8)*c))
			*c = '_';
	return name;
}

const char *name_as_label(struct arena *arena, const char *name)
{
	return make_identifier(arena_printf(arena, "%.*s", SPEC_MAX_ARG_NAME - 6, name));
}

static struct term counted(struct format *f, struct term term)
{
	if (f->is_blank)
		term.kind = TERM_ABSENT;
	f->numbers++;
	f->present += term.kind != TERM_ABSENT;
	return term;
}

static const char *number_as(struct format *f, const struct object *object, const char *type)
{
	struct term term = counted(f, object_number(f->v, object));
	const struct ctype *ctype = object_type(f->v, object);

	/* A bitfield's own type says it all, unless another site has a different one. */
	if (object->bit_size && !f->is_uniform && term.kind == TERM_VALUE &&
	    !strcmp(type, integer_type(ctype->size, ctype->is_signed)) && strchr(term.text, '/'))
		return term_text(f->v, term);
	return term_typed(f->v, term, type, ctype->size);
}

static const char *memory_as(struct format *f, const struct object *object, struct term address,
			     const char *type)
{
	const char *text;

	address = counted(f, address);
	text = term_memory(f->v, address, type);
	if (object->is_from_entry && address.kind != TERM_ABSENT)
		return arena_printf(f->v->arena, "$entry(%s)", text);
	return text;
}

/* What a pointer points at is read at the hit, even if the pointer was not. */
static const char *pointee_as(struct format *f, const struct object *object, const char *type)
{
	const struct ctype *ctype = object_type(f->v, object);
	struct term address = object_number(f->v, object);

	address = term_convert(f->v, address, ctype->size, ctype->is_signed);
	address = term_convert(f->v, address, f->v->target->arch->word, false);
	return term_memory(f->v, counted(f, address), type);
}

static bool is_named(struct debuginfo *info, const struct ctype *type, const char *name)
{
	for (int links = 0; links < MOST_NESTING; links++) {
		if (type->name && !strcmp(type->name, name))
			return true;
		if (type->kind != CTYPE_TYPEDEF && type->kind != CTYPE_QUALIFIER)
			break;
		type = type_get(info, type->target);
	}
	return false;
}

static bool is_text_pointer(const struct format *f, const struct object *object)
{
	const struct ctype *type = object_type(f->v, object);

	if (object->is_address || object->pointers > 1 || type->kind != CTYPE_POINTER)
		return false;
	return is_named(object->info,
			object->pointers ? object->type : type_get(object->info, type->target),
			"char");
}

static const char *enum_type(const struct format *f, const struct ctype *type)
{
	static char buffer[MOST_ENUM_TEXT];
	struct text text = text_in(buffer, sizeof(buffer));

	text_printf(&text, "enum(%s", integer_type(type->size, type->is_signed));
	array_for_each(member, type->members, type->member_count) {
		const char *name;

		if (!member->name)
			continue;
		name = make_identifier(arena_string(f->v->arena, span_of(member->name)));
		if (type->is_signed)
			text_printf(&text, ",%s=%lld", name,
				    sign_extend(member->value, type->size * 8));
		else
			text_printf(&text, ",%s=%llu", name, member->value);
	}
	text_char(&text, ')');
	return text_overflowed(&text) ? NULL : arena_string(f->v->arena, span_of(buffer));
}

static const char *scalar_type(const struct format *f, const struct object *object, bool with_names)
{
	static const char *const big_endian[] = { "__be16", "__be32", "__be64" };
	const struct ctype *type = object_type(f->v, object);
	const char *name = NULL;

	if (type->kind == CTYPE_POINTER)
		return "ptr";
	if (type->kind == CTYPE_ENUM && with_names)
		name = enum_type(f, type);
	array_for_each(each, big_endian, ARRAY_SIZE(big_endian))
		if (!object->bit_size && is_named(object->info, object->type, *each))
			name = *each + strlen("__");
	return name ?: integer_type(type->size, type->is_signed);
}

static const char *refuse_type(struct format *f, enum refusal_cause cause,
			       const struct object *object, const char *advice)
{
	refusef(f->why, cause, f->at, "it is of type %s", object_type_name(f->v, object));
	refusal_advise(f->why, "%s", advice);
	return NULL;
}

static const char *braced(struct format *f, struct part_list *parts)
{
	size_t size = 3;
	struct text text;

	vector_for_each(part, parts)
		size += strlen(*part) + 1;
	text = text_in(arena_alloc(f->v->arena, size), size);
	text_char(&text, '{');
	vector_for_each(part, parts)
		text_printf(&text, "%s%s", part == parts->items ? "" : ",", *part);
	text_char(&text, '}');
	free(parts->items);
	return text.buf;
}

/* The members of an anonymous member count as its parent's, as they do in C. */
static void add_members(struct format *f, struct object object, int depth, bool in_union,
			struct part_list *parts)
{
	const struct ctype *type = object_complete(f->v, &object);

	in_union |= type->kind == CTYPE_UNION;
	array_for_each(member, type->members, type->member_count) {
		struct object part = object_part(&object, member);
		const char *text;

		if (f->numbers > MOST_NUMBERS || !object_size(f->v, &part))
			continue;
		if (!member->name && depth && type_is_record(object_type(f->v, &part)))
			add_members(f, part, depth - 1, in_union, parts);
		text = member->name ? format_nested(f, part, depth - 1, in_union) : NULL;
		if (text)
			vector_add(parts,
				   arena_printf(f->v->arena, "%s=%s",
						name_as_label(f->v->arena, member->name), text));
	}
}

static const char *format_array(struct format *f, struct object object, int depth, bool in_union)
{
	const struct ctype *type = object_type(f->v, &object);
	struct member element = { .type = type->target };
	struct object first = object_part(&object, &element);
	u64 size = object_size(f->v, &first);
	struct part_list parts = {};
	struct term address;
	bool in_memory = object_address(f->v, &object, &address);

	if (is_named(object.info, first.type, "char") && (in_memory || f->is_uniform))
		return memory_as(f, &object, address,
				 type->count ? arena_printf(f->v->arena, "string(%llu)",
							    MIN(type->count, MOST_STRING)) :
					       "string");
	if (!type->count)
		return refuse_type(f, ERR_UNREADABLE, &object, "give a length, as in :u8[16]");
	if (in_memory && !f->is_uniform && type->count <= SPEC_MAX_ARRAY &&
	    object_type(f->v, &first)->kind == CTYPE_INTEGER &&
	    type_is_scalar(object_type(f->v, &first)))
		return memory_as(f, &object, address,
				 arena_printf(f->v->arena, "%s[%llu]",
					      scalar_type(f, &first, false), type->count));
	for (u64 i = 0; i < type->count && f->numbers <= MOST_NUMBERS; i++) {
		const char *text;

		element.bit_offset = i * size * 8;
		text = size ? format_nested(f, object_part(&object, &element), depth - 1,
					    in_union) :
			      NULL;
		if (!text) {
			free(parts.items);
			return refuse_type(f, ERR_UNREADABLE, &object,
					   "give a type, as in :x32[4]");
		}
		vector_add(&parts, text);
	}
	return braced(f, &parts);
}

static const char *format_nested(struct format *f, struct object object, int depth, bool in_union)
{
	const struct ctype *type = object_complete(f->v, &object);
	struct part_list parts = {};

	/* In a union, what looks like a pointer to text may be anything. */
	if (is_text_pointer(f, &object) && !f->wants_number && !in_union)
		return pointee_as(f, &object, "string");
	if (type_is_scalar(type))
		return number_as(f, &object,
				 scalar_type(f, &object, !f->wants_number && !f->is_tested));
	if (type->kind == CTYPE_ARRAY && depth > 0)
		return format_array(f, object, depth, in_union);
	if (type_is_record(type) && !type->is_incomplete && depth > 0) {
		add_members(f, object, depth, in_union, &parts);
		return braced(f, &parts);
	}
	if (type->kind == CTYPE_VOID) {
		refusef(f->why, ERR_UNREADABLE, f->at, "its type is void, or not known");
		refusal_advise(f->why, "add a :TYPE, or cast it");
		return NULL;
	}
	if (type->kind == CTYPE_FLOAT)
		return refuse_type(f, ERR_UNREADABLE, &object,
				   "floats are not printed: add :x32 or :x64 for the bits");
	return refuse_type(f, ERR_UNREADABLE, &object, "add a :TYPE, or cast it");
}

static const char *format_address(struct format *f, const struct object *object, const char *type)
{
	struct term address;

	if (!object_address(f->v, object, &address) || object->is_from_entry)
		address.kind = TERM_ABSENT;
	return term_typed(f->v, counted(f, address), type, f->v->target->arch->word);
}

const char *format_object(struct format *f, struct object object)
{
	const struct ctype *type;
	const char *text;

	if (object.raw) {
		counted(f, (struct term){ strstr(object.raw, ABSENT_TEXT) ? TERM_ABSENT :
									    TERM_VALUE });
		return object.raw;
	}
	type = object_type(f->v, &object);
	if (f->wants_number && (type->kind == CTYPE_ARRAY || type->kind == CTYPE_FUNCTION))
		return format_address(f, &object, "ptr");
	if (f->wants_number && type_is_record(type))
		return refuse_type(f, ERR_NOT_NUMBER, &object, "name one of its members");
	text = format_nested(f, object, MOST_NESTING, false);
	if (f->numbers <= MOST_NUMBERS)
		return text;
	return refuse_type(f, ERR_ARRAY_TOO_BIG, &object,
			   "it is large: name a part, take its address with &, or add :hex[LEN]");
}

static bool describes_memory(const struct spec_type *type)
{
	return type->count || type->kind == TYPE_STRING || type->kind == TYPE_USTRING ||
	       type->kind >= TYPE_IPV6;
}

static const char *convert_scalar(struct format *f, const struct object *object,
				  const struct spec_type *type, const char *name)
{
	const struct ctype *ctype = object_type(f->v, object);
	/* These two undo the byte order themselves. */
	bool wants_bytes = type->kind == TYPE_BIG_ENDIAN || type->kind == TYPE_IPV4;
	const char *own = wants_bytes ? integer_type(ctype->size, ctype->is_signed) :
					scalar_type(f, object, false);

	if (*own != 'b' && !object->bit_size &&
	    (type->size ?: f->v->target->arch->word) == ctype->size)
		return number_as(f, object, name);
	return arena_printf(f->v->arena, "%s:%s", number_as(f, object, own), name);
}

const char *format_as(struct format *f, struct object object, const struct spec_type *type)
{
	const char *name = arena_string(f->v->arena, type->source);
	const struct ctype *ctype;
	struct ctype bits = { CTYPE_INTEGER };
	struct term address;

	if (object.raw)
		return arena_printf(f->v->arena, describes_memory(type) ? "+0(%s):%s" : "%s:%s",
				    format_object(f, object), name);
	ctype = object_type(f->v, &object);
	if (type_is_scalar(ctype) && !describes_memory(type))
		return convert_scalar(f, &object, type, name);
	/* Text is behind any number; but other types mean an integer's own bytes. */
	if (type_is_scalar(ctype) && (ctype->kind == CTYPE_POINTER || type->kind == TYPE_STRING ||
				      type->kind == TYPE_USTRING))
		return pointee_as(f, &object, name);
	if (type->kind >= TYPE_DENTRY && type->kind <= TYPE_DEVICE)
		return format_address(f, &object, name);
	if (object_address(f->v, &object, &address) || describes_memory(type))
		return memory_as(f, &object, address, name);
	bits.size = type->size ?: object_size(f->v, &object);
	object.type = &bits;
	return number_as(f, &object, name);
}
