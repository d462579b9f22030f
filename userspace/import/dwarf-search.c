// SPDX-License-Identifier: GPL-2.0
/*
 * Finds a name's entries with no index. An entry has the offset of its name in
 * .debug_str, and looking for those four bytes is twenty times as fast as
 * decoding every entry.
 */
#include <pthread.h>
#include <sys/param.h>
#include <unistd.h>

#include "import/dwarf.h"

#define KEY_SIZE 4
#define STRIDE 64
#define CHUNK (128 << 10) /* stays in the cache */
#define MOST_THREADS 4
/* The default of 8 MB would count against the memory limit. */
#define THREAD_STACK_SIZE (256 << 10)
#define MOST_GUESSES 3
#define MOST_KEYS 16
/* Strings this close to one another share a key, if there are too many to have one each. */
#define NEARBY 256

typedef u8 lanes __attribute__((vector_size(16), aligned(1)));
typedef u64 halves __attribute__((vector_size(16)));

/* Offsets in .debug_str from first to last, which differ only in their low 16 bits. */
struct key {
	u32 first, last;
};

struct place_list {
	const u8 **items;
	size_t count, room;
};

/* One thread's share of a section: the chunks that it is first to take. */
struct scan {
	struct dwarf *dw;
	struct bytes section;
	struct key keys[MOST_KEYS];
	size_t key_count;
	size_t *next_chunk;
	struct place_list hits;
	pthread_t thread;
	bool has_thread;
};

struct search {
	struct dwarf *dw;
	const char *name;
	mention_visitor *visit;
	void *context;
	bool is_confirmed; /* a key has been seen as the name of an entry */
	bool is_over;
};

/* The middle bytes of an offset vary most. upper and lower are where they are in the file. */
static inline bool stride_may_match(const u8 *upper, const u8 *lower, struct key key, bool is_wide)
{
	u8 page = key.first >> 16, first = key.first >> 8, spread = (key.last >> 8) - first;
	lanes any = {};

#pragma GCC unroll 4
	for (size_t i = 0; i < STRIDE; i += sizeof(lanes)) {
		lanes middle = *(const lanes *)(lower + i);

		any |= (lanes)((*(const lanes *)(upper + i) == page) &
			       (is_wide ? middle - first <= spread : middle == first));
	}
	return ((halves)any)[0] | ((halves)any)[1];
}

/* memmem() is several times slower on so short a key. Returns bytes.size if there is none. */
static size_t find_key(struct bytes bytes, size_t at, struct key key, bool big_endian)
{
	const u8 *upper = bytes.data + 2 - big_endian, *lower = bytes.data + 1 + big_endian;
	size_t end = bytes.size - MIN(bytes.size, KEY_SIZE - 1);
	u32 value;

	while (at < end) {
		if ((key.first ^ key.last) >> 8)
			while (end - at > STRIDE &&
			       !stride_may_match(upper + at, lower + at, key, true))
				at += STRIDE;
		else
			while (end - at > STRIDE &&
			       !stride_may_match(upper + at, lower + at, key, false))
				at += STRIDE;
		for (size_t stop = MIN(end, at + STRIDE); at < stop; at++) {
			memcpy(&value, bytes.data + at, KEY_SIZE);
			if ((big_endian ? be32toh(value) : le32toh(value)) - key.first <=
			    key.last - key.first)
				return at;
		}
	}
	return bytes.size;
}

bool bytes_have_offset(struct bytes bytes, u32 offset, bool big_endian)
{
	return find_key(bytes, 0, (struct key){ offset, offset }, big_endian) < bytes.size;
}

/* Copying the file is quicker than mapping all its pages, and takes no memory. */
static void *run_scan(void *argument)
{
	struct scan *scan = argument;
	struct bytes entries = scan->section;
	u8 *buffer = xrealloc(NULL, CHUNK + KEY_SIZE);
	bool big_endian = scan->dw->file->big_endian;
	size_t start;

	while ((start = __atomic_fetch_add(scan->next_chunk, CHUNK, __ATOMIC_RELAXED)) <
	       entries.size) {
		struct bytes part = { entries.data + start,
				      MIN(CHUNK + KEY_SIZE - 1, entries.size - start) };

		part = elf_file_read(scan->dw->file, part, buffer);
		array_for_each(key, scan->keys, scan->key_count)
			for (size_t at = 0; (at = find_key(part, at, *key, big_endian)) < part.size;
			     at++)
				vector_add(&scan->hits, entries.data + start + at);
	}
	free(buffer);
	return NULL;
}

static int compare_places(const void *a, const void *b)
{
	return COMPARE(*(const u8 *const *)a, *(const u8 *const *)b);
}

/* For strings in rising order. Returns how many keys they take, of which it keeps MOST_KEYS. */
static size_t make_keys(struct dwarf *dw, const u8 **strings, size_t count, struct key *keys)
{
	struct key key = {};
	size_t made = 0;

	array_for_each(string, strings, count) {
		u32 offset = *string - dw->strings.data;

		if (!made || count <= MOST_KEYS || offset - key.last > NEARBY ||
		    (offset ^ key.first) >> 16) {
			key.first = offset;
			made++;
		}
		key.last = offset;
		if (made <= MOST_KEYS)
			keys[made - 1] = key;
	}
	return made;
}

/* Where the entries, or their tables of strings, refer to any of the strings. In order. */
static struct place_list find_references(struct dwarf *dw, const u8 **strings, size_t count)
{
	size_t threads = MAX(MIN(sysconf(_SC_NPROCESSORS_ONLN), MOST_THREADS), 1);
	struct bytes section = dw->string_offsets.size ? dw->string_offsets : dw->entries;
	size_t next_chunk = 0;
	struct scan scans[MOST_THREADS] = { { dw, section, .next_chunk = &next_chunk } };
	struct place_list hits = {};
	pthread_attr_t attributes;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
	scans->key_count = make_keys(dw, strings, count, scans->keys);
	for (size_t i = threads; i--;) {
		scans[i] = *scans;
		scans[i].has_thread = i && !pthread_create(&scans[i].thread, &attributes, run_scan,
							   &scans[i]);
	}
	pthread_attr_destroy(&attributes);
	/* It is needed next, and the other threads can scan meanwhile. */
	dwarf_unit_count(dw);
	array_for_each(scan, scans, threads) {
		if (scan->has_thread)
			pthread_join(scan->thread, NULL);
		else
			run_scan(scan);
		vector_for_each(hit, &scan->hits)
			vector_add(&hits, *hit);
		free(scan->hits.items);
	}
	array_sort(hits.items, hits.count, compare_places);
	return hits;
}

static bool has_name(Dwarf_Die *die, const char *name)
{
	return !strcmp(dwarf_diename(die) ?: "", name);
}

static bool mentions(Dwarf_Die *top, const char *name)
{
	Dwarf_Die child;

	if (has_name(top, name))
		return true;
	die_for_each_child(&child, top)
		if (has_name(&child, name))
			return true;
	return false;
}

/* Visits the entries that hold the hits of one unit, and returns how many hits it has. */
static size_t visit_unit(struct search *s, const u8 **hits, size_t count)
{
	size_t unit = unit_number_at(s->dw, *hits), own = 1, done = 0;
	bool has_subprogram = false;
	Dwarf_Die top, next;
	bool more = !dwarf_child(unit_root(s->dw, unit), &next);

	while (own < count && unit_number_at(s->dw, hits[own]) == unit)
		own++;
	while (more && done < own && !s->is_over) {
		/* This leaves the abbreviation in next, which saves looking it up again. */
		if (!has_subprogram && dwarf_tag(&next) == DW_TAG_subprogram) {
			map_put(&s->dw->first_subprograms, unit, next.addr);
			has_subprogram = true;
		}
		top = next;
		more = !dwarf_siblingof(&next, &next);
		if (more && (const u8 *)next.addr <= hits[done])
			continue;
		s->is_confirmed = s->is_confirmed || mentions(&top, s->name);
		s->is_over = s->visit(s->context, unit, &top);
		while (done < own && hits[done] < (const u8 *)next.addr)
			done++;
	}
	return own;
}

/* The unit whose table of strings holds the byte. Units of assembly have none. */
static size_t unit_of_table(struct dwarf *dw, const u8 *byte)
{
	size_t low = 0, high = dwarf_unit_count(dw), found = 0;

	while (low < high) {
		size_t middle = low + (high - low) / 2, unit = middle;

		while (unit < high && !dwarf_hasattr(unit_root(dw, unit), DW_AT_str_offsets_base))
			unit++;
		if (unit == high || die_number(unit_root(dw, unit), DW_AT_str_offsets_base, 0) >
					    (u64)(byte - dw->string_offsets.data)) {
			high = middle;
		} else {
			found = unit;
			low = unit + 1;
		}
	}
	return found;
}

/* clang's entries have only an index into that table, so all of them are offered. */
static size_t visit_table(struct search *s, const u8 **hits, size_t count)
{
	size_t unit = unit_of_table(s->dw, *hits);
	Dwarf_Die top;

	if ((*hits - s->dw->string_offsets.data) % KEY_SIZE)
		return 1;
	s->is_confirmed = true;
	die_for_each_child(&top, unit_root(s->dw, unit))
		s->is_over = s->is_over || s->visit(s->context, unit, &top);
	return 1;
}

static void visit_references(struct search *s, const u8 **strings, size_t count)
{
	struct place_list hits = find_references(s->dw, strings, count);

	for (size_t i = 0; i < hits.count && !s->is_over;)
		i += (s->dw->string_offsets.size ? visit_table : visit_unit)(s, hits.items + i,
									     hits.count - i);
	free(hits.items);
}

/*
 * The linker stores a string as the tail of a longer one if it can: of the
 * first, when they are compared from their ends.
 */
static int compare_backwards(const void *left, const void *right, void *start)
{
	const u8 *a = *(const u8 *const *)left, *b = *(const u8 *const *)right;

	for (;;) {
		u8 one = a > (u8 *)start ? *--a : 0;
		u8 other = b > (u8 *)start ? *--b : 0;

		if (one != other || !one)
			return one - other;
	}
}

/* A name has one offset, so the first guess that an entry bears out is the last. */
static bool search_name(struct search *s, struct place_list *places)
{
	size_t tried = 0;

	qsort_r(places->items, places->count, sizeof(*places->items), compare_backwards,
		(void *)s->dw->strings.data);
	while (tried < MIN(places->count, MOST_GUESSES) && !s->is_confirmed && !s->is_over)
		visit_references(s, &places->items[tried++], 1);
	return s->is_confirmed || s->is_over || tried == places->count;
}

bool dwarf_search(struct dwarf *dw, const char *glob, mention_visitor *visit, void *context)
{
	const u8 *at = dw->strings.data, *end = at + dw->strings.size;
	size_t fixed = strcspn(glob, "*?[\\");
	struct search s = { dw, glob, visit, context };
	struct place_list places = {};
	struct key keys[MOST_KEYS];
	bool is_done = true;

	/* gcc puts short names inside the entries. */
	if (dw->entries.size < DWARF_SMALL || dw->is_entangled || !at || end[-1] ||
	    fixed < KEY_SIZE)
		return false;
	for (; (at = memmem(at, end - at, glob, fixed + !glob[fixed])); at++)
		if (glob_matches(span_of(glob), span_of((const char *)at)))
			vector_add(&places, at);
	if (places.count && !glob[fixed])
		is_done = search_name(&s, &places);
	else if (make_keys(dw, places.items, places.count, keys) > MOST_KEYS)
		is_done = false;
	else if (places.count)
		visit_references(&s, places.items, places.count);
	free(places.items);
	return is_done;
}
