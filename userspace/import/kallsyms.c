// SPDX-License-Identifier: GPL-2.0
#include "import/kallsyms.h"

#include "import/running.h"

/* How far apart functions are put when the kernel hides their addresses. */
#define MADE_UP_SIZE 0x8000

struct listed {
	const char *module; /* "" for the kernel */
	struct symbols symbols;
};

/* The kernel is slow to print it, so it is read once. */
static VECTOR(struct listed) listings;
static struct arena names;

static struct symbols *symbols_of(struct span module)
{
	for (size_t i = listings.count; i--;)
		if (span_is(module, listings.items[i].module))
			return &listings.items[i].symbols;
	return &vector_add(&listings, (struct listed){ arena_string(&names, module) })->symbols;
}

/* "ADDRESS TYPE NAME\t[MODULE]" */
static void add_line(char *line)
{
	struct symbol symbol = { strtoull(line, &line, 16) };
	struct span name, module = {};
	char type;

	if (strnlen(line, 4) < 4)
		return;
	type = line[1];
	name = span_between(line + 3, line + 3 + strcspn(line + 3, "\t\n"));
	if (name.p[name.len] == '\t' && name.p[name.len + 1] == '[')
		module = span_between(name.p + name.len + 2, strchrnul(name.p + name.len, ']'));
	/* A module's per-CPU data has no type, and cannot be told from other things. */
	if (!strchr(module.len ? "tTwWbBdDrRvV" : "tTwWbBdDrRvVA", type) || *name.p == '$' ||
	    span_starts(name, ".L") || symbol_is_padding(name.p))
		return;
	symbol.name = arena_string(&names, name);
	symbol.kind = strchr("tTwW", type) ? SYMBOL_FUNCTION : SYMBOL_DATA;
	symbol.is_global = isupper((u8)type);
	vector_add(symbols_of(module), symbol);
}

static void read_once(void)
{
	static char buffer[1 << 16];
	static bool is_read;
	FILE *file = is_read ? NULL : fopen("/proc/kallsyms", "re");
	char line[1024];

	is_read = true;
	if (!file)
		return;
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
	while (fgets_unlocked(line, sizeof(line), file))
		add_line(line);
	fclose(file);
}

/*
 * With kptr_restrict every address is 0. A function whose name is unique can still
 * be reached by it; all else would need an offset from _stext, and is left out.
 */
static void make_up_addresses(struct symbols *from, struct symbols *out)
{
	vector_for_each(symbol, from) {
		if (!symbol_is_code(symbol) || symbols_nth(from, symbol) ||
		    !strcmp(symbol->name, "_stext") || !strcmp(symbol->name, "_etext"))
			continue;
		symbol->address = (out->count + 1ULL) * MADE_UP_SIZE;
		symbol->size = MADE_UP_SIZE;
		vector_add(out, *symbol);
	}
}

/* The kernel's symbols come in order, so each ends where the next starts. */
static void describe_kernel(struct symbols *symbols)
{
	const struct symbol *start = symbols_named(symbols, "__per_cpu_start", NULL);
	const struct symbol *end = symbols_named(symbols, "__per_cpu_end", NULL);

	for (size_t i = symbols->count; i--;) {
		struct symbol *symbol = &symbols->items[i];
		u64 gap = i + 1 < symbols->count ? symbol[1].address - symbol->address :
						   ADDRESS_MAX;

		if (gap <= UINT32_MAX)
			symbol->size = gap ?: symbol[1].size;
		if (start && end && symbol->address >= start->address &&
		    symbol->address < end->address)
			symbol->kind = SYMBOL_PER_CPU;
		if (!strcmp(symbol->name, "_stext") || !strcmp(symbol->name, "_text") ||
		    span_ends(span_of(symbol->name), "_text_start"))
			symbol->kind = SYMBOL_LABEL;
	}
}

static bool has_addresses(const struct symbols *symbols)
{
	vector_for_each(symbol, symbols)
		if (symbol->address)
			return true;
	return false;
}

struct target *kallsyms_target(const char *module)
{
	struct symbols *listed;
	struct target *target;

	read_once();
	listed = symbols_of(span_of(module ?: ""));
	if (!listed->count)
		return NULL;
	target = xcalloc(1, sizeof(*target));
	target->kind = module ? TARGET_MODULE : TARGET_KERNEL;
	target->name = module ?: "kernel";
	target->arch = arch_native();
	target->big_endian = BYTE_ORDER == BIG_ENDIAN;
	running_build_id(module, target->build_id);
	if (!has_addresses(listed)) {
		make_up_addresses(listed, &target->symbols);
		return target;
	}
	target->symbols = (struct symbols){ listed->items, listed->count, listed->room };
	if (module)
		vector_add(&target->segments, (struct segment){ 0, ADDRESS_MAX, .is_code = true });
	else
		describe_kernel(&target->symbols);
	return target;
}

const char *kallsyms_module_of(struct span name)
{
	read_once();
	vector_for_each(listed, &listings)
		array_for_each(symbol, listed->symbols.items,
			       *listed->module ? listed->symbols.count : 0)
			if (span_is(name, symbol->name))
				return listed->module;
	return NULL;
}
