// SPDX-License-Identifier: GPL-2.0
#include "model/symbols.h"

#include <wchar.h>

#include "util/map.h"

/* Building a table costs about as much as this many scans. */
#define SCANS_BY_NAME 400
#define SCANS_BY_ADDRESS 8

/* Links are indexes plus one, so that 0 ends a chain. */
static void hash_names(struct symbols *s)
{
	s->buckets = xcalloc(s->count, sizeof(*s->buckets));
	s->chain = xcalloc(s->count, sizeof(*s->chain));
	for (size_t i = s->count; i--;) {
		u32 *head = &s->buckets[(u32)hash_string(s->items[i].name) % s->count];

		s->chain[i] = *head;
		*head = i + 1;
	}
}

/* Several times as quick to make as a hash, and few names share one. wmemchr() scans them. */
static wchar_t sketch_of(const char *name)
{
	size_t len = strlen(name);

	if (!len)
		return 0;
	return (wchar_t)((len & 0x7f) << 24 | (u8)name[len / 4] << 16 | (u8)name[len / 2] << 8 |
			 (u8)name[len - 1]);
}

static const struct symbol *scan_names(struct symbols *s, const char *name, size_t from)
{
	wchar_t sketch = sketch_of(name);
	const wchar_t *found;

	if (!s->sketches) {
		s->sketches = xcalloc(s->count, sizeof(*s->sketches));
		for (size_t i = 0; i < s->count; i++)
			s->sketches[i] = sketch_of(s->items[i].name);
	}
	for (; (found = wmemchr(s->sketches + from, sketch, s->count - from)); from++) {
		from = found - s->sketches;
		if (!strcmp(s->items[from].name, name))
			return &s->items[from];
	}
	return NULL;
}

const struct symbol *symbols_named(struct symbols *s, const char *name,
				   const struct symbol *previous)
{
	size_t link = previous ? previous - s->items + 1 : 0;

	if (!s->count)
		return NULL;
	if (!s->buckets && !previous && ++s->name_lookups > SCANS_BY_NAME)
		hash_names(s);
	if (!s->buckets)
		return scan_names(s, name, link);
	link = link ? s->chain[link - 1] : s->buckets[(u32)hash_string(name) % s->count];
	while (link && strcmp(s->items[link - 1].name, name))
		link = s->chain[link - 1];
	return link ? &s->items[link - 1] : NULL;
}

static bool is_sorted(const struct symbols *s, const u32 *order)
{
	for (size_t i = 1; i < s->count; i++)
		if (s->items[order[i - 1]].address > s->items[order[i]].address)
			return false;
	return true;
}

/* A radix sort: stable, and several times as fast as qsort(). */
static void sort_addresses(struct symbols *s)
{
	u32 *from = xcalloc(s->count, sizeof(*from));
	u32 *to = xcalloc(s->count, sizeof(*to));

	for (size_t i = 0; i < s->count; i++)
		from[i] = i;
	for (unsigned int shift = 0; shift < 64; shift += 11) {
		u32 starts[2049] = {}, *sorted = to;

		/* The high bits are much the same throughout a file. */
		if (shift > 22 && is_sorted(s, from))
			break;
		vector_for_each(symbol, s)
			starts[(symbol->address >> shift & 2047) + 1]++;
		for (size_t i = 1; i < ARRAY_SIZE(starts); i++)
			starts[i] += starts[i - 1];
		array_for_each(i, from, s->count)
			to[starts[s->items[*i].address >> shift & 2047]++] = *i;
		to = from;
		from = sorted;
	}
	free(to);
	s->by_address = from;
}

/* Among aliases, the name that people know. */
static int rank(const struct symbol *symbol)
{
	return (symbol->size != 0) * 4 + (symbol->kind != SYMBOL_LABEL) * 2 + symbol->is_global;
}

struct search {
	u64 address;
	bool code_only;
	const struct symbol *nearest, *sized;
};

static void keep_better(const struct symbol **best, const struct symbol *symbol)
{
	if (!*best || (COMPARE(symbol->address, (*best)->address) ?:
			       rank(symbol) - rank(*best)	  ?:
								    *best - symbol) > 0)
		*best = symbol;
}

static void consider(struct search *search, const struct symbol *symbol)
{
	if (symbol->address > search->address || symbol->kind == SYMBOL_THREAD_LOCAL ||
	    (search->code_only && !symbol_is_code(symbol)))
		return;
	keep_better(&search->nearest, symbol);
	if (symbol->size)
		keep_better(&search->sized, symbol);
}

static void search_sorted(struct symbols *s, struct search *search)
{
	size_t low = 0, high = s->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (s->items[s->by_address[middle]].address <= search->address)
			low = middle + 1;
		else
			high = middle;
	}
	/* kallsyms has no sizes, so the walk back to one has a bound. */
	for (size_t i = low; i-- && low - i < 1000;) {
		const struct symbol *symbol = &s->items[s->by_address[i]];

		if (search->sized && symbol->address < search->sized->address)
			break;
		consider(search, symbol);
	}
}

static const struct symbol *find_holder(struct symbols *s, u64 address, bool code_only)
{
	struct search search = { address, code_only };

	if (!s->by_address && ++s->address_lookups > SCANS_BY_ADDRESS)
		sort_addresses(s);
	if (s->by_address)
		search_sorted(s, &search);
	else
		vector_for_each(symbol, s)
			if (symbol->address <= address &&
			    (!search.sized || symbol->address >= search.sized->address))
				consider(&search, symbol);
	/* A function holds the labels inside it. */
	if (search.sized && address - search.sized->address < search.sized->size)
		return search.sized;
	return search.nearest && !search.nearest->size ? search.nearest : NULL;
}

const struct symbol *symbols_code_at(struct symbols *s, u64 address)
{
	return find_holder(s, address, true);
}

const struct symbol *symbols_at(struct symbols *s, u64 address)
{
	return find_holder(s, address, false);
}

unsigned int symbols_nth(struct symbols *s, const struct symbol *symbol)
{
	const struct symbol *other = NULL;
	unsigned int count = 0, nth = 0;

	while ((other = symbols_named(s, symbol->name, other))) {
		count++;
		if (other == symbol)
			nth = count;
	}
	return count > 1 ? nth : 0;
}

void symbols_forget(struct symbols *s)
{
	free(s->buckets);
	free(s->chain);
	free(s->by_address);
	free(s->sketches);
	*s = (struct symbols){ s->items, s->count, s->room };
}

struct span symbol_stem(const char *name)
{
	return span_between(name, strchrnul(name + (*name == '.'), '.'));
}

bool symbol_is_fragment(const char *name)
{
	return strstr(name, ".part.") || strstr(name, ".cold");
}
