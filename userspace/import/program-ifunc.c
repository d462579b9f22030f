// SPDX-License-Identifier: GPL-2.0
/* The functions that an IFUNC's resolver may pick. */
#include "import/program.h"

/* The address that an instruction computes, or 0. page carries over between them. */
static u64 address_taken(struct target *target, u64 at, const struct instruction *in, u64 *page)
{
	struct cursor c = cursor_in(target_bytes(target, at), false);
	u32 word;

	if (target->arch == &arch_x86_64) {
		word = cursor_number(&c, 3);
		if (in->size != 7 || (word & 0xc7fff8) != 0x058d48) /* lea disp(%rip) */
			return 0;
		return at + in->size + sign_extend(cursor_number(&c, 4), 32);
	}
	word = cursor_number(&c, 4);
	if (target->arch != &arch_arm64)
		return 0;
	*page = arm64_page_of(at, word) ?: *page;
	return (word & 0xffc00000) == 0x91000000 ? *page + (word >> 10 & 0xfff) : 0; /* add */
}

static void add_implementation(const struct symbol *ifunc, const struct symbol *symbol,
			       struct symbol_list *out)
{
	if (symbol->kind != SYMBOL_FUNCTION || symbol->address == ifunc->address)
		return;
	vector_for_each(known, out)
		if ((*known)->address == symbol->address)
			return;
	vector_add(out, symbol);
}

void program_implementations(struct target *target, const struct symbol *ifunc,
			     struct symbol_list *out)
{
	const char *stem = ifunc->name + strspn(ifunc->name, "_");
	size_t len = strlen(stem);
	struct instruction in;
	u64 page = 0;

	for (u64 at = ifunc->address;
	     at - ifunc->address < ifunc->size && target_decode(target, at, ifunc->is_thumb, &in);
	     at += in.size) {
		u64 address = address_taken(target, at, &in, &page);
		const struct symbol *symbol = symbols_code_at(&target->symbols, address);

		if (symbol && symbol->address == address)
			add_implementation(ifunc, symbol, out);
	}
	/* Those that it loads from a table go by custom: sum_fast, __sum_avx2. */
	vector_for_each(symbol, &target->symbols) {
		const char *name = symbol->name + strspn(symbol->name, "_");

		if (!strncmp(name, stem, len) && (name[len] == '_' || name[len] == '.') &&
		    strncmp(name + len, "_chk", strlen("_chk")) != 0)
			add_implementation(ifunc, symbol, out);
	}
}
