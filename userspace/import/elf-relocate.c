// SPDX-License-Identifier: GPL-2.0
/*
 * A module is not linked: all its sections start at 0, and its DWARF is blank
 * where addresses and offsets go. This links it at a made-up address.
 */
#include "import/elf-file.h"

/* Not 0, where undefined symbols are left. */
#define FIRST_ADDRESS 0x10000
#define SECTION_GAP 64

static const struct relocation_kind {
	u16 machine, type;
	u8 size;
	bool is_relative;
} kinds[] = {
	{ EM_X86_64, R_X86_64_32, 4 },
	{ EM_X86_64, R_X86_64_64, 8 },
	{ EM_X86_64, R_X86_64_32S, 4 },
	{ EM_X86_64, R_X86_64_PC32, 4, true },
	{ EM_X86_64, R_X86_64_PLT32, 4, true },
	{ EM_X86_64, R_X86_64_PC64, 8, true },
	{ EM_AARCH64, R_AARCH64_ABS32, 4 },
	{ EM_AARCH64, R_AARCH64_ABS64, 8 },
	{ EM_AARCH64, R_AARCH64_PREL32, 4, true },
	{ EM_AARCH64, R_AARCH64_PREL64, 8, true },
	{ EM_ARM, R_ARM_ABS32, 4 },
	{ EM_ARM, R_ARM_REL32, 4, true },
};

/* The section that one table of relocations changes. */
struct patient {
	struct elf_file *file;
	struct bytes bytes;
	u64 address;
	Elf_Data *symbols;
};

/*
 * By name, so that a module and its debug file agree even if one has lost
 * sections or changed their order.
 */
static int compare_sections(const void *a, const void *b, void *file)
{
	Elf_Scn *left = *(Elf_Scn *const *)a, *right = *(Elf_Scn *const *)b;
	GElf_Shdr one, other;

	return strcmp(elf_file_section_name(file, gelf_getshdr(left, &one)), elf_file_section_name(file, gelf_getshdr(right, &other))) ?:
		       COMPARE(elf_ndxscn(left), elf_ndxscn(right));
}

static void lay_out(struct elf_file *file)
{
	VECTOR(Elf_Scn *) loaded = {};
	u64 address = FIRST_ADDRESS;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(file->elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC)
			vector_add(&loaded, section);
	if (loaded.count)
		qsort_r(loaded.items, loaded.count, sizeof(Elf_Scn *), compare_sections, file);
	vector_for_each(each, &loaded) {
		gelf_getshdr(*each, &header);
		header.sh_addr = address;
		gelf_update_shdr(*each, &header);
		address += (header.sh_size / SECTION_GAP + 2) * SECTION_GAP;
	}
	free(loaded.items);
}

static u64 symbol_value(const struct patient *patient, size_t index)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getsym(patient->symbols, (int)index, &symbol))
		return 0;
	if (symbol.st_shndx >= SHN_LORESERVE ||
	    !gelf_getshdr(elf_getscn(patient->file->elf, symbol.st_shndx), &header))
		return symbol.st_value;
	return header.sh_addr + symbol.st_value;
}

static void apply(const struct patient *patient, const GElf_Rela *relocation, bool addend_in_place)
{
	const struct elf_file *file = patient->file;
	struct cursor c = cursor_in(patient->bytes, file->big_endian);
	const struct relocation_kind *kind = kinds;
	u64 value, old;
	u8 *place;

	while (kind->machine != file->header.e_machine ||
	       kind->type != GELF_R_TYPE(relocation->r_info))
		if (++kind == kinds + ARRAY_SIZE(kinds))
			return;
	cursor_bytes(&c, relocation->r_offset);
	place = (u8 *)c.at;
	old = cursor_number(&c, kind->size);
	if (c.failed)
		return;
	value = symbol_value(patient, GELF_R_SYM(relocation->r_info)) +
		(addend_in_place ? old : (u64)relocation->r_addend);
	if (kind->is_relative)
		value -= patient->address + relocation->r_offset;
	for (unsigned int i = 0; i < kind->size; i++, value >>= 8)
		place[file->big_endian ? kind->size - 1 - i : i] = value;
}

bool elf_relocation(Elf_Data *table, int index, GElf_Rela *out)
{
	GElf_Rel plain;

	if (!table || table->d_type == ELF_T_RELA)
		return gelf_getrela(table, index, out);
	if (!gelf_getrel(table, index, &plain))
		return false;
	*out = (GElf_Rela){ plain.r_offset, plain.r_info };
	return true;
}

static void apply_table(struct elf_file *file, Elf_Scn *table, const GElf_Shdr *header)
{
	Elf_Scn *section = elf_getscn(file->elf, header->sh_info);
	Elf_Data *entries = elf_getdata(table, NULL);
	struct patient patient = { file };
	GElf_Shdr changed;
	GElf_Rela rela;

	if (!gelf_getshdr(section, &changed))
		return;
	patient.bytes = elf_file_section_bytes(file, section);
	patient.address = changed.sh_addr;
	patient.symbols = elf_getdata(elf_getscn(file->elf, header->sh_link), NULL);
	for (int i = 0; elf_relocation(entries, i, &rela); i++)
		apply(&patient, &rela, header->sh_type == SHT_REL);
}

void elf_file_relocate(struct elf_file *file)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	if (file->header.e_type != ET_REL || file->is_relocated)
		return;
	file->is_relocated = true;
	lay_out(file);
	while ((section = elf_nextscn(file->elf, section)))
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
			apply_table(file, section, &header);
}
