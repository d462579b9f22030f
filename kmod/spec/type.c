// SPDX-License-Identifier: GPL-2.0
/* The :TYPE of a value. */
#include "lex.h"

static const struct named_type {
	char name[8];
	u8 kind;
	u8 size;
} named_types[] = {
	{ "u8", TYPE_UNSIGNED, 1 },
	{ "u16", TYPE_UNSIGNED, 2 },
	{ "u32", TYPE_UNSIGNED, 4 },
	{ "u64", TYPE_UNSIGNED, 8 },
	{ "s8", TYPE_SIGNED, 1 },
	{ "s16", TYPE_SIGNED, 2 },
	{ "s32", TYPE_SIGNED, 4 },
	{ "s64", TYPE_SIGNED, 8 },
	{ "x8", TYPE_HEX, 1 },
	{ "x16", TYPE_HEX, 2 },
	{ "x32", TYPE_HEX, 4 },
	{ "x64", TYPE_HEX, 8 },
	/* As in perf probe, these keep the value's own size. */
	{ "u", TYPE_UNSIGNED, 0 },
	{ "s", TYPE_SIGNED, 0 },
	{ "x", TYPE_HEX, 0 },
	{ "be16", TYPE_BIG_ENDIAN, 2 },
	{ "be32", TYPE_BIG_ENDIAN, 4 },
	{ "be64", TYPE_BIG_ENDIAN, 8 },
	{ "char", TYPE_CHAR, 1 },
	{ "ptr", TYPE_POINTER, 0 },
	{ "enum", TYPE_ENUM, 0 },
	{ "errno", TYPE_ERRNO, 0 },
	{ "ipv4", TYPE_IPV4, 4 },
	{ "symbol", TYPE_SYMBOL, 0 },
	{ "symstr", TYPE_SYMSTR, 0 },
	{ "string", TYPE_STRING, 0 },
	{ "ustring", TYPE_USTRING, 0 },
	{ "%pd", TYPE_DENTRY, 0 },
	{ "%pD", TYPE_FILE, 0 },
	{ "dev", TYPE_DEVICE, 0 },
	{ "ipv6", TYPE_IPV6, 0 },
	{ "mac", TYPE_MAC, 0 },
	{ "hex", TYPE_BYTES, 0 },
};

static const struct named_type *lex_named_type(struct parser *ps)
{
	const char *start = ps->p;
	unsigned int i;

	lex_take(ps, "%");
	lex_name(ps);
	for (i = 0; i < ARRAY_SIZE(named_types); i++)
		if (span_is(span_between(start, ps->p), named_types[i].name))
			return &named_types[i];
	return NULL;
}

static bool bitfield_follows(const struct parser *ps)
{
	unsigned int sign = lex_peek(ps) == 's';

	return lex_peek_at(ps, sign) == 'b' && is_digit(lex_peek_at(ps, sign + 1));
}

bool type_follows(const struct parser *ps)
{
	struct parser ahead = *ps;

	return bitfield_follows(ps) || lex_named_type(&ahead);
}

static int parse_bitfield(struct parser *ps, struct spec_type *type)
{
	const char *start = ps->p;
	unsigned int width, offset, bits;

	type->is_signed = lex_take(ps, "s");
	type->kind = type->is_signed ? TYPE_SIGNED : TYPE_UNSIGNED;
	ps->p++;
	if (lex_count(ps, &width) || !lex_take(ps, "@") || lex_count(ps, &offset) ||
	    !lex_take(ps, "/") || lex_count(ps, &bits))
		return refuse(ps->why, ERR_BAD_BITFIELD, start);
	if (bits < 8 || bits > 64 || (bits & (bits - 1)) || !width || width + offset > bits)
		return refuse(ps->why, ERR_BAD_BITFIELD, start);
	type->size = bits / 8;
	type->bit_width = width;
	type->bit_offset = offset;
	return 0;
}

static int lex_enumerator(struct parser *ps, struct span *name, u64 *value)
{
	*name = lex_name(ps);
	if (!name->len)
		return refuse(ps->why, ERR_BAD_NAME, ps->p);
	return lex_expect(ps, "=") ?: lex_signed_number(ps, value);
}

bool spec_next_enumerator(struct span *list, struct span *name, u64 *value)
{
	struct parser ps = { .p = list->p };

	if (!list->len)
		return false;
	ps.end = list->p + list->len;
	if (lex_enumerator(&ps, name, value))
		return false;
	lex_take(&ps, ",");
	*list = lex_rest(&ps);
	return true;
}

static int parse_enum(struct parser *ps, struct spec_type *type)
{
	const struct named_type *base;
	const char *start;
	struct span name;
	u64 value;
	int err = lex_expect(ps, "(");

	if (err)
		return err;
	start = ps->p;
	base = lex_named_type(ps);
	if (!base || !base->size || base->kind > TYPE_SIGNED)
		return refusef(ps->why, ERR_EXPECTED, start, "u8-u64 or s8-s64");
	type->size = base->size;
	type->is_signed = base->kind == TYPE_SIGNED;
	start = ps->p + 1;
	while (lex_take(ps, ",")) {
		err = lex_enumerator(ps, &name, &value);
		if (err)
			return err;
		type->extra = span_between(start, ps->p);
	}
	return lex_expect(ps, ")");
}

/* The number after an opening bracket, and the closing one. */
static int parse_bound(struct parser *ps, u64 most, const char *close, u64 *n)
{
	const char *start = ps->p;

	if (lex_number(ps, n) || !*n)
		return refuse(ps->why, ERR_BAD_ARRAY, start);
	if (*n > most)
		return refuse(ps->why, ERR_ARRAY_TOO_BIG, start);
	return lex_expect(ps, close);
}

static int parse_parameters(struct parser *ps, struct spec_type *type)
{
	u64 n = 0;
	int err = 0;

	if (type->kind == TYPE_ENUM)
		return parse_enum(ps, type);
	if (type->kind == TYPE_BYTES) {
		err = lex_expect(ps, "[");
		if (err)
			return err;
		type->extra = lex_name(ps);
		err = type->extra.len ? lex_expect(ps, "]") :
					parse_bound(ps, SPEC_MAX_BYTES, "]", &n);
	} else if (type->kind == TYPE_STRING && lex_take(ps, "(")) {
		err = parse_bound(ps, 0xffff, ")", &n);
	}
	type->limit = (u16)n;
	return err;
}

static int parse_element(struct parser *ps, struct spec_type *type)
{
	const struct named_type *named;
	const char *start = ps->p;

	if (bitfield_follows(ps))
		return parse_bitfield(ps, type);
	named = lex_named_type(ps);
	if (!named)
		return refuse_span(ps->why, ERR_BAD_TYPE, span_between(start, ps->p));
	type->kind = named->kind;
	type->size = named->size;
	type->is_signed = named->kind == TYPE_SIGNED || named->kind == TYPE_ERRNO;
	return parse_parameters(ps, type);
}

int parse_type(struct parser *ps, struct spec_type *type)
{
	const char *start = ps->p;
	u64 count = 0;
	int err = parse_element(ps, type);

	if (!err && lex_take(ps, "[")) {
		if (type->kind > TYPE_USTRING || type->limit)
			return refuse(ps->why, ERR_BAD_ARRAY, start);
		err = parse_bound(ps, SPEC_MAX_ARRAY, "]", &count);
	}
	type->count = (u8)count;
	type->source = span_between(start, ps->p);
	return err;
}
