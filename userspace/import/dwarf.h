/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The DWARF importer. libdw reads entries and ranges. Line programs
 * and location lists are read here, as libdw does not give their views.
 */
#ifndef PROBECTL_DWARF_H
#define PROBECTL_DWARF_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "import/elf-file.h"
#include "util/buffer.h"

/* NULL if the file's DWARF cannot be read. */
struct debuginfo *dwarf_import(struct target *target, struct elf_file *file, struct elf_file *code);

/* What follows is shared by the importer's own files. */

/* Deeper entries than this are taken for damage, and not followed. */
#define DIE_MOST_DEPTH 200
/* Entries that take less room than this are simply all read. */
#define DWARF_SMALL (16 << 20)

struct unit_range {
	struct range range;
	u32 unit;
};

struct dwarf {
	struct debuginfo info;
	struct target *target;
	struct elf_file *file, *code;
	Dwarf *handle;
	struct bytes entries, lines, strings, line_strings, string_offsets;
	struct bytes addresses, old_locations, locations;
	VECTOR(Dwarf_Die) roots; /* by unit number; use unit_root() */
	Dwarf_CU *last_unit;
	bool has_all_roots;
	const u8 *last_read;
	/* Code may refer to functions of other units, as after LTO or dwz. */
	bool is_entangled;

	/* Each is built when it is first needed. */
	VECTOR(struct unit_range) ranges;
	bool has_ranges, has_all_ranges;
	struct frames *frames;
	/* By unit, if a search has passed it: no function comes before this entry. */
	struct map first_subprograms;
	struct map definitions, program_units;
	struct map routine_units, file_units; /* names to number_lists */
	unsigned int routine_searches, file_searches;
	bool has_templates;
};

static inline struct dwarf *dwarf_of(struct debuginfo *info)
{
	return (struct dwarf *)info;
}

#define die_for_each_child(child, parent) \
	for (int end_ = dwarf_child(parent, child); !end_; end_ = dwarf_siblingof(child, child))

/* dwarf.c */
/* The first call finds them all, which is a third of a short query. */
size_t dwarf_unit_count(struct dwarf *dw);
/* A unit's root entry. Memory that other units took up is given back. */
Dwarf_Die *unit_root(struct dwarf *dw, size_t number);
/* The unit whose entries hold this byte. */
size_t unit_number_at(struct dwarf *dw, const u8 *byte);
bool is_code_address(struct dwarf *dw, u64 address);
/* Notes under name, in a map of number_lists, that a unit has it. */
void note_unit(struct dwarf *dw, struct map *map, const char *name, u32 unit);
void add_noted_units(struct dwarf *dw, const struct number_list *noted, struct unit_list *out);
/* These follow abstract origins and specifications. */
u64 die_number(Dwarf_Die *die, unsigned int attribute, u64 otherwise);
type_id die_type(Dwarf_Die *die);
/* The entry that an attribute of die itself refers to; out may be die. */
bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *out);
/* The end of the chain of abstract origins. */
Dwarf_Die die_origin(Dwarf_Die *die);

static inline u64 die_handle(const Dwarf_Die *die)
{
	return (uintptr_t)die->addr;
}

bool die_from_handle(struct dwarf *dw, u64 handle, Dwarf_Die *out);

/* dwarf-line.c */
bool dwarf_line_at(struct unit *unit, u64 address, struct row *out);
void dwarf_load_lines(struct unit *unit);
void dwarf_load_loose_rows(struct unit *unit);
void dwarf_units_of_file(struct debuginfo *info, const char *base, struct unit_list *out);
void dwarf_each_file_name(struct debuginfo *info, name_visitor *visit, void *context);

/* dwarf-scope.c */
void dwarf_load_functions(struct unit *unit);
void dwarf_load_children(struct unit *unit, struct scope *function);
bool dwarf_may_inline(struct unit *unit, const struct scope *function,
		      const struct routine *routine);

/* dwarf-variable.c */
void dwarf_load_variables(struct unit *unit, struct scope *scope);
struct variable dwarf_variable(struct dwarf *dw, struct arena *arena, Dwarf_Die *die);

/* dwarf-type.c */
bool dwarf_type(struct debuginfo *info, type_id id, struct ctype *out);
/* A DW_AT_const_value that is a number, sign-extended if its form is. */
bool attribute_constant(Dwarf_Attribute *attribute, u64 *out);

/* dwarf-name.c */
bool dwarf_lookup(struct debuginfo *info, struct unit *unit, enum name_kind kind, const char *name,
		  struct definition *out);
void dwarf_each_definition(struct unit *unit, definition_visitor *visit, void *context);
void dwarf_units_of_routine(struct debuginfo *info, const char *glob, struct unit_list *out);
void dwarf_each_routine_name(struct debuginfo *info, name_visitor *visit, void *context);

/* dwarf-search.c */
/* Whether any four of the bytes are this number. */
bool bytes_have_offset(struct bytes bytes, u32 offset, bool big_endian);
/* Returns true to end the search. */
typedef bool mention_visitor(void *context, size_t unit, Dwarf_Die *top);
/*
 * Offers, in order, each top-level entry that has the name in it or below it,
 * and perhaps some others. False if this file or name cannot be searched for.
 */
bool dwarf_search(struct dwarf *dw, const char *glob, mention_visitor *visit, void *context);

#endif
