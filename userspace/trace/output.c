// SPDX-License-Identifier: GPL-2.0
#include "trace/output.h"

#include <err.h>
#include <unistd.h>

static void take_as_text(struct consumer *consumer, const struct hit *hit)
{
	struct span line = hit_line(hit);

	fwrite_unlocked(line.p, line.len, 1, output_of(consumer)->file);
}

static void lose_as_text(struct consumer *consumer, unsigned int cpu, u64 count)
{
	char buffer[80];
	struct text line = text_in(buffer, sizeof(buffer));

	lost_print(&line, cpu, count);
	fputs(buffer, output_of(consumer)->file);
}

static void report_loss_as_text(struct consumer *consumer, const struct loss_report *report)
{
	char buffer[1024];
	struct text line = text_in(buffer, sizeof(buffer));

	loss_report_print(&line, report);
	fprintf(output_of(consumer)->file, "%s%s", buffer, text_overflowed(&line) ? "\n" : "");
}

/* The stream copies itself. */
static void take_as_raw(struct consumer *consumer, const struct hit *hit)
{
}

static void begin_raw(struct output *output)
{
	output->consumer.copy = output->file;
}

static const struct output_format text_format = { "", take_as_text, lose_as_text,
						  report_loss_as_text };
static const struct output_format raw_format = { ".raw", take_as_raw, .begin = begin_raw };

const struct output_format *output_format_of(const char *path)
{
	static const struct output_format *const formats[] = { &raw_format, &trace_event_format,
							       &json_lines_format, &folded_format };

	array_for_each(format, formats, ARRAY_SIZE(formats))
		if (path && span_ends(span_of(path), (*format)->suffix))
			return *format;
	return &text_format;
}

static void start(struct consumer *consumer)
{
	struct output *output = output_of(consumer);

	/* A pipe or a device cannot be emptied, and need not be. */
	if (output->path && ftruncate(fileno(output->file), 0) && errno != EINVAL)
		err(EXIT_FAILURE, "%s", output->path);
	output->has_started = true;
	if (output->format->begin)
		output->format->begin(output);
}

void output_init(struct output *output, const struct output_format *format, FILE *file)
{
	*output = (struct output){ { format->take, start, format->lose, format->report_loss },
				   format,
				   .file = file };
}

void output_open(struct output *output, const char *path)
{
	output_init(output, output_format_of(path), stdout);
	if (!path || !strcmp(path, "-"))
		return;
	output->path = path;
	output->is_new = access(path, F_OK);
	output->file = fopen(path, "ae");
	if (!output->file)
		err(EXIT_FAILURE, "%s", path);
}

bool output_close(struct output *output)
{
	bool written;

	if (output->has_started && output->format->end)
		output->format->end(output);
	if (!output->has_started && output->is_new)
		unlink(output->path);
	map_free(&output->threads);
	map_free(&output->names);
	arena_free(&output->arena);
	if (!output->path)
		return true;
	written = !ferror(output->file);
	written &= !fclose(output->file);
	if (!written)
		warn("cannot write all of %s", output->path);
	return written;
}
