// SPDX-License-Identifier: GPL-2.0
/* Numbers, records and compressed blocks, for writing an index. */
#include <err.h>
#include <lzma.h>
#include <zlib.h>

#include "import/index-writer.h"

void put_number(struct buffer *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		vector_add(out, value | 0x80);
	vector_add(out, value);
}

void put_reference(struct buffer *out, u64 *fresh, u64 number)
{
	put_number(out, number == *fresh ? 0 : number + 1);
	if (number >= *fresh)
		*fresh = number + 1;
}

void put_expression(struct buffer *out, struct bytes expression)
{
	if (expression.size + 1 >= EXPRESSION_ALONE)
		put_number(out, EXPRESSION_ALONE - 1);
	if (expression.size != 1 || *expression.data < EXPRESSION_ALONE)
		put_number(out, expression.size);
	put_bytes(out, expression.data, expression.size);
}

void end_record(struct draft_table *table)
{
	vector_add(&table->ends, table->bytes.count);
}

static size_t record_start(const struct draft_table *table, size_t number)
{
	return number ? table->ends.items[number - 1] : 0;
}

u32 end_unique_record(struct draft_table *table)
{
	size_t start = record_start(table, table->ends.count), size = table->bytes.count - start;
	const u8 *bytes = table->bytes.items;
	u64 hash = lzma_crc64(bytes + start, size, size);
	uintptr_t known;

	for (; (known = (uintptr_t)map_get(&table->known, hash)); hash++) {
		size_t other = record_start(table, known - 1);

		if (table->ends.items[known - 1] - other == size &&
		    !memcmp(bytes + other, bytes + start, size)) {
			table->bytes.count = start;
			return known - 1;
		}
	}
	end_record(table);
	map_put(&table->known, hash, (void *)table->ends.count);
	return table->ends.count - 1;
}

struct draft_name *name_drafted(struct writer *w, const char *text)
{
	struct draft_name *name = map_get_name(&w->names, text);

	if (!name) {
		name = arena_new(&w->arena, struct draft_name, 1);
		name->text = arena_string(&w->arena, span_of(text));
		map_put_name(&w->names, name->text, name);
	}
	return name;
}

u32 string_number(struct writer *w, const char *text)
{
	struct draft_table *strings = &w->tables[TABLE_STRINGS];
	struct draft_name *name;

	if (!text)
		return 0;
	name = name_drafted(w, text);
	if (!name->string) {
		put_bytes(&strings->bytes, text, strlen(text));
		end_record(strings);
		name->string = w->symbol_count + strings->ends.count;
	}
	return name->string;
}

u64 hash_more(u64 hash, u64 value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
	hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93ULL;
	return hash ^ hash >> 29;
}

static void deflate_part(z_stream *stream, const u8 *bytes, size_t size, int flush)
{
	stream->next_in = (u8 *)bytes;
	stream->avail_in = size;
	deflate(stream, flush);
}

/* Returns the size that it came to. */
static size_t deflate_block(const struct buffer *lengths, struct bytes records, int strategy,
			    struct buffer *out)
{
	size_t room = compressBound(lengths->count + records.size) + 64;
	z_stream stream = {};

	if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL,
			 strategy))
		errx(EXIT_FAILURE, "out of memory");
	buffer_reserve(out, room);
	stream.next_out = out->items + out->count;
	stream.avail_out = room;
	/* Many lengths are worth a code of their own. */
	deflate_part(&stream, lengths->items, lengths->count,
		     lengths->count > 200 ? Z_BLOCK : Z_NO_FLUSH);
	deflate_part(&stream, records.data, records.size, Z_FINISH);
	deflateEnd(&stream);
	return stream.total_out;
}

/* In a column of small numbers, short matches can cost more than they save. */
static size_t pack_block(const struct buffer *lengths, struct bytes records, struct buffer *out)
{
	static const int strategies[] = { Z_DEFAULT_STRATEGY, Z_FILTERED, Z_HUFFMAN_ONLY };
	size_t start = out->count, best = 0;

	array_for_each(strategy, strategies, ARRAY_SIZE(strategies)) {
		size_t size = deflate_block(lengths, records, *strategy, out);

		if (best && size >= best)
			continue;
		memmove(out->items + start, out->items + out->count, size);
		best = size;
		out->count = start + size;
	}
	return best;
}

void pack_table(struct draft_table *table, size_t block_size, struct buffer *blocks,
		struct buffer *directory)
{
	struct buffer lengths = {}, entries = {};
	size_t count = 0;

	for (size_t first = 0, end = 0; first < table->ends.count; first = end, count++) {
		size_t start = record_start(table, first), size = 0;

		for (lengths.count = 0; end < table->ends.count && size < block_size; end++) {
			put_number(&lengths, table->ends.items[end] - start - size);
			size = table->ends.items[end] - start;
		}
		put_number(&entries, end - first);
		put_number(&entries, lengths.count + size);
		put_number(&entries,
			   pack_block(&lengths,
				      (struct bytes){ size ? table->bytes.items + start : NULL,
						      size },
				      blocks));
	}
	put_number(directory, count);
	put_bytes(directory, entries.items, entries.count);
	free(lengths.items);
	free(entries.items);
	free(table->bytes.items);
	free(table->ends.items);
	map_free(&table->known);
}
