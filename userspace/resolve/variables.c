// SPDX-License-Identifier: GPL-2.0
#include "resolve/variables.h"

#include "model/operation.h"

bool site_is_out_of_line(const struct site *site)
{
	return scope_copy(site->scope) == site->outer;
}

bool site_has_changed_parameters(const struct site *site)
{
	const char *name = site->symbol ? site->symbol->name : "";

	return strstr(name, ".isra") || strstr(name, ".constprop") ||
	       strstr(name, ".specialized") || symbol_is_fragment(name);
}

bool site_has_changed_result(const struct site *site)
{
	return site->symbol && strstr(site->symbol->name, ".isra") &&
	       (!site->outer || function_branches(site->unit, site->outer)->may_lack_result);
}

/* BTF has only a function's type. Its parameters are made variables, once. */
static bool prototype_of(struct debuginfo *info, const char *name, struct signature *out)
{
	static struct map made;
	const struct ctype *type;
	struct definition found;
	struct variable *parameters;

	if (!debuginfo_lookup(info, NULL, NAME_FUNCTION, name, &found))
		return false;
	type = type_bare(info, found.variable.type);
	parameters = map_get(&made, (uintptr_t)type);
	if (!parameters) {
		parameters = arena_new(&info->arena, struct variable, type->member_count);
		for (size_t i = 0; i < type->member_count; i++)
			parameters[i] = (struct variable){ type->members[i].name ?: "",
							   type->members[i].type,
							   .is_parameter = true };
		map_put(&made, (uintptr_t)type, parameters);
	}
	*out = (struct signature){ info, type->target, parameters, type->member_count };
	return type->kind == CTYPE_FUNCTION;
}

bool site_signature(struct target *target, const struct site *site, struct signature *out)
{
	struct scope *function = site->outer;

	if (!function)
		return site->symbol && target->info && !target->info->unit_count &&
		       prototype_of(target->info, site->function ?: site->symbol->name, out);
	scope_variables(site->unit, function);
	*out = (struct signature){ target->info, function->routine->result, function->variables };
	while (out->count < function->variable_count &&
	       function->variables[out->count].is_parameter)
		out->count++;
	return true;
}

/* An address is in an inlined call and in its callers alike; a line is in one. */
static bool is_address(const struct site *site)
{
	return site->at.view == VIEW_LAST && !site->is_call;
}

static struct scope *enclosing(const struct site *site, const struct scope *scope)
{
	return scope->kind == SCOPE_BLOCK || is_address(site) ? scope->parent : NULL;
}

static bool is_declared_yet(const struct site *site, const struct variable *variable)
{
	return variable->is_parameter || is_address(site) || variable->line <= site->line;
}

static bool is_listed(const struct visible_list *list, size_t from, const char *name)
{
	for (size_t i = from; i < list->count; i++)
		if (!strcmp(list->items[i].variable->name, name))
			return true;
	return false;
}

static void add_visible(const struct site *site, bool parameters, size_t from,
			struct visible_list *out)
{
	for (struct scope *scope = site->scope; scope; scope = enclosing(site, scope)) {
		scope_variables(site->unit, scope);
		array_for_each(variable, scope->variables, scope->variable_count)
			if (variable->is_parameter == parameters && *variable->name &&
			    !variable->is_external && is_declared_yet(site, variable) &&
			    !is_listed(out, from, variable->name) &&
			    site_local(NULL, site, span_of(variable->name)) == variable)
				vector_add(out, (struct visible){ variable, scope });
	}
}

void site_variables(struct target *target, const struct site *site, struct visible_list *out)
{
	struct signature signature;
	size_t from = out->count;

	add_visible(site, true, from, out);
	add_visible(site, false, from, out);
	if (!site->outer && site_signature(target, site, &signature))
		array_for_each(parameter, signature.parameters, signature.count)
			if (*parameter->name)
				vector_add(out, (struct visible){ parameter });
}

const struct variable *site_local(struct target *target, const struct site *site, struct span name)
{
	const struct variable *later = NULL;
	struct signature signature;

	for (struct scope *scope = site->scope; scope; scope = enclosing(site, scope)) {
		scope_variables(site->unit, scope);
		array_for_each(variable, scope->variables, scope->variable_count) {
			if (!span_is(name, variable->name))
				continue;
			if (is_declared_yet(site, variable))
				return variable;
			later = variable;
		}
	}
	if (!site->outer && site_signature(target, site, &signature))
		array_for_each(parameter, signature.parameters, signature.count)
			if (span_is(name, parameter->name))
				return parameter;
	return later;
}

/* A list says where it holds. A lone expression holds only inside its scope. */
static bool is_listed_at(const struct variable *variable, struct position at)
{
	const struct location *location = variable_location(variable, at);

	return location && location->end.address != ADDRESS_MAX;
}

/* The start of a statement can be outside the ranges of its own block. */
const struct variable *site_stray(const struct site *site, struct span name, bool is_live)
{
	struct scope *copy = scope_copy(site->scope);
	const struct variable *best = NULL;

	for (struct scope *scope = copy; scope; scope = scope_next(copy, scope)) {
		if (scope_copy(scope) != copy)
			continue;
		scope_variables(site->unit, scope);
		array_for_each(variable, scope->variables, scope->variable_count) {
			if (!span_is(name, variable->name) ||
			    (is_live && (!is_declared_yet(site, variable) ||
					 !is_listed_at(variable, site->at))))
				continue;
			if (!best ||
			    (is_declared_yet(site, variable) && variable->line > best->line))
				best = variable;
		}
	}
	return best;
}

bool variable_is_static(const struct variable *variable)
{
	return !variable->is_parameter && variable->location_count == 1 &&
	       variable->locations->end.address == ADDRESS_MAX &&
	       *variable->locations->expression.data == DW_OP_addr;
}

/* Such a slot or register is given its value by the prologue, or later. */
static bool is_home_in_frame(const struct arch *arch, const struct location *location)
{
	u8 code = *location->expression.data;

	if (location->end.address != ADDRESS_MAX)
		return false;
	/* An argument's register is no frame pointer: it has the address of the caller's copy. */
	return code == DW_OP_fbreg || (code >= DW_OP_breg0 && code <= DW_OP_breg31 &&
				       !memchr(arch->argument_registers, code - DW_OP_breg0,
					       arch->argument_register_count));
}

/* clang changes the parameters of a static function, and keeps its name. */
static bool follows_convention(const struct site *site)
{
	if (!site->is_entry || site_has_changed_parameters(site))
		return false;
	return !site->unit || !site->unit->is_optimized || site->unit->marks_statements ||
	       (site->symbol && site->symbol->is_global);
}

/* Slots from the frame address up are the caller's, and filled in already. */
static bool is_passed_on_stack(struct viewpoint *v, struct pieces pieces)
{
	struct term frame = location_frame(v);

	return pieces.count == 1 && pieces.items->kind == PIECE_MEMORY &&
	       pieces.items->term.kind == TERM_VALUE &&
	       !strcmp(pieces.items->term.text, frame.text) &&
	       sign_extend(pieces.items->term.offset - frame.offset, frame.size * 8) >= 0;
}

/* Before the prologue and after the epilogue, a slot is below the stack, where traps write. */
static bool is_below_stack(struct viewpoint *v, struct pieces pieces)
{
	const struct arch *arch = v->target->arch;
	struct term top = term_register(v, arch->stack_pointer);
	s64 red_zone = v->target->kind == TARGET_PROGRAM && arch == &arch_x86_64 ? 128 : 0;

	array_for_each(piece, pieces.items, pieces.count)
		if (piece->kind == PIECE_MEMORY && piece->term.kind == TERM_VALUE &&
		    top.kind == TERM_VALUE && !strcmp(piece->term.text, top.text) &&
		    sign_extend(piece->term.offset, top.size * 8) < -red_zone)
			return true;
	return false;
}

static bool has_any_piece(struct pieces pieces)
{
	array_for_each(piece, pieces.items, pieces.count)
		if (piece->kind == PIECE_BYTES || piece->term.kind != TERM_ABSENT)
			return true;
	return false;
}

static struct pieces by_convention(struct viewpoint *v, struct target *owner,
				   const struct variable *variable)
{
	struct signature signature;

	if (variable->is_parameter && follows_convention(v->site) &&
	    site_signature(owner, v->site, &signature))
		for (size_t i = 0; i < signature.count; i++)
			if (variable == &signature.parameters[i])
				return convention_parameter(v, &signature, i);
	return (struct pieces){};
}

struct pieces variable_pieces(struct viewpoint *v, struct target *owner,
			      const struct variable *variable)
{
	const struct site *site = v->site;
	const struct location *location = variable_location(variable, site->at);
	bool is_early = location && is_home_in_frame(owner->arch, location) &&
			(site->is_entry || (site->is_call && !variable->is_parameter));
	u64 size = type_size(owner->info, variable->type);
	struct pieces pieces = {}, passed = {};

	if (location)
		pieces = location_evaluate(v, owner, location->expression, size);
	if (is_below_stack(v, pieces))
		pieces = (struct pieces){};
	if (!is_early && pieces.count && has_any_piece(pieces) && pieces.items->bits >= size * 8)
		return pieces;
	/* DWARF may have only the pieces that the function uses. The caller passed them all. */
	if (site->is_call || !site->at.view || is_early)
		passed = by_convention(v, owner, variable);
	if (passed.count)
		return passed;
	if (!is_early ||
	    (site->is_entry && variable->is_parameter && is_passed_on_stack(v, pieces)))
		return pieces;
	return passed;
}

bool site_can_read(struct target *target, const struct site *site, const struct variable *variable)
{
	struct arena arena = {};
	struct viewpoint v = { &arena, target, site };
	bool can = variable->is_external || has_any_piece(variable_pieces(&v, target, variable));

	arena_free(&arena);
	return can;
}
