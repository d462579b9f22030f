// SPDX-License-Identifier: GPL-2.0
/*
 * Mutated raw traces, read and written in each format. Whatever they hold, the
 * output must be plain ASCII, and in JSON its quotes and brackets must match.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trace/output.h"

/* Reading through a file is slow, and hides an overrun inside the stream's buffer. */
#define THROUGH_A_FILE_ONCE_IN 64

static void require(bool truth)
{
	if (!truth)
		abort();
}

static void read_as_file(struct stream *stream, const u8 *data, size_t size)
{
	int fd = memfd_create("trace", 0);

	require(pwrite(fd, data, size, 0) == size);
	while (stream_read(stream, fd) == STREAM_MORE)
		;
	close(fd);
}

/* Each chunk is alone in its memory, so that ASan sees a read past its end. */
static void read_by_chunk(struct stream *stream, const u8 *data, size_t size)
{
	struct raw_chunk head;
	bool is_sound = true;

	stream->consumer->start(stream->consumer);
	while (is_sound && size >= sizeof(head)) {
		size_t length = raw_size(memcpy(&head, data, sizeof(head)));
		void *chunk;

		if (!length || length > size)
			return;
		chunk = memcpy(xrealloc(NULL, length), data, length);
		is_sound = stream_take(stream, chunk);
		free(chunk);
		data += length;
		size -= length;
	}
}

__attribute__((no_sanitize("coverage"))) static void check_text(struct span text, bool is_json)
{
	bool quoted = false, escaped = false;
	int depth = 0;

	array_for_each(c, text.p, text.len) {
		if ((*c < ' ' || *c > '~') && (*c != '\n' || (is_json && quoted)))
			abort();
		if (!quoted)
			depth += (*c == '{' || *c == '[') - (*c == '}' || *c == ']');
		quoted ^= *c == '"' && !escaped;
		escaped = *c == '\\' && !escaped;
	}
	require(!is_json || (!quoted && !depth));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const char *const names[] = { "t.txt", "t.json", "t.jsonl", "t.folded" };
	struct output output;
	struct stream stream = { .name = "the input", .consumer = &output.consumer };
	const char *name;
	size_t length;
	char *text;
	FILE *out;

	/* The last byte chooses what is done with the others. */
	if (!size--)
		return 0;
	name = names[data[size] % ARRAY_SIZE(names)];
	out = open_memstream(&text, &length);
	output_init(&output, output_format_of(name), out);
	if (data[size] / ARRAY_SIZE(names) % THROUGH_A_FILE_ONCE_IN)
		read_by_chunk(&stream, data, size);
	else
		read_as_file(&stream, data, size);
	output_close(&output);
	stream_free(&stream);
	fclose(out);
	check_text(span_between(text, text + length), strstr(name, ".json"));
	free(text);
	return 0;
}
