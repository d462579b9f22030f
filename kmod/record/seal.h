/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The word after each chunk in the flight recorder. It tells a whole chunk from
 * a torn one, from what an earlier boot left, and from traced bytes that look
 * like a chunk. Its low half numbers the chunk and its high half is a checksum.
 */
#ifndef PROBES_RECORD_SEAL_H
#define PROBES_RECORD_SEAL_H

#include "format.h"

#define SEAL_FACTOR 0x61c8864680b583ebULL

static __always_inline u64 seal_words(const struct raw_chunk *chunk, u64 seed, u32 number, u64 *to,
				      bool copy)
{
	const u64 *from = (const u64 *)chunk;
	u64 sum = (seed + number) * SEAL_FACTOR;
	size_t i, words = chunk->words;

	for (i = 0; i < words; i++) {
		u64 word = from[i];

		if (copy)
			to[i] = word;
		sum = ((sum << 29 | sum >> 35) ^ word) * SEAL_FACTOR;
	}
	return sum >> 32 << 32 | number;
}

/* Writes the chunk and then its seal. */
static __always_inline void seal_copy(u64 *to, const struct raw_chunk *chunk, u64 seed, u32 number)
{
	u64 *seal = to + chunk->words;

	*seal = seal_words(chunk, seed, number, to, true);
}

/* These two read the word after the chunk. */
static inline u32 seal_number(const struct raw_chunk *chunk)
{
	return (u32)((const u64 *)chunk)[chunk->words];
}

static inline bool seal_holds(const struct raw_chunk *chunk, u64 seed)
{
	return ((const u64 *)chunk)[chunk->words] ==
	       seal_words(chunk, seed, seal_number(chunk), NULL, false);
}

static inline size_t sealed_size(const struct raw_chunk *chunk)
{
	return raw_size(chunk) + RAW_WORD;
}

#endif
