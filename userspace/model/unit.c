// SPDX-License-Identifier: GPL-2.0
#include "model/unit.h"

#include <limits.h>

static char *join(struct unit *unit, const char *folder, const char *name)
{
	if (!folder || !*folder || *name == '/')
		return path_clean(arena_string(&unit->arena, span_of(name)));
	return path_clean(arena_printf(&unit->arena, "%s/%s", folder, name));
}

const char *unit_full_path(struct unit *unit, unsigned int file)
{
	const struct source_file *source;

	if (file >= unit->file_count)
		return "?";
	source = &unit->files[file];
	return join(unit, unit->folder, join(unit, source->folder, source->name));
}

static const char *relative_to(const char *path, const char *folder)
{
	size_t len = folder ? strlen(folder) : 0;

	return len && !strncmp(path, folder, len) && path[len] == '/' ? path + len + 1 : NULL;
}

const char *unit_path(struct unit *unit, unsigned int file)
{
	struct source_file *source;
	const char *full;

	if (file >= unit->file_count)
		return "?";
	source = &unit->files[file];
	if (!source->path) {
		full = unit_full_path(unit, file);
		source->path = relative_to(full, unit->folder)	     ?:
				       relative_to(full, unit->root) ?:
								       full;
	}
	return source->path;
}

bool unit_same_file(struct unit *unit, unsigned int a, unsigned int b)
{
	if (a == b)
		return true;
	return a < unit->file_count && b < unit->file_count &&
	       !strcmp(path_base(unit->files[a].name), path_base(unit->files[b].name)) &&
	       !strcmp(unit_path(unit, a), unit_path(unit, b));
}

struct scope *unit_function_at(struct unit *unit, u64 address)
{
	array_for_each(function, unit->functions, unit->function_count)
		if (scope_contains(function, address))
			return function;
	return NULL;
}

size_t unit_row_from(struct unit *unit, u64 address)
{
	return lower_bound(unit->rows, unit->row_count, address, address);
}

struct row_span rows_in(struct unit *unit, const struct range *range)
{
	size_t first = unit_row_from(unit, range->start);
	size_t count = unit_row_from(unit, range->end) - first;

	return (struct row_span){ count ? unit->rows + first : NULL, count };
}

struct routine *unit_routine_of(struct unit *unit, unsigned int file, unsigned int line)
{
	struct routine *best = NULL;

	array_for_each(routine, unit->routines, unit->routine_count)
		if ((*routine)->line && (*routine)->line <= line &&
		    (!best || (*routine)->line > best->line) &&
		    unit_same_file(unit, (*routine)->file, file))
			best = *routine;
	return best;
}

unsigned int unit_routine_end(struct unit *unit, const struct routine *routine)
{
	unsigned int end = UINT_MAX;

	array_for_each(other, unit->routines, unit->routine_count)
		if ((*other)->line > routine->line && (*other)->line <= end &&
		    unit_same_file(unit, (*other)->file, routine->file))
			end = (*other)->line - 1;
	return end;
}

bool scope_contains(const struct scope *scope, u64 address)
{
	array_for_each(range, scope->ranges, scope->range_count)
		if (address >= range->start && address < range->end)
			return true;
	return false;
}

struct scope *scope_copy(struct scope *scope)
{
	while (scope && scope->kind == SCOPE_BLOCK)
		scope = scope->parent;
	return scope;
}

struct scope *scope_next(const struct scope *root, const struct scope *scope)
{
	if (scope->child)
		return scope->child;
	while (scope != root && !scope->sibling)
		scope = scope->parent;
	return scope == root ? NULL : scope->sibling;
}

const struct location *variable_location(const struct variable *variable, struct position at)
{
	array_for_each(location, variable->locations, variable->location_count)
		if (position_compare(location->start, at) <= 0 &&
		    position_compare(at, location->end) < 0)
			return location;
	return NULL;
}
