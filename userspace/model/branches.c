// SPDX-License-Identifier: GPL-2.0
/* A function's branches, and what else only its decoded code can tell. */
#include "model/target.h"

struct findings {
	VECTOR(struct branch) branches;
	VECTOR(struct lead_in) lead_ins; /* at first, every plain instruction */
	struct map wanted; /* the addresses whose lead-ins are kept */
};

/* The kernel turns jump labels on and off, and faults go to their fixups. */
static void apply_obstacles(const struct target *target, u64 address, struct instruction *in,
			    struct findings *out)
{
	vector_for_each(obstacle, &target->obstacles) {
		if (obstacle->address != address)
			continue;
		in->is_plain = false;
		map_put(&out->wanted, address, out);
		if (obstacle->target) {
			in->flow = FLOW_BRANCH;
			in->target = obstacle->target;
		}
	}
}

static struct branch branch_of(const struct target *target, const struct scope *function,
			       u64 address, const struct instruction *in)
{
	struct branch branch = { address + in->size, in->target, in->flow };
	const struct segment *there;

	if (scope_contains(function, in->target))
		return branch;
	branch.target = 0;
	/* Code that an asm statement put in another section jumps back. */
	there = in->target ? target_segment(target, in->target) : NULL;
	if (in->flow == FLOW_JUMP && there && there != target_segment(target, address))
		branch.flow = FLOW_INDIRECT;
	return branch;
}

static void sweep(struct target *target, const struct scope *function, struct range range,
		  struct findings *out)
{
	const struct symbol *symbol = NULL;
	unsigned int guarded = 0;
	struct instruction in;

	if (target->arch == &arch_arm)
		symbol = symbols_code_at(&target->symbols, range.start);
	target_obstacles(target, range);
	for (u64 address = range.start; address < range.end; address += in.size) {
		if (!target_bytes(target, address).size)
			return;
		if (!target_decode(target, address, symbol && symbol->is_thumb, &in))
			in = (struct instruction){ target->arch->alignment };
		if (guarded && in.flow != FLOW_NEXT)
			in.flow = FLOW_BRANCH;
		in.is_plain &= !guarded;
		guarded = guarded ? guarded - 1 : in.guards;
		apply_obstacles(target, address, &in, out);
		if (in.is_plain)
			vector_add(&out->lead_ins, (struct lead_in){ address + in.size, in.writes,
								     in.size, in.copy_of });
		if (in.flow == FLOW_NEXT)
			continue;
		vector_add(&out->branches, branch_of(target, function, address, &in));
		if (in.target <= address)
			map_put(&out->wanted, in.target, out);
	}
}

int branch_compare(const void *a, const void *b)
{
	return COMPARE(((const struct branch *)a)->next, ((const struct branch *)b)->next);
}

#define MOST_BEFORE_USE 16 /* instructions */

/* Whether the code after a call uses its result before anything replaces it. */
static bool uses_result(struct target *target, u64 address, bool thumb)
{
	u32 result = 1U << target->arch->result_registers[0];
	struct instruction in;

	for (int left = MOST_BEFORE_USE; left && target_decode(target, address, thumb, &in);
	     left--) {
		if (in.reads & result)
			return true;
		if (in.flow != FLOW_JUMP && (!in.is_plain || in.writes & result))
			break;
		address = in.flow == FLOW_JUMP ? in.target : address + in.size;
	}
	return false;
}

static bool range_uses_result(struct target *target, struct range range,
			      const struct symbol *callee)
{
	struct instruction in;

	for (u64 address = range.start;
	     address < range.end && target_decode(target, address, callee->is_thumb, &in);
	     address += in.size)
		if (in.is_call && in.target == callee->address &&
		    uses_result(target, address + in.size, callee->is_thumb))
			return true;
	return false;
}

/* gcc drops from an .isra clone a result that no caller uses, and does not say that it has. */
static bool may_lack_result(struct target *target, struct unit *unit, const struct scope *function)
{
	const struct symbol *symbol = symbols_code_at(&target->symbols, function->entry.address);

	if (!symbol || !strstr(symbol->name, ".isra"))
		return false;
	array_for_each(caller, unit->functions, unit->function_count)
		array_for_each(range, caller->ranges, caller->range_count)
			if (range_uses_result(target, *range, symbol))
				return false;
	return true;
}

void target_find_branches(struct target *target, struct unit *unit, struct scope *function)
{
	struct findings found = {};

	array_for_each(range, function->ranges, function->range_count)
		sweep(target, function, *range, &found);
	array_sort(found.branches.items, found.branches.count, branch_compare);
	function->branch_count = found.branches.count;
	function->branches = vector_settle(&found.branches, &unit->arena);
	vector_for_each(lead_in, &found.lead_ins)
		if (map_get(&found.wanted, lead_in->next))
			found.lead_ins.items[function->lead_in_count++] = *lead_in;
	found.lead_ins.count = function->lead_in_count;
	function->lead_ins = vector_settle(&found.lead_ins, &unit->arena);
	map_free(&found.wanted);
	function->may_lack_result = function->routine->result &&
				    may_lack_result(target, unit, function);
}
