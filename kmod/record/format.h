/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The raw trace format, described in docs/raw-format.md. Users store it, and
 * the rings and the flight recorder hold the same records.
 */
#ifndef PROBES_RECORD_FORMAT_H
#define PROBES_RECORD_FORMAT_H

#include "../spec/port.h"

#define RAW_MAGIC "probes\r\n"
#define RAW_VERSION 1
#define RAW_WORD 8

enum raw_kind {
	RAW_HEADER = 1,
	RAW_SCHEMA,
	RAW_SITE,
	RAW_SYMBOL,
	RAW_LOST,
	RAW_LOSS_REPORT,
	RAW_FIRST_SITE = 16, /* from here on a record, made at that site */
};

/* Starts every chunk. */
struct raw_chunk {
	u16 words; /* the whole chunk's length */
	u16 cpu;
	u32 kind;
};

struct raw_header {
	struct raw_chunk chunk;
	char magic[8];
	u32 version;
	u32 pointer_size;
};

enum field_format {
	FIELD_UNSIGNED,
	FIELD_SIGNED,
	FIELD_HEX,
	FIELD_CHAR,
	FIELD_POINTER,
	FIELD_ENUM,
	FIELD_ERRNO,
	FIELD_IPV4,
	FIELD_SYMBOL,
	FIELD_SYMBOL_TEXT,
	/* The slot of these says where their bytes are. */
	FIELD_TEXT,
	FIELD_IPV6,
	FIELD_MAC,
	FIELD_BYTES,
	FIELD_STACK,
	FIELD_USER_STACK,
	/* These have no slot. The fields between them are members. */
	FIELD_OPEN,
	FIELD_CLOSE,
	FIELD_FORMATS
};

#define FIELD_IS_SIGNED 1
#define FIELD_IS_BIG_ENDIAN 2
#define FIELD_IS_ARRAY 4 /* the slot says where the numbers are */

/* name and enumerators are offsets of terminated strings in the schema. */
struct raw_field {
	u32 name;
	u32 enumerators;
	u16 slot;
	u8 name_len;
	u8 format;
	u8 size;
	u8 flags;
	u16 unused;
};

#define SCHEMA_IS_RETURN 1 /* slot 0 is the return address */
#define SCHEMA_IS_USER 2

struct raw_schema {
	struct raw_chunk chunk;
	u32 id;
	u32 group, event; /* offsets of strings */
	u16 field_count;
	u16 slot_count;
	u32 flags;
	u32 unused;
	struct raw_field fields[];
};

struct raw_site {
	struct raw_chunk chunk;
	u32 id;
	u32 schema;
	char text[]; /* the place and then SRC:LINE, each terminated */
};

struct raw_symbol {
	struct raw_chunk chunk;
	u64 address;
	char text[];
};

struct raw_lost {
	struct raw_chunk chunk;
	u64 count;
};

/* Hits that are in no record or table, or sites that take none. */
struct raw_loss_report {
	struct raw_chunk chunk;
	u64 count;
	char text[]; /* the cause, GROUP/EVENT or nothing, and the reason, each terminated */
};

#define CONTEXT_PREEMPT 0x000000ff
#define CONTEXT_SOFTIRQ 0x00000100
#define CONTEXT_BH_OFF 0x0000fe00
#define CONTEXT_HARDIRQ 0x000f0000
#define CONTEXT_NMI 0x00f00000
#define CONTEXT_IRQS_OFF 0x01000000
#define CONTEXT_MARKED 0x80000000U /* it ends in a mark for each slot */

enum slot_mark {
	MARK_NONE,
	MARK_FAULT,
	MARK_ABSENT
};

struct raw_record {
	struct raw_chunk chunk;
	u64 time;
	u32 tid;
	u32 context;
	char comm[16];
	u64 slots[];
};

/* A slot that says where bytes are, counted from the record's start. */
#define SLOT_OFFSET(slot) ((u16)(slot))
#define SLOT_LENGTH(slot) ((u16)((slot) >> 16))
#define SLOT_CUT (1ULL << 32) /* there was more */

/* The low bits of a slot, as a whole number. */
static inline u64 extend(u64 number, unsigned int bits, bool is_signed)
{
	number <<= 64 - bits;
	return is_signed ? (u64)((s64)number >> (64 - bits)) : number >> (64 - bits);
}

static inline size_t raw_padded(size_t bytes)
{
	return (bytes + RAW_WORD - 1) & ~(size_t)(RAW_WORD - 1);
}

static inline size_t raw_size(const struct raw_chunk *chunk)
{
	return (size_t)chunk->words * RAW_WORD;
}

static inline const char *schema_string(const struct raw_schema *schema, u32 offset)
{
	return (const char *)schema + offset;
}

static inline const char *site_source(const struct raw_site *site)
{
	return site->text + strlen(site->text) + 1;
}

static inline bool field_has_slot(const struct raw_field *field)
{
	return field->format < FIELD_OPEN;
}

static inline bool field_has_bytes(const struct raw_field *field)
{
	return field->format >= FIELD_TEXT || (field->flags & FIELD_IS_ARRAY);
}

static inline bool field_has_symbols(const struct raw_field *field)
{
	return field->format == FIELD_SYMBOL || field->format == FIELD_SYMBOL_TEXT ||
	       field->format == FIELD_STACK;
}

static inline bool field_is_stack(const struct raw_field *field)
{
	return field->format == FIELD_STACK || field->format == FIELD_USER_STACK;
}

#endif
