// SPDX-License-Identifier: GPL-2.0
/* .jsonl, an object a record; and .json, the Trace Event format that Perfetto opens. */
#include "trace/json.h"
#include "trace/output.h"

/* Above every real thread id, for the idle task of each CPU. */
#define FIRST_IDLE_ID (1 << 22)
/* Of one function in one thread. Entries that no return follows must not pile up. */
#define MOST_OPEN_CALLS 32

static struct span group_of(const struct hit *hit)
{
	return span_of(schema_string(hit->schema, hit->schema->group));
}

static struct span event_of(const struct hit *hit)
{
	return span_of(schema_string(hit->schema, hit->schema->event));
}

static void take_as_line(struct consumer *consumer, const struct hit *hit)
{
	const struct raw_record *record = hit->record;
	FILE *out = output_of(consumer)->file;

	fprintf(out, "{\"time\":%llu.%09llu,\"cpu\":%u,\"tid\":%u", record->time / 1000000000,
		record->time % 1000000000, record->chunk.cpu, record->tid);
	json_member(out, "comm", hit_comm(hit));
	json_member(out, "group", group_of(hit));
	json_member(out, "event", event_of(hit));
	json_place(out, hit);
	fputs_unlocked(",\"args\":{", out);
	json_fields(out, hit);
	fputs_unlocked("}}\n", out);
}

static void lose_as_line(struct consumer *consumer, unsigned int cpu, u64 count)
{
	fprintf(output_of(consumer)->file, "{\"lost\":%llu,\"cpu\":%u}\n", count, cpu);
}

static void print_loss_report(FILE *out, const struct loss_report *report)
{
	const char *slash = strchr(report->event, '/');

	fprintf(out, "{\"lost\":%llu", report->count);
	json_member(out, "cause", span_of(report->cause));
	if (slash) {
		json_member(out, "group", span_between(report->event, slash));
		json_member(out, "event", span_of(slash + 1));
	}
	json_member(out, "reason", span_of(report->reason));
	fputc('}', out);
}

static void report_loss_as_line(struct consumer *consumer, const struct loss_report *report)
{
	print_loss_report(output_of(consumer)->file, report);
	fputc('\n', output_of(consumer)->file);
}

const struct output_format json_lines_format = { ".jsonl", take_as_line, lose_as_line,
						 report_loss_as_line };

struct open_calls {
	u64 times[MOST_OPEN_CALLS];
	unsigned int top, count;
};

static void begin_events(struct output *output)
{
	fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", output->file);
}

static void end_events(struct output *output)
{
	fputs("\n]}\n", output->file);
}

/* A record has no process id, so each thread stands as a process too. */
static void start_event(struct output *output, char phase, u32 id, u64 time)
{
	fprintf(output->file, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%llu.%03llu",
		output->count++ ? "," : "", phase, id, id, time / 1000, time % 1000);
}

static u32 name_thread(struct output *output, const struct hit *hit)
{
	static const char *const kinds[] = { "process_name", "thread_name" };
	u32 id = hit->record->tid ?: FIRST_IDLE_ID + hit->record->chunk.cpu;
	const char *known = map_get(&output->threads, id);

	if (known && span_is(hit_comm(hit), known))
		return id;
	map_put(&output->threads, id, arena_string(&output->arena, hit_comm(hit)));
	array_for_each(kind, kinds, ARRAY_SIZE(kinds)) {
		start_event(output, 'M', id, 0);
		fprintf(output->file, ",\"name\":\"%s\",\"args\":{\"name\":", *kind);
		json_string(output->file, hit_comm(hit));
		fputs("}}", output->file);
	}
	return id;
}

/* What a function's entry and its return have in common; empty for other places. */
static struct span function_of(const struct hit *hit)
{
	struct span place = span_of(hit->site->text), name = symbol_name(place);

	return name.len == place.len || !strncmp(name.p + name.len, "+0x0/", strlen("+0x0/")) ||
			       !strcmp(name.p + name.len, "+0x0") ?
		       name :
		       (struct span){};
}

static struct open_calls *open_calls_of(struct output *output, const struct hit *hit)
{
	struct open_calls *calls;
	char key[512];

	snprintf(key, sizeof(key), "%llx %.*s", hit_thread(hit), SPAN_ARGS(function_of(hit)));
	calls = map_get_name(&output->names, key);
	if (!calls) {
		calls = arena_new(&output->arena, struct open_calls, 1);
		map_put_name(&output->names, arena_string(&output->arena, span_of(key)), calls);
	}
	return calls;
}

/* When the call began that this record ends: by its $duration, or by its entry's record. */
static bool find_start(struct output *output, const struct hit *hit, u64 *start)
{
	const struct raw_field *duration = hit_field(hit, "duration");
	struct open_calls *calls = function_of(hit).len ? open_calls_of(output, hit) : NULL;
	u64 time = hit->record->time;
	bool found = calls && calls->count;

	if (!(hit->schema->flags & SCHEMA_IS_RETURN)) {
		if (calls) {
			calls->times[++calls->top % MOST_OPEN_CALLS] = time;
			calls->count += calls->count < MOST_OPEN_CALLS;
		}
		return false;
	}
	if (found) {
		*start = calls->times[calls->top-- % MOST_OPEN_CALLS];
		calls->count--;
	}
	if (duration && !field_read(&hit->slots, duration).mark) {
		*start = time - hit_number(hit, "duration");
		found = true;
	}
	return found && *start <= time;
}

static void take_as_event(struct consumer *consumer, const struct hit *hit)
{
	struct output *output = output_of(consumer);
	u64 time = hit->record->time, start;
	u32 id = name_thread(output, hit);
	struct span name = event_of(hit);
	FILE *out = output->file;

	if (find_start(output, hit, &start)) {
		start_event(output, 'X', id, start);
		fprintf(out, ",\"dur\":%llu.%03llu", (time - start) / 1000, (time - start) % 1000);
		name.len -= span_ends(name, "__return") ? strlen("__return") : 0;
	} else {
		start_event(output, 'i', id, time);
		fputs_unlocked(",\"s\":\"t\"", out);
	}
	json_member(out, "name", name);
	json_member(out, "cat", group_of(hit));
	fputs_unlocked(",\"args\":{", out);
	/* No value's name has an '@'. */
	fprintf(out, "%s\"@\":{\"cpu\":%u", json_fields(out, hit) ? "," : "",
		hit->record->chunk.cpu);
	json_place(out, hit);
	fputs_unlocked("}}}", out);
	output->last_time = time;
}

static void start_loss_event(struct output *output)
{
	start_event(output, 'i', 0, output->last_time);
	fputs(",\"s\":\"g\",\"name\":\"lost\",\"args\":", output->file);
}

static void lose_as_event(struct consumer *consumer, unsigned int cpu, u64 count)
{
	start_loss_event(output_of(consumer));
	fprintf(output_of(consumer)->file, "{\"lost\":%llu,\"cpu\":%u}}", count, cpu);
}

static void report_loss_as_event(struct consumer *consumer, const struct loss_report *report)
{
	start_loss_event(output_of(consumer));
	print_loss_report(output_of(consumer)->file, report);
	fputc('}', output_of(consumer)->file);
}

const struct output_format trace_event_format = { ".json",	 take_as_event,
						  lose_as_event, report_loss_as_event,
						  begin_events,	 end_events };
