// SPDX-License-Identifier: GPL-2.0
/* Which bytes of a target's code are instructions, and where those start. */
#include "model/target.h"

void target_load_code_marks(struct target *target)
{
	if (target->find_code_marks)
		target->find_code_marks(target);
	target->find_code_marks = NULL;
}

/* The first mark after the address. */
static size_t mark_after(struct target *target, u64 address)
{
	target_load_code_marks(target);
	return lower_bound(target->code_marks.items, target->code_marks.count, address,
			   address + 1);
}

enum code_kind target_code_kind(struct target *target, u64 address)
{
	size_t after = mark_after(target, address);

	return after ? target->code_marks.items[after - 1].kind : CODE_UNKNOWN;
}

struct range target_instruction_at(struct target *target, u64 from, u64 address)
{
	const struct symbol *symbol = symbols_code_at(&target->symbols, from);
	enum code_kind kind = target_code_kind(target, address);
	bool thumb = kind == CODE_THUMB || (kind == CODE_UNKNOWN && symbol && symbol->is_thumb);
	size_t after = mark_after(target, address);
	struct range found = { from, from };
	struct instruction in;

	/* kallsyms does not say which it is, and Thumb has the finer steps. */
	thumb |= target->arch == &arch_arm && kind == CODE_UNKNOWN &&
		 !target_bytes(target, address).size;
	if (target->arch->alignment > 1 && !thumb)
		return (struct range){ address & ~3ULL, (address & ~3ULL) + 4 };
	/* Decoding must not start before a pool of constants, and lose its step there. */
	if (after && target->code_marks.items[after - 1].address > from)
		found.end = target->code_marks.items[after - 1].address;
	while (found.end <= address) {
		found.start = found.end;
		found.end += target_decode(target, found.start, thumb, &in) ?
				     in.size :
				     target->arch->alignment;
	}
	return found;
}
