// SPDX-License-Identifier: GPL-2.0
/*
 * Works on a region that was saved from a guest.
 *   tool print FILE    its records
 *   tool damage FILE   flips, tears and cuts it everywhere: no record may change or appear
 *   tool shrink FILE   the same chunks in the least room, for the fuzzer
 */
#include <stdlib.h>

#include "reader.h"

static char region[1 << 20] __attribute__((__aligned__(RAW_WORD)));
static size_t size;

static char *printed(size_t len)
{
	char *copy = memcpy(malloc(len), region, len), *text;
	size_t text_len;
	FILE *out = open_memstream(&text, &text_len);

	print_region(out, copy, len);
	fclose(out);
	free(copy);
	return text;
}

/* A lost module note leaves an address as a number, so the comparison stops short of one. */
static bool is_part_of(char *damaged, const char *whole, size_t *records)
{
	for (char *line = strtok(damaged, "\n"); line; line = strtok(NULL, "\n")) {
		if (!strncmp(line, "lost ", 5) || !strcmp(line, "unnamed"))
			continue;
		*(strstr(line, "0xffff") ?: strchr(line, '\0')) = '\0';
		whole = strstr(whole, line);
		if (!whole)
			return false;
		whole += strlen(line);
		*records += !!strstr(line, ": (");
	}
	return true;
}

static size_t survivors(const char *whole, size_t len, const char *damage, size_t at)
{
	char *text = printed(len);
	size_t records = 0;

	if (!is_part_of(text, whole, &records)) {
		printf("%s at %zu gives a line that was never recorded\n", damage, at);
		exit(1);
	}
	free(text);
	return records;
}

static void damage(void)
{
	char *whole = printed(size);
	size_t all = survivors(whole, size, "nothing", 0), harmful = 0, fatal = 0;

	for (size_t at = 0; at < size; at += RAW_WORD) {
		u64 *word = (u64 *)(region + at), was = *word;
		size_t left;

		if (!was)
			continue;
		*word = was ^ 1ULL << (at / RAW_WORD * 7 % 64);
		left = survivors(whole, size, "a flipped bit", at);
		harmful += left < all;
		fatal += !left;
		*word = 0;
		survivors(whole, size, "a lost write", at);
		*word = was;
		survivors(whole, at, "a cut", at);
	}
	printf("records=%zu harmful=%zu fatal=%zu\n", all, harmful, fatal);
	free(whole);
}

static void shrink(void)
{
	enum {
		NOTES = 1536,
		RING = 512
	};
	static const u32 kinds[] = { RAW_SCHEMA, RAW_SITE, NOTE_MODULE };
	static u64 small[(BANKS_START + NOTES + 2 * RING) / RAW_WORD];
	char *bank = (char *)small + BANKS_START;
	struct directory directory;
	struct bank_view view = { &directory.newest };
	const struct raw_chunk *chunk;
	size_t used = 0;

	if (directory_read(region, &directory))
		exit(1);
	view.memory = region + view.bank->offset;
	view.size = bank_size_within(view.bank, size);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		for (size_t at = 0; (chunk = bank_next_note(&view, kinds[i], &at));) {
			if (used + sealed_size(chunk) > NOTES)
				continue;
			memcpy(bank + used, chunk, sealed_size(chunk));
			used += (sealed_size(chunk) + NOTE_ALIGN - 1) / NOTE_ALIGN * NOTE_ALIGN;
		}
	}
	for (size_t cpu = 0; cpu < 2; cpu++)
		memcpy(bank + NOTES + cpu * RING,
		       view.memory + view.bank->notes_size + cpu * view.bank->ring_size, RING);
	directory.newest.offset = BANKS_START;
	directory.newest.notes_size = NOTES;
	directory.newest.ring_size = RING;
	seal_copy(small, &directory.chunk, 0, 0);
	fwrite(small, sizeof(small), 1, stdout);
}

int main(int argc, char **argv)
{
	FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;

	if (!file)
		return 2;
	size = fread(region, 1, sizeof(region), file);
	fclose(file);
	if (!strcmp(argv[1], "damage"))
		damage();
	else if (!strcmp(argv[1], "shrink"))
		shrink();
	else
		return !!print_region(stdout, region, size);
	return 0;
}
