// SPDX-License-Identifier: GPL-2.0
/* The symbols and segments of ELF files, as a target. */
#include "import/dwarf.h"
#include "import/kernel-tables.h"

#define LARGE_FILE (64 << 20)

struct section_facts {
	u64 base; /* to add to a symbol's value */
	bool is_loaded, is_code, is_per_cpu;
};

static struct section_facts *survey_sections(struct elf_file *file, size_t *count)
{
	struct section_facts *facts;
	GElf_Shdr header;

	if (elf_getshdrnum(file->elf, count))
		*count = 0;
	facts = xcalloc(*count, sizeof(*facts));
	for (size_t i = 1; i < *count; i++) {
		if (!gelf_getshdr(elf_getscn(file->elf, i), &header))
			continue;
		facts[i].base = file->is_relocated ? header.sh_addr : 0;
		facts[i].is_loaded = header.sh_flags & SHF_ALLOC;
		facts[i].is_code = header.sh_flags & SHF_EXECINSTR;
		facts[i].is_per_cpu = !strcmp(elf_file_section_name(file, &header),
					      ".data..percpu");
	}
	return facts;
}

static enum symbol_kind kind_of(unsigned int type, const struct section_facts *section)
{
	if (type == STT_TLS)
		return SYMBOL_THREAD_LOCAL;
	if (type == STT_GNU_IFUNC)
		return SYMBOL_IFUNC;
	if (section->is_code && type != STT_OBJECT)
		return type == STT_FUNC ? SYMBOL_FUNCTION : SYMBOL_LABEL;
	return section->is_per_cpu ? SYMBOL_PER_CPU : SYMBOL_DATA;
}

static void add_symbol(const struct elf_file *file, const GElf_Sym *entry, const char *name,
		       const struct section_facts *section, struct symbols *out)
{
	unsigned int type = GELF_ST_TYPE(entry->st_info);
	struct symbol symbol = {
		.address = section->base + entry->st_value,
		.name = name,
		.size = entry->st_size,
		.kind = kind_of(type, section),
		.is_global = GELF_ST_BIND(entry->st_info) != STB_LOCAL,
	};

	/* "$x" and ".L1" are the assembler's marks, and kallsyms omits them. */
	if (!section->is_loaded || type == STT_SECTION || type == STT_FILE || !*name ||
	    *name == '$' || (name[0] == '.' && name[1] == 'L'))
		return;
	/* On x86 these are a quarter of them all. */
	if (symbol_is_padding(name))
		return;
	if (file->arch == &arch_arm && symbol.kind <= SYMBOL_IFUNC) {
		symbol.is_thumb = symbol.address & 1;
		symbol.address &= ~1ULL;
	}
	vector_add(out, symbol);
}

void elf_file_symbols(struct elf_file *file, struct symbols *out)
{
	struct section_facts *sections;
	struct bytes names;
	size_t section_count;
	GElf_Shdr header;
	Elf_Data *data;
	GElf_Sym entry;
	Elf_Scn *table = elf_file_section(file, ".symtab", &header);

	if (!table || header.sh_type != SHT_SYMTAB)
		table = elf_file_section(file, ".dynsym", &header);
	if (!table)
		return;
	elf_file_relocate(file);
	data = elf_getdata(table, NULL);
	names = elf_file_section_bytes(file, elf_getscn(file->elf, header.sh_link));
	if (!data || !names.size || names.data[names.size - 1])
		return;
	sections = survey_sections(file, &section_count);
	for (int i = 0; gelf_getsym(data, i, &entry); i++)
		if (entry.st_shndx < section_count && entry.st_name < names.size)
			add_symbol(file, &entry, (const char *)names.data + entry.st_name,
				   &sections[entry.st_shndx], out);
	free(sections);
	elf_file_forget(file, (struct bytes){ data->d_buf, data->d_size });
}

static void add_program_segments(struct target *target, struct elf_file *file)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD && header.p_offset <= file->image.size &&
		    header.p_filesz <= file->image.size - header.p_offset)
			vector_add(&target->segments,
				   (struct segment){ header.p_vaddr, header.p_filesz,
						     header.p_offset,
						     file->image.data + header.p_offset,
						     header.p_flags & PF_X });
}

/* A debug file may lack the bytes that the module's own file has. */
static const u8 *section_data(struct elf_file *layout, Elf_Scn *section, const GElf_Shdr *header,
			      struct elf_file *code)
{
	struct bytes bytes = elf_file_section_bytes(layout, section);

	if (!bytes.size && code != layout)
		bytes = elf_file_bytes(code, elf_file_section_name(layout, header));
	return bytes.size == header->sh_size ? bytes.data : NULL;
}

static void add_sections(struct target *target, struct elf_file *layout, struct elf_file *code)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(layout->elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_size && header.sh_flags & SHF_ALLOC)
			vector_add(&target->segments,
				   (struct segment){
					   header.sh_addr, header.sh_size, header.sh_offset,
					   section_data(layout, section, &header, code),
					   header.sh_flags & SHF_EXECINSTR,
					   target->kind == TARGET_MODULE ?
						   elf_file_section_name(layout, &header) :
						   NULL });
}

struct target *elf_target(enum target_kind kind, const char *name, struct elf_file *code,
			  struct elf_file *debug)
{
	struct target *target = xcalloc(1, sizeof(*target));
	struct elf_file *layout = debug ?: code;

	if (layout->image.size > LARGE_FILE)
		heap_expect_much();
	target->kind = kind;
	target->name = name;
	target->arch = code->arch;
	target->big_endian = code->big_endian;
	memcpy(target->build_id, code->build_id, sizeof(target->build_id));
	elf_file_relocate(layout);
	elf_file_relocate(code);
	elf_file_symbols(layout, &target->symbols);
	if (!target->symbols.count && layout != code)
		elf_file_symbols(code, &target->symbols);
	target->marked_file = layout;
	target->find_code_marks = target->arch->alignment > 1 ? elf_find_code_marks : NULL;
	if (kind == TARGET_PROGRAM) {
		add_program_segments(target, code);
	} else {
		add_sections(target, layout, code);
		kernel_tables_attach(target, layout);
		target->module_file = kind == TARGET_MODULE ? layout : NULL;
	}
	if (debug && elf_file_has_dwarf(debug))
		target->info = dwarf_import(target, debug, code);
	return target;
}
