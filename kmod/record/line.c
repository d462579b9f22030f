// SPDX-License-Identifier: GPL-2.0
/* A record as a line in ftrace's format. */
#include "record.h"

#define TID_OF_FULL_WIDTH 1000000

/* Each puts its part before end, and returns where that starts. */
static char *put_text(char *end, const char *text, size_t len)
{
	return memcpy(end - len, text, len);
}

static char *put_context(char *end, u32 context)
{
	char *flags = put_text(end, "] ..... ", 8);
	bool soft = context & CONTEXT_SOFTIRQ;

	if (context & CONTEXT_IRQS_OFF)
		flags[2] = 'd';
	else if (context & CONTEXT_BH_OFF)
		flags[2] = 'b';
	if (context & CONTEXT_NMI)
		flags[4] = 'z';
	else if (context & CONTEXT_HARDIRQ)
		flags[4] = soft ? 'H' : 'h';
	else if (soft)
		flags[4] = 's';
	if (context & 15)
		flags[5] = "0123456789abcdef"[context & 15];
	return flags;
}

/* From the thread id to the time, in one piece and from the back. */
static void print_stamp(struct text *out, const struct raw_record *record)
{
	char room[96], *end = room + sizeof(room), *p = put_text(end, ": ", 2);
	u64 seconds = record->time;
	u32 nanoseconds = divide(&seconds, 1000000000), bound;

	p = put_decimal(p, nanoseconds / 1000, 6, '0');
	*--p = '.';
	p = put_context(put_decimal(p, seconds, 5, ' '), record->context);
	p = put_text(put_decimal(p, record->chunk.cpu, 3, '0'), " [", 2);
	for (bound = TID_OF_FULL_WIDTH; record->tid < bound && bound > 1; bound /= 10)
		*--p = ' ';
	p = put_decimal(p, record->tid, 0, 0);
	*--p = '-';
	text_span(out, span_between(p, end));
}

static void print_comm(struct text *out, const struct raw_record *record)
{
	static const char blanks[] = "                ";
	struct span comm = { record->comm, 0 };

	while (comm.len < sizeof(record->comm) && comm.p[comm.len])
		comm.len++;
	if (!record->tid)
		comm = span_of("<idle>");
	text_span(out, span_between(blanks + comm.len, blanks + sizeof(blanks) - 1));
	text_escaped(out, comm);
}

static void print_name(struct text *out, const struct raw_schema *schema,
		       const struct raw_field *field, bool after_blank)
{
	const char *name = schema_string(schema, field->name);

	if (after_blank)
		text_char(out, ' ');
	if (!field->name_len)
		return;
	text_span(out, span_between(name, name + field->name_len));
	text_char(out, '=');
}

void fields_print(struct text *out, const struct slots *slots, struct symbolizer *symbols)
{
	const struct raw_schema *schema = slots->schema;
	const struct raw_field *field = schema->fields, *end = field + schema->field_count;
	unsigned int depth = 0;

	for (; field < end; field++) {
		if (field->format == FIELD_CLOSE) {
			text_char(out, '}');
			depth--;
			continue;
		}
		if (field_is_stack(field) && !field->name_len)
			continue;
		if (depth && field[-1].format != FIELD_OPEN)
			text_char(out, ',');
		print_name(out, schema, field,
			   !depth || (field->name_len && field[-1].format != FIELD_OPEN));
		if (field->format == FIELD_OPEN) {
			text_char(out, '{');
			depth++;
		} else {
			field_print(out, slots, field, symbols);
		}
	}
}

static void print_stack(struct text *out, const struct slots *slots, const struct raw_field *field,
			struct symbolizer *symbols)
{
	struct field_value value = field_read(slots, field);
	unsigned int i;

	for (i = 0; i < value.bytes.len / field->size; i++) {
		text_string(out, " => ");
		print_address(out, field_element(field, &value, i),
			      field->format == FIELD_STACK ? symbols : NULL);
		text_char(out, '\n');
	}
	if (value.mark || value.cut)
		text_string(out, value.cut ? " => ...\n" : " => (fault)\n");
}

/* strlen() a word at a time, as far as its chunk goes. */
static struct span chunk_string(const struct raw_chunk *chunk, const char *string)
{
	const char *p = string, *end = (const char *)chunk + raw_size(chunk);
	const u64 ones = 0x0101010101010101;
	u64 word;

	for (; end - p >= RAW_WORD; p += RAW_WORD) {
		memcpy(&word, p, sizeof(word));
		if ((word - ones) & ~word & ones << 7)
			break;
	}
	while (*p)
		p++;
	return span_between(string, p);
}

void record_print(struct text *out, const struct raw_record *record, const struct raw_site *site,
		  const struct raw_schema *schema, struct symbolizer *symbols)
{
	struct span place = chunk_string(&site->chunk, site->text);
	struct slots slots = record_slots(record, schema);
	unsigned int i;

	print_comm(out, record);
	print_stamp(out, record);
	text_span(out, chunk_string(&schema->chunk, schema_string(schema, schema->event)));
	text_string(out, ": (");
	if (schema->flags & SCHEMA_IS_RETURN) {
		print_address(out, record->slots[0],
			      schema->flags & SCHEMA_IS_USER ? NULL : symbols);
		text_string(out, " <- ");
	}
	text_span(out, place);
	text_char(out, ')');
	fields_print(out, &slots, symbols);
	text_char(out, '\n');
	for (i = 0; i < schema->field_count; i++)
		if (field_is_stack(&schema->fields[i]))
			print_stack(out, &slots, &schema->fields[i], symbols);
}

void lost_print(struct text *out, unsigned int cpu, u64 count)
{
	text_printf(out, "CPU:%u [LOST %llu EVENTS]\n", cpu, count);
}

void loss_report_print(struct text *out, const struct loss_report *report)
{
	text_printf(out, "# lost: %s%s%s=%llu (%s)\n", report->event, *report->event ? " " : "",
		    report->cause, report->count, report->reason);
}

void record_visit_symbols(const struct raw_record *record, const struct raw_schema *schema,
			  struct symbolizer *symbols)
{
	const struct raw_field *field = schema->fields, *end = field + schema->field_count;
	struct slots slots = record_slots(record, schema);
	struct field_value value;
	unsigned int i;

	if (schema->flags == SCHEMA_IS_RETURN)
		symbols->lookup(symbols, record->slots[0]);
	for (; field < end; field++) {
		if (!field_has_symbols(field))
			continue;
		value = field_read(&slots, field);
		if (!value.mark && !field_has_bytes(field))
			symbols->lookup(symbols, value.number);
		for (i = 0; i < value.bytes.len / field->size; i++)
			symbols->lookup(symbols, field_element(field, &value, i));
	}
}
