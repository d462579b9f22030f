// SPDX-License-Identifier: GPL-2.0
#include "model/debuginfo.h"

#include "model/arch.h"

struct unit *debuginfo_unit(struct debuginfo *info, size_t number)
{
	struct unit *unit = map_get(&info->units, number);

	if (!unit) {
		unit = arena_new(&info->arena, struct unit, 1);
		unit->info = info;
		unit->number = number;
		map_put(&info->units, number, unit);
	}
	return unit;
}

struct unit *debuginfo_unit_at(struct debuginfo *info, u64 address)
{
	struct unit *unit = NULL;

	if (info && info->ops->unit_at)
		unit = info->ops->unit_at(info, address);
	if (unit)
		unit_load_functions(unit);
	return unit;
}

bool debuginfo_lookup(struct debuginfo *info, struct unit *unit, enum name_kind kind,
		      const char *name, struct definition *out)
{
	if (!info || !info->ops->lookup)
		return false;
	return (unit && info->ops->lookup(info, unit, kind, name, out)) ||
	       info->ops->lookup(info, NULL, kind, name, out);
}

void unit_load_lines(struct unit *unit)
{
	if (!unit->has_lines && unit->info->ops->load_lines)
		unit->info->ops->load_lines(unit);
	unit->has_lines = true;
}

void unit_load_loose_rows(struct unit *unit)
{
	unit_load_lines(unit);
	if (!unit->has_loose_rows && unit->info->ops->load_loose_rows)
		unit->info->ops->load_loose_rows(unit);
	unit->has_loose_rows = true;
}

void unit_load_functions(struct unit *unit)
{
	unit_load_lines(unit);
	if (!unit->has_functions && unit->info->ops->load_functions)
		unit->info->ops->load_functions(unit);
	unit->has_functions = true;
}

void unit_release(struct unit *unit)
{
	arena_free(&unit->arena);
	*unit = (struct unit){ .info = unit->info, .number = unit->number };
}

static struct scope *load_once(struct unit *unit, struct scope *scope, bool *loaded,
			       void (*load)(struct unit *, struct scope *))
{
	if (!*loaded && load)
		load(unit, scope);
	*loaded = true;
	return scope;
}

struct scope *function_children(struct unit *unit, struct scope *function)
{
	return load_once(unit, function, &function->has_children, unit->info->ops->load_children);
}

struct scope *function_branches(struct unit *unit, struct scope *function)
{
	return load_once(unit, function, &function->has_branches, unit->info->ops->load_branches);
}

struct scope *scope_variables(struct unit *unit, struct scope *scope)
{
	return load_once(unit, scope, &scope->has_variables, unit->info->ops->load_variables);
}

const struct branch *function_branch_from(struct unit *unit, struct scope *function, u64 address)
{
	size_t index;

	function_branches(unit, function);
	index = lower_bound(function->branches, function->branch_count, next, address);
	return index < function->branch_count ? &function->branches[index] : NULL;
}

bool function_falls_into(struct unit *unit, struct scope *function, u64 address)
{
	const struct branch *branch = function_branch_from(unit, function, address);

	array_for_each(range, function->ranges, function->range_count)
		if (range->start == address)
			return false;
	return !branch || branch->next != address || branch->flow == FLOW_BRANCH;
}

size_t function_jumps_to(struct unit *unit, struct scope *function, u64 address)
{
	size_t count = 0;

	function_branches(unit, function);
	array_for_each(branch, function->branches, function->branch_count)
		count += branch->target == address;
	return count;
}
