/* SPDX-License-Identifier: GPL-2.0 */
/* The one interface behind which DWARF, an index and BTF sit. */
#ifndef PROBECTL_DEBUGINFO_H
#define PROBECTL_DEBUGINFO_H

#include "model/unit.h"
#include "util/map.h"

enum name_kind {
	NAME_VARIABLE,
	NAME_ENUMERATOR,
	NAME_STRUCT,
	NAME_UNION,
	NAME_ENUM,
	NAME_TYPEDEF, /* base types too */
	NAME_FUNCTION, /* only asked of an importer that has no units */
};

/* What a name at file scope stands for. */
struct definition {
	enum name_kind kind;
	/* All kinds have a name and type: for an enumerator, its enum. */
	struct variable variable;
	u64 value; /* of an enumerator */
};

/* The canonical frame address is a register plus an offset, up to end. */
struct frame_rule {
	unsigned int reg;
	s64 offset;
	u64 end;
};

struct unit_list {
	struct unit **items;
	size_t count, room;
};

typedef void name_visitor(void *context, const char *name);
typedef void definition_visitor(void *context, const struct definition *found);

/* Any but type may be NULL. BTF has only type and lookup. */
struct debuginfo_ops {
	void (*count_units)(struct debuginfo *info);
	/* Allocates from info->arena. False if there is no such type. */
	bool (*type)(struct debuginfo *info, type_id id, struct ctype *out);
	/* In that unit alone; with none, the first definition in any. */
	bool (*lookup)(struct debuginfo *info, struct unit *unit, enum name_kind kind,
		       const char *name, struct definition *out);
	/* All that lookup finds in the unit. */
	void (*each_definition)(struct unit *unit, definition_visitor *visit, void *context);

	/*
	 * These add units in order of number, and may add some in vain. The
	 * first: units with code of a routine that matches, inlined or not.
	 */
	void (*units_of_routine)(struct debuginfo *info, const char *glob, struct unit_list *out);
	/* Units with statements of a file of this name, which has no folder. */
	void (*units_of_file)(struct debuginfo *info, const char *base, struct unit_list *out);
	struct unit *(*unit_at)(struct debuginfo *info, u64 address);
	/* For suggestions. Names may repeat, and some may be of other things. */
	void (*each_routine_name)(struct debuginfo *info, name_visitor *visit, void *context);
	void (*each_file_name)(struct debuginfo *info, name_visitor *visit, void *context);

	/*
	 * Each is called at most once, unless the unit is released. An importer
	 * may load more than is asked, and set the has_* flags itself.
	 */
	void (*load_lines)(struct unit *unit);
	void (*load_loose_rows)(struct unit *unit);
	void (*load_functions)(struct unit *unit);
	void (*load_children)(struct unit *unit, struct scope *function);
	void (*load_variables)(struct unit *unit, struct scope *scope);
	void (*load_branches)(struct unit *unit, struct scope *function);
	/* False only if the function surely has no inlined copy of routine. */
	bool (*may_inline)(struct unit *unit, const struct scope *function,
			   const struct routine *routine);
	/* The line that an instruction is of, whether or not a statement starts there. */
	bool (*line_at)(struct unit *unit, u64 address, struct row *out);
	/* False if the statement at that position is where it belongs. */
	bool (*hoist_at)(struct unit *unit, struct scope *function, struct position at,
			 struct hoist *out);
	bool (*frame_rule)(struct unit *unit, u64 address, struct frame_rule *out);
};

/* An importer embeds this in its own state. */
struct debuginfo {
	const struct debuginfo_ops *ops;
	const char *format; /* "DWARF", "index" or "BTF" */
	const char *path;
	size_t unit_count; /* 0 only if it has none, but exact only after count_units */
	struct arena arena;
	struct map types, units;
};

/* number is below unit_count. Nothing of the unit is loaded yet. */
struct unit *debuginfo_unit(struct debuginfo *info, size_t number);
/* With its lines and functions loaded, or NULL. */
struct unit *debuginfo_unit_at(struct debuginfo *info, u64 address);
/* In the unit, if there is one, and then anywhere. */
bool debuginfo_lookup(struct debuginfo *info, struct unit *unit, enum name_kind kind,
		      const char *name, struct definition *out);

void unit_load_lines(struct unit *unit);
/* These load the lines too. */
void unit_load_loose_rows(struct unit *unit);
void unit_load_functions(struct unit *unit);
/* Frees all that was loaded. It can be loaded again. */
void unit_release(struct unit *unit);
/* Each loads that part of the scope, and returns the scope. */
struct scope *function_children(struct unit *unit, struct scope *function);
struct scope *function_branches(struct unit *unit, struct scope *function);
struct scope *scope_variables(struct unit *unit, struct scope *scope);
/* The first branch that ends at or after the address, or NULL. */
const struct branch *function_branch_from(struct unit *unit, struct scope *function, u64 address);
/* Whether the instruction before the address can go on to it. */
bool function_falls_into(struct unit *unit, struct scope *function, u64 address);
/* How many branches of the function lead to the address. */
size_t function_jumps_to(struct unit *unit, struct scope *function, u64 address);

#endif
