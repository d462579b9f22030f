// SPDX-License-Identifier: GPL-2.0
/*
 * The container of an index: its header, its directory, and tables of records in
 * compressed blocks. It is read and not mapped, so a query keeps only what it uses.
 */
#include <fcntl.h>
#include <lzma.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "import/index-reader.h"

#define CHUNK (64 << 10)
#define MOST_RATIO 1032 /* that deflate can reach */
#define MOST_BLOCK (256 << 20)
#define RECENT_SHARED_BLOCKS 8

static bool read_at(int fd, void *buffer, size_t size, u64 offset)
{
	return pread(fd, buffer, size, (off_t)offset) == (ssize_t)size;
}

static bool inflate_block(int fd, const struct block *block, u8 *bytes)
{
	u8 *packed = xrealloc(NULL, block->packed_size);
	z_stream stream = { .next_in = packed,
			    .avail_in = block->packed_size,
			    .next_out = bytes,
			    .avail_out = block->size };
	bool is_whole = read_at(fd, packed, block->packed_size, block->offset) &&
			inflateInit2(&stream, -MAX_WBITS) == Z_OK &&
			inflate(&stream, Z_FINISH) == Z_STREAM_END && !stream.avail_out;

	inflateEnd(&stream);
	free(packed);
	return is_whole;
}

/* A block is the lengths of its records, then their bytes. */
static void unpack_block(int fd, const struct block *block, struct unpacked *out)
{
	struct cursor c;
	u64 end = 0;

	out->block = block;
	out->bytes = xrealloc(out->bytes, block->size);
	out->starts = xrealloc(out->starts, (block->record_count + 1) * sizeof(*out->starts));
	if (!inflate_block(fd, block, out->bytes))
		memset(out->bytes, 0, block->size);
	c = cursor_in((struct bytes){ out->bytes, block->size }, false);
	out->starts[0] = 0;
	for (size_t i = 1; i <= block->record_count; i++) {
		u64 length = cursor_uleb(&c);

		end += MIN(length, block->size - end);
		out->starts[i] = end;
	}
	for (size_t i = 0; i <= block->record_count; i++)
		out->starts[i] = MIN(out->starts[i] + (size_t)(c.at - out->bytes), block->size);
}

struct cursor index_record(struct index_part *part, enum index_table which, u64 number)
{
	struct table *table = &part->tables[which];
	const struct block *block;
	struct unpacked *slot;
	size_t at;

	if (number >= table->record_count)
		return cursor_in((struct bytes){ (const u8 *)"" }, false);
	at = lower_bound(table->blocks, table->block_count, first, number + 1) - 1;
	block = &table->blocks[at];
	slot = &table->recent[at % table->recent_count];
	if (slot->block != block)
		unpack_block(part->fd, block, slot);
	number -= block->first;
	return (struct cursor){ slot->bytes + slot->starts[number],
				slot->bytes + slot->starts[number + 1] };
}

void index_forget(struct index_part *part, enum index_table which)
{
	struct table *table = &part->tables[which];

	array_for_each(slot, table->recent, table->recent_count) {
		free(slot->bytes);
		free(slot->starts);
		*slot = (struct unpacked){};
	}
}

/* The directory, and the part of the file that its blocks have not used up yet. */
struct directory {
	struct index *index;
	struct cursor c;
	u64 offset, end;
};

static void read_table(struct directory *d, enum index_table which, struct table *table)
{
	bool is_shared = which >= TABLE_STRINGS && which < TABLE_NAMES;

	table->block_count = cursor_count(&d->c);
	table->blocks = arena_new(&d->index->arena, struct block, table->block_count);
	table->recent_count = is_shared ? RECENT_SHARED_BLOCKS : 1;
	table->recent = arena_new(&d->index->arena, struct unpacked, table->recent_count);
	array_for_each(block, table->blocks, table->block_count) {
		u64 records = cursor_uleb(&d->c), size = cursor_uleb(&d->c);
		u64 packed_size = cursor_uleb(&d->c);

		if (!records || records > size || size > MOST_BLOCK || packed_size > MOST_BLOCK ||
		    packed_size > d->end - d->offset || size > packed_size * MOST_RATIO) {
			d->c.failed = true;
			return;
		}
		*block = (struct block){ table->record_count, d->offset, records, size,
					 packed_size };
		table->record_count += records;
		d->offset += packed_size;
	}
}

static const char *read_text(struct directory *d)
{
	return arena_string(&d->index->arena, span_of(cursor_string(&d->c)));
}

static void read_part(struct directory *d, struct index_part *part, const char *path)
{
	struct target *target = &part->target;

	part->fd = d->index->fd;
	part->info.path = path;
	target->name = read_text(d);
	target->kind = *target->name ? TARGET_MODULE : TARGET_KERNEL;
	target->name = *target->name ? target->name : "kernel";
	snprintf(target->build_id, sizeof(target->build_id), "%s", cursor_string(&d->c));
	target->missing = read_text(d);
	target->missing = *target->missing ? target->missing : NULL;
	target->arch = arch_by_machine(cursor_uleb(&d->c));
	target->big_endian = cursor_u8(&d->c);
	d->c.failed |= !target->arch;
	for (int table = 0; table < TABLE_COUNT && !d->c.failed; table++)
		read_table(d, table, &part->tables[table]);
}

static bool read_directory(struct index *index, const char *path, u64 offset, u64 size)
{
	u8 *bytes = xrealloc(NULL, size);
	struct directory d = { index, cursor_in((struct bytes){ bytes, size }, false),
			       INDEX_HEADER_SIZE, offset };
	size_t count = read_at(index->fd, bytes, size, offset) ? cursor_count(&d.c) : 0;

	if (count > size / TABLE_COUNT)
		count = 0;
	path = arena_string(&index->arena, span_of(path));
	index->parts = arena_new(&index->arena, struct index_part, count);
	while (index->part_count < count && !d.c.failed)
		read_part(&d, &index->parts[index->part_count++], path);
	free(bytes);
	return count && !d.c.failed && !cursor_left(&d.c) && d.offset == d.end;
}

static bool has_checksum(int fd, u64 size, u64 wanted)
{
	u8 *chunk = xrealloc(NULL, CHUNK);
	u64 sum = 0, at = INDEX_HEADER_SIZE;

	for (; at < size && read_at(fd, chunk, MIN(size - at, CHUNK), at); at += CHUNK)
		sum = lzma_crc64(chunk, MIN(size - at, CHUNK), sum);
	free(chunk);
	return at >= size && sum == wanted;
}

/* Returns what is wrong with the file, or NULL. */
static const char *load(struct index *index, const char *path)
{
	u8 header[INDEX_HEADER_SIZE];
	struct cursor c = cursor_in((struct bytes){ header, sizeof(header) }, false);
	struct stat status;
	u64 version, directory;

	if (fstat(index->fd, &status) || !read_at(index->fd, header, sizeof(header), 0))
		return "is a damaged index: it is cut short";
	if (memcmp(cursor_bytes(&c, strlen(INDEX_MAGIC)).data, INDEX_MAGIC, strlen(INDEX_MAGIC)) !=
	    0)
		return "is not an index";
	version = cursor_number(&c, 8);
	directory = cursor_number(&c, 8);
	if (version != INDEX_VERSION)
		return "is an index from a later probectl, or damaged";
	if (directory >= (u64)status.st_size)
		return "is a damaged index: it is cut short";
	if (!has_checksum(index->fd, status.st_size, cursor_number(&c, 8)))
		return "is a damaged index: its checksum is wrong";
	if (directory < INDEX_HEADER_SIZE || status.st_size - directory > MOST_BLOCK ||
	    !read_directory(index, path, directory, status.st_size - directory))
		return "is a damaged index: its directory is wrong";
	return NULL;
}

bool index_is(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char magic[sizeof(INDEX_MAGIC)] = "";

	if (fd < 0)
		return false;
	read_at(fd, magic, strlen(INDEX_MAGIC), 0);
	close(fd);
	return !strcmp(magic, INDEX_MAGIC);
}

struct index *index_open(const char *path, struct refusal *why)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct index *index;
	const char *fault;

	if (fd < 0) {
		refusef(why, ERR_NO_FILE, NULL, "%s: %s", path, strerror(errno));
		return NULL;
	}
	index = xcalloc(1, sizeof(*index));
	index->fd = fd;
	fault = load(index, path);
	if (!fault)
		return index;
	refusef(why, ERR_BAD_FILE, NULL, "%s %s", path, fault);
	refusal_advise(why, "copy it again, or make it again with probectl index");
	index_close(index);
	return NULL;
}

void index_close(struct index *index)
{
	array_for_each(part, index->parts, index->part_count)
		index_release_part(part);
	close(index->fd);
	arena_free(&index->arena);
	free(index);
}
