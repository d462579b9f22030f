// SPDX-License-Identifier: GPL-2.0
#include "import/module-calls.h"

#include "import/elf-file.h"

/* On x86-64 the relocation is of the last bytes of the instruction. */
#define X86_DISPLACEMENT 4

struct relocated_call {
	const char *outside;
	u64 value; /* of the symbol and the addend */
};

struct module_calls {
	struct map by_address;
	struct arena arena;
};

static void add_call(struct module_calls *calls, struct elf_file *file, const GElf_Shdr *table,
		     u64 base, const GElf_Rela *relocation)
{
	Elf_Scn *symbols = elf_getscn(file->elf, table->sh_link);
	struct relocated_call *call = arena_new(&calls->arena, struct relocated_call, 1);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
		return;
	if (symbol.st_shndx == SHN_UNDEF && gelf_getshdr(symbols, &header))
		call->outside = elf_strptr(file->elf, header.sh_link, symbol.st_name);
	else if (gelf_getshdr(elf_getscn(file->elf, symbol.st_shndx), &header))
		call->value = header.sh_addr + symbol.st_value + relocation->r_addend;
	map_put(&calls->by_address, base + relocation->r_offset, call);
}

static void add_table(struct module_calls *calls, struct elf_file *file, Elf_Scn *section,
		      const GElf_Shdr *table)
{
	Elf_Data *entries = elf_getdata(section, NULL);
	GElf_Shdr code;
	GElf_Rela rela;

	if (!gelf_getshdr(elf_getscn(file->elf, table->sh_info), &code) ||
	    !(code.sh_flags & SHF_EXECINSTR))
		return;
	for (int i = 0; elf_relocation(entries, i, &rela); i++)
		add_call(calls, file, table, code.sh_addr, &rela);
}

static struct module_calls *calls_of(struct elf_file *file)
{
	static struct map known;
	struct module_calls *calls = map_get(&known, (uintptr_t)file);
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	if (calls)
		return calls;
	calls = xcalloc(1, sizeof(*calls));
	map_put(&known, (uintptr_t)file, calls);
	while ((section = elf_nextscn(file->elf, section)))
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
			add_table(calls, file, section, &header);
	return calls;
}

const char *module_call_at(struct target *target, u64 address, const struct instruction *in,
			   u64 *destination)
{
	bool is_x86 = target->arch == &arch_x86_64;
	const struct relocated_call *call;

	if (!target->module_file || in->size < X86_DISPLACEMENT)
		return NULL;
	call = map_get(&calls_of(target->module_file)->by_address,
		       is_x86 ? address + in->size - X86_DISPLACEMENT : address);
	/* elf_file_relocate() has done those of x86-64. Others hold the rest of the addend. */
	if (call && !call->outside && !is_x86)
		*destination = (call->value + in->target - address) &
			       (~0ULL >> (64 - 8 * target->arch->word)) & ~1ULL;
	return call ? call->outside : NULL;
}
