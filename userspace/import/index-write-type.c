// SPDX-License-Identifier: GPL-2.0
/*
 * Each unit repeats most of the kernel's types; the index has each once.
 *
 * A type's layout is a hash of it that stops at named structs, so has no cycles.
 * A struct is odd if the first of its name had another layout. Two types are the
 * same if they have one layout and lead to the same odd structs, which for most
 * is none. A struct that is only declared is the one that leads to none.
 */
#include "import/index-writer.h"

#define MOST_NESTING 256
#define ODD_BITS 64

struct type_node {
	struct ctype type;
	struct type_node **links; /* the target, then the members' types; NULL is void */
	u64 layout;
	u64 odd; /* a bit for each odd struct that it leads to */
	u32 number;
};

static size_t link_count(const struct type_node *node)
{
	return 1 + (node->type.kind == CTYPE_ENUM ? 0 : node->type.member_count);
}

/* type_get() would keep every unit's types to the end. */
static void decode(struct unit_types *types, type_id id, struct ctype *out)
{
	struct debuginfo *info = types->w->target->info;
	struct arena lasting = info->arena;

	info->arena = types->arena;
	if (!info->ops->type(info, id, out))
		*out = (struct ctype){};
	types->arena = info->arena;
	info->arena = lasting;
}

static struct type_node *node_of(struct unit_types *types, type_id id)
{
	struct type_node *node = id ? map_get(&types->by_id, id) : NULL;

	if (node || !id)
		return node;
	node = arena_new(&types->arena, struct type_node, 1);
	decode(types, id, &node->type);
	map_put(&types->by_id, id, node);
	vector_add(&types->nodes, node);
	return node;
}

void types_add(struct unit_types *types, type_id id)
{
	node_of(types, id);
}

static void link_all(struct unit_types *types)
{
	for (size_t i = 0; i < types->nodes.count; i++) {
		struct type_node *node = types->nodes.items[i];

		node->links = arena_new(&types->arena, struct type_node *, link_count(node));
		node->links[0] = node_of(types, node->type.target);
		for (size_t j = 1; j < link_count(node); j++)
			node->links[j] = node_of(types, node->type.members[j - 1].type);
	}
}

static bool is_named_record(const struct type_node *node)
{
	return type_is_record(&node->type) && node->type.name;
}

static u64 hash_name(const struct ctype *type)
{
	return hash_more(hash_string(type->name ?: ""), type->kind);
}

static u64 layout_of(struct type_node *node, int depth)
{
	const struct ctype *type = &node->type;
	u64 hash;

	if (node->layout || !depth)
		return node->layout;
	hash = hash_more(hash_name(type), type->is_signed + 2 * type->is_incomplete);
	hash = hash_more(hash_more(hash, type->size), type->count);
	array_for_each(member, type->members, type->member_count) {
		hash = hash_more(hash, hash_string(member->name ?: ""));
		hash = hash_more(hash_more(hash, member->bit_offset), member->bit_size);
	}
	array_for_each(link, node->links, link_count(node))
		hash = hash_more(hash, !*link		      ? 0 :
				       is_named_record(*link) ? hash_name(&(*link)->type) :
								layout_of(*link, depth - 1));
	node->layout = hash ?: 1;
	return node->layout;
}

/* Fills in the layouts that each bit stands for. False if none is odd. */
static bool find_odd(struct unit_types *types, u64 layouts[ODD_BITS])
{
	size_t count = 0;

	vector_for_each(each, &types->nodes) {
		struct type_node *node = *each;
		u64 layout = layout_of(node, MOST_NESTING), *first;

		if (!is_named_record(node) || node->type.is_incomplete)
			continue;
		first = &name_drafted(types->w, node->type.name)
				 ->first_layout[node->type.kind == CTYPE_UNION];
		*first = *first ?: layout;
		if (*first == layout)
			continue;
		node->odd = 1ULL << count % ODD_BITS;
		layouts[count++ % ODD_BITS] += layout;
	}
	return count;
}

static void spread_odd(struct unit_types *types)
{
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = types->nodes.count; i--;) {
			struct type_node *node = types->nodes.items[i];
			u64 before = node->odd;

			array_for_each(link, node->links, link_count(node))
				node->odd |= *link ? (*link)->odd : 0;
			changed |= node->odd != before;
		}
	}
}

static u64 key_of(const struct type_node *node, const u64 layouts[ODD_BITS])
{
	u64 key = 0;

	if (!node->odd)
		return is_named_record(node) ? hash_name(&node->type) : node->layout;
	for (int bit = 0; bit < ODD_BITS; bit++)
		key += node->odd >> bit & 1 ? layouts[bit] : 0;
	/* Another unit may only declare a struct through which this one gets there. */
	array_for_each(link, node->links, link_count(node))
		key = hash_more(key, *link && (*link)->odd);
	return hash_more(key, node->layout);
}

static u32 number_of(const struct type_node *node)
{
	return node ? node->number : 0;
}

static struct bytes encode(struct writer *w, const struct type_node *node)
{
	const struct ctype *type = &node->type;
	u64 name = string_number(w, type->name), fresh_name = name + 1, fresh_type = 0, offset = 0;
	struct buffer out = {};

	put_number(&out, type->kind << 2 | type->is_incomplete << 1 | type->is_signed);
	put_number(&out, name);
	put_number(&out, type->size);
	put_number(&out, number_of(node->links[0]));
	put_number(&out, type->count);
	put_number(&out, type->member_count);
	array_for_each(member, type->members, type->member_count) {
		put_reference(&out, &fresh_name, string_number(w, member->name));
		put_folded(&out, (s64)(member->bit_offset - offset));
		offset = member->bit_offset;
		if (type->kind == CTYPE_ENUM)
			continue;
		put_reference(&out, &fresh_type,
			      number_of(node->links[1 + (member - type->members)]));
		put_number(&out, member->bit_size);
	}
	return (struct bytes){ vector_settle(&out, &w->arena), out.count };
}

void types_settle(struct unit_types *types)
{
	struct writer *w = types->w;
	u64 layouts[ODD_BITS] = {};

	link_all(types);
	if (find_odd(types, layouts))
		spread_odd(types);
	vector_for_each(each, &types->nodes) {
		u64 key = key_of(*each, layouts);

		(*each)->number = (uintptr_t)map_get(&w->type_numbers, key);
		if ((*each)->number)
			continue;
		vector_add(&w->types, (struct bytes){});
		(*each)->number = w->types.count;
		map_put(&w->type_numbers, key, (void *)w->types.count);
	}
	vector_for_each(each, &types->nodes) {
		struct bytes *record = &w->types.items[(*each)->number - 1];

		/* A definition replaces a declaration. */
		if (!record->size || (*record->data & 2 && !(*each)->type.is_incomplete))
			*record = encode(w, *each);
	}
}

u32 types_number(const struct unit_types *types, type_id id)
{
	return number_of(id ? map_get(&types->by_id, id) : NULL);
}

void types_free(struct unit_types *types)
{
	free(types->nodes.items);
	map_free(&types->by_id);
	arena_free(&types->arena);
}
