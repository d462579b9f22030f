// SPDX-License-Identifier: GPL-2.0
/* Reads all of an index. Its checksum is put right first, so that the damage gets in. */
#include <lzma.h>
#include <sys/mman.h>
#include <unistd.h>

#include "import/index-format.h"
#include "import/index.h"

static void read_definition(void *info, const struct definition *found)
{
	struct definition again;

	type_size(info, found->variable.type);
	debuginfo_lookup(info, NULL, found->kind, found->variable.name, &again);
}

static void read_function(struct unit *unit, struct scope *function)
{
	struct frame_rule rule;
	struct hoist hoist;

	unit->info->ops->hoist_at(unit, function, function->entry, &hoist);
	function_branches(unit, function_children(unit, function));
	unit->info->ops->frame_rule(unit, function->entry.address, &rule);
	for (struct scope *scope = function; scope; scope = scope_next(function, scope)) {
		scope_variables(unit, scope);
		array_for_each(variable, scope->variables, scope->variable_count)
			type_size(unit->info, variable->type);
	}
}

static void read_target(struct target *target)
{
	struct debuginfo *info = target->info;
	struct unit_list units = {};

	target_obstacles(target, (struct range){ 0, ADDRESS_MAX });
	target_load_code_marks(target);
	debuginfo_unit_at(info, target->symbols.count ? target->symbols.items->address : 0);
	info->ops->units_of_routine(info, "*", &units);
	info->ops->units_of_routine(info, "clamp", &units);
	info->ops->units_of_file(info, "sample.c", &units);
	vector_add(&units, debuginfo_unit(info, 0));
	for (size_t i = 0; info->unit_count && i < units.count; i++) {
		struct unit *unit = units.items[i];

		unit_load_functions(unit);
		unit_load_loose_rows(unit);
		info->ops->each_definition(unit, read_definition, info);
		array_for_each(function, unit->functions, unit->function_count)
			read_function(unit, function);
	}
	free(units.items);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct name_list modules = {};
	struct refusal why;
	struct index *index;
	char path[32];
	u64 sum;
	int fd;

	if (size < INDEX_HEADER_SIZE)
		return 0;
	fd = memfd_create("index", 0);
	sum = htole64(lzma_crc64(data + INDEX_HEADER_SIZE, size - INDEX_HEADER_SIZE, 0));
	if (write(fd, data, size) < 0 ||
	    pwrite(fd, &sum, sizeof(sum), INDEX_HEADER_SIZE - sizeof(sum)) < 0)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	index = index_open(path, &why);
	close(fd);
	if (!index)
		return 0;
	index_list_modules(index, &modules);
	vector_for_each(module, &modules)
		read_target(index_target(index, *module));
	free(modules.items);
	index_close(index);
	return 0;
}
