/* SPDX-License-Identifier: GPL-2.0 */
/* What the index's writer and reader agree on. docs/index.md describes it. */
#ifndef PROBECTL_INDEX_FORMAT_H
#define PROBECTL_INDEX_FORMAT_H

#include "model/target.h"

#define INDEX_MAGIC "PROBEIDX"
#define INDEX_VERSION 1
/* The magic, the version, the offset of the directory, and a checksum of the rest. */
#define INDEX_HEADER_SIZE 32

/* The flags of a segment. */
#define SEGMENT_IS_CODE 1
#define SEGMENT_HAS_NAME 2

/* Like values compress best together, so each field has a table of its own. */
enum index_table {
	/* One record. */
	TABLE_SEGMENTS,
	TABLE_SYMBOL_NAMES,
	TABLE_SYMBOLS,
	TABLE_OBSTACLES,
	TABLE_CODE_MARKS,
	TABLE_UNIT_RANGES,
	/* A record for each of these things, once however many units have it. */
	TABLE_STRINGS,
	TABLE_FILES,
	TABLE_TYPES,
	TABLE_ROUTINES,
	TABLE_DECLARATIONS,
	/* A record for each bucket of a hash table. */
	TABLE_NAMES,
	/* A record for each unit. */
	TABLE_UNIT_FILES,
	TABLE_UNIT_ROUTINES,
	TABLE_DEFINITIONS,
	TABLE_POSITIONS,
	TABLE_ROW_FILES,
	TABLE_ROW_LINES,
	TABLE_LOOSE_STEPS,
	TABLE_LOOSE_FILES,
	TABLE_LOOSE_LINES,
	TABLE_SHAPES,
	TABLE_SHAPE_LINES,
	TABLE_SHAPE_VARIABLES,
	TABLE_SHAPE_FIRST_LINES,
	TABLE_SCOPE_SHAPES,
	TABLE_SCOPE_FLAGS,
	TABLE_RANGE_STARTS,
	TABLE_RANGE_LENGTHS,
	TABLE_ENTRIES,
	TABLE_LOCATION_COUNTS,
	TABLE_LOCATION_STARTS,
	TABLE_LOCATION_LENGTHS,
	TABLE_EXPRESSIONS,
	TABLE_BRANCHES,
	TABLE_BRANCH_TARGETS,
	TABLE_LEAD_INS,
	TABLE_FRAME_STEPS,
	TABLE_FRAME_RULES,
	TABLE_HOISTS,
	TABLE_COUNT
};

/* In TABLE_NAMES, after the kinds of enum name_kind that are definitions. */
enum {
	NAME_OF_ROUTINE = NAME_FUNCTION,
	NAME_OF_FILE,
	NAME_KINDS
};

/* In TABLE_POSITIONS. The bits above these say how far it is from the one before. */
enum {
	POSITION_HAS_ROW = 1,
	POSITION_CHANGES_FILE = 2,
	POSITION_IS_VIEW = 4, /* of the same address; else it is view 0 of a later one */
	POSITION_FLAG_BITS = 3
};

/* In TABLE_SCOPE_FLAGS. The bits above these count the scopes that have ended. */
enum {
	SCOPE_HAS_ENTRY = 1,
	SCOPE_LIKE_PARENT = 2, /* its ranges are the same */
	SCOPE_MAY_LACK_RESULT = 2, /* a function has no parent */
	SCOPE_ONE_RANGE = 4,
	SCOPE_FLAG_BITS = 3
};

/* An expression that is one operation from this up is stored with no length. */
#define EXPRESSION_ALONE 0x30

/* What many scopes of a unit have in common. */
struct shape {
	u32 kind;
	u32 routine; /* its number in the unit */
	u32 call_file, call_line;
	u32 declarations; /* its record plus 1, or 0 */
	u32 first_line; /* of those: a macro declares the same on many lines */
};

/* Signed numbers are stored with the sign in the lowest bit. */
static inline u64 fold_sign(s64 value)
{
	return (u64)value << 1 ^ (u64)(value >> 63);
}

static inline u64 unfold_sign(u64 value)
{
	return value >> 1 ^ -(value & 1);
}

/* FNV-1a. It is part of the format, so it is not that of util/map.h. */
static inline u32 index_hash(const char *name)
{
	u32 hash = 0x811c9dc5;

	for (; *name; name++)
		hash = (hash ^ (u8)*name) * 0x01000193;
	return hash;
}

#endif
