// SPDX-License-Identifier: GPL-2.0
#include "import/btf.h"

#include <fcntl.h>

#include "util/file.h"
#include "util/log.h"

#define MAGIC 0xeb9f
#define INTEGER_SIGNED (1 << 24)
#define KIND_FLAG (1U << 31)

/* As in <linux/btf.h>, which may be older than the kernel. */
enum kind {
	KIND_INT = 1,
	KIND_PTR,
	KIND_ARRAY,
	KIND_STRUCT,
	KIND_UNION,
	KIND_ENUM,
	KIND_FWD,
	KIND_TYPEDEF,
	KIND_VOLATILE,
	KIND_CONST,
	KIND_RESTRICT,
	KIND_FUNC,
	KIND_FUNC_PROTO,
	KIND_VAR,
	KIND_DATASEC,
	KIND_FLOAT,
	KIND_DECL_TAG,
	KIND_TYPE_TAG,
	KIND_ENUM64,
	KIND_COUNT
};

static const struct kind_facts {
	u8 ctype;
	u8 extra_words, words_each; /* after the three that all have; for each member */
	const char *qualifier;
} kinds[KIND_COUNT] = {
	[KIND_INT] = { CTYPE_INTEGER, 1 },
	[KIND_PTR] = { CTYPE_POINTER },
	[KIND_ARRAY] = { CTYPE_ARRAY, 3 },
	[KIND_STRUCT] = { CTYPE_STRUCT, 0, 3 },
	[KIND_UNION] = { CTYPE_UNION, 0, 3 },
	[KIND_ENUM] = { CTYPE_ENUM, 0, 2 },
	[KIND_FWD] = { CTYPE_STRUCT },
	[KIND_TYPEDEF] = { CTYPE_TYPEDEF },
	[KIND_VOLATILE] = { CTYPE_QUALIFIER, .qualifier = "volatile" },
	[KIND_CONST] = { CTYPE_QUALIFIER, .qualifier = "const" },
	[KIND_RESTRICT] = { CTYPE_QUALIFIER, .qualifier = "restrict" },
	[KIND_FUNC_PROTO] = { CTYPE_FUNCTION, 0, 2 },
	[KIND_VAR] = { CTYPE_VOID, 1 },
	[KIND_DATASEC] = { CTYPE_VOID, 0, 3 },
	[KIND_FLOAT] = { CTYPE_FLOAT },
	[KIND_DECL_TAG] = { CTYPE_VOID, 1 },
	[KIND_TYPE_TAG] = { CTYPE_QUALIFIER },
	[KIND_ENUM64] = { CTYPE_ENUM, 0, 3 },
};

/* A type, in the kernel's byte order and so ours. */
struct entry {
	u32 name, info;
	u32 size_or_type;
	u32 words[];
};

/* A module's continues the kernel's numbering of types and strings. */
struct btf {
	struct debuginfo info;
	struct target *target;
	const struct btf *base;
	u32 first_id, first_string;
	struct bytes strings;
	VECTOR(const struct entry *) entries;
	u32 *buckets, *chain; /* by name; each link is an index plus 1 */
};

static enum kind kind_of(const struct entry *entry)
{
	return entry->info >> 24 & 0x1f;
}

static size_t member_count(const struct entry *entry)
{
	return kinds[kind_of(entry)].words_each ? entry->info & 0xffff : 0;
}

static const u32 *member_words(const struct entry *entry, size_t index)
{
	return entry->words + index * kinds[kind_of(entry)].words_each;
}

/* NULL for no name. */
static const char *string_at(const struct btf *btf, u32 offset)
{
	if (offset < btf->first_string)
		return string_at(btf->base, offset);
	offset -= btf->first_string;
	return offset < btf->strings.size && btf->strings.data[offset] ?
		       (const char *)btf->strings.data + offset :
		       NULL;
}

static const struct entry *entry_of(const struct btf *btf, type_id id)
{
	if (id < btf->first_id)
		return btf->base ? entry_of(btf->base, id) : NULL;
	return id - btf->first_id < btf->entries.count ? btf->entries.items[id - btf->first_id] :
							 NULL;
}

/*
 * Old BTF has no sign for an enum. A negative value is then far likelier than
 * one just under 2^32.
 */
static bool is_signed_enum(const struct entry *entry)
{
	bool is_signed = entry->info & KIND_FLAG;

	for (size_t i = 0; kind_of(entry) == KIND_ENUM && i < member_count(entry); i++)
		is_signed |= member_words(entry, i)[1] >= (u32)-4095 && entry->size_or_type == 4;
	return is_signed;
}

/* Without the struct's flag, a bitfield's width is in an integer type of its own. */
static void place_member(const struct btf *btf, const struct entry *record, u32 place,
			 struct member *member)
{
	const struct entry *integer = entry_of(btf, member->type);

	member->bit_offset = record->info & KIND_FLAG ? place & 0xffffff : place;
	member->bit_size = record->info & KIND_FLAG ? place >> 24 : 0;
	if (member->bit_size || !integer || kind_of(integer) != KIND_INT ||
	    (integer->words[0] & 0xff) == integer->size_or_type * 8)
		return;
	member->bit_offset += integer->words[0] >> 16 & 0xff;
	member->bit_size = integer->words[0] & 0xff;
}

static struct member read_member(const struct btf *btf, const struct entry *entry, size_t index,
				 bool is_signed)
{
	const u32 *words = member_words(entry, index);
	struct member member = { string_at(btf, words[0]) };

	if (kind_of(entry) == KIND_ENUM64)
		member.value = (u64)words[2] << 32 | words[1];
	else if (kind_of(entry) == KIND_ENUM)
		member.value = is_signed ? (u64)sign_extend(words[1], 32) : words[1];
	else
		member.type = words[1];
	if (kind_of(entry) == KIND_STRUCT || kind_of(entry) == KIND_UNION)
		place_member(btf, entry, words[2], &member);
	return member;
}

static bool read_type(struct debuginfo *info, type_id id, struct ctype *type)
{
	const struct btf *btf = (struct btf *)info;
	const struct entry *entry = entry_of(btf, id);
	enum kind kind = entry ? kind_of(entry) : 0;

	type->kind = kinds[kind].ctype;
	if (!entry || type->kind == CTYPE_VOID)
		return false;
	type->name = kinds[kind].qualifier ?: string_at(btf, entry->name);
	if (type->kind == CTYPE_POINTER || type->kind >= CTYPE_FUNCTION)
		type->target = entry->size_or_type;
	else
		type->size = entry->size_or_type;
	if (kind == KIND_PTR)
		type->size = btf->target->arch->word;
	type->is_signed = kind == KIND_INT ? entry->words[0] & INTEGER_SIGNED :
					     type->kind == CTYPE_ENUM && is_signed_enum(entry);
	type->is_incomplete = kind == KIND_FWD;
	if (kind == KIND_FWD && entry->info & KIND_FLAG)
		type->kind = CTYPE_UNION;
	if (kind == KIND_ARRAY) {
		type->target = entry->words[0];
		type->count = entry->words[2];
	}
	type->members = arena_new(&info->arena, struct member, member_count(entry));
	for (size_t i = 0; i < member_count(entry); i++)
		type->members[type->member_count++] = read_member(btf, entry, i, type->is_signed);
	/* A last parameter of no type is "...". */
	if (kind == KIND_FUNC_PROTO && type->member_count &&
	    !type->members[type->member_count - 1].type)
		type->member_count--;
	return true;
}

static int name_kind_of(const struct entry *entry)
{
	switch (kind_of(entry)) {
	case KIND_STRUCT:
		return NAME_STRUCT;
	case KIND_UNION:
		return NAME_UNION;
	case KIND_ENUM:
	case KIND_ENUM64:
		return NAME_ENUM;
	case KIND_INT:
	case KIND_TYPEDEF:
		return NAME_TYPEDEF;
	case KIND_VAR:
		return NAME_VARIABLE;
	case KIND_FUNC:
		return NAME_FUNCTION;
	default:
		return -1;
	}
}

static void hash_names(struct btf *btf)
{
	btf->buckets = xcalloc(btf->entries.count, sizeof(*btf->buckets));
	btf->chain = xcalloc(btf->entries.count, sizeof(*btf->chain));
	for (size_t i = btf->entries.count; i--;) {
		const char *name = string_at(btf, btf->entries.items[i]->name);
		u32 *head = name ? &btf->buckets[(u32)hash_string(name) % btf->entries.count] :
				   NULL;

		if (head) {
			btf->chain[i] = *head;
			*head = i + 1;
		}
	}
}

static bool find_enumerator(struct btf *btf, const char *name, struct definition *out)
{
	vector_for_each(each, &btf->entries) {
		const struct entry *entry = *each;

		for (size_t i = 0; name_kind_of(entry) == NAME_ENUM && i < member_count(entry);
		     i++) {
			const char *own = string_at(btf, *member_words(entry, i));

			if (!own || strcmp(own, name) != 0)
				continue;
			*out = (struct definition){
				NAME_ENUMERATOR,
				{ own, btf->first_id + (each - btf->entries.items) },
				read_member(btf, entry, i, is_signed_enum(entry)).value
			};
			return true;
		}
	}
	return false;
}

/* BTF has one entry for a name, and does not say which of several statics that is. */
static bool is_ambiguous(struct btf *btf, const char *name)
{
	struct symbols *symbols = &btf->target->symbols;
	const struct symbol *symbol = symbols_named(symbols, name, NULL);

	return symbol && symbols_named(symbols, name, symbol);
}

static bool lookup(struct debuginfo *info, struct unit *unit, enum name_kind kind, const char *name,
		   struct definition *out)
{
	bool has_symbol = kind == NAME_FUNCTION || kind == NAME_VARIABLE;
	struct btf *btf = (struct btf *)info;

	if (kind == NAME_ENUMERATOR)
		return find_enumerator(btf, name, out);
	if (!btf->entries.count || (has_symbol && is_ambiguous(btf, name)))
		return false;
	if (!btf->buckets)
		hash_names(btf);
	for (u32 link = btf->buckets[(u32)hash_string(name) % btf->entries.count]; link;
	     link = btf->chain[link - 1]) {
		const struct entry *entry = btf->entries.items[link - 1];
		const char *own = string_at(btf, entry->name);

		if (name_kind_of(entry) != (int)kind || strcmp(own, name) != 0)
			continue;
		*out = (struct definition){
			kind,
			{ own, has_symbol ? entry->size_or_type : btf->first_id + link - 1,
			  .is_external = kind == NAME_VARIABLE }
		};
		return true;
	}
	return false;
}

static const struct debuginfo_ops ops = { .type = read_type, .lookup = lookup };

static bool list_entries(struct btf *btf, struct bytes types)
{
	struct cursor c = cursor_in(types, false);

	while (cursor_left(&c)) {
		const struct entry *entry = (const void *)cursor_bytes(&c, sizeof(*entry)).data;
		const struct kind_facts *facts;

		if (!entry || kind_of(entry) >= KIND_COUNT)
			return false;
		facts = &kinds[kind_of(entry)];
		cursor_bytes(&c, sizeof(u32) * (facts->extra_words +
						facts->words_each * member_count(entry)));
		vector_add(&btf->entries, entry);
	}
	return !c.failed;
}

/* An offset from the end of the header, then a size. */
static struct bytes take_section(struct cursor *header, struct bytes file, u64 header_size)
{
	struct cursor c = cursor_in(file, false);

	cursor_bytes(&c, header_size + cursor_number(header, 4));
	return cursor_bytes(&c, cursor_number(header, 4));
}

static bool parse(struct btf *btf, struct bytes file)
{
	struct cursor c = cursor_in(file, BYTE_ORDER == BIG_ENDIAN);
	struct bytes types;
	u64 header_size;

	if (cursor_number(&c, 2) != MAGIC || cursor_u8(&c) != 1)
		return false;
	cursor_u8(&c);
	header_size = cursor_number(&c, 4);
	types = take_section(&c, file, header_size);
	btf->strings = take_section(&c, file, header_size);
	return types.size && (uintptr_t)types.data % sizeof(u32) == 0 &&
	       (!btf->strings.size || !btf->strings.data[btf->strings.size - 1]) &&
	       list_entries(btf, types);
}

static struct btf *load(const char *name, const struct btf *base)
{
	struct btf *btf = xcalloc(1, sizeof(*btf));
	struct bytes file;

	btf->info = (struct debuginfo){ &ops, "BTF" };
	btf->info.path = arena_printf(&btf->info.arena, "/sys/kernel/btf/%s", name);
	btf->base = base;
	btf->first_id = base ? base->first_id + base->entries.count : 1;
	btf->first_string = base ? base->strings.size : 0;
	file.data = (u8 *)file_read(AT_FDCWD, btf->info.path, &file.size);
	if (file.data && parse(btf, file))
		return btf;
	log_verbose("%s: it is not there, or not understood", btf->info.path);
	free((void *)file.data);
	free(btf->entries.items);
	arena_free(&btf->info.arena);
	free(btf);
	return NULL;
}

struct debuginfo *btf_import(struct target *target)
{
	static struct btf *kernel;
	struct btf *btf;

	kernel = kernel ?: load("vmlinux", NULL);
	btf = kernel && target->kind == TARGET_MODULE ? load(target->name, kernel) : kernel;
	if (!btf)
		return NULL;
	log_verbose("%s: using it", btf->info.path);
	btf->target = target;
	return &btf->info;
}
