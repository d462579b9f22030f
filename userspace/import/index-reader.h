/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files that read an index share. The checksum has been verified, but a
 * file can still be made to lie: then they give wrong answers, and nothing worse.
 */
#ifndef PROBECTL_INDEX_READER_H
#define PROBECTL_INDEX_READER_H

#include "import/index-format.h"
#include "import/index.h"

struct block {
	u64 first; /* record */
	u64 offset;
	u32 record_count, size, packed_size;
};

struct unpacked {
	const struct block *block;
	u8 *bytes;
	u32 *starts; /* of each record, and the end of the last */
};

struct table {
	struct block *blocks;
	size_t block_count;
	u64 record_count;
	struct unpacked *recent;
	size_t recent_count;
};

/* A scope of the open unit. Positions are numbers in its list of them. */
struct flat_scope {
	u32 shape, depth;
	u32 first_range, range_count;
	u32 origin; /* its entry, or else where it starts */
	bool has_entry, may_lack_result;
	u32 counts, starts, lengths, expressions; /* offsets in those tables' records */
};

/* The unit that was last asked about, decoded as far as was needed. */
struct open_unit {
	u64 number;
	bool has_positions, has_scopes, has_variables;
	VECTOR(struct position) positions;
	VECTOR(struct shape) shapes;
	VECTOR(struct flat_scope) scopes;
	VECTOR(u32) bounds; /* of ranges: a start, then an end */
};

struct unit_span {
	u64 start, end;
	u64 unit;
};

/* A unit with only those of another's functions that one question is about. */
struct excerpt {
	u64 unit;
	const char *routine; /* they have its code; or, if it is NULL, */
	const char *file; /* they have rows of a file of this name */
};

/* The kernel, or one module. */
struct index_part {
	struct debuginfo info;
	struct target target;
	int fd;
	bool is_loaded;
	struct table tables[TABLE_COUNT];
	const char **strings; /* those that have been read, after the symbols' names */
	struct source_file *files; /* likewise */
	VECTOR(struct unit_span) spans;
	VECTOR(struct obstacle) obstacles;
	VECTOR(struct excerpt) excerpts;
	struct open_unit open;
};

struct index {
	int fd;
	struct arena arena;
	struct index_part *parts;
	size_t part_count;
};

static inline struct index_part *part_of(struct debuginfo *info)
{
	return (struct index_part *)info;
}

/* NULL if it is a whole unit. */
static inline const struct excerpt *excerpt_of(const struct unit *unit)
{
	size_t count = unit->info->unit_count;

	return unit->number < count ? NULL :
				      &part_of(unit->info)->excerpts.items[unit->number - count];
}

/* The number in the file of a unit, or of the one that it is an excerpt of. */
static inline u64 index_unit_number(const struct unit *unit)
{
	return excerpt_of(unit) ? excerpt_of(unit)->unit : unit->number;
}

static inline u64 cursor_folded(struct cursor *c)
{
	return unfold_sign(cursor_uleb(c));
}

/* A count of things that take at least a byte each. */
static inline size_t cursor_count(struct cursor *c)
{
	u64 count = cursor_uleb(c);

	return count <= cursor_left(c) ? count : 0;
}

/* Most references in a record are to the thing after the highest so far, *fresh. */
static inline u64 cursor_reference(struct cursor *c, u64 *fresh)
{
	u64 code = cursor_uleb(c), number = code ? code - 1 : *fresh;

	if (number >= *fresh)
		*fresh = number + 1;
	return number;
}

/* Not in the file: the position is that of the entry before. */
#define POSITION_IS_REPEAT (1 << POSITION_FLAG_BITS)

/* Moves to the next entry of TABLE_POSITIONS, and returns its flags. */
static inline unsigned int index_next_position(struct cursor *c, struct position *at)
{
	u64 code = cursor_uleb(c), step = code >> POSITION_FLAG_BITS;

	if (code & POSITION_IS_VIEW)
		at->view += step;
	else
		*at = (struct position){ at->address + (step ?: cursor_uleb(c)) };
	return code % POSITION_IS_REPEAT |
	       (code & POSITION_IS_VIEW && !step ? POSITION_IS_REPEAT : 0);
}

/* index-file.c */
/* Empty if there is none. It lasts until another block of that table is read. */
struct cursor index_record(struct index_part *part, enum index_table table, u64 number);

static inline struct cursor record_of(struct unit *unit, enum index_table table)
{
	return index_record(part_of(unit->info), table, index_unit_number(unit));
}

/* Frees the table's blocks. */
void index_forget(struct index_part *part, enum index_table table);

/* index.c */
/* 0 is NULL. */
const char *index_string(struct index_part *part, u64 number);
void index_release_part(struct index_part *part);

/* index-name.c */
bool index_lookup(struct debuginfo *info, struct unit *unit, enum name_kind kind, const char *name,
		  struct definition *out);
void index_each_definition(struct unit *unit, definition_visitor *visit, void *context);
void index_units_of_routine(struct debuginfo *info, const char *glob, struct unit_list *out);
void index_units_of_file(struct debuginfo *info, const char *base, struct unit_list *out);
void index_each_routine_name(struct debuginfo *info, name_visitor *visit, void *context);
void index_each_file_name(struct debuginfo *info, name_visitor *visit, void *context);

/* index-scope.c */
struct open_unit *index_open_positions(struct unit *unit);
struct open_unit *index_open_scopes(struct unit *unit);
struct position index_position(const struct open_unit *open, u64 number);
/* With no children. Its handle is its number in the open unit. */
struct scope index_scope(struct unit *unit, size_t number, struct arena *for_ranges);
void index_load_children(struct unit *unit, struct scope *function);
void index_load_variables(struct unit *unit, struct scope *scope);
bool index_may_inline(struct unit *unit, const struct scope *function,
		      const struct routine *routine);
struct bytes index_expression(struct cursor *c);

/* index-unit.c */
void index_load_lines(struct unit *unit);
void index_load_loose_rows(struct unit *unit);
void index_load_functions(struct unit *unit);
void index_load_branches(struct unit *unit, struct scope *function);
bool index_hoist_at(struct unit *unit, struct scope *function, struct position at,
		    struct hoist *out);
bool index_frame_rule(struct unit *unit, u64 address, struct frame_rule *out);

#endif
