// SPDX-License-Identifier: GPL-2.0
#include "import/program.h"

#include <dwarf.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>
#include <zlib.h>

#include "import/frames.h"
#include "import/debug-places.h"
#include "util/log.h"

/* The search for a stripped program's debug file. */
struct debug_search {
	struct elf_file *code, *found;
	struct arena *arena;
	const char *stale; /* the first file that is of another build */
};

static int old_root = -1;

int program_change_root(int root, int folder)
{
	old_root = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
	return fchdir(root) || chroot(".") || fchdir(folder) ? -errno : 0;
}

static bool is_debug_file_of(struct elf_file *code, struct elf_file *debug)
{
	u32 crc;

	if (*code->build_id)
		return !strcmp(code->build_id, debug->build_id);
	return debug_link(code, &crc) && crc == crc32_z(0, debug->image.data, debug->image.size);
}

static void try_debug_file(struct debug_search *s, int root, const char *path)
{
	struct refusal unused;
	struct elf_file *file;
	int fd;

	if (s->found)
		return;
	fd = openat(root, root == AT_FDCWD ? path : path + strspn(path, "/"),
		    O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	log_verbose("%s: %s", path, fd < 0 ? strerror(errno) : "found");
	file = fd < 0 ? NULL : elf_file_adopt(fd, path, &unused);
	if (file && !is_debug_file_of(s->code, file))
		s->stale = s->stale ?: path;
	else if (file && (elf_file_has_dwarf(file) || elf_file_section(file, ".symtab", NULL)))
		s->found = file;
	if (file != s->found)
		elf_file_close(file);
}

/* -k may name the debug file, or a folder with it or the unstripped program. */
static void try_given(struct debug_search *s, int root, const char *given)
{
	const char *id = s->code->build_id, *base = path_base(s->code->path);
	u32 crc;

	try_debug_file(s, root, given);
	s->stale = NULL;
	if (*id)
		try_debug_file(s, root,
			       arena_printf(s->arena, "%s/.build-id/%.2s/%s.debug", given, id,
					    id + 2));
	try_debug_file(s, root,
		       arena_printf(s->arena, "%s/%s", given, debug_link(s->code, &crc) ?: base));
}

static const char *explain_missing(const struct debug_search *s)
{
	const char *id = s->code->build_id, *link;
	u32 crc;

	link = debug_link(s->code, &crc);
	if (s->stale)
		return arena_printf(s->arena, "its debug file %s is of another build", s->stale);
	if (link)
		return arena_printf(s->arena,
				    "its debug file %s is not beside it, or under /usr/lib/debug",
				    link);
	if (*id)
		return arena_printf(
			s->arena,
			"it has no DWARF, and there is no /usr/lib/debug/.build-id/%.2s/%s.debug",
			id, id + 2);
	return "it has no DWARF";
}

static void find_debug_file(struct debug_search *s, const char *given)
{
	struct name_list places = {};

	if (elf_file_has_dwarf(s->code))
		s->found = s->code;
	if (given)
		try_given(s, old_root < 0 ? AT_FDCWD : old_root, given);
	debug_places(s->arena, s->code->build_id, s->code, &places);
	vector_for_each(place, &places)
		try_debug_file(s, AT_FDCWD, *place);
	if (old_root >= 0)
		vector_for_each(place, &places)
			try_debug_file(s, old_root, *place);
	free(places.items);
}

/* In .symtab, a versioned symbol has its version in its name. */
static void drop_versions(struct target *target)
{
	vector_for_each(symbol, &target->symbols) {
		const char *at = strchr(symbol->name, '@');

		if (at)
			symbol->name = arena_string(&program_of(target)->arena,
						    span_between(symbol->name, at));
	}
}

static struct target *import_program(struct elf_file *code, const char *debuginfo)
{
	struct program *program = xcalloc(1, sizeof(*program));
	struct debug_search search = { code, .arena = &program->arena };
	struct target *target;

	program->code = code;
	find_debug_file(&search, debuginfo);
	target = elf_target(TARGET_PROGRAM, code->path, code, search.found);
	target->importer = program;
	target->veto = program_veto;
	target->find_exits = program_find_exits;
	target->slot_of = program_slot_of;
	if (!target->info)
		target->missing = search.found ? "its debug file has no DWARF that can be read" :
						 explain_missing(&search);
	drop_versions(target);
	return target;
}

static const char *fault_of_program(struct elf_file *file)
{
	GElf_Shdr header;

	if (file->fd < 0)
		return "is compressed";
	if (file->header.e_type != ET_EXEC && file->header.e_type != ET_DYN)
		return "is not a program or a shared library";
	if (elf_file_section(file, ".text", &header) && header.sh_type == SHT_NOBITS)
		return "has only debug information: name the program itself";
	return NULL;
}

struct target *program_open(const char *path, const char *debuginfo, struct refusal *why)
{
	static struct map opened;
	struct target *target = map_get_name(&opened, path);
	struct elf_file *code;
	const char *fault;

	if (target)
		return target;
	code = elf_file_open(path, why);
	if (!code)
		return NULL;
	fault = fault_of_program(code);
	if (fault) {
		refusef(why, ERR_BAD_FILE, NULL, "%s %s", path, fault);
		elf_file_close(code);
		return NULL;
	}
	elf_file_bypass_breakpoints(code);
	target = import_program(code, debuginfo);
	map_put_name(&opened, target->name, target);
	return target;
}

bool program_address(const struct target *target, u64 file_offset, u64 *address)
{
	vector_for_each(segment, &target->segments) {
		*address = segment->address + file_offset - segment->file_offset;
		if (file_offset - segment->file_offset < segment->size)
			return true;
	}
	return false;
}

bool program_file_offset(const struct target *target, u64 address, u64 *file_offset)
{
	const struct segment *segment = target_segment(target, address);

	if (segment)
		*file_offset = address - segment->address + segment->file_offset;
	return segment;
}

bool program_code_at(struct target *target, u64 address, struct range *out)
{
	const struct segment *segment = target_segment(target, address);
	struct elf_file *file = program_of(target)->code;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	if (!segment || !segment->is_code)
		return false;
	/* Headers and constants often share the code's segment. */
	*out = (struct range){ segment->address, segment->address + segment->size };
	while ((section = elf_nextscn(file->elf, section))) {
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
		    address - header.sh_addr < header.sh_size) {
			*out = (struct range){ header.sh_addr, header.sh_addr + header.sh_size };
			return true;
		}
	}
	return !elf_nextscn(file->elf, NULL) &&
	       address - segment->address + segment->file_offset >=
		       file->header.e_phoff + (u64)file->header.e_phnum * file->header.e_phentsize;
}

static struct frames *unwinding_of(struct target *target)
{
	struct program *program = program_of(target);

	if (!program->unwinding)
		program->unwinding = frames_read(program->code, NULL);
	return program->unwinding;
}

bool program_function_at(struct target *target, u64 address, struct range *out)
{
	return frames_extent(unwinding_of(target), address, out);
}

bool program_frame_at(struct target *target, u64 address, u64 *start, bool *is_fresh)
{
	struct frame_rule rule;

	if (!frames_rule(unwinding_of(target), address, start, &rule))
		return false;
	*is_fresh = rule.reg == target->arch->stack_pointer &&
		    rule.offset == target->arch->entry_frame;
	return true;
}
