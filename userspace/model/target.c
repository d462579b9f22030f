// SPDX-License-Identifier: GPL-2.0
#include "model/target.h"

const struct symbol *target_text_start(struct target *kernel)
{
	if (!kernel->text_start)
		kernel->text_start = symbols_named(&kernel->symbols, "_stext", NULL);
	return kernel->text_start;
}

const struct segment *target_segment(const struct target *target, u64 address)
{
	vector_for_each(segment, &target->segments)
		if (address - segment->address < segment->size)
			return segment;
	return NULL;
}

struct bytes target_bytes(const struct target *target, u64 address)
{
	const struct segment *segment = target_segment(target, address);
	u64 skip;

	if (!segment || !segment->data)
		return (struct bytes){};
	skip = address - segment->address;
	return (struct bytes){ segment->data + skip, segment->size - skip };
}

u32 target_word(const struct target *target, u64 address)
{
	struct cursor c = cursor_in(target_bytes(target, address), false);

	return cursor_number(&c, 4);
}

bool target_decode(struct target *target, u64 address, bool thumb, struct instruction *out)
{
	struct bytes code = target_bytes(target, address);

	return code.size && target->arch->decode(code, address, thumb, out);
}

static int compare_obstacles(const void *left, const void *right)
{
	const struct obstacle *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(a->kind, b->kind);
}

void target_obstacles(struct target *target, struct range range)
{
	target->obstacles.count = 0;
	if (target->find_obstacles)
		target->find_obstacles(target, range);
	array_sort(target->obstacles.items, target->obstacles.count, compare_obstacles);
}
