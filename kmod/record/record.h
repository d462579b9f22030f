/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and printing records, for the module and for probectl. */
#ifndef PROBES_RECORD_H
#define PROBES_RECORD_H

#include "../spec/text.h"
#include "format.h"

/* The slots of a record, or of a table's key. */
struct slots {
	const struct raw_schema *schema;
	const char *base;
	const u64 *words;
	const u8 *marks; /* NULL if every value was read */
};

struct field_value {
	enum slot_mark mark;
	u64 number; /* in host order and sign-extended */
	struct span bytes;
	bool cut;
};

/* A raw_loss_report, unpacked. The strings are printable ASCII. */
struct loss_report {
	const char *cause; /* one word */
	const char *event; /* GROUP/EVENT; "" if it is of no single event, or goes without saying */
	const char *reason;
	u64 count;
};

static inline struct loss_report unpack_loss_report(const struct raw_loss_report *raw)
{
	const char *event = raw->text + strlen(raw->text) + 1;
	struct loss_report report = { raw->text, event, event + strlen(event) + 1, raw->count };

	return report;
}

struct symbolizer {
	/* "name+0x1/0x20 [module]"; an empty span if it is not known. */
	struct span (*lookup)(struct symbolizer *symbols, u64 address);
};

/* Puts it before end, and returns where it starts. */
static inline char *put_decimal(char *end, u64 number, unsigned int width, char pad)
{
	char *p = end;
	u32 low;

	while (number >> 32)
		*--p = (char)('0' + divide(&number, 10));
	low = (u32)number;
	do {
		*--p = (char)('0' + low % 10);
		low /= 10;
	} while (low);
	while (end - p < (long)width)
		*--p = pad;
	return p;
}

/* check.c: for what was stored. The chunk's own length must be readable. */
bool raw_chunk_is_valid(const struct raw_chunk *chunk);
bool raw_record_is_valid(const struct raw_record *record, const struct raw_schema *schema);
/* Whether it is printable ASCII, and ends within size bytes. */
bool string_is_plain(const char *text, size_t size);

/* value.c */
struct slots slots_at(const struct raw_schema *schema, const void *base, size_t size,
		      const u64 *words, bool marked);
struct slots record_slots(const struct raw_record *record, const struct raw_schema *schema);
/* The field of that name that has a slot and is no member of another, or NULL. */
const struct raw_field *schema_field(const struct raw_schema *schema, struct span name);
struct field_value field_read(const struct slots *slots, const struct raw_field *field);
/* Element i of an array, or frame i of a stack. */
u64 field_element(const struct raw_field *field, const struct field_value *value, unsigned int i);
void print_address(struct text *out, u64 address, struct symbolizer *symbols);
/* One field that has a slot, as a trace line shows it. A stack is "a;b;c". */
void field_print(struct text *out, const struct slots *slots, const struct raw_field *field,
		 struct symbolizer *symbols);

/* line.c */
/* " name=value" for each field but the stacks that have no name. */
void fields_print(struct text *out, const struct slots *slots, struct symbolizer *symbols);
/* A whole line, and one more for each frame of its stacks. */
void record_print(struct text *out, const struct raw_record *record, const struct raw_site *site,
		  const struct raw_schema *schema, struct symbolizer *symbols);
void lost_print(struct text *out, unsigned int cpu, u64 count);
/* "# lost: GROUP/EVENT CAUSE=COUNT (REASON)" */
void loss_report_print(struct text *out, const struct loss_report *report);
/* Calls symbols->lookup() for every kernel address that printing would. */
void record_visit_symbols(const struct raw_record *record, const struct raw_schema *schema,
			  struct symbolizer *symbols);

#endif
