// SPDX-License-Identifier: GPL-2.0
/* One value, from its slot to its text. vsnprintf() is too slow for the usual ones. */
#include "../spec/spec.h"
#include "record.h"

#define MOST_ERRNO 4095

struct slots slots_at(const struct raw_schema *schema, const void *base, size_t size,
		      const u64 *words, bool marked)
{
	struct slots slots = { schema, base, words, NULL };

	if (marked)
		slots.marks = (const u8 *)base + size - raw_padded(schema->slot_count);
	return slots;
}

struct slots record_slots(const struct raw_record *record, const struct raw_schema *schema)
{
	return slots_at(schema, record, raw_size(&record->chunk), record->slots,
			record->context & CONTEXT_MARKED);
}

const struct raw_field *schema_field(const struct raw_schema *schema, struct span name)
{
	const struct raw_field *field = schema->fields, *end = field + schema->field_count;
	int depth = 0;

	for (; field < end; field++) {
		if (!depth && field_has_slot(field) &&
		    span_is(name, schema_string(schema, field->name)))
			return field;
		depth += (field->format == FIELD_OPEN) - (field->format == FIELD_CLOSE);
	}
	return NULL;
}

static u64 decode(const struct raw_field *field, u64 word)
{
	if (field->flags & FIELD_IS_BIG_ENDIAN)
		word = __builtin_bswap64(word) >> (64 - 8 * field->size);
	return extend(word, 8 * field->size, field->flags & FIELD_IS_SIGNED);
}

inline struct field_value field_read(const struct slots *slots, const struct raw_field *field)
{
	struct field_value value = { MARK_NONE, 0, { NULL, 0 }, false };
	u64 word = slots->words[field->slot];

	if (slots->marks && slots->marks[field->slot]) {
		value.mark = slots->marks[field->slot] == MARK_ABSENT ? MARK_ABSENT : MARK_FAULT;
	} else if (field_has_bytes(field)) {
		value.bytes.p = slots->base + SLOT_OFFSET(word);
		value.bytes.len = SLOT_LENGTH(word);
		value.cut = word & SLOT_CUT;
	} else {
		value.number = decode(field, word);
	}
	return value;
}

u64 field_element(const struct raw_field *field, const struct field_value *value, unsigned int i)
{
	const u8 *p = (const u8 *)value->bytes.p + (size_t)i * field->size;
	unsigned int left = field->size;
	u64 word = 0;

	while (left--)
		word = word << 8 | p[left];
	return decode(field, word);
}

static void print_decimal(struct text *out, u64 number)
{
	char digits[24], *end = digits + sizeof(digits);

	text_span(out, span_between(put_decimal(end, number, 0, 0), end));
}

static void print_signed(struct text *out, u64 number)
{
	if ((s64)number < 0) {
		text_char(out, '-');
		number = -number;
	}
	print_decimal(out, number);
}

static const char hex_digits[] = "0123456789abcdef";

static void print_hex(struct text *out, u64 number)
{
	char digits[18], *end = digits + sizeof(digits), *p = end;

	do {
		*--p = hex_digits[number & 15];
		number >>= 4;
	} while (number);
	*--p = 'x';
	*--p = '0';
	text_span(out, span_between(p, end));
}

void print_address(struct text *out, u64 address, struct symbolizer *symbols)
{
	struct span name = { NULL, 0 };

	if (symbols)
		name = symbols->lookup(symbols, address);
	if (name.len)
		text_span(out, name);
	else
		print_hex(out, address);
}

static bool print_errno(struct text *out, u64 number)
{
	const char *name = -number <= MOST_ERRNO ? errno_name(-number) : NULL;

	if (name) {
		text_char(out, '-');
		text_string(out, name);
	}
	return name;
}

static bool print_enumerator(struct text *out, const char *enumerators,
			     const struct raw_field *field, u64 number)
{
	struct span list = span_of(enumerators), name;
	u64 value;

	while (spec_next_enumerator(&list, &name, &value)) {
		if (extend(value, 8 * field->size, field->flags & FIELD_IS_SIGNED) == number) {
			text_span(out, name);
			return true;
		}
	}
	return false;
}

static void print_char(struct text *out, char c)
{
	text_char(out, '\'');
	if (c == '\'')
		text_string(out, "\\'");
	else
		text_escaped(out, span_between(&c, &c + 1));
	text_char(out, '\'');
}

static void print_number(struct text *out, const struct raw_schema *schema,
			 const struct raw_field *field, u64 n, struct symbolizer *symbols)
{
	switch (field->format) {
	case FIELD_POINTER:
		if (!print_errno(out, extend(n, 8 * field->size, true)))
			print_hex(out, n);
		return;
	case FIELD_HEX:
		print_hex(out, n);
		return;
	case FIELD_CHAR:
		print_char(out, (char)n);
		return;
	case FIELD_IPV4:
		text_printf(out, "%u.%u.%u.%u", (u8)n, (u8)(n >> 8), (u8)(n >> 16), (u8)(n >> 24));
		return;
	case FIELD_SYMBOL:
		print_address(out, n, symbols);
		return;
	case FIELD_SYMBOL_TEXT:
		text_char(out, '"');
		print_address(out, n, symbols);
		text_char(out, '"');
		return;
	case FIELD_ERRNO:
		if (print_errno(out, n))
			return;
		break;
	case FIELD_ENUM:
		if (print_enumerator(out, schema_string(schema, field->enumerators), field, n))
			return;
		break;
	default:
		break;
	}
	if (field->flags & FIELD_IS_SIGNED)
		print_signed(out, n);
	else
		print_decimal(out, n);
}

static void print_bytes(struct text *out, struct span bytes, char separator)
{
	unsigned int i;

	for (i = 0; i < bytes.len; i++) {
		if (i && separator)
			text_char(out, separator);
		text_char(out, hex_digits[(u8)bytes.p[i] >> 4]);
		text_char(out, hex_digits[bytes.p[i] & 15]);
	}
}

/* RFC 5952: the first longest run of two or more zero groups is "::". */
static void print_ipv6(struct text *out, const u8 *p)
{
	size_t i, run = 0, best = 8, best_len = 1;

	for (i = 0; i < 8; i++) {
		run = p[2 * i] || p[2 * i + 1] ? 0 : run + 1;
		if (run > best_len) {
			best_len = run;
			best = i + 1 - run;
		}
	}
	if (!best && best_len == 5 && p[10] == 0xff && p[11] == 0xff) {
		text_printf(out, "::ffff:%u.%u.%u.%u", p[12], p[13], p[14], p[15]);
		return;
	}
	for (i = 0; i < 8; i++) {
		if (i == best) {
			text_string(out, "::");
			i += best_len - 1;
		} else {
			text_printf(out, "%s%x", i && i != best + best_len ? ":" : "",
				    p[2 * i] << 8 | p[2 * i + 1]);
		}
	}
}

static void print_elements(struct text *out, const struct raw_schema *schema,
			   const struct raw_field *field, const struct field_value *value,
			   struct symbolizer *symbols)
{
	bool stack = field_is_stack(field);
	unsigned int i;

	if (!stack)
		text_char(out, '{');
	for (i = 0; i < value->bytes.len / field->size; i++) {
		u64 number = field_element(field, value, i);

		if (i)
			text_char(out, stack ? ';' : ',');
		if (stack)
			print_address(out, number, field->format == FIELD_STACK ? symbols : NULL);
		else
			print_number(out, schema, field, number, symbols);
	}
	if (!stack)
		text_char(out, '}');
}

void field_print(struct text *out, const struct slots *slots, const struct raw_field *field,
		 struct symbolizer *symbols)
{
	struct field_value value = field_read(slots, field);

	if (!value.mark && field->format == FIELD_UNSIGNED && !field->flags) {
		print_decimal(out, value.number);
		return;
	}
	if (slots->schema->flags & SCHEMA_IS_USER && !field_is_stack(field))
		symbols = NULL;
	if (value.mark) {
		text_string(out, value.mark == MARK_FAULT ? "(fault)" : "<optimized out>");
	} else if (!field_has_bytes(field)) {
		print_number(out, slots->schema, field, value.number, symbols);
	} else if (field->format == FIELD_TEXT) {
		text_char(out, '"');
		text_escaped(out, value.bytes);
		text_char(out, '"');
	} else if (field->format == FIELD_IPV6 && value.bytes.len == 16) {
		print_ipv6(out, (const u8 *)value.bytes.p);
	} else if (field->format < FIELD_TEXT || field_is_stack(field)) {
		print_elements(out, slots->schema, field, &value, symbols);
	} else {
		print_bytes(out, value.bytes, field->format == FIELD_MAC ? ':' : '\0');
	}
	if (value.cut)
		text_string(out, "...");
}
