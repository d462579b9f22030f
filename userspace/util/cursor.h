/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A bounds-checked reader of binary data. A read past the end gives 0 and
 * sets failed, so that a caller can check once, after several.
 */
#ifndef PROBECTL_CURSOR_H
#define PROBECTL_CURSOR_H

#include "spec/port.h"

struct bytes {
	const u8 *data;
	size_t size;
};

struct cursor {
	const u8 *at, *end;
	bool big_endian;
	bool failed;
};

static inline struct cursor cursor_in(struct bytes bytes, bool big_endian)
{
	/* C allows no arithmetic on NULL, even adding 0. */
	const u8 *data = bytes.size ? bytes.data : (const u8 *)"";

	return (struct cursor){ data, data + bytes.size, big_endian };
}

static inline size_t cursor_left(const struct cursor *c)
{
	return c->end - c->at;
}

static inline struct bytes cursor_bytes(struct cursor *c, u64 size)
{
	if (size > cursor_left(c)) {
		c->at = c->end;
		c->failed = true;
		return (struct bytes){};
	}
	c->at += size;
	return (struct bytes){ c->at - size, size };
}

static inline u8 cursor_u8(struct cursor *c)
{
	if (c->at < c->end)
		return *c->at++;
	c->failed = true;
	return 0;
}

/* Of up to 8 bytes. */
static inline u64 cursor_number(struct cursor *c, unsigned int size)
{
	struct bytes b = cursor_bytes(c, size);
	u64 value = 0;

	for (size_t i = 0; i < b.size; i++)
		value = value << 8 | b.data[c->big_endian ? i : b.size - 1 - i];
	return value;
}

static inline s64 sign_extend(u64 value, unsigned int bits)
{
	if (!bits || bits >= 64)
		return value;
	return (s64)(value << (64 - bits)) >> (64 - bits);
}

static inline u64 cursor_leb(struct cursor *c, bool is_signed)
{
	unsigned int shift = 0;
	u64 value = 0;
	u8 byte;

	do {
		byte = cursor_u8(c);
		if (shift < 64) {
			value |= (u64)(byte & 0x7f) << shift;
			shift += 7;
		}
	} while (byte & 0x80);
	return is_signed ? (u64)sign_extend(value, shift) : value;
}

static inline u64 cursor_uleb(struct cursor *c)
{
	return cursor_leb(c, false);
}

static inline s64 cursor_sleb(struct cursor *c)
{
	return cursor_leb(c, true);
}

static inline const char *cursor_string(struct cursor *c)
{
	size_t left = cursor_left(c);
	size_t len = left ? strnlen((const char *)c->at, left) : 0;

	return (const char *)cursor_bytes(c, len + 1).data ?: "";
}

#endif
