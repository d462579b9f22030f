// SPDX-License-Identifier: GPL-2.0
#include "trace/json.h"

#include "util/memory.h"

/* Takes one character off the text. */
static u32 take_character(struct span *text)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *p = (const u8 *)text->p;
	unsigned int len = *p >= 0xf0 ? 4 : *p >= 0xe0 ? 3 : *p >= 0xc0 ? 2 : 1, i;
	u32 code = *p & (0x7f >> len);

	for (i = 1; i < len && i < text->len && p[i] >> 6 == 2; i++)
		code = code << 6 | (p[i] & 0x3f);
	if (len == 1 || i < len || *p > 0xf4 || code < least[len] || code > 0x10ffff ||
	    code >> 11 == 0xd800 >> 11) {
		code = *p;
		len = 1;
	}
	*text = span_between(text->p + len, text->p + text->len);
	return code;
}

static void print_unquoted(FILE *out, struct span text)
{
	while (text.len) {
		u32 code = take_character(&text);

		if (code == '"' || code == '\\')
			putc_unlocked('\\', out);
		if (code >= ' ' && code <= '~')
			putc_unlocked((int)code, out);
		else if (code > 0xffff)
			fprintf(out, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10),
				0xdc00 + (code & 0x3ff));
		else
			fprintf(out, "\\u%04x", code);
	}
}

void json_string(FILE *out, struct span text)
{
	putc_unlocked('"', out);
	print_unquoted(out, text);
	putc_unlocked('"', out);
}

void json_member(FILE *out, const char *name, struct span text)
{
	fputs_unlocked(",\"", out);
	fputs_unlocked(name, out);
	fputs_unlocked("\":", out);
	json_string(out, text);
}

static struct span address_text(const struct hit *hit, u64 address, bool is_user)
{
	static char buffer[1024];
	struct text text = text_in(buffer, sizeof(buffer));

	print_address(&text, address, is_user ? NULL : hit->symbols);
	return span_of(buffer);
}

void json_place(FILE *out, const struct hit *hit)
{
	json_member(out, "place", span_of(hit->site->text));
	if (*site_source(hit->site))
		json_member(out, "source", span_of(site_source(hit->site)));
	if (hit->schema->flags & SCHEMA_IS_RETURN)
		json_member(out, "caller",
			    address_text(hit, hit->record->slots[0],
					 hit->schema->flags & SCHEMA_IS_USER));
}

static void print_stack(FILE *out, const struct hit *hit, const struct raw_field *field,
			const struct field_value *value)
{
	unsigned int count = value->bytes.len / field->size;

	putc_unlocked('[', out);
	for (unsigned int i = 0; i < count; i++) {
		fputs_unlocked(i ? "," : "", out);
		json_string(out, address_text(hit, field_element(field, value, i),
					      field->format == FIELD_USER_STACK));
	}
	if (value->cut)
		fputs_unlocked(count ? ",\"...\"" : "\"...\"", out);
	putc_unlocked(']', out);
}

/* What a trace line shows in decimal is a number, and the rest is its text. */
static void print_shown(FILE *out, const struct raw_field *field, struct span shown)
{
	bool is_decimal = field->format <= FIELD_SIGNED || field->format == FIELD_ERRNO ||
			  field->format == FIELD_ENUM;

	if (is_decimal && shown.len &&
	    strspn(shown.p + (*shown.p == '-'), "0123456789") == shown.len - (*shown.p == '-'))
		fwrite_unlocked(shown.p, shown.len, 1, out);
	else if (field->format == FIELD_SYMBOL_TEXT && shown.len >= 2)
		json_string(out, span_between(shown.p + 1, shown.p + shown.len - 1));
	else
		json_string(out, shown);
}

/* Each element is printed as a record of one slot would be. */
static void print_array(FILE *out, const struct hit *hit, const struct raw_field *field,
			const struct field_value *value)
{
	struct raw_field element = *field;
	struct hit one = *hit;
	u64 word;

	element.slot = 0;
	element.flags &= FIELD_IS_SIGNED;
	one.slots.words = &word;
	one.slots.marks = NULL;
	putc_unlocked('[', out);
	for (unsigned int i = 0; i < value->bytes.len / field->size; i++) {
		word = field_element(field, value, i);
		fputs_unlocked(i ? "," : "", out);
		print_shown(out, field, hit_field_text(&one, &element));
	}
	putc_unlocked(']', out);
}

static void print_value(FILE *out, const struct hit *hit, const struct raw_field *field)
{
	struct field_value value = field_read(&hit->slots, field);

	if (value.mark) {
		fprintf(out, "{\"missing\":\"%s\"}",
			value.mark == MARK_FAULT ? "fault" : "optimized out");
	} else if (field->format == FIELD_TEXT) {
		putc_unlocked('"', out);
		print_unquoted(out, value.bytes);
		fputs_unlocked(value.cut ? "...\"" : "\"", out);
	} else if (field_is_stack(field)) {
		print_stack(out, hit, field, &value);
	} else if (field->flags & FIELD_IS_ARRAY) {
		print_array(out, hit, field, &value);
	} else {
		print_shown(out, field, hit_field_text(hit, field));
	}
}

static const char *name_of(const struct hit *hit, const struct raw_field *field)
{
	if (field->name_len || !field_is_stack(field))
		return schema_string(hit->schema, field->name);
	return field->format == FIELD_STACK ? "stack" : "ustack";
}

/* A group whose first member has no name is an array. */
static const struct raw_field *print_group(FILE *out, const struct hit *hit,
					   const struct raw_field *field, bool named)
{
	const struct raw_field *first = field,
			       *end = hit->schema->fields + hit->schema->field_count;

	for (; field < end && field->format != FIELD_CLOSE; field++) {
		bool is_struct;

		fputs_unlocked(field == first ? "" : ",", out);
		if (named) {
			json_string(out, span_of(name_of(hit, field)));
			putc_unlocked(':', out);
		}
		if (field->format != FIELD_OPEN) {
			print_value(out, hit, field);
			continue;
		}
		is_struct = field[1].name_len;
		putc_unlocked(is_struct ? '{' : '[', out);
		field = print_group(out, hit, field + 1, is_struct);
		putc_unlocked(is_struct ? '}' : ']', out);
	}
	return field;
}

bool json_fields(FILE *out, const struct hit *hit)
{
	print_group(out, hit, hit->schema->fields, true);
	return hit->schema->field_count;
}
