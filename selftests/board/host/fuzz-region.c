// SPDX-License-Identifier: GPL-2.0
/* Mutated regions, as they are and with their seals mended so that the damage is believed. */
#include <stdlib.h>

#include "reader.h"

static void reseal(char *area, size_t size, u64 seed)
{
	for (size_t at = 0; at + sizeof(struct raw_chunk) <= size;) {
		struct raw_chunk *chunk = (void *)(area + at);

		if (chunk->words && !chunk->cpu && sealed_size(chunk) <= size - at) {
			seal_copy((u64 *)chunk, chunk, seed, seal_number(chunk));
			at += raw_size(chunk);
		}
		at += RAW_WORD;
	}
}

static void reseal_region(char *region, size_t size)
{
	struct directory directory;
	const struct bank *bank = &directory.newest;
	size_t at, end, area;

	reseal(region, BANKS_START, 0);
	if (directory_read(region, &directory))
		return;
	at = bank->offset;
	end = at + bank_size_within(bank, size);
	for (unsigned int i = 0; i <= bank->cpus && at < end; i++, at += area) {
		area = i ? bank->ring_size : bank->notes_size;
		reseal(region + at, area < end - at ? area : end - at,
		       i ? ring_seed(bank, i - 1) : bank->seed);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static FILE *nowhere;
	char *region;

	if (size < BANKS_START)
		return 0;
	nowhere = nowhere ?: fopen("/dev/null", "w");
	region = memcpy(malloc(size), data, size);
	print_region(nowhere, region, size);
	reseal_region(region, size);
	print_region(nowhere, region, size);
	free(region);
	return 0;
}
