/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The flight recorder's memory, described in docs/recorder-format.md, and its
 * reader, which trusts none of it and also builds on a host.
 *
 * The region starts with two copies of a directory. One bank takes this boot's
 * records while another keeps the previous boot's. A bank is an area of notes,
 * which say what the records mean, and then a ring for each CPU.
 */
#ifndef PROBES_BOARD_BANK_H
#define PROBES_BOARD_BANK_H

#include "../record/record.h"
#include "../record/seal.h"

#define REGION_MAGIC "probesfr"
#define REGION_VERSION 1
#define DIRECTORY_COPIES 2
#define DIRECTORY_ROOM 512
#define BANKS_START ((size_t)DIRECTORY_COPIES * DIRECTORY_ROOM)
#define NOTE_ALIGN 16
#define BANK_MOST_CPUS 8192
#define BANK_RECORD_MOST 8192

/* Beside RAW_SCHEMA and RAW_SITE. */
enum {
	NOTE_MODULE = 8,
	NOTE_DIRECTORY
};

struct stored_id {
	u8 len; /* 0 if it is not known */
	u8 bytes[23];
};

struct bank {
	u64 seed;
	u32 offset; /* in the region */
	u32 notes_size;
	u32 ring_size;
	u32 cpus; /* 0 if there is no bank */
	u64 text_start;
	struct stored_id kernel;
	char boot_id[40];
	char release[72];
};

/* Every version starts as this one does, up to version. */
struct directory {
	struct raw_chunk chunk;
	char magic[8];
	u32 version;
	u32 closed; /* the module was unloaded */
	struct bank newest, previous;
};

enum module_part {
	PART_TEXT,
	PART_RODATA,
	PART_DATA,
	PART_INIT,
	MODULE_PARTS
};

struct module_note {
	struct raw_chunk chunk;
	u64 since, init_until, until; /* in the time of records */
	u64 starts[MODULE_PARTS];
	u32 sizes[MODULE_PARTS];
	struct stored_id id;
	char name[];
};

/* As much of a bank as there is. */
struct bank_view {
	const struct bank *bank;
	const char *memory;
	size_t size;
};

/* Reads one CPU's records, oldest first. */
struct ring_reader {
	const char *ring;
	u64 seed;
	size_t size, at, end;
	size_t newest_end; /* where the next record would go */
	u32 number; /* that the next record should have */
	bool started, wrapped;
};

static inline u64 bank_size(const struct bank *bank)
{
	return bank->notes_size + (u64)bank->cpus * bank->ring_size;
}

static inline u64 ring_seed(const struct bank *bank, unsigned int cpu)
{
	return bank->seed + ((u64)(cpu + 1) << 32);
}

/* From the first BANKS_START bytes. -ENOENT if there is none, -EPROTO if of another version. */
int directory_read(const void *region, struct directory *directory);
/* How much of the bank lies within a region of that size. */
size_t bank_size_within(const struct bank *bank, size_t region_size);
/* The next note of that kind from *at on, or NULL. *at starts as 0. */
const struct raw_chunk *bank_next_note(const struct bank_view *view, u32 kind, size_t *at);
void ring_reader_init(struct ring_reader *reader, const struct bank_view *view, unsigned int cpu);
/* NULL at the end. missing counts the damaged records just before this one. */
const struct raw_record *ring_reader_next(struct ring_reader *reader, u32 *missing);
/* The part of the module that held the address at that time, or MODULE_PARTS. */
enum module_part module_note_part(const struct module_note *note, u64 address, u64 time);

#endif
