// SPDX-License-Identifier: GPL-2.0
#include "trace/stream.h"

#include <err.h>
#include <unistd.h>

/* Room for the longest chunk, and half as much again. */
#define BUFFER_SIZE (0x18000 * RAW_WORD)
/* The module has ten. A damaged file may have one in each chunk. */
#define LOSS_CAUSES_MAX 32

static struct span look_up(struct symbolizer *symbols, u64 address)
{
	const struct stream *stream = (const struct stream *)symbols;
	const struct raw_symbol *symbol = map_get(&stream->symbol_chunks, address);

	return span_of(symbol ? symbol->text : "");
}

static void keep(struct map *map, u64 key, const struct raw_chunk *chunk)
{
	void *copy = xrealloc(map_get(map, key), raw_size(chunk));

	map_put(map, key, memcpy(copy, chunk, raw_size(chunk)));
}

static bool take_record(struct stream *stream, const struct raw_record *record)
{
	struct hit hit = { record, map_get(&stream->sites, record->chunk.kind) };

	hit.schema = hit.site ? map_get(&stream->schemas, hit.site->schema) : NULL;
	if (!hit.schema || !raw_record_is_valid(record, hit.schema))
		return false;
	hit.slots = record_slots(record, hit.schema);
	stream->symbols.lookup = look_up;
	hit.symbols = &stream->symbols;
	stream->records++;
	if (!stream->consumer->has_enough)
		stream->consumer->take(stream->consumer, &hit);
	return true;
}

static void take_loss(struct stream *stream, const struct raw_lost *lost)
{
	stream->lost += lost->count;
	if (stream->consumer->lose && !stream->consumer->has_enough)
		stream->consumer->lose(stream->consumer, lost->chunk.cpu, lost->count);
}

static void take_loss_report(struct stream *stream, struct loss_report report)
{
	if (stream->consumer->report_loss)
		stream->consumer->report_loss(stream->consumer, &report);
	vector_for_each(total, &stream->losses) {
		if (!strcmp(total->cause, report.cause)) {
			total->count += report.count;
			return;
		}
	}
	if (stream->losses.count == LOSS_CAUSES_MAX)
		return;
	report.cause = arena_string(&stream->arena, span_of(report.cause));
	report.reason = arena_string(&stream->arena, span_of(report.reason));
	report.event = "";
	vector_add(&stream->losses, report);
}

void stream_warn_of_losses(const struct stream *stream, const char *ignored_cause)
{
	vector_for_each(total, &stream->losses)
		if (strcmp(total->cause, ignored_cause) != 0)
			warnx("the result is incomplete: %s=%llu (%s)", total->cause, total->count,
			      total->reason);
}

bool stream_take(struct stream *stream, const struct raw_chunk *chunk)
{
	if (!raw_chunk_is_valid(chunk))
		return false;
	if (chunk->kind >= RAW_FIRST_SITE)
		return take_record(stream, (const struct raw_record *)chunk);
	if (chunk->kind == RAW_SCHEMA)
		keep(&stream->schemas, ((const struct raw_schema *)chunk)->id, chunk);
	else if (chunk->kind == RAW_SITE)
		keep(&stream->sites, ((const struct raw_site *)chunk)->id, chunk);
	else if (chunk->kind == RAW_SYMBOL)
		keep(&stream->symbol_chunks, ((const struct raw_symbol *)chunk)->address, chunk);
	else if (chunk->kind == RAW_LOST)
		take_loss(stream, (const struct raw_lost *)chunk);
	else if (chunk->kind == RAW_LOSS_REPORT)
		take_loss_report(stream, unpack_loss_report((const struct raw_loss_report *)chunk));
	return true;
}

static bool check_header(const struct stream *stream)
{
	const struct raw_header *header = (const struct raw_header *)stream->buffer;

	if (stream->used < sizeof(*header) || header->chunk.kind != RAW_HEADER ||
	    !raw_chunk_is_valid(&header->chunk))
		warnx("%s is not a raw trace\ntry: save one with probectl trace -o FILE.raw",
		      stream->name);
	else if (header->version > RAW_VERSION)
		warnx("%s is in version %u of the raw format, and this probectl reads up to %u",
		      stream->name, header->version, RAW_VERSION);
	else
		return true;
	return false;
}

static enum stream_state take_chunks(struct stream *stream)
{
	size_t done = 0;

	while (stream->used - done >= sizeof(struct raw_chunk)) {
		const struct raw_chunk *chunk = (const struct raw_chunk *)(stream->buffer + done);

		if (raw_size(chunk) > stream->used - done)
			break;
		if (!stream_take(stream, chunk)) {
			warnx("%s is damaged at byte %llu", stream->name, stream->position);
			return STREAM_BROKEN;
		}
		if (stream->consumer->copy)
			fwrite_unlocked(chunk, raw_size(chunk), 1, stream->consumer->copy);
		done += raw_size(chunk);
		stream->position += raw_size(chunk);
	}
	stream->used -= done;
	memmove(stream->buffer, stream->buffer + done, stream->used);
	return STREAM_MORE;
}

enum stream_state stream_read(struct stream *stream, int fd)
{
	ssize_t got;

	stream->buffer = stream->buffer ?: xrealloc(NULL, BUFFER_SIZE);
	got = read(fd, stream->buffer + stream->used, BUFFER_SIZE - stream->used);
	if (got < 0 && (errno == EAGAIN || errno == EINTR))
		return STREAM_DRY;
	if (got < 0) {
		warn("%s", stream->name);
		return STREAM_BROKEN;
	}
	stream->used += got;
	if (!stream->position && got && stream->used < sizeof(struct raw_header))
		return STREAM_MORE;
	if (!stream->position && !check_header(stream))
		return STREAM_BROKEN;
	if (!stream->has_started && stream->consumer->start)
		stream->consumer->start(stream->consumer);
	stream->has_started = true;
	if (got)
		return take_chunks(stream);
	if (!stream->used)
		return STREAM_ENDED;
	warnx("%s is cut short after byte %llu", stream->name, stream->position);
	return STREAM_BROKEN;
}

static void free_chunks(struct map *map)
{
	array_for_each(entry, map->entries, map->room)
		free(entry->value);
	map_free(map);
}

void stream_free(struct stream *stream)
{
	free_chunks(&stream->schemas);
	free_chunks(&stream->sites);
	free_chunks(&stream->symbol_chunks);
	free(stream->buffer);
	free(stream->losses.items);
	arena_free(&stream->arena);
}
