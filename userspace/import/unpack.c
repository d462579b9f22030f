// SPDX-License-Identifier: GPL-2.0
#include "import/unpack.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "util/memory.h"

/* Twice the largest module there is, with its debug information. */
#define MOST_BYTES (1536U << 20)

struct output {
	u8 *data;
	size_t size, room;
};

static bool make_room(struct output *out)
{
	if (out->size < out->room)
		return true;
	out->room += out->room / 2 + 65536;
	if (out->room > MOST_BYTES)
		return false;
	out->data = xrealloc(out->data, out->room);
	return true;
}

static bool unpack_xz(struct bytes in, struct output *out)
{
	lzma_stream stream = { .next_in = in.data, .avail_in = in.size };
	lzma_ret status = lzma_stream_decoder(&stream, MOST_BYTES, 0);

	while (status == LZMA_OK && make_room(out)) {
		stream.next_out = out->data + out->size;
		stream.avail_out = out->room - out->size;
		status = lzma_code(&stream, LZMA_FINISH);
		out->size = stream.total_out;
	}
	lzma_end(&stream);
	return status == LZMA_STREAM_END;
}

static bool unpack_gzip(struct bytes in, struct output *out)
{
	z_stream stream = { .next_in = in.data, .avail_in = in.size };
	int status = inflateInit2(&stream, MAX_WBITS + 16);

	while (status == Z_OK && make_room(out)) {
		stream.next_out = out->data + out->size;
		stream.avail_out = out->room - out->size;
		status = inflate(&stream, Z_NO_FLUSH);
		out->size = stream.total_out;
	}
	inflateEnd(&stream);
	return status == Z_STREAM_END;
}

static bool unpack_zstd(struct bytes in, struct output *out)
{
	ZSTD_inBuffer from = { in.data, in.size };
	ZSTD_DStream *stream = ZSTD_createDStream();
	size_t wanted = 1;

	while (stream && wanted && !ZSTD_isError(wanted) && make_room(out)) {
		ZSTD_outBuffer to = { out->data, out->room, out->size };

		wanted = ZSTD_decompressStream(stream, &to, &from);
		out->size = to.pos;
		if (from.pos == from.size && to.pos < to.size)
			break;
	}
	ZSTD_freeDStream(stream);
	return !wanted;
}

static const struct format {
	const char *magic;
	bool (*unpack)(struct bytes in, struct output *out);
} formats[] = {
	{ "\3757zXZ", unpack_xz },
	{ "\x1f\x8b", unpack_gzip },
	{ "\x28\xb5\x2f\xfd", unpack_zstd },
};

static const struct format *format_of(struct bytes file)
{
	array_for_each(format, formats, ARRAY_SIZE(formats))
		if (file.size > strlen(format->magic) &&
		    !memcmp(file.data, format->magic, strlen(format->magic)))
			return format;
	return NULL;
}

bool is_packed(struct bytes file)
{
	return format_of(file);
}

struct bytes unpack(struct bytes file)
{
	const struct format *format = format_of(file);
	struct output out = {};

	if (format && format->unpack(file, &out))
		return (struct bytes){ out.data, out.size };
	free(out.data);
	return (struct bytes){};
}
