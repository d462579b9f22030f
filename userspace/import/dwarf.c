// SPDX-License-Identifier: GPL-2.0
/* Opens DWARF, and finds its units. */
#include "import/dwarf.h"

#include <sys/param.h>

#include "import/frames.h"
#include "util/log.h"

/* How far reading may move through the entries before old pages are dropped. */
#define WINDOW (4 << 20)

u64 die_number(Dwarf_Die *die, unsigned int attribute, u64 otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word value;

	if (!dwarf_attr_integrate(die, attribute, &found) || dwarf_formudata(&found, &value))
		return otherwise;
	return value;
}

type_id die_type(Dwarf_Die *die)
{
	Dwarf_Attribute found;
	Dwarf_Die type;

	if (!dwarf_attr_integrate(die, DW_AT_type, &found) || !dwarf_formref_die(&found, &type))
		return 0;
	return die_handle(&type);
}

bool die_follow(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *out)
{
	Dwarf_Attribute found;
	Dwarf_Die other;

	if (!dwarf_attr(die, attribute, &found) || !dwarf_formref_die(&found, &other))
		return false;
	*out = other;
	return true;
}

Dwarf_Die die_origin(Dwarf_Die *die)
{
	Dwarf_Die origin = *die;

	for (int links = 0; links < 8; links++)
		if (!dwarf_hasattr(&origin, DW_AT_abstract_origin) ||
		    !die_follow(&origin, DW_AT_abstract_origin, &origin))
			break;
	return origin;
}

/*
 * One touch can map 2 MB of the page cache, so a walk over the units would
 * otherwise have the whole file resident.
 */
static void move_window(struct dwarf *dw, const u8 *to)
{
	if (dw->last_read && labs(to - dw->last_read) < WINDOW)
		return;
	dw->last_read = to;
	elf_file_forget(dw->file, dw->entries);
	elf_file_forget(dw->file, dw->lines);
	elf_file_forget(dw->file, dw->locations);
	elf_file_forget(dw->file, dw->old_locations);
}

bool die_from_handle(struct dwarf *dw, u64 handle, Dwarf_Die *out)
{
	u8 *address = (u8 *)(uintptr_t)handle;

	if (handle - (uintptr_t)dw->entries.data < dw->entries.size)
		move_window(dw, address);
	return dwarf_die_addr_die(dw->handle, address, out);
}

static bool find_next_unit(struct dwarf *dw)
{
	Dwarf_Die root;
	u8 kind;

	while (dw->handle && !dw->has_all_roots &&
	       !dwarf_get_units(dw->handle, dw->last_unit, &dw->last_unit, NULL, &kind, &root,
				NULL)) {
		if (kind != DW_UT_compile && kind != DW_UT_partial)
			continue;
		move_window(dw, root.addr);
		vector_add(&dw->roots, root);
		dw->info.unit_count = dw->roots.count;
		return true;
	}
	dw->has_all_roots = true;
	return false;
}

size_t dwarf_unit_count(struct dwarf *dw)
{
	while (find_next_unit(dw))
		;
	return dw->roots.count;
}

static void count_units(struct debuginfo *info)
{
	dwarf_unit_count(dwarf_of(info));
}

Dwarf_Die *unit_root(struct dwarf *dw, size_t number)
{
	dwarf_unit_count(dw);
	move_window(dw, dw->roots.items[number].addr);
	return &dw->roots.items[number];
}

size_t unit_number_at(struct dwarf *dw, const u8 *byte)
{
	size_t count = dwarf_unit_count(dw);
	size_t after = lower_bound(dw->roots.items, count, addr, (void *)(byte + 1));

	return after ? after - 1 : 0;
}

/* The linker leaves the debug information of code that it discards. */
bool is_code_address(struct dwarf *dw, u64 address)
{
	const struct segment *segment = target_segment(dw->target, address);

	return address > 1 && segment && segment->is_code;
}

void note_unit(struct dwarf *dw, struct map *map, const char *name, u32 unit)
{
	struct number_list *noted = map_get_name(map, name);

	if (!noted) {
		noted = arena_new(&dw->info.arena, struct number_list, 1);
		map_put_name(map, name, noted);
	}
	number_list_add_once(noted, unit);
}

void add_noted_units(struct dwarf *dw, const struct number_list *noted, struct unit_list *out)
{
	if (noted)
		vector_for_each(number, noted)
			vector_add(out, debuginfo_unit(&dw->info, *number));
}

static void add_range(struct dwarf *dw, u64 start, u64 end, size_t unit)
{
	if (end > start && is_code_address(dw, start))
		vector_add(&dw->ranges, (struct unit_range){ { start, end }, unit });
}

/* .debug_aranges, which clang does not write. */
static void read_listed_ranges(struct dwarf *dw)
{
	Dwarf_Aranges *ranges;
	Dwarf_Word length;
	Dwarf_Addr start;
	Dwarf_Off offset;
	size_t count;

	/* Else libdw would visit them all, and keep their pages. */
	dwarf_unit_count(dw);
	dw->last_read = NULL;
	if (dwarf_getaranges(dw->handle, &ranges, &count))
		return;
	for (size_t i = 0; i < count; i++)
		if (!dwarf_getarangeinfo(dwarf_onearange(ranges, i), &start, &length, &offset) &&
		    offset < dw->entries.size)
			add_range(dw, start, start + length,
				  unit_number_at(dw, dw->entries.data + offset));
}

static void read_unlisted_ranges(struct dwarf *dw)
{
	bool *listed = xcalloc(dwarf_unit_count(dw), sizeof(*listed));
	Dwarf_Addr base, start, end;

	vector_for_each(known, &dw->ranges)
		listed[known->unit] = true;
	for (size_t i = 0; i < dwarf_unit_count(dw); i++) {
		ptrdiff_t at = 0;

		while (!listed[i] &&
		       (at = dwarf_ranges(unit_root(dw, i), at, &base, &start, &end)) > 0)
			add_range(dw, start, end, i);
	}
	free(listed);
}

static struct unit *unit_at(struct debuginfo *info, u64 address)
{
	struct dwarf *dw = dwarf_of(info);

	if (!dw->has_ranges)
		read_listed_ranges(dw);
	dw->has_ranges = true;
	for (;;) {
		vector_for_each(known, &dw->ranges)
			if (address >= known->range.start && address < known->range.end)
				return debuginfo_unit(info, known->unit);
		if (dw->has_all_ranges)
			return NULL;
		read_unlisted_ranges(dw);
		dw->has_all_ranges = true;
	}
}

static bool frame_rule(struct unit *unit, u64 address, struct frame_rule *out)
{
	struct dwarf *dw = dwarf_of(unit->info);
	u64 start;

	if (!dw->frames)
		dw->frames = frames_read(dw->code, dw->file);
	return frames_rule(dw->frames, address, &start, out) && out->reg != FRAME_NO_REGISTER;
}

static void load_branches(struct unit *unit, struct scope *function)
{
	target_find_branches(dwarf_of(unit->info)->target, unit, function);
}

static bool hoist_at(struct unit *unit, struct scope *function, struct position at,
		     struct hoist *out)
{
	return target_find_hoist(dwarf_of(unit->info)->target, unit, function, at, out);
}

static const struct debuginfo_ops ops = {
	.count_units = count_units,
	.type = dwarf_type,
	.lookup = dwarf_lookup,
	.each_definition = dwarf_each_definition,
	.units_of_routine = dwarf_units_of_routine,
	.units_of_file = dwarf_units_of_file,
	.unit_at = unit_at,
	.each_routine_name = dwarf_each_routine_name,
	.each_file_name = dwarf_each_file_name,
	.load_lines = dwarf_load_lines,
	.line_at = dwarf_line_at,
	.load_loose_rows = dwarf_load_loose_rows,
	.load_functions = dwarf_load_functions,
	.load_children = dwarf_load_children,
	.load_variables = dwarf_load_variables,
	.load_branches = load_branches,
	.may_inline = dwarf_may_inline,
	.hoist_at = hoist_at,
	.frame_rule = frame_rule,
};

/* This also decompresses them, for libdw. */
static void find_sections(struct dwarf *dw)
{
	struct elf_file *file = dw->file;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(file->elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED)
			elf_file_section_bytes(file, section);
	dw->handle = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	dw->entries = elf_file_bytes(file, ".debug_info");
	dw->lines = elf_file_bytes(file, ".debug_line");
	dw->strings = elf_file_bytes(file, ".debug_str");
	dw->line_strings = elf_file_bytes(file, ".debug_line_str");
	dw->string_offsets = elf_file_bytes(file, ".debug_str_offsets");
	dw->addresses = elf_file_bytes(file, ".debug_addr");
	dw->old_locations = elf_file_bytes(file, ".debug_loc");
	dw->locations = elf_file_bytes(file, ".debug_loclists");
}

/* Such references are all over a file that has any, so its start will tell. */
static bool is_entangled(struct elf_file *file)
{
	static const u8 far_origin[] = { DW_AT_abstract_origin, DW_FORM_ref_addr };
	struct bytes forms = elf_file_bytes(file, ".debug_abbrev");

	return elf_file_section(file, ".gnu_debugaltlink", NULL) ||
	       (forms.size &&
		memmem(forms.data, MIN(forms.size, 1 << 19), far_origin, sizeof(far_origin)));
}

struct debuginfo *dwarf_import(struct target *target, struct elf_file *file, struct elf_file *code)
{
	struct dwarf *dw = xcalloc(1, sizeof(*dw));

	dw->target = target;
	dw->file = file;
	dw->code = code;
	find_sections(dw);
	dw->info = (struct debuginfo){ &ops, "DWARF", file->path };
	if (!find_next_unit(dw)) {
		log_verbose("%s: its DWARF is damaged, or split off", file->path);
		dwarf_end(dw->handle);
		free(dw);
		return NULL;
	}
	dw->is_entangled = is_entangled(file);
	return &dw->info;
}
