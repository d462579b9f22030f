// SPDX-License-Identifier: GPL-2.0
/* The mapping symbols of arm and arm64: $a, $t and $x start instructions, $d data. */
#include "import/elf-file.h"

static int compare_marks(const void *left, const void *right)
{
	const struct code_mark *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(b->kind, a->kind);
}

static enum code_kind kind_named(const char *name)
{
	if (!name || name[0] != '$' || !name[1] || (name[2] && name[2] != '.'))
		return CODE_UNKNOWN;
	return name[1] == 'd' ? CODE_DATA : name[1] == 't' ? CODE_THUMB : CODE_WORDS;
}

static void drop_repeats(struct target *target)
{
	struct code_mark *marks = target->code_marks.items;
	size_t kept = 0;

	array_sort(marks, target->code_marks.count, compare_marks);
	vector_for_each(mark, &target->code_marks)
		if (!kept || marks[kept - 1].kind != mark->kind)
			marks[kept++] = *mark;
	target->code_marks.count = kept;
}

void elf_find_code_marks(struct target *target)
{
	struct elf_file *file = target->marked_file;
	GElf_Shdr header = {}, section;
	Elf_Data *table = elf_getdata(elf_file_section(file, ".symtab", &header), NULL);
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(table, i, &entry); i++) {
		struct code_mark mark = { entry.st_value };

		if (entry.st_info != GELF_ST_INFO(STB_LOCAL, STT_NOTYPE))
			continue;
		mark.kind = kind_named(elf_strptr(file->elf, header.sh_link, entry.st_name));
		if (mark.kind == CODE_UNKNOWN ||
		    !gelf_getshdr(elf_getscn(file->elf, entry.st_shndx), &section) ||
		    !(section.sh_flags & SHF_EXECINSTR))
			continue;
		mark.address += file->is_relocated ? section.sh_addr : 0;
		vector_add(&target->code_marks, mark);
	}
	drop_repeats(target);
}
