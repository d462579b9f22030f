// SPDX-License-Identifier: GPL-2.0
/* Questions about one record. */
#include "trace/stream.h"
#include "util/memory.h"

const struct raw_field *hit_field(const struct hit *hit, const char *name)
{
	return schema_field(hit->schema, span_of(name));
}

u64 hit_number(const struct hit *hit, const char *name)
{
	const struct raw_field *field = hit_field(hit, name);

	return field ? field_read(&hit->slots, field).number : 0;
}

enum part {
	ONE_FIELD,
	ALL_FIELDS,
	WHOLE_LINE
};

static struct span print_part(const struct hit *hit, enum part part, const struct raw_field *field)
{
	static char *buffer;
	static size_t room;

	for (;;) {
		struct text out = text_in(buffer, room);

		if (part == ONE_FIELD)
			field_print(&out, &hit->slots, field, hit->symbols);
		else if (part == ALL_FIELDS)
			fields_print(&out, &hit->slots, hit->symbols);
		else
			record_print(&out, hit->record, hit->site, hit->schema, hit->symbols);
		if (!text_overflowed(&out))
			return (struct span){ buffer, out.len };
		room = 2 * out.len + 1;
		buffer = xrealloc(buffer, room);
	}
}

struct span hit_field_text(const struct hit *hit, const struct raw_field *field)
{
	return print_part(hit, ONE_FIELD, field);
}

struct span hit_fields_text(const struct hit *hit)
{
	return print_part(hit, ALL_FIELDS, NULL);
}

struct span hit_line(const struct hit *hit)
{
	return print_part(hit, WHOLE_LINE, NULL);
}

struct span hit_comm(const struct hit *hit)
{
	const char *comm = hit->record->comm;

	return span_between(comm, comm + strnlen(comm, sizeof(hit->record->comm)));
}

const char *hit_task(const struct hit *hit)
{
	static char buffer[4 * sizeof(hit->record->comm) + 16];
	struct text text = text_in(buffer, sizeof(buffer));

	text_escaped(&text, hit_comm(hit));
	text_printf(&text, "-%u", hit->record->tid);
	return buffer;
}

u64 hit_thread(const struct hit *hit)
{
	const struct raw_record *record = hit->record;
	u32 context = record->context;
	u64 level = context & CONTEXT_NMI     ? 3 :
		    context & CONTEXT_HARDIRQ ? 2 :
						!!(context & CONTEXT_SOFTIRQ);

	/* Every CPU's idle task has the id 0. */
	return level << 48 | (record->tid ?: (record->chunk.cpu + 1ULL) << 32);
}

struct span symbol_name(struct span text)
{
	const char *plus = text.len ? memrchr(text.p, '+', text.len) : NULL;

	return plus && plus > text.p ? span_between(text.p, plus) : text;
}
