// SPDX-License-Identifier: GPL-2.0
/* One reader's view of records: lines of text, or a raw stream that explains itself. */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "../symbols/symbols.h"
#include "trace.h"

#define BATCH SZ_64K
#define NAME_CACHE_BITS 6
#define LOST_LINE_MOST 64

struct cached_name {
	u64 address;
	u64 since; /* an older record's address was in some other module */
	bool valid, hidden;
	unsigned int len;
	char text[KSYM_SYMBOL_LEN];
};

struct renderer {
	struct record_sink sink;
	struct symbolizer symbolizer;
	bool raw;
	struct text out;
	size_t taken, wanted;
	size_t reserve; /* kept free for reports of losses */
	const struct snapshot *snapshot;
	size_t snapshot_at;
	struct xarray *labels;
	const struct label *label; /* the last one, within a batch */
	u32 plain_id; /* its id, if the stream needs nothing more to explain its records */
	struct xarray told; /* the sites and schemas that the stream has had */
	u64 time; /* of the record in hand */
	unsigned int generation;
	struct cached_name names[1 << NAME_CACHE_BITS];
	u64 room[RECORD_MOST / RAW_WORD];
};

static void put_bytes(struct renderer *r, const void *bytes, size_t len)
{
	text_span(&r->out, span_between(bytes, bytes + len));
}

static const char zeros[RAW_WORD];

static void put_symbol(struct renderer *r, u64 address, struct span name)
{
	size_t padded = raw_padded(name.len + 1);
	struct raw_symbol symbol = {
		.chunk = { .words = (sizeof(symbol) + padded) / RAW_WORD, .kind = RAW_SYMBOL },
		.address = address,
	};

	put_bytes(r, &symbol, sizeof(symbol));
	text_span(&r->out, name);
	put_bytes(r, zeros, padded - name.len);
}

static void put_raw_loss_report(struct renderer *r, const struct loss_report *report)
{
	size_t len = strlen(report->cause) + 1 + strlen(report->event) + 1 + strlen(report->reason);
	size_t padded = raw_padded(len + 1);
	struct raw_loss_report raw = {
		.chunk = { .words = (sizeof(raw) + padded) / RAW_WORD, .kind = RAW_LOSS_REPORT },
		.count = report->count,
	};

	put_bytes(r, &raw, sizeof(raw));
	put_bytes(r, report->cause, strlen(report->cause) + 1);
	put_bytes(r, report->event, strlen(report->event) + 1);
	put_bytes(r, report->reason, strlen(report->reason));
	put_bytes(r, zeros, padded - len);
}

bool renderer_add_loss(struct renderer *r, const struct loss_report *report)
{
	size_t start;

	if (!renderer_has_more(r)) {
		r->out.len = 0;
		r->taken = 0;
	}
	start = r->out.len;
	if (r->raw)
		put_raw_loss_report(r, report);
	else
		loss_report_print(&r->out, report);
	if (!text_overflowed(&r->out))
		return true;
	r->out.len = start;
	return false;
}

static void look_up(struct renderer *r, struct cached_name *name, u64 address)
{
	name->address = address;
	name->since = 0;
	name->valid = true;
	if (r->snapshot && r->snapshot->name) {
		/* Its answer depends on the record's time. */
		name->valid = false;
		name->len = r->snapshot->name(name->text, address, r->time);
		return;
	}
	name->since = modules_loaded_since(address);
	name->len = sprint_symbol(name->text, address);
	if (!memchr(name->text, '+', name->len))
		name->len = 0;
}

static struct span name_of(struct symbolizer *symbolizer, u64 address)
{
	struct renderer *r = container_of(symbolizer, struct renderer, symbolizer);
	struct cached_name *name = &r->names[hash_64(address, NAME_CACHE_BITS)];
	bool fresh = !name->valid || name->address != address, hidden;
	struct span text;

	if (fresh)
		look_up(r, name, address);
	hidden = r->time < name->since;
	text = span_between(name->text, name->text + (hidden ? 0 : name->len));
	if (r->raw && (fresh || hidden != name->hidden))
		put_symbol(r, address, text);
	name->hidden = hidden;
	return text;
}

static void forget_names(struct renderer *r)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(r->names); i++)
		r->names[i].valid = false;
}

/* If it cannot be noted, the stream has it twice, which does no harm. */
static void tell_once(struct renderer *r, unsigned long key, const struct raw_chunk *chunk)
{
	if (xa_load(&r->told, key))
		return;
	put_bytes(r, chunk, raw_size(chunk));
	xa_store(&r->told, key, xa_mk_value(0), GFP_KERNEL);
}

static bool has_symbols(const struct raw_schema *schema)
{
	unsigned int i;

	for (i = 0; i < schema->field_count; i++)
		if (field_has_symbols(&schema->fields[i]))
			return true;
	return schema->flags & SCHEMA_IS_RETURN;
}

static bool take_label(struct renderer *r, u32 id)
{
	r->label = xa_load(r->labels, id);
	if (r->label && r->raw) {
		const struct raw_schema *schema = r->label->schema->raw;

		tell_once(r, 2UL * schema->id, &schema->chunk);
		tell_once(r, 2UL * id + 1, &r->label->raw->chunk);
		r->plain_id = has_symbols(schema) ? 0 : id;
	}
	return r->label;
}

/* A raw record is taken straight to the end of the stream, where most can stay. */
static void offer_room(struct renderer *r)
{
	bool in_place = r->raw && r->out.len + RECORD_MOST + r->reserve < r->out.size;

	r->sink.room = in_place ? (void *)r->out.buf + r->out.len : (void *)r->room;
}

static void put_lost(struct record_sink *sink, unsigned int cpu, u64 count)
{
	struct renderer *r = container_of(sink, struct renderer, sink);
	struct raw_lost lost = { { sizeof(lost) / RAW_WORD, cpu, RAW_LOST }, count };

	if (r->raw)
		put_bytes(r, &lost, sizeof(lost));
	else
		lost_print(&r->out, cpu, count);
	offer_room(r);
}

static void render(struct renderer *r, const struct raw_record *record)
{
	if (record->chunk.kind == RAW_LOST) {
		put_lost(&r->sink, record->chunk.cpu, ((const struct raw_lost *)record)->count);
		return;
	}
	if ((!r->label || r->label->raw->id != record->chunk.kind) &&
	    !take_label(r, record->chunk.kind)) {
		put_lost(&r->sink, record->chunk.cpu, 1);
		return;
	}
	r->time = record->time;
	if (!r->raw) {
		record_print(&r->out, record, r->label->raw, r->label->schema->raw, &r->symbolizer);
		return;
	}
	if (record->chunk.kind != r->plain_id)
		record_visit_symbols(record, r->label->schema->raw, &r->symbolizer);
	put_bytes(r, record, raw_size(&record->chunk));
}

/* Goes back to keep bytes, and to a stream that has been told nothing. */
static bool grow(struct renderer *r, size_t keep)
{
	size_t size = 2 * r->out.len;
	char *buf = kvmalloc(size, GFP_KERNEL);

	r->out.len = keep;
	r->label = NULL;
	r->plain_id = 0;
	xa_destroy(&r->told);
	forget_names(r);
	if (!buf)
		return false;
	memcpy(buf, r->out.buf, keep);
	kvfree(r->out.buf);
	r->out.buf = buf;
	r->out.size = size;
	return true;
}

static noinline void put_rendered(struct renderer *r, const struct raw_record *record)
{
	size_t start = r->out.len;

	if ((void *)record == r->out.buf + start)
		record = memcpy(r->room, record, raw_size(&record->chunk));
	for (render(r, record); r->out.len + r->reserve >= r->out.size; render(r, record)) {
		if (!grow(r, start)) {
			put_lost(&r->sink, record->chunk.cpu, 1);
			break;
		}
	}
}

static bool put_record(struct record_sink *sink, const struct raw_record *record)
{
	struct renderer *r = container_of(sink, struct renderer, sink);

	if ((void *)record == r->out.buf + r->out.len && record->chunk.kind == r->plain_id)
		r->out.len += raw_size(&record->chunk);
	else
		put_rendered(r, record);
	offer_room(r);
	return r->out.len < r->wanted;
}

static void fill_from_snapshot(struct renderer *r)
{
	bool more = true;

	while (more && r->snapshot_at < r->snapshot->size) {
		const struct raw_record *record = r->snapshot->records + r->snapshot_at;

		r->snapshot_at += raw_size(&record->chunk);
		more = put_record(&r->sink, record);
	}
}

/* It renders no more than is wanted, so that a reader that stops early loses nothing. */
struct span renderer_fill(struct renderer *r, struct trace_buffer *buffer, size_t wanted)
{
	if (!renderer_has_more(r)) {
		r->out.len = 0;
		r->taken = 0;
		r->label = NULL;
		r->wanted = min_t(size_t, wanted, BATCH);
		if (r->generation != modules_generation()) {
			r->generation = modules_generation();
			forget_names(r);
		}
		if (r->snapshot) {
			fill_from_snapshot(r);
		} else {
			offer_room(r);
			labels_hold();
			buffer_drain(buffer, &r->sink);
			labels_release();
		}
	}
	return span_between(r->out.buf + r->taken, r->out.buf + r->out.len);
}

void renderer_took(struct renderer *r, size_t count)
{
	r->taken += count;
}

void renderer_rewind(struct renderer *r)
{
	r->snapshot_at = 0;
}

bool renderer_has_more(const struct renderer *r)
{
	return r->taken < r->out.len;
}

struct renderer *renderer_create(bool raw, const struct snapshot *snapshot)
{
	struct raw_header header = {
		.chunk = { .words = sizeof(header) / RAW_WORD, .kind = RAW_HEADER },
		.version = RAW_VERSION,
		.pointer_size = sizeof(void *),
	};
	struct renderer *r = kvzalloc(sizeof(*r), GFP_KERNEL);

	if (!r)
		return NULL;
	r->reserve = LOST_LINE_MOST * (num_possible_cpus() + 1);
	r->out.size = BATCH + 2 * RECORD_MOST + r->reserve;
	r->out.buf = kvmalloc(r->out.size, GFP_KERNEL);
	if (!r->out.buf) {
		kvfree(r);
		return NULL;
	}
	r->sink = (struct record_sink){ put_record, put_lost, (void *)r->room };
	r->symbolizer.lookup = name_of;
	r->raw = raw;
	r->snapshot = snapshot;
	r->labels = snapshot ? snapshot->labels : &labels;
	xa_init(&r->told);
	memcpy(header.magic, RAW_MAGIC, sizeof(header.magic));
	if (raw)
		put_bytes(r, &header, sizeof(header));
	else if (snapshot && snapshot->heading)
		text_string(&r->out, snapshot->heading);
	return r;
}

void renderer_destroy(struct renderer *r)
{
	if (!r)
		return;
	xa_destroy(&r->told);
	kvfree(r->out.buf);
	kvfree(r);
}
