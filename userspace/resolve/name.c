// SPDX-License-Identifier: GPL-2.0
/* What the names in a spec stand for: variables, enumerators and types. */
#include "resolve/value.h"
#include "resolve/variables.h"

#define MOST_NAME 256
#define SHORTEST_FAR_NAME 4

static const struct ctype no_type;

struct object object_of_term(const struct viewpoint *v, struct object like, struct term term)
{
	struct object object = { like.info, like.type, like.pointers };

	object.pieces = pieces_of(v, PIECE_VALUE, term, object_type(v, &object)->size * 8);
	return object;
}

static struct object object_in(struct target *owner, type_id type)
{
	return (struct object){ owner->info, type_get(owner->info, type) };
}

static struct target *kernel_of(const struct evaluation *e)
{
	return e->v.target->kernel ? e->v.target->kernel(e->v.target) : NULL;
}

static void place_at_symbol(struct evaluation *e, struct target *owner, const struct symbol *symbol,
			    struct object *out)
{
	struct term address = term_address(&e->v, owner, symbol->address);

	if (symbol->kind == SYMBOL_THREAD_LOCAL) {
		address.kind = TERM_ABSENT;
		e->reason = "it is thread-local";
	}
	out->is_this_cpus = symbol->kind == SYMBOL_PER_CPU;
	if (out->is_this_cpus)
		address = term_wrap(&e->v, "this_cpu_ptr(", address, ")");
	out->pieces = pieces_of(&e->v, PIECE_MEMORY, address, ALL_BITS);
}

static const struct symbol *global_symbol(struct target *target, const char *name)
{
	const struct symbol *symbol = NULL, *only = NULL;
	unsigned int count = 0;

	while (target && (symbol = symbols_named(&target->symbols, name, symbol))) {
		if (symbol->is_global)
			return symbol;
		only = symbol;
		count++;
	}
	/* The linker makes hidden globals local. */
	return count == 1 ? only : NULL;
}

static void place_external(struct evaluation *e, struct target *owner, const char *name,
			   struct object *out)
{
	const struct symbol *symbol = global_symbol(owner, name);

	if (!symbol && owner->kind == TARGET_MODULE) {
		owner = kernel_of(e);
		symbol = global_symbol(owner, name);
	}
	if (symbol)
		place_at_symbol(e, owner, symbol, out);
	else
		e->reason = "it is defined in another file, which is not at hand";
}

static void place_variable(struct evaluation *e, struct target *owner,
			   const struct variable *variable, struct object *out)
{
	const struct symbol *symbol = NULL;
	struct cursor c;

	*out = object_in(owner, variable->type);
	if (variable->is_external) {
		place_external(e, owner, variable->name, out);
		return;
	}
	if (variable_is_static(variable) && owner->kind != TARGET_PROGRAM) {
		c = cursor_in(variable->locations->expression, owner->big_endian);
		cursor_u8(&c);
		symbol = symbols_at(&owner->symbols, cursor_number(&c, owner->arch->word));
	}
	if (symbol && symbol->kind == SYMBOL_PER_CPU)
		place_at_symbol(e, owner, symbol, out);
	else
		out->pieces = variable_pieces(&e->v, owner, variable);
	e->missing = e->missing && out->pieces.count ? e->missing : variable;
}

static int use_local(struct evaluation *e, const struct spec_node *node,
		     const struct variable *variable, struct object *out)
{
	if (e->at_return && !variable->is_parameter && !variable->is_external &&
	    !variable_is_static(variable)) {
		refusef(e->why, ERR_NOT_HERE, node->at, "%s is a local, and is gone at the return",
			variable->name);
		return refusal_advise(e->why, "probe the function's last line");
	}
	place_variable(e, e->v.target, variable, out);
	out->is_from_entry = e->at_return && variable->is_parameter;
	return 0;
}

static bool find_enumerator(struct evaluation *e, struct target *owner, struct unit *unit,
			    const char *name, struct object *out)
{
	struct debuginfo *info = owner->info;
	struct definition found;

	if (!info || !info->ops->lookup(info, unit, NAME_ENUMERATOR, name, &found))
		return false;
	*out = object_of_term(&e->v, object_in(owner, found.variable.type),
			      term_constant(&e->v, found.value));
	return true;
}

static bool find_variable(struct evaluation *e, struct target *owner, struct unit *unit,
			  const char *name, struct object *out)
{
	struct debuginfo *info = owner->info;
	struct definition found;

	if (!info || !info->ops->lookup(info, unit, NAME_VARIABLE, name, &found))
		return false;
	place_variable(e, owner, arena_copy(e->v.arena, &found.variable, sizeof(found.variable)),
		       out);
	return true;
}

/* Outside the site's own unit. -ENOENT, with no refusal, if the owner lacks it. */
static int find_far(struct evaluation *e, struct target *owner, const struct spec_node *node,
		    const char *name, struct object *out)
{
	const struct symbol *symbol = global_symbol(owner, name);

	if (!owner)
		return -ENOENT;
	if (!symbol && symbols_named(&owner->symbols, name, NULL)) {
		refuse_span(e->why, ERR_AMBIGUOUS_SYMBOL, node->name);
		return refusal_advise(e->why,
				      "it is static in several files: probe the one that has it");
	}
	/* So short a name is a misspelt local, and only a walk of all the DWARF could find it. */
	if (!symbol && owner->kind == TARGET_KERNEL && e->v.site->unit &&
	    strlen(name) < SHORTEST_FAR_NAME)
		return -ENOENT;
	if (!symbol)
		return find_enumerator(e, owner, NULL, name, out) ||
				       find_variable(e, owner, NULL, name, out) ?
			       0 :
			       -ENOENT;
	/* The symbol says where: another unit may have a static of this name. */
	if (symbol_is_code(symbol) || !find_variable(e, owner, NULL, name, out))
		*out = (struct object){ owner->info, &no_type };
	place_at_symbol(e, owner, symbol, out);
	if (symbol_is_code(symbol)) {
		out->pointers = 1;
		*out = object_of_term(&e->v, *out, out->pieces.items->term);
	}
	return 0;
}

static int refuse_no_variable(struct evaluation *e, const struct spec_node *node)
{
	const struct site *site = e->v.site;
	struct signature signature;

	if (!e->v.target->info)
		return refuse_no_debuginfo(e->v.target, node->at, e->why);
	refuse_span(e->why, ERR_NO_VARIABLE, node->name);
	if (!site->outer && site_signature(e->v.target, site, &signature))
		return refusal_advise(e->why, "%s has only parameters: locals need DWARF",
				      e->v.target->info->format);
	if (!site->outer)
		return refusal_advise(e->why,
				      "this code has no debug information: use $argN or %%REG");
	return refusal_errno(e->why);
}

int evaluate_name(struct evaluation *e, const struct spec_node *node, struct object *out)
{
	struct target *target = e->v.target;
	const struct site *site = e->v.site;
	const struct variable *local;
	char name[MOST_NAME];
	int err;

	*out = (struct object){ .raw = e->r->own_value ? e->r->own_value(e->r, site, node->name) :
							 NULL };
	if (out->raw)
		return 0;
	local = site_local(target, site, node->name) ?: site_stray(site, node->name, true);
	if (local)
		return use_local(e, node, local, out);
	/* With no scope, a local might be hiding a global of this name. */
	if ((site->outer && !site->scope) || e->only_locals)
		return refuse_no_variable(e, node);
	if (evaluate_own_member(e, node, out))
		return 0;
	snprintf(name, sizeof(name), "%.*s", SPAN_ARGS(node->name));
	if (site->unit && (find_variable(e, target, site->unit, name, out) ||
			   find_enumerator(e, target, site->unit, name, out)))
		return 0;
	local = site_stray(site, node->name, false);
	if (local) {
		*out = object_in(target, local->type);
		e->missing = local;
		return variable_is_static(local) || e->at_return ? use_local(e, node, local, out) :
								   0;
	}
	err = find_far(e, target, node, name, out);
	if (err == -ENOENT)
		err = find_far(e, kernel_of(e), node, name, out);
	return err == -ENOENT ? refuse_no_variable(e, node) : err;
}

int evaluate_result(struct evaluation *e, const struct spec_node *node, struct object *out)
{
	const struct site *site = e->v.site;
	struct signature signature;

	if (!e->at_return)
		return refuse(e->why, ERR_NOT_AT_RETURN, node->at);
	if (!site_signature(e->v.target, site, &signature)) {
		*out = (struct object){ .raw = "$retval" };
		return 0;
	}
	*out = object_in(e->v.target, signature.result);
	if (object_type(&e->v, out)->kind == CTYPE_VOID) {
		refusef(e->why, ERR_NO_VARIABLE, node->at, "%s returns void", site->function);
		return refusal_advise(e->why, "leave out $retval");
	}
	if (site_has_changed_result(site))
		e->reason =
			"gcc may have dropped the result of this clone; its register can be read";
	else
		out->pieces = convention_result(&e->v, &signature);
	return 0;
}

/* The words of a cast. */
struct spelling {
	int kind; /* a name_kind, after "struct" and the like; else -1 */
	char name[MOST_NAME];
	unsigned int longs, pointers;
	bool is_signed, is_unsigned, is_short;
};

static void take_word(struct spelling *s, struct span word)
{
	if (span_is(word, "struct"))
		s->kind = NAME_STRUCT;
	else if (span_is(word, "union"))
		s->kind = NAME_UNION;
	else if (span_is(word, "enum"))
		s->kind = NAME_ENUM;
	else if (span_is(word, "long"))
		s->longs++;
	else if (span_is(word, "short"))
		s->is_short = true;
	else if (span_is(word, "signed"))
		s->is_signed = true;
	else if (span_is(word, "unsigned"))
		s->is_unsigned = true;
	else if (word.len && !span_is(word, "const") && !span_is(word, "volatile") &&
		 !span_is(word, "__user") && !span_is(word, "int"))
		snprintf(s->name, sizeof(s->name), "%.*s", SPAN_ARGS(word));
}

static struct spelling spelling_of(struct span text)
{
	struct spelling s = { -1 };
	const char *start = text.p;

	for (unsigned int i = 0; i <= text.len; i++) {
		if (i < text.len && (isalnum((u8)text.p[i]) || text.p[i] == '_'))
			continue;
		take_word(&s, span_between(start, text.p + i));
		s.pointers += i < text.len && text.p[i] == '*';
		start = text.p + i + 1;
	}
	return s;
}

/* These need no debug information. */
static bool built_in_type(const struct spelling *s, unsigned int word, struct ctype *type)
{
	*type = (struct ctype){ CTYPE_INTEGER, !s->is_unsigned };
	if (!*s->name) {
		type->size = s->is_short ? 2 : !s->longs ? 4 : s->longs == 1 ? word : 8;
	} else if (!strcmp(s->name, "char")) {
		type->size = 1;
		type->name = s->is_signed || s->is_unsigned ? NULL : "char";
	} else if (!strcmp(s->name, "bool") || !strcmp(s->name, "_Bool")) {
		*type = (struct ctype){ CTYPE_INTEGER, .name = "_Bool", .size = 1 };
	} else if (!strcmp(s->name, "void")) {
		type->kind = CTYPE_VOID;
		return true;
	}
	for (unsigned int i = 0; !type->size && i < 8; i++) {
		type->is_signed = i / 4;
		if (!strcmp(s->name, integer_type(1 << i % 4, type->is_signed)))
			type->size = 1 << i % 4;
	}
	type->name = type->name ?: integer_type(type->size, type->is_signed);
	return type->size;
}

int evaluate_type(struct evaluation *e, const struct spec_node *cast, struct object *out)
{
	struct ctype *built_in = arena_new(e->v.arena, struct ctype, 1);
	struct spelling s = spelling_of(cast->name);
	enum name_kind kind = s.kind < 0 ? NAME_TYPEDEF : s.kind;
	struct target *owner = e->v.target;
	struct unit *unit = e->v.site->unit;
	struct definition found;

	*out = (struct object){ owner->info, built_in, s.pointers };
	if (s.kind < 0 && built_in_type(&s, owner->arch->word, built_in)) {
		/* Whether a plain char has a sign is up to the build. */
		if (!strcmp(built_in->name ?: "", "char") && unit &&
		    unit->info->ops->lookup(unit->info, unit, NAME_TYPEDEF, "char", &found))
			built_in->is_signed = type_bare(unit->info, found.variable.type)->is_signed;
		return 0;
	}
	if (!debuginfo_lookup(owner->info, unit, kind, s.name, &found)) {
		owner = kernel_of(e);
		if (!owner || !debuginfo_lookup(owner->info, NULL, kind, s.name, &found)) {
			refusef(e->why, e->v.target->info ? ERR_NO_TYPE : ERR_NO_DEBUGINFO,
				cast->name.p, "%s", s.name);
			return refusal_errno(e->why);
		}
	}
	*out = object_in(owner, found.variable.type);
	out->pointers = s.pointers;
	return 0;
}
