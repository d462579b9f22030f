// SPDX-License-Identifier: GPL-2.0
/* Writes an index from the model, whichever importer is behind it. */
#include <lzma.h>
#include <sys/param.h>

#include "import/index-writer.h"
#include "util/log.h"

#define NAMES_IN_BUCKET 32
/* Larger blocks are smaller in all, and slower to get one record from. */
#define BLOCK_SIZE (12 << 10)
#define TEXT_BLOCK_SIZE (32 << 10)

struct meaning_draft {
	u32 bucket, kind;
	const struct draft_name *name;
};

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = *(struct symbol *const *)left, *b = *(struct symbol *const *)right;

	return COMPARE(a->address, b->address) ?: COMPARE(a, b);
}

/* A module's keep their order, which MOD:SYM#N counts by. */
static void write_symbols(struct writer *w)
{
	struct buffer *out = &w->tables[TABLE_SYMBOLS].bytes;
	VECTOR(const struct symbol *) kept = {};
	u64 end = 0;

	vector_for_each(symbol, &w->target->symbols)
		if (w->target->kind == TARGET_MODULE || !is_bookkeeping(symbol->name))
			vector_add(&kept, symbol);
	if (w->target->kind == TARGET_KERNEL)
		array_sort(kept.items, kept.count, compare_symbols);
	put_number(out, kept.count);
	vector_for_each(each, &kept) {
		const struct symbol *symbol = *each;

		name_drafted(w, symbol->name)->string = ++w->symbol_count;
		put_bytes(&w->tables[TABLE_SYMBOL_NAMES].bytes, symbol->name,
			  strlen(symbol->name) + 1);
		put_number(out, symbol->kind << 2 | symbol->is_thumb << 1 | symbol->is_global);
		put_folded(out, (s64)(symbol->address - end));
		put_number(out, symbol->size);
		end = symbol->address + symbol->size;
	}
	free(kept.items);
}

static void put_string(struct buffer *out, const char *string)
{
	put_bytes(out, string, strlen(string) + 1);
}

static void write_layout(struct writer *w)
{
	struct buffer *out = &w->tables[TABLE_SEGMENTS].bytes;
	struct target *target = w->target;
	u64 last = 0;

	vector_for_each(segment, &target->segments) {
		put_number(out, segment->address);
		put_number(out, segment->size);
		put_number(out, (segment->is_code ? SEGMENT_IS_CODE : 0) |
					(segment->section ? SEGMENT_HAS_NAME : 0));
		if (segment->section)
			put_string(out, segment->section);
	}
	out = &w->tables[TABLE_OBSTACLES].bytes;
	target_obstacles(target, (struct range){ 0, ADDRESS_MAX });
	vector_for_each(obstacle, &target->obstacles) {
		put_number(out, obstacle->address - last);
		put_number(out, obstacle->kind);
		put_folded(out, obstacle->target ? (s64)(obstacle->target - obstacle->address) : 0);
		last = obstacle->address;
	}
	out = &w->tables[TABLE_CODE_MARKS].bytes;
	last = 0;
	target_load_code_marks(target);
	vector_for_each(mark, &target->code_marks) {
		put_number(out, mark->address - last);
		put_number(out, mark->kind);
		last = mark->address;
	}
}

static int compare_spans(const void *left, const void *right)
{
	const struct draft_span *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->unit, b->unit);
}

/* Neighbours of one unit are joined, unless another file's function may lie between. */
static void write_spans(struct writer *w)
{
	struct buffer *out = &w->tables[TABLE_UNIT_RANGES].bytes;
	struct draft_span last = {};

	array_sort(w->spans.items, w->spans.count, compare_spans);
	for (size_t i = 0; i < w->spans.count;) {
		struct draft_span span = w->spans.items[i];

		for (; i < w->spans.count && w->spans.items[i].unit == span.unit &&
		       w->spans.items[i].start <= span.end + 64;
		     i++)
			span.end = MAX(span.end, w->spans.items[i].end);
		span.start = MAX(span.start, last.end);
		if (span.start >= span.end)
			continue;
		put_number(out, span.start - last.end);
		put_number(out, span.end - span.start);
		put_folded(out, (s64)span.unit - last.unit);
		last = span;
	}
	free(w->spans.items);
}

static const struct number_list *units_of(const struct draft_name *name, u32 kind)
{
	return kind == NAME_OF_ROUTINE ? &name->routine_units : &name->file_units;
}

static void write_meaning(struct buffer *out, const struct meaning_draft *meaning, u32 last_string)
{
	const struct draft_name *name = meaning->name;
	struct buffer numbers = {};
	u32 last = 0;

	if (meaning->kind < NAME_FUNCTION) {
		put_number(&numbers, name->first[meaning->kind] - 1);
	} else {
		vector_for_each(unit, units_of(name, meaning->kind)) {
			put_number(&numbers, *unit - last);
			last = *unit;
		}
	}
	put_number(out, name->string - last_string);
	put_number(out, (index_hash(name->text) >> 29) * NAME_KINDS + meaning->kind);
	put_number(out, numbers.count);
	put_bytes(out, numbers.items, numbers.count);
	free(numbers.items);
}

static int compare_meanings(const void *left, const void *right)
{
	const struct meaning_draft *a = left, *b = right;

	return COMPARE(a->bucket, b->bucket)			 ?:
		       COMPARE(a->name->string, b->name->string) ?:
								   COMPARE(a->kind, b->kind);
}

static void write_names(struct writer *w)
{
	struct draft_table *table = &w->tables[TABLE_NAMES];
	VECTOR(struct meaning_draft) all = {};
	size_t buckets, at = 0;

	array_for_each(entry, w->names.entries, w->names.room)
		for (u32 kind = 0; entry->value && kind < NAME_KINDS; kind++)
			if (kind < NAME_FUNCTION ?
				    ((struct draft_name *)entry->value)->first[kind] :
				    units_of(entry->value, kind)->count)
				vector_add(&all, (struct meaning_draft){ 0, kind, entry->value });
	buckets = all.count / NAMES_IN_BUCKET + 1;
	vector_for_each(meaning, &all) {
		string_number(w, meaning->name->text);
		meaning->bucket = index_hash(meaning->name->text) % buckets;
	}
	array_sort(all.items, all.count, compare_meanings);
	for (size_t bucket = 0; bucket < buckets; bucket++) {
		for (u32 last = 0; at < all.count && all.items[at].bucket == bucket;
		     last = all.items[at++].name->string)
			write_meaning(&table->bytes, &all.items[at], last);
		end_record(table);
	}
	free(all.items);
}

static bool is_under(const char *path, const char *folder)
{
	size_t len = strlen(folder);

	/* A kernel that was built outside its tree may have absolute paths. */
	for (const char *at = path; at; at = *path == '/' ? strchr(at + 1, '/') : NULL) {
		const char *rest = at + (*at == '/' && *folder != '/');

		if (!strncmp(rest, folder, len) && (!rest[len] || rest[len] == '/'))
			return true;
	}
	return false;
}

/* A unit is of the folder that has one of its sources, whatever headers it uses. */
static bool is_wanted(struct unit *unit, const struct name_list *only, bool *was_seen)
{
	bool wanted = !only->count;

	if (!wanted)
		unit_load_lines(unit);
	for (size_t file = 0; file < unit->file_count; file++) {
		if (span_ends(span_of(unit->files[file].name), ".h"))
			continue;
		vector_for_each(folder, only)
			if (is_under(unit_path(unit, file), *folder))
				wanted = was_seen[folder - only->items] = true;
	}
	return wanted;
}

static int write_units(struct writer *w, const struct name_list *only, struct refusal *why)
{
	struct debuginfo *info = w->target->info;
	bool *was_seen = arena_new(&w->arena, bool, only->count);

	if (info->ops->count_units)
		info->ops->count_units(info);
	for (size_t i = 0; i < info->unit_count; i++) {
		struct unit *unit = debuginfo_unit(info, i);

		if (is_wanted(unit, only, was_seen))
			write_unit(w, unit);
		unit_release(unit);
	}
	vector_for_each(folder, only) {
		if (was_seen[folder - only->items])
			continue;
		refusef(why, ERR_NO_SOURCE, NULL, "the kernel has no code from %s", *folder);
		return refusal_advise(why,
				      "give a folder from the root of its source, as drivers/i2c");
	}
	return 0;
}

static void describe_part(const struct target *target, const struct name_list *only,
			  struct buffer *directory)
{
	char buffer[512];
	struct text scope = text_in(buffer, sizeof(buffer));

	vector_for_each(folder, only)
		text_printf(&scope, "%s%s", scope.len ? ", " : "the index covers only ", *folder);
	put_string(directory, target->kind == TARGET_KERNEL ? "" : target->name);
	put_string(directory, target->build_id);
	put_string(directory, buffer);
	put_number(directory, target->arch->elf_machine);
	put_number(directory, target->big_endian);
}

static void free_writer(struct writer *w)
{
	array_for_each(entry, w->names.entries, w->names.room) {
		struct draft_name *name = entry->value;

		free(name ? name->routine_units.items : NULL);
		free(name ? name->file_units.items : NULL);
	}
	free(w->types.items);
	map_free(&w->names);
	map_free(&w->type_numbers);
	arena_free(&w->arena);
}

/* These have long repeats to gain from. */
static size_t block_size(enum index_table table)
{
	bool is_wordy = table == TABLE_STRINGS || table == TABLE_DEFINITIONS ||
			table == TABLE_EXPRESSIONS;

	return is_wordy ? TEXT_BLOCK_SIZE : BLOCK_SIZE;
}

static int write_part(struct target *target, const struct name_list *only, struct buffer *blocks,
		      struct buffer *directory, struct refusal *why)
{
	struct writer w = { target };
	int err;

	write_symbols(&w);
	write_layout(&w);
	err = write_units(&w, only, why);
	write_spans(&w);
	write_names(&w);
	vector_for_each(type, &w.types) {
		put_bytes(&w.tables[TABLE_TYPES].bytes, type->data, type->size);
		end_record(&w.tables[TABLE_TYPES]);
	}
	describe_part(target, only, directory);
	for (int table = 0; table < TABLE_COUNT; table++) {
		size_t before = blocks->count, size = w.tables[table].bytes.count;

		if (table < TABLE_STRINGS)
			end_record(&w.tables[table]);
		pack_table(&w.tables[table], block_size(table), blocks, directory);
		log_verbose("%s: table %d: %zu bytes, packed in %zu", target->name, table, size,
			    blocks->count - before);
	}
	free_writer(&w);
	return err;
}

static void print_fixed(FILE *out, u64 value)
{
	value = htole64(value);
	fwrite(&value, sizeof(value), 1, out);
}

int index_write(FILE *out, struct target *const *targets, size_t count,
		const struct name_list *only, struct refusal *why)
{
	struct buffer body = {}, directory = {};
	const struct name_list everything = {};
	int err = 0;

	put_number(&directory, count);
	for (size_t i = 0; i < count && !err; i++)
		err = write_part(targets[i], targets[i]->kind == TARGET_KERNEL ? only : &everything,
				 &body, &directory, why);
	fputs(INDEX_MAGIC, out);
	print_fixed(out, INDEX_VERSION);
	print_fixed(out, INDEX_HEADER_SIZE + body.count);
	put_bytes(&body, directory.items, directory.count);
	print_fixed(out, lzma_crc64(body.items, body.count, 0));
	fwrite(body.items, 1, body.count, out);
	free(body.items);
	free(directory.items);
	return err;
}
