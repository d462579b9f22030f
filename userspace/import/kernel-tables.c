// SPDX-License-Identifier: GPL-2.0
#include "import/kernel-tables.h"

#include <sys/param.h>

/* Obstacles are chained by the block of code that they are in, as sorting them takes longer. */
#define BLOCK 1024
#define CHAINS 16384
#define CS_CALL 0xe82e

struct tables {
	struct elf_file *file;
	bool is_loaded;
	VECTOR(struct obstacle) all;
	u32 *heads, *next; /* indexes plus one, so that 0 ends a chain */
};

static const struct table {
	enum obstacle_kind kind;
	const char *section; /* of a module */
	const char *start, *stop; /* where vmlinux has no such section */
	bool has_target;
	/* An entry's size depends on the version and the configuration. */
	u8 sizes[4];
} tables[] = {
	{ OBSTACLE_JUMP_LABEL,
	  "__jump_table",
	  "__start___jump_table",
	  "__stop___jump_table",
	  true,
	  { 16, 12 } },
	{ OBSTACLE_STATIC_CALL,
	  ".static_call_sites",
	  "__start_static_call_sites",
	  "__stop_static_call_sites",
	  false,
	  { 8 } },
	{ OBSTACLE_BUG,
	  "__bug_table",
	  "__start___bug_table",
	  "__stop___bug_table",
	  false,
	  { 12, 16, 8, 20 } },
	{ OBSTACLE_EXCEPTION,
	  "__ex_table",
	  "__start___ex_table",
	  "__stop___ex_table",
	  true,
	  { 8, 12 } },
	{ OBSTACLE_PREFIXED_CALL,
	  ".retpoline_sites",
	  "__retpoline_sites",
	  "__retpoline_sites_end",
	  false,
	  { 4 } },
};

static struct range table_extent(struct target *target, struct elf_file *file,
				 const struct table *table)
{
	const struct symbol *start, *stop;
	GElf_Shdr header;

	if (elf_file_section(file, table->section, &header))
		return (struct range){ header.sh_addr, header.sh_addr + header.sh_size };
	start = symbols_named(&target->symbols, table->start, NULL);
	stop = start ? symbols_named(&target->symbols, table->stop, NULL) : NULL;
	return stop ? (struct range){ start->address, stop->address } : (struct range){};
}

/* 64-bit kernels store the distance from the field. 0 if it is not code. */
static u64 read_code_address(struct target *target, struct bytes table, u64 base, size_t offset)
{
	struct cursor c = cursor_in(table, target->big_endian);
	const struct segment *segment;
	u64 address;

	cursor_bytes(&c, offset);
	address = cursor_number(&c, 4);
	if (target->arch->word == 8)
		address = base + offset + sign_extend(address, 32);
	segment = target_segment(target, address);
	return segment && segment->is_code ? address : 0;
}

/* False, with nothing added, if the entries cannot be of this size. */
static bool read_table(struct target *target, const struct table *table, struct range extent,
		       size_t size)
{
	struct bytes bytes = target_bytes(target, extent.start);
	struct tables *state = target->importer;
	size_t before = state->all.count, strays = 0;

	bytes.size = MIN(bytes.size, extent.end - extent.start);
	if (!size || bytes.size % size)
		return false;
	for (size_t at = 0; at < bytes.size; at += size) {
		struct obstacle found = { .kind = table->kind };

		found.address = read_code_address(target, bytes, extent.start, at);
		if (table->has_target)
			found.target = read_code_address(target, bytes, extent.start, at + 4);
		if (found.address && (found.target || !table->has_target)) {
			vector_add(&state->all, found);
		} else if (++strays > at / size / 16 + (bytes.size > 4096)) {
			state->all.count = before;
			return false;
		}
	}
	return true;
}

static void load(struct target *target, struct tables *state)
{
	state->is_loaded = true;
	array_for_each(table, tables, ARRAY_SIZE(tables)) {
		struct range extent = table_extent(target, state->file, table);

		array_for_each(size, table->sizes, ARRAY_SIZE(table->sizes))
			if (read_table(target, table, extent, *size))
				break;
	}
	state->heads = xcalloc(CHAINS, sizeof(*state->heads));
	state->next = xcalloc(state->all.count, sizeof(*state->next));
	for (size_t i = state->all.count; i--;) {
		u32 *head = &state->heads[state->all.items[i].address / BLOCK % CHAINS];

		state->next[i] = *head;
		*head = i + 1;
	}
}

static void find_obstacles(struct target *target, struct range range)
{
	struct tables *state = target->importer;
	u64 first = range.start / BLOCK, blocks = MIN(range.end / BLOCK - first + 1, CHAINS);

	if (!state->is_loaded)
		load(target, state);
	for (u64 block = first; block < first + blocks; block++) {
		for (u32 link = state->heads[block % CHAINS]; link; link = state->next[link - 1]) {
			const struct obstacle *each = &state->all.items[link - 1];

			/* Few retpolines have a prefix, but looking at all would read all the code. */
			if (each->address >= range.start && each->address < range.end &&
			    (each->kind != OBSTACLE_PREFIXED_CALL ||
			     (u16)target_word(target, each->address) == CS_CALL))
				vector_add(&target->obstacles, *each);
		}
	}
}

void kernel_tables_attach(struct target *target, struct elf_file *file)
{
	struct tables *state = xcalloc(1, sizeof(*state));

	state->file = file;
	target->importer = state;
	target->find_obstacles = find_obstacles;
}
