/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the raw trace format, from a session or a saved file. */
#ifndef PROBECTL_STREAM_H
#define PROBECTL_STREAM_H

#include "record/record.h"
#include "util/map.h"
#include "util/memory.h"

/* A record, with all that is needed to make sense of it. Valid only during the call. */
struct hit {
	const struct raw_record *record;
	const struct raw_site *site;
	const struct raw_schema *schema;
	struct slots slots;
	struct symbolizer *symbols;
};

struct consumer {
	void (*take)(struct consumer *consumer, const struct hit *hit);
	/* Optional: the stream has a good header; records were lost here; any other loss. */
	void (*start)(struct consumer *consumer);
	void (*lose)(struct consumer *consumer, unsigned int cpu, u64 count);
	void (*report_loss)(struct consumer *consumer, const struct loss_report *report);
	FILE *copy; /* optional: it gets the stream's own bytes */
	bool has_enough; /* it wants no more */
};

/* Set name and consumer, and zero the rest. */
struct stream {
	struct symbolizer symbols;
	const char *name; /* for messages */
	struct consumer *consumer;
	struct map schemas, sites, symbol_chunks;
	u64 records, lost;
	VECTOR(struct loss_report) losses; /* the total of each cause, with its first reason */
	struct arena arena;
	u64 position; /* of the next chunk */
	bool has_started;
	char *buffer;
	size_t used;
};

enum stream_state {
	STREAM_MORE,
	STREAM_DRY,
	STREAM_ENDED,
	STREAM_BROKEN
};

/* One read(), and the chunks that it completes. It reports what breaks the stream. */
enum stream_state stream_read(struct stream *stream, int fd);
/* One whole chunk, as stream_read() passes it on. False if it is damaged. */
bool stream_take(struct stream *stream, const struct raw_chunk *chunk);
/* A line on standard error for each cause of loss, other than ignored_cause. */
void stream_warn_of_losses(const struct stream *stream, const char *ignored_cause);
void stream_free(struct stream *stream);

/* The field that has this name and is no member of another, or NULL. */
const struct raw_field *hit_field(const struct hit *hit, const char *name);
/* 0 if there is no such field, or it was not read. */
u64 hit_number(const struct hit *hit, const char *name);
/* A field as a trace line shows it, until the next call. */
struct span hit_field_text(const struct hit *hit, const struct raw_field *field);
/* The same for all of them: " a=1 b=2". */
struct span hit_fields_text(const struct hit *hit);
/* The same for the whole line. */
struct span hit_line(const struct hit *hit);
struct span hit_comm(const struct hit *hit);
/* "COMM-TID", escaped, until the next call. */
const char *hit_task(const struct hit *hit);
/* One number for each thread, and for each kind of interrupt that comes on top of it. */
u64 hit_thread(const struct hit *hit);
/* "f" of "f+0x1/0x20 [module]". */
struct span symbol_name(struct span text);

#endif
