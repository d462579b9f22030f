// SPDX-License-Identifier: GPL-2.0
/* Stored chunks may be damaged. What passes here is safe to print. */
#include "record.h"

bool string_is_plain(const char *text, size_t size)
{
	while (size && *text >= ' ' && *text <= '~') {
		text++;
		size--;
	}
	return size && !*text;
}

/* Names are printed unescaped, so they may hold nothing that needs it. */
static bool has_plain_string(const struct raw_chunk *chunk, size_t offset)
{
	return offset < raw_size(chunk) &&
	       string_is_plain((const char *)chunk + offset, raw_size(chunk) - offset);
}

static bool has_plain_strings(const struct raw_chunk *chunk, size_t offset, unsigned int count)
{
	for (; count; count--) {
		if (!has_plain_string(chunk, offset))
			return false;
		offset += strlen((const char *)chunk + offset) + 1;
	}
	return true;
}

static bool field_is_valid(const struct raw_schema *schema, const struct raw_field *field)
{
	if (field->format >= FIELD_FORMATS || !has_plain_string(&schema->chunk, field->name) ||
	    !has_plain_string(&schema->chunk, field->enumerators) ||
	    strlen(schema_string(schema, field->name)) != field->name_len)
		return false;
	if (!field_has_slot(field))
		return true;
	if (field->format >= FIELD_TEXT && (field->flags & FIELD_IS_ARRAY))
		return false;
	return field->slot < schema->slot_count && field->size && field->size <= RAW_WORD;
}

static bool schema_is_valid(const struct raw_schema *schema)
{
	size_t size = raw_size(&schema->chunk);
	unsigned int i;
	int depth = 0;

	if (size < sizeof(*schema) ||
	    size - sizeof(*schema) < schema->field_count * sizeof(*schema->fields) ||
	    !has_plain_string(&schema->chunk, schema->group) ||
	    !has_plain_string(&schema->chunk, schema->event) ||
	    ((schema->flags & SCHEMA_IS_RETURN) && !schema->slot_count))
		return false;
	for (i = 0; i < schema->field_count; i++) {
		depth += (schema->fields[i].format == FIELD_OPEN) -
			 (schema->fields[i].format == FIELD_CLOSE);
		if (depth < 0 || !field_is_valid(schema, &schema->fields[i]))
			return false;
	}
	return !depth;
}

bool raw_chunk_is_valid(const struct raw_chunk *chunk)
{
	const struct raw_header *header = (const void *)chunk;

	switch (chunk->kind) {
	case RAW_HEADER:
		return raw_size(chunk) >= sizeof(*header) &&
		       !memcmp(header->magic, RAW_MAGIC, sizeof(header->magic));
	case RAW_SCHEMA:
		return schema_is_valid((const void *)chunk);
	case RAW_SITE:
		return has_plain_strings(chunk, sizeof(struct raw_site), 2);
	case RAW_LOSS_REPORT:
		return has_plain_strings(chunk, sizeof(struct raw_loss_report), 3);
	case RAW_SYMBOL:
		return has_plain_string(chunk, sizeof(struct raw_symbol));
	case RAW_LOST:
		return raw_size(chunk) >= sizeof(struct raw_lost);
	default:
		return chunk->kind < RAW_FIRST_SITE ? chunk->words > 0 :
						      raw_size(chunk) >= sizeof(struct raw_record);
	}
}

bool raw_record_is_valid(const struct raw_record *record, const struct raw_schema *schema)
{
	size_t size = raw_size(&record->chunk);
	size_t least = sizeof(*record) + (size_t)schema->slot_count * RAW_WORD;
	struct slots slots;
	unsigned int i;

	if (size < least ||
	    ((record->context & CONTEXT_MARKED) && size - least < raw_padded(schema->slot_count)))
		return false;
	slots = record_slots(record, schema);
	for (i = 0; i < schema->field_count; i++) {
		const struct raw_field *field = &schema->fields[i];
		u64 slot;

		if (!field_has_slot(field) || !field_has_bytes(field) ||
		    (slots.marks && slots.marks[field->slot]))
			continue;
		slot = record->slots[field->slot];
		if ((size_t)SLOT_OFFSET(slot) + SLOT_LENGTH(slot) > size)
			return false;
	}
	return true;
}
