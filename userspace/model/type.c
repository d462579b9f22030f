// SPDX-License-Identifier: GPL-2.0
#include "model/debuginfo.h"

/* Ends a walk of types that a damaged file has made into a ring. */
#define MOST_LINKS 64

static const struct ctype void_type;

const struct ctype *type_get(struct debuginfo *info, type_id id)
{
	struct ctype *type;

	if (!id || !info)
		return &void_type;
	type = map_get(&info->types, id);
	if (type)
		return type;
	type = arena_new(&info->arena, struct ctype, 1);
	if (!info->ops->type(info, id, type))
		*type = void_type;
	map_put(&info->types, id, type);
	return type;
}

const struct ctype *type_bare(struct debuginfo *info, type_id id)
{
	for (int links = 0; links < MOST_LINKS; links++) {
		const struct ctype *type = type_get(info, id);

		if (type->kind != CTYPE_TYPEDEF && type->kind != CTYPE_QUALIFIER)
			return type;
		id = type->target;
	}
	return &void_type;
}

const struct ctype *type_complete(struct debuginfo *info, type_id id)
{
	const struct ctype *type = type_bare(info, id);
	struct definition found;

	if (type->is_incomplete && type->name &&
	    debuginfo_lookup(info, NULL, type->kind == CTYPE_UNION ? NAME_UNION : NAME_STRUCT,
			     type->name, &found))
		return type_bare(info, found.variable.type);
	return type;
}

u64 type_size(struct debuginfo *info, type_id id)
{
	u64 count = 1;

	for (int links = 0; links < MOST_LINKS; links++) {
		const struct ctype *type = type_complete(info, id);

		if (type->kind != CTYPE_ARRAY)
			return count * type->size;
		count *= type->count;
		id = type->target;
	}
	return 0;
}

static void print_linked(struct text *out, struct debuginfo *info, const struct ctype *type,
			 int links)
{
	static const char *const tags[CTYPE_QUALIFIER + 1] = {
		[CTYPE_ENUM] = "enum ",
		[CTYPE_STRUCT] = "struct ",
		[CTYPE_UNION] = "union ",
	};

	switch (type->kind) {
	case CTYPE_POINTER:
	case CTYPE_ARRAY:
	case CTYPE_QUALIFIER:
		print_linked(out, info, type_get(info, links ? type->target : 0), links - 1);
		if (type->kind != CTYPE_QUALIFIER)
			text_string(out, type->kind == CTYPE_ARRAY ? "[]" : "*");
		break;
	case CTYPE_FUNCTION:
		text_string(out, "(function_type)");
		break;
	case CTYPE_VOID:
		text_string(out, "void");
		break;
	default:
		text_printf(out, "%s%s", tags[type->kind] ?: "", type->name ?: "{...}");
	}
}

void type_print(struct text *out, struct debuginfo *info, type_id id)
{
	type_print_decoded(out, info, type_get(info, id));
}

void type_print_decoded(struct text *out, struct debuginfo *info, const struct ctype *type)
{
	print_linked(out, info, type, MOST_LINKS);
}
