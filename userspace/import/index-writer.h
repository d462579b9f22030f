/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that write an index share. */
#ifndef PROBECTL_INDEX_WRITER_H
#define PROBECTL_INDEX_WRITER_H

#include "import/index-format.h"
#include "import/index.h"
#include "util/buffer.h"

struct draft_table {
	struct buffer bytes;
	VECTOR(size_t) ends; /* of its records */
	struct map known; /* of a table with no repeats: hash to record plus 1 */
};

struct draft_name {
	const char *text;
	u32 string;
	/* Its first definition of each kind, plus 1: a type, or a variable's unit. */
	u32 first[NAME_FUNCTION];
	struct number_list routine_units, file_units;
	u64 first_layout[2]; /* as a struct, and as a union */
};

struct draft_span {
	u64 start, end;
	u32 unit;
};

/* One target's tables, before they are packed. */
struct writer {
	struct target *target;
	struct arena arena;
	struct draft_table tables[TABLE_COUNT];
	struct map names; /* to draft_names */
	size_t symbol_count;
	VECTOR(struct draft_span) spans;
	struct map type_numbers; /* by key, for all units */
	VECTOR(struct bytes) types; /* by number, less 1 */
};

/* The types of one unit. */
struct unit_types {
	struct writer *w;
	struct arena arena;
	struct map by_id;
	VECTOR(struct type_node *) nodes;
};

/* index-pack.c */
void put_number(struct buffer *out, u64 value);
/* See cursor_reference(). */
void put_reference(struct buffer *out, u64 *fresh, u64 number);
void put_expression(struct buffer *out, struct bytes expression);
/* Ends the record that is being put in the table's bytes. */
void end_record(struct draft_table *table);
/* The same, unless the table has such a record already. Returns its number. */
u32 end_unique_record(struct draft_table *table);
struct draft_name *name_drafted(struct writer *w, const char *text);
/* 0 for NULL. */
u32 string_number(struct writer *w, const char *text);
u64 hash_more(u64 hash, u64 value);
/* Writes the table's blocks, frees it, and describes it in the directory. */
void pack_table(struct draft_table *table, size_t block_size, struct buffer *blocks,
		struct buffer *directory);

static inline void put_folded(struct buffer *out, s64 value)
{
	put_number(out, fold_sign(value));
}

/* index-write-type.c */
/* Add every type that the unit uses, then settle them, then ask for their numbers. */
void types_add(struct unit_types *types, type_id id);
void types_settle(struct unit_types *types);
u32 types_number(const struct unit_types *types, type_id id);
void types_free(struct unit_types *types);

/* index-write-unit.c */
void write_unit(struct writer *w, struct unit *unit);
/* The kernel's macros make tens of thousands of these, which nobody names. */
bool is_bookkeeping(const char *name);

/* index-write-scope.c */
/* A unit that is being written. */
struct unit_draft {
	struct writer *w;
	struct unit *unit;
	struct unit_types types;
	VECTOR(struct position) positions; /* sorted, once all have been added */
	u32 *file_numbers; /* for each of the unit's files, its place in the record */
	u32 file_count;
};

u32 position_number(const struct unit_draft *d, struct position at);
void write_scopes(struct unit_draft *d);

static inline struct buffer *column(const struct unit_draft *d, enum index_table table)
{
	return &d->w->tables[table].bytes;
}

#define unit_for_each_scope(scope, unit)                                 \
	array_for_each(root_, (unit)->functions, (unit)->function_count) \
		for (struct scope *scope = root_; scope; scope = scope_next(root_, scope))

#endif
