// SPDX-License-Identifier: GPL-2.0
/*
 * The instructions by which a call can leave a program's function. The module puts a breakpoint
 * on each, so a constant must never pass for one, and no other function may share one. Where that
 * is in doubt, the entry counts as a jump, and the module sees each call at its return address.
 */
#include <sys/param.h>

#include "import/program.h"

/* How far around a function other assembly code is searched for jumps into it. */
#define NEIGHBORHOOD_SIZE 4096
#define RANGES_MAX 8

struct decoded_instruction {
	u64 address;
	struct instruction instruction;
};

struct exit_search {
	struct target *target;
	u64 entry;
	struct range ranges[RANGES_MAX]; /* the function, and then its cold parts */
	size_t range_count;
	VECTOR(struct decoded_instruction) instructions;
	struct map starts, branch_targets;
	bool has_hidden_edges; /* jump tables or landing pads can reach code that no branch names */
	bool needs_entry_jump; /* some exit cannot have a breakpoint */
};

enum frame_state {
	FRAME_UNKNOWN,
	FRAME_EMPTY, /* the stack pointer is as it was at the entry */
	FRAME_IN_USE
};

static enum frame_state get_frame_state(struct target *target, u64 address)
{
	bool is_fresh;
	u64 start;

	if (!program_frame_at(target, address, &start, &is_fresh))
		return FRAME_UNKNOWN;
	return is_fresh ? FRAME_EMPTY : FRAME_IN_USE;
}

static bool get_extent(struct target *target, u64 address, struct range *extent)
{
	const struct symbol *symbol = symbols_code_at(&target->symbols, address);

	if (!symbol || !symbol->size)
		return program_function_at(target, address, extent);
	*extent = (struct range){ symbol->address, symbol->address + symbol->size };
	return true;
}

static bool is_in_function(const struct exit_search *search, u64 address)
{
	array_for_each(range, search->ranges, search->range_count)
		if (address >= range->start && address < range->end)
			return true;
	return false;
}

/* Without its symbol, a cold part is known by the frame that it starts with. */
static void add_if_cold_part(struct exit_search *search, u64 address)
{
	const struct symbol *symbol = symbols_code_at(&search->target->symbols, address);
	struct range extent;

	if (search->range_count == RANGES_MAX || !get_extent(search->target, address, &extent))
		return;
	if (symbol && symbol->size ? strstr(symbol->name, ".cold") != NULL :
				     get_frame_state(search->target, extent.start) == FRAME_IN_USE)
		search->ranges[search->range_count++] = extent;
}

static bool is_direct_branch(const struct instruction *instruction)
{
	return instruction->flow != FLOW_NEXT && instruction->target;
}

static bool decode_range(struct exit_search *search, struct range range)
{
	struct target *target = search->target;
	struct instruction instruction;
	u64 address;

	for (address = range.start; address < range.end; address += instruction.size) {
		if (!target_decode(target, address, false, &instruction))
			return false;
		if (instruction.flow != FLOW_NEXT &&
		    program_has_constant_at(target, range.start, address))
			continue;
		map_put(&search->starts, address, search);
		vector_add(&search->instructions,
			   (struct decoded_instruction){ address, instruction });
		search->has_hidden_edges |= instruction.is_call || instruction.is_table_jump ||
					    instruction.flow == FLOW_INDIRECT;
		if (!is_direct_branch(&instruction))
			continue;
		map_put(&search->branch_targets, instruction.target, search);
		if (!is_in_function(search, instruction.target))
			add_if_cold_part(search, instruction.target);
	}
	return address == range.end;
}

/* Constants that were decoded as code show as branches that are unreachable, or lead nowhere. */
static bool is_plausible_code(const struct exit_search *search)
{
	bool is_reachable = true;

	vector_for_each(each, &search->instructions) {
		const struct instruction *instruction = &each->instruction;

		is_reachable |= map_get(&search->branch_targets, each->address) != NULL;
		if (instruction->flow == FLOW_NEXT)
			continue;
		if (!is_reachable && !search->has_hidden_edges)
			return false;
		if (is_direct_branch(instruction) && is_in_function(search, instruction->target) &&
		    !map_get(&search->starts, instruction->target))
			return false;
		is_reachable &= instruction->flow == FLOW_BRANCH;
	}
	return true;
}

/* As mempcpy jumps into memcpy, and returns by its instructions. */
static bool has_other_entries(const struct exit_search *search)
{
	struct range function = *search->ranges, section;
	struct target *target = search->target;
	struct instruction instruction;
	u64 address, end;

	if (!program_code_at(target, function.start, &section))
		return true;
	address = function.start - MIN(function.start - section.start, NEIGHBORHOOD_SIZE);
	end = MIN(section.end, function.end + NEIGHBORHOOD_SIZE);
	for (; address < end; address += instruction.size) {
		if (address >= function.start && address < function.end)
			address = function.end;
		if (!target_decode(target, address, false, &instruction))
			instruction = (struct instruction){ .size = target->arch->alignment == 1 ?
									    1 :
									    4 };
		if (is_direct_branch(&instruction) && instruction.target != search->entry &&
		    map_get(&search->starts, instruction.target) &&
		    !is_in_function(search, address))
			return true;
	}
	return false;
}

/* arm has no call frame information, and its compilers make no cold parts. */
static bool is_tail_call(struct target *target, u64 address, u64 destination)
{
	const struct symbol *symbol = symbols_code_at(&target->symbols, destination);
	enum frame_state frame = get_frame_state(target, address);

	if (frame != FRAME_UNKNOWN)
		return frame == FRAME_EMPTY;
	return symbol && symbol->size ? symbol->address == destination : target->arch == &arch_arm;
}

static void add_if_exit(struct exit_search *search, const struct decoded_instruction *decoded,
			struct exit_list *exits)
{
	const struct instruction *instruction = &decoded->instruction;
	struct target *target = search->target;
	u64 address = decoded->address;
	bool is_usable;

	if (instruction->flow == FLOW_NEXT || instruction->is_table_jump ||
	    (instruction->target && is_in_function(search, instruction->target)))
		return;
	if (instruction->target)
		is_usable = is_tail_call(target, address, instruction->target);
	else if (instruction->is_return || instruction->flow == FLOW_STOP)
		is_usable = instruction->is_return;
	else if (get_frame_state(target, address) != FRAME_IN_USE)
		is_usable = instruction->flow == FLOW_INDIRECT || instruction->is_indirect;
	else
		return; /* through a table */
	if (is_usable && !program_veto(target, address, false))
		vector_add(exits, (struct function_exit){ address, !instruction->is_return });
	else
		search->needs_entry_jump = true;
}

bool program_find_exits(struct target *target, u64 entry, bool is_compiled, struct exit_list *exits)
{
	struct exit_search search = { target, entry, .range_count = 1 };
	bool is_known = get_extent(target, entry, search.ranges) && search.ranges->start == entry;

	for (size_t i = 0; is_known && i < search.range_count; i++)
		is_known = decode_range(&search, search.ranges[i]);
	is_known = is_known &&
		   (is_compiled || (is_plausible_code(&search) && !has_other_entries(&search)));
	if (is_known) {
		const struct instruction *last = NULL;

		vector_for_each(decoded, &search.instructions) {
			add_if_exit(&search, decoded, exits);
			if (decoded->address < search.ranges->end && decoded->address >= entry &&
			    !decoded->instruction.is_nop)
				last = &decoded->instruction;
		}
		/* Assembly may run on into the next function, as __memcpy_chk does. */
		search.needs_entry_jump |= !is_compiled && (!last || last->flow <= FLOW_BRANCH) &&
					   !(last && last->is_call) &&
					   !(target->arch == &arch_arm && exits->count);
	}
	if (search.needs_entry_jump)
		vector_add(exits, (struct function_exit){ entry, true });
	free(search.instructions.items);
	map_free(&search.starts);
	map_free(&search.branch_targets);
	return is_known && exits->count <= SPEC_MAX_EXITS;
}
