// SPDX-License-Identifier: GPL-2.0
/* What a program's dynamic symbols say: versions, and the pointers that the linker fills in. */
#include "import/program.h"

#define VERSION_MASK 0x7fff

/* A dynamic symbol table. */
struct exports {
	struct elf_file *file;
	Elf_Data *symbols;
	size_t names;
};

static struct exports exports_of(struct target *target)
{
	struct elf_file *file = program_of(target)->code;
	GElf_Shdr header = {};
	Elf_Scn *table = elf_file_section(file, ".dynsym", &header);

	return (struct exports){ file, elf_getdata(table, NULL), header.sh_link };
}

static const char *export_string(const struct exports *exports, size_t offset)
{
	return elf_strptr(exports->file->elf, exports->names, offset) ?: "";
}

static const char *version_of(const struct exports *exports, int symbol)
{
	Elf_Data *numbers = elf_getdata(elf_file_section(exports->file, ".gnu.version", NULL),
					NULL);
	Elf_Data *names = elf_getdata(elf_file_section(exports->file, ".gnu.version_d", NULL),
				      NULL);
	GElf_Verdef definition;
	GElf_Versym number;
	GElf_Verdaux name;

	if (!gelf_getversym(numbers, symbol, &number))
		return NULL;
	for (u64 at = 0; at <= INT32_MAX && gelf_getverdef(names, (int)at, &definition);
	     at += definition.vd_next) {
		if (definition.vd_ndx == (number & VERSION_MASK) &&
		    !(definition.vd_flags & VER_FLG_BASE) &&
		    gelf_getverdaux(names, (int)(at + definition.vd_aux), &name))
			return export_string(exports, name.vda_name);
		if (!definition.vd_next)
			break;
	}
	return NULL;
}

/* .symtab may know an export only by the name of its implementation. */
static const struct symbol *symbol_of_export(struct target *target, const GElf_Sym *entry,
					     const char *name)
{
	u64 address = entry->st_value & (target->arch == &arch_arm ? ~1ULL : ~0ULL);
	const struct symbol *symbol = NULL;

	while ((symbol = symbols_named(&target->symbols, name, symbol)))
		if (symbol->address == address)
			return symbol;
	return symbols_code_at(&target->symbols, address);
}

const struct symbol *program_find_version(struct target *target, struct span function,
					  struct span version, struct text *known)
{
	struct exports exports = exports_of(target);
	GElf_Sym entry;

	if (span_starts(version, "@"))
		version = span_between(version.p + 1, version.p + version.len);
	for (int i = 0; gelf_getsym(exports.symbols, i, &entry); i++) {
		const char *name = export_string(&exports, entry.st_name), *own;

		own = entry.st_shndx && span_is(function, name) ? version_of(&exports, i) : NULL;
		if (own && span_is(version, own))
			return symbol_of_export(target, &entry, name);
		if (own)
			text_printf(known, "%s%s@%s", known->len ? ", " : "", name, own);
	}
	return NULL;
}

static bool fills_slot(const struct target *target, u64 type)
{
	if (target->arch == &arch_x86_64)
		return type == R_X86_64_GLOB_DAT;
	return type == (target->arch == &arch_arm64 ? R_AARCH64_GLOB_DAT : R_ARM_GLOB_DAT);
}

u64 program_slot_of(struct target *target, u64 address, u64 *offset)
{
	struct exports exports = exports_of(target);
	Elf_Data *table = elf_getdata(elf_file_section(exports.file, ".rela.dyn", NULL) ?:
					      elf_file_section(exports.file, ".rel.dyn", NULL),
				      NULL);
	GElf_Rela relocation;
	GElf_Sym entry;

	for (int i = 0; elf_relocation(table, i, &relocation); i++) {
		if (!fills_slot(target, GELF_R_TYPE(relocation.r_info)) ||
		    !gelf_getsym(exports.symbols, GELF_R_SYM(relocation.r_info), &entry) ||
		    !entry.st_shndx || GELF_ST_TYPE(entry.st_info) != STT_OBJECT)
			continue;
		*offset = address - entry.st_value;
		if (*offset < entry.st_size)
			return relocation.r_offset;
	}
	return 0;
}

void program_each_import(struct target *target, import_visitor *visit, void *context)
{
	static const char *const tables[] = { ".rela.plt", ".rela.dyn", ".rel.plt", ".rel.dyn" };
	struct exports exports = exports_of(target);
	GElf_Rela relocation;
	GElf_Sym entry;

	array_for_each(name, tables, ARRAY_SIZE(tables)) {
		Elf_Data *table = elf_getdata(elf_file_section(exports.file, *name, NULL), NULL);

		for (int i = 0; elf_relocation(table, i, &relocation); i++)
			if (gelf_getsym(exports.symbols, GELF_R_SYM(relocation.r_info), &entry) &&
			    entry.st_name)
				visit(context, relocation.r_offset,
				      export_string(&exports, entry.st_name));
	}
}
