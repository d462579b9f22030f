// SPDX-License-Identifier: GPL-2.0
/* .folded, for flame graphs: "task;outermost;...;innermost COUNT", once for each stack. */
#include "trace/output.h"

#define MOST_LINE 65536

struct folded_stack {
	const char *frames;
	u64 count;
};

static void add_stack(struct output *output, const char *frames, u64 count)
{
	struct folded_stack *stack = map_get_name(&output->names, frames);

	if (!stack) {
		stack = arena_new(&output->arena, struct folded_stack, 1);
		stack->frames = arena_string(&output->arena, span_of(frames));
		map_put_name(&output->names, stack->frames, stack);
	}
	stack->count += count;
}

static void print_frame(struct text *out, struct span name)
{
	text_string(out, out->len ? ";" : "");
	array_for_each(c, name.p, name.len)
		text_char(out, *c <= ' ' || *c > '~' || *c == ';' ? '_' : *c);
}

/* They come as "innermost;...;outermost". */
static void print_reversed(struct text *out, struct span frames)
{
	while (frames.len) {
		const char *mark = memrchr(frames.p, ';', frames.len);

		print_frame(out, symbol_name(span_between(mark ? mark + 1 : frames.p,
							  frames.p + frames.len)));
		frames = span_between(frames.p, mark ?: frames.p);
	}
}

static void print_stacks(struct text *out, const struct hit *hit, enum field_format format)
{
	array_for_each(field, &hit->schema->fields[0], hit->schema->field_count)
		if (field->format == format)
			print_reversed(out, hit_field_text(hit, field));
}

static void take_stack(struct consumer *consumer, const struct hit *hit)
{
	static char buffer[MOST_LINE];
	struct text line = text_in(buffer, sizeof(buffer));
	struct span function = symbol_name(span_of(hit->site->text));
	const char *last;

	print_frame(&line, hit_comm(hit));
	print_stacks(&line, hit, FIELD_USER_STACK);
	print_stacks(&line, hit, FIELD_STACK);
	/* A return's stack starts at the caller. */
	last = strrchr(buffer, ';');
	if (!last || !span_is(function, last + 1))
		print_frame(&line, function);
	add_stack(output_of(consumer), buffer, 1);
}

/* The format has no comments, so a loss is a stack of its own, as wide as its count. */
static void report_loss_as_stack(struct consumer *consumer, const struct loss_report *report)
{
	char buffer[256];
	struct text line = text_in(buffer, sizeof(buffer));

	print_frame(&line, span_of("[lost]"));
	print_frame(&line, span_of(report->cause));
	add_stack(output_of(consumer), buffer, report->count);
}

static void lose_as_stack(struct consumer *consumer, unsigned int cpu, u64 count)
{
	report_loss_as_stack(consumer, &(struct loss_report){ "records", .count = count });
}

/* A row of count(stack) or sum(VALUE,stack) is "N ... stack=a;b;c". */
static void take_row(struct output *output, const char *row)
{
	static const char *const keys[] = { " ustack=", " stack=" };
	static char buffer[MOST_LINE];
	struct text line = text_in(buffer, sizeof(buffer));
	char *end;
	u64 count = strtoull(row, &end, 10);

	if (end == row || *end != ' ')
		return;
	array_for_each(key, keys, ARRAY_SIZE(keys)) {
		const char *from = strstr(end, *key), *to;

		if (!from)
			continue;
		from += strlen(*key);
		/* Only a module's name follows a blank in a frame. */
		to = strchrnul(from, ' ');
		while (*to && to[1] == '[')
			to = strchrnul(to + 1, ' ');
		print_reversed(&line, span_between(from, to));
	}
	if (line.len)
		add_stack(output, buffer, count);
}

static int compare_stacks(const void *a, const void *b)
{
	return strcmp(((const struct folded_stack *)a)->frames,
		      ((const struct folded_stack *)b)->frames);
}

static void print_all(struct output *output)
{
	VECTOR(struct folded_stack) stacks = {};

	array_for_each(entry, output->names.entries, output->names.room)
		if (entry->value)
			vector_add(&stacks, *(struct folded_stack *)entry->value);
	array_sort(stacks.items, stacks.count, compare_stacks);
	vector_for_each(stack, &stacks)
		fprintf(output->file, "%s %llu\n", stack->frames, stack->count);
	free(stacks.items);
}

const struct output_format folded_format = { ".folded",	       take_stack,
					     lose_as_stack,    report_loss_as_stack,
					     .end = print_all, .take_table_line = take_row };
