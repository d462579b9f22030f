/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a trace in the format that the file's name asks for. */
#ifndef PROBECTL_OUTPUT_H
#define PROBECTL_OUTPUT_H

#include "trace/stream.h"
#include "util/memory.h"

struct output;

struct output_format {
	const char *suffix;
	void (*take)(struct consumer *consumer, const struct hit *hit);
	/* These are optional. */
	void (*lose)(struct consumer *consumer, unsigned int cpu, u64 count);
	void (*report_loss)(struct consumer *consumer, const struct loss_report *report);
	void (*begin)(struct output *output);
	void (*end)(struct output *output);
	/* A line of the tables file. */
	void (*take_table_line)(struct output *output, const char *line);
};

struct output {
	struct consumer consumer;
	const struct output_format *format;
	const char *path; /* NULL for standard output */
	FILE *file;
	bool is_new, has_started;
	/* For the format's own use. */
	struct map threads, names;
	struct arena arena;
	u64 count, last_time;
};

extern const struct output_format trace_event_format, json_lines_format, folded_format;

const struct output_format *output_format_of(const char *path);
/* For a file that is open already, and that stays so. */
void output_init(struct output *output, const struct output_format *format, FILE *file);
/*
 * path is NULL or "-" for text on standard output. It ends the run if it cannot
 * be opened. What the file holds stays until a stream starts.
 */
void output_open(struct output *output, const char *path);
/* False, after saying so, if not all of it could be written. */
bool output_close(struct output *output);

static inline struct output *output_of(struct consumer *consumer)
{
	return (struct output *)consumer;
}

#endif
