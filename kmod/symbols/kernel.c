// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's own symbols. It exports no way from a name to an address, but
 * sprint_symbol() gives each symbol's size and so the next one. One walk
 * builds an index of four bytes a symbol, which also shows up duplicates.
 */
#include <linux/jhash.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "../arch/arch.h"
#include "../compat/hex.h"
#include "symbols.h"

#define BUCKET_BITS 12
#define TAG_BITS 4 /* of the hash, kept under a symbol's offset */
#define MOST_OFFSET (U32_MAX >> TAG_BITS)

struct symbol_index {
	u32 starts[(1 << BUCKET_BITS) + 1];
	u32 entries[];
};

struct hashed_symbol {
	u32 hash, offset;
};

struct harvest {
	struct hashed_symbol *symbols;
	size_t count, room;
};

static unsigned long text_start, text_end;
static struct symbol_index *functions, *data;

bool symbol_at(unsigned long address, struct symbol *symbol)
{
	int len = sprint_symbol(symbol->text, address);
	char *plus = memchr(symbol->text, '+', len), *end;

	if (!plus)
		return false;
	symbol->name = span_between(symbol->text, plus);
	symbol->offset = simple_strtoul(plus + 1, &end, 16);
	symbol->size = simple_strtoul(end + 1, &end, 16);
	symbol->module = *end ? span_between(end + 2, symbol->text + len - 1) :
				span_between(end, end);
	return true;
}

static bool kernel_symbol_at(unsigned long address, struct symbol *symbol)
{
	return symbol_at(address, symbol) && !symbol->module.len;
}

unsigned long kernel_text_start(void)
{
	return text_start;
}

bool kernel_has_code_at(unsigned long address)
{
	return address >= text_start && address < text_end;
}

/* _stext is the lowest address that has a name. */
static unsigned long __init find_text_start(void)
{
	unsigned long start = arch_code_address((unsigned long)sprint_symbol), step;
	struct symbol symbol;

	for (step = SZ_64M; step; step /= 2)
		if (kernel_symbol_at(start - step, &symbol))
			start -= step;
	return start;
}

static bool ends_text(struct span name)
{
	return span_is(name, "_etext") || span_is(name, "__start_rodata") ||
	       span_is(name, "_sdata");
}

/* Leaves *at where it stopped. It skips the symbols of the prefix bytes before each function. */
static int walk(unsigned long *at, bool text, unsigned int prefix, symbol_visitor visit, void *arg)
{
	/* In case an alias hides the end of the text, this is past it. */
	unsigned long end = text ? (unsigned long)hex_asc : text_start + MOST_OFFSET;
	struct symbol symbol;
	int err = 0;

	while (!err && *at < end) {
		/* Where every function has a prefix with a symbol of its own, step over it. */
		if (prefix && kernel_symbol_at(*at + prefix, &symbol) && !symbol.offset)
			*at += prefix;
		else if (!kernel_symbol_at(*at, &symbol))
			break;
		if (symbol.size <= symbol.offset || (text && ends_text(symbol.name)))
			break;
		if (!symbol.offset)
			err = visit(arg, symbol.name, *at);
		*at += symbol.size - symbol.offset;
		cond_resched();
	}
	return err;
}

struct alias_walk {
	struct kallsyms_reader *reader;
	unsigned long previous_address;
	symbol_visitor visit;
	void *arg;
};

/* With LTO, some kernels print a suffix in /proc/kallsyms that sprint_symbol() removes. */
static bool is_listing_of(struct span listed, struct span name)
{
	return listed.len >= name.len && !memcmp(listed.p, name.p, name.len) &&
	       (listed.len == name.len || listed.p[name.len] == '.' || listed.p[name.len] == '$');
}

/*
 * sprint_symbol() gives the first of the names that /proc/kallsyms lists for an address. So the
 * lines before this symbol's own are aliases of the previous one, which is known even when
 * kptr_restrict hides the addresses in that file.
 */
static int visit_with_aliases(void *arg, struct span name, unsigned long address)
{
	struct alias_walk *aliases = arg;
	struct span listed;
	int err;

	while (!(err = kallsyms_read_name(aliases->reader, &listed)) &&
	       !is_listing_of(listed, name)) {
		if (aliases->previous_address)
			err = aliases->visit(aliases->arg, listed, aliases->previous_address);
		if (err)
			return err;
	}
	aliases->previous_address = address;
	return err ?: aliases->visit(aliases->arg, name, address);
}

int kernel_each_function(symbol_visitor visit, void *arg)
{
	struct alias_walk aliases = { kallsyms_open(), .visit = visit, .arg = arg };
	unsigned long at = text_start;
	int err;

	if (!aliases.reader)
		return -ENOMEM;
	err = walk(&at, true, 0, visit_with_aliases, &aliases);
	kallsyms_close(aliases.reader);
	return err;
}

static u32 name_hash(struct span name)
{
	return jhash(name.p, name.len, 0) >> (32 - BUCKET_BITS - TAG_BITS);
}

static int harvest_symbol(void *arg, struct span name, unsigned long address)
{
	struct harvest *harvest = arg;

	if (harvest->count == harvest->room) {
		struct hashed_symbol *more;

		harvest->room = 2 * harvest->room + SZ_16K;
		more = kvmalloc_array(harvest->room, sizeof(*more), GFP_KERNEL);
		if (!more)
			return -ENOMEM;
		if (harvest->count)
			memcpy(more, harvest->symbols, harvest->count * sizeof(*more));
		kvfree(harvest->symbols);
		harvest->symbols = more;
	}
	harvest->symbols[harvest->count++] = (struct hashed_symbol){ name_hash(name),
								     address - text_start };
	return 0;
}

static struct symbol_index *build_index(unsigned long *at, bool text)
{
	struct harvest harvest = {};
	struct symbol_index *index = NULL;
	size_t i;

	if (!walk(at, text, text ? ARCH_FUNCTION_PREFIX : 0, harvest_symbol, &harvest))
		index = vzalloc(struct_size(index, entries, harvest.count));
	if (index) {
		for (i = 0; i < harvest.count; i++)
			index->starts[harvest.symbols[i].hash >> TAG_BITS]++;
		for (i = 1; i < ARRAY_SIZE(index->starts); i++)
			index->starts[i] += index->starts[i - 1];
		for (i = harvest.count; i--;) {
			struct hashed_symbol *symbol = &harvest.symbols[i];

			index->entries[--index->starts[symbol->hash >> TAG_BITS]] =
				symbol->offset << TAG_BITS | symbol->hash % BIT(TAG_BITS);
		}
	}
	kvfree(harvest.symbols);
	return index;
}

static void search(const struct symbol_index *index, struct span name,
		   struct symbol_matches *matches)
{
	u32 hash = name_hash(name), bucket = hash >> TAG_BITS, i;
	struct symbol symbol;

	for (i = index->starts[bucket]; i < index->starts[bucket + 1]; i++) {
		unsigned long address = text_start + (index->entries[i] >> TAG_BITS);

		if (!((index->entries[i] ^ hash) % BIT(TAG_BITS)) && symbol_at(address, &symbol) &&
		    span_equal(symbol.name, name))
			symbol_matches_add(matches, address, NULL);
	}
}

void kernel_find_function(struct span name, struct symbol_matches *matches)
{
	if (span_is(name, "_stext"))
		symbol_matches_add(matches, text_start, NULL);
	else
		search(functions, name, matches);
}

int kernel_find_data(struct span name, struct symbol_matches *matches)
{
	unsigned long at = text_end;

	if (!data)
		data = build_index(&at, false);
	if (!data)
		return -ENOMEM;
	search(data, name, matches);
	return 0;
}

void kernel_forget_data(void)
{
	vfree(data);
	data = NULL;
}

#ifdef CONFIG_KPROBES

/* A kprobe learns its address even if it is then refused. */
void kernel_find_alias(struct span name, struct symbol_matches *matches)
{
	struct kprobe kprobe = { .flags = KPROBE_FLAG_DISABLED };
	unsigned long address;
	struct symbol symbol;

	if (name.len >= KSYM_NAME_LEN)
		return;
	snprintf(symbol.text, sizeof(symbol.text), "%.*s", SPAN_ARGS(name));
	kprobe.symbol_name = symbol.text;
	if (!register_kprobe(&kprobe))
		unregister_kprobe(&kprobe);
	address = (unsigned long)kprobe.addr;
	/* On x86 it may have moved past an ENDBR. */
	if (address && kernel_symbol_at(address, &symbol))
		symbol_matches_add(matches, address - symbol.offset, NULL);
}

#else

struct alias_search {
	struct span name;
	struct symbol_matches *matches;
};

static int match_alias(void *arg, struct span name, unsigned long address)
{
	struct alias_search *search = arg;

	if (span_equal(name, search->name))
		symbol_matches_add(search->matches, address, NULL);
	return 0;
}

void kernel_find_alias(struct span name, struct symbol_matches *matches)
{
	struct alias_search search = { name, matches };

	kernel_each_function(match_alias, &search);
}

#endif

int __init kernel_symbols_init(void)
{
	struct symbol symbol;

	if (!symbol_at((unsigned long)sprint_symbol, &symbol)) {
		pr_err("this kernel was built without CONFIG_KALLSYMS\n");
		return -EOPNOTSUPP;
	}
	text_start = find_text_start();
	text_end = text_start;
	functions = build_index(&text_end, true);
	return functions ? 0 : -ENOMEM;
}

void kernel_symbols_exit(void)
{
	kernel_forget_data();
	vfree(functions);
}
