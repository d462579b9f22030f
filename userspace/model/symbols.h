/* SPDX-License-Identifier: GPL-2.0 */
/* A target's symbols, from an ELF file, kallsyms or an index. */
#ifndef PROBECTL_SYMBOLS_H
#define PROBECTL_SYMBOLS_H

#include "util/memory.h"

enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_IFUNC,
	SYMBOL_LABEL, /* in code, with no type: assembly, _stext */
	SYMBOL_DATA,
	SYMBOL_PER_CPU,
	SYMBOL_THREAD_LOCAL,
};

struct symbol {
	u64 address; /* without the Thumb bit */
	const char *name;
	u32 size; /* 0 if unknown */
	u8 kind;
	bool is_global; /* or weak */
	bool is_thumb;
};

/* An importer fills in items: defined symbols, in the file's order. */
struct symbols {
	struct symbol *items;
	size_t count, room;
	/* Built once enough lookups have been made to pay for them. */
	unsigned int name_lookups, address_lookups;
	u32 *buckets, *chain, *by_address;
	wchar_t *sketches; /* of the names, for the scans until then */
};

/* The next of that name after previous, which is NULL at first. */
const struct symbol *symbols_named(struct symbols *symbols, const char *name,
				   const struct symbol *previous);
/* The function or label that holds the address, or NULL. */
const struct symbol *symbols_code_at(struct symbols *symbols, u64 address);
/* The same for any kind of symbol. */
const struct symbol *symbols_at(struct symbols *symbols, u64 address);
/* Which of its name it is, from 1; 0 if it is the only one. */
unsigned int symbols_nth(struct symbols *symbols, const struct symbol *symbol);
/* Frees what lookups have built, and leaves the items. */
void symbols_forget(struct symbols *symbols);

static inline bool symbol_is_code(const struct symbol *symbol)
{
	return symbol->kind <= SYMBOL_LABEL;
}

/* The kernel has such a symbol for the padding before each function. */
static inline bool symbol_is_padding(const char *name)
{
	return *name == '_' && (!strncmp(name, "__pfx_", 6) || !strncmp(name, "__cfi_", 6));
}

/* "f" of "f.isra.0". */
struct span symbol_stem(const char *name);
/* "f.part.0" and "f.cold" are pieces of f, which no call of f starts at. */
bool symbol_is_fragment(const char *name);

#endif
