// SPDX-License-Identifier: GPL-2.0
#include "resolve/value.h"

#include "resolve/variables.h"

#define MOST_ANONYMOUS_DEPTH 16

static int evaluate(struct evaluation *e, const struct spec_node *node, struct object *out);

static int refuse_type(struct evaluation *e, const struct spec_node *node,
		       const struct object *object, const char *wanted)
{
	if (!object->raw)
		return refusef(e->why, ERR_WRONG_TYPE, node->at, "%s is not %s",
			       object_type_name(&e->v, object), wanted);
	refusef(e->why, ERR_WRONG_TYPE, node->at, "a raw value is not %s", wanted);
	return refusal_advise(e->why, "cast it, as in ((struct file *)$arg1)->f_flags");
}

/* The value as a number of its own type. An array stands for its address. */
static int number_of(struct evaluation *e, const struct spec_node *node,
		     const struct object *object, struct term *out)
{
	const struct ctype *type = object->raw ? NULL : object_type(&e->v, object);

	*out = absent;
	if (object->raw)
		*out = raw_number(e, node, object->raw);
	else if (type_is_scalar(type))
		*out = term_convert(&e->v, object_number(&e->v, object), type->size,
				    type->is_signed);
	else if (type->kind != CTYPE_ARRAY)
		return refuse_type(e, node, object, "a number");
	else if (!object_address(&e->v, object, out) || object->is_from_entry)
		*out = absent;
	return 0;
}

/* An evaluated node as an index. */
static int word_of(struct evaluation *e, const struct spec_node *node, const struct object *object,
		   struct term *out)
{
	int err = number_of(e, node, object, out);

	if (node->op == OP_NEGATE && node->a->op == OP_NUMBER)
		*out = term_constant(&e->v, -node->a->value);
	*out = term_convert(&e->v, *out, e->v.target->arch->word, false);
	return err;
}

static bool is_indexable(struct evaluation *e, const struct object *object)
{
	const struct ctype *type = object->raw ? NULL : object_type(&e->v, object);

	return type && (type->kind == CTYPE_POINTER || type->kind == CTYPE_ARRAY);
}

/* The element of an array that is in registers, or is read at the entry. */
static int element_in_place(struct evaluation *e, const struct spec_node *node, struct term index,
			    struct object *object)
{
	const struct ctype *array = object_type(&e->v, object);
	struct member element = { .type = array->target };

	/* One element, or none, is how a flexible array used to be written. */
	if (array->count > 1 && index.offset >= array->count) {
		refusef(e->why, ERR_WRONG_TYPE, node->b ? node->b->at : node->at,
			"the array has %llu elements", array->count);
		return refusal_advise(e->why, "count them from 0");
	}
	element.bit_offset = index.offset * type_size(object->info, array->target) * 8;
	*object = object_part(object, &element);
	return 0;
}

/* What a pointer or an array has, with no place yet. */
static struct object element_of(struct evaluation *e, const struct object *object)
{
	struct object element = { object->info, object->type, object->pointers };

	if (element.pointers)
		element.pointers--;
	else
		element.type = type_get(element.info, object_type(&e->v, object)->target);
	return element;
}

/* As in GNU C, void is one byte. */
static u64 element_size(struct evaluation *e, const struct object *object)
{
	struct object element = element_of(e, object);

	return object_size(&e->v, &element) ?: 1;
}

/* Makes *object into (*object)[index]. */
static int dereference(struct evaluation *e, const struct spec_node *node, struct term index,
		       struct object *object)
{
	struct term address, step;

	if (!is_indexable(e, object))
		return refuse_type(e, node, object, "a pointer or an array");
	if (object_type(&e->v, object)->kind == CTYPE_ARRAY && index.kind == TERM_CONSTANT)
		return element_in_place(e, node, index, object);
	number_of(e, node, object, &address);
	if (index.kind != TERM_CONSTANT || index.offset) {
		step = term_constant(&e->v, element_size(e, object));
		step = step.offset == 1 ? index : term_binary(&e->v, index, "*", step);
		address = term_binary(&e->v, address, "+", step);
	}
	*object = element_of(e, object);
	object->pieces = pieces_of(&e->v, PIECE_MEMORY, address, ALL_BITS);
	return 0;
}

static bool find_member(struct evaluation *e, struct object record, struct nearest *name, int depth,
			struct object *out)
{
	const struct ctype *type = object_complete(&e->v, &record);

	if (!type_is_record(type) || !depth)
		return false;
	array_for_each(member, type->members, type->member_count) {
		if (member->name && span_is(name->wanted, member->name)) {
			*out = object_part(&record, member);
			return true;
		}
	}
	array_for_each(member, type->members, type->member_count)
		if (!member->name &&
		    find_member(e, object_part(&record, member), name, depth - 1, out))
			return true;
	array_for_each(member, type->members, type->member_count)
		if (member->name)
			nearest_offer(name, member->name);
	return false;
}

static int select_member(struct evaluation *e, const struct spec_node *node, struct object *object)
{
	struct nearest name = { node->name };
	const struct ctype *type;

	if (is_indexable(e, object))
		dereference(e, node, term_constant(&e->v, 0), object);
	type = object->raw ? NULL : object_complete(&e->v, object);
	if (!type || !type_is_record(type))
		return refuse_type(e, node, object, "a struct or a union");
	if (find_member(e, *object, &name, MOST_ANONYMOUS_DEPTH, object))
		return 0;
	if (type->is_incomplete)
		return refusef(e->why, ERR_NO_TYPE, node->name.p, "%s is declared, but not defined",
			       object_type_name(&e->v, object));
	refusef(e->why, ERR_NO_MEMBER, node->name.p, "%s has no %.*s",
		object_type_name(&e->v, object), SPAN_ARGS(node->name));
	nearest_advise(&name, e->why);
	return refusal_errno(e->why);
}

bool evaluate_own_member(struct evaluation *e, const struct spec_node *node, struct object *out)
{
	struct spec_node this = { OP_VARIABLE, .at = node->at, .name = span_of("this") };
	const struct variable *pointer = site_local(e->v.target, e->v.site, this.name);
	struct nearest name = { node->name };
	struct evaluation trial = *e;
	struct object object;

	if (!pointer || !pointer->is_parameter || !strstr(e->v.site->function ?: "", "::") ||
	    evaluate_name(&trial, &this, &object) ||
	    dereference(&trial, node, term_constant(&e->v, 0), &object) ||
	    !find_member(&trial, object, &name, MOST_ANONYMOUS_DEPTH, out))
		return false;
	*e = trial;
	return true;
}

static int take_address(struct evaluation *e, const struct spec_node *node, struct object *object)
{
	struct object pointer = *object;
	struct term address;

	if (object->raw || object->bit_size)
		return refuse(e->why, ERR_NOT_MEMORY, node->at);
	if (!object_address(&e->v, object, &address) || object->is_from_entry) {
		address = absent;
		e->reason = "it is not kept in memory here, so it has no address";
	}
	pointer.pointers++;
	pointer = object_of_term(&e->v, pointer, address);
	pointer.is_address = true;
	pointer.is_this_cpus = object->is_this_cpus;
	*object = pointer;
	return 0;
}

static int cast(struct evaluation *e, const struct spec_node *node, struct object *object)
{
	const struct ctype *type;
	struct object like;
	struct term term = absent;
	int err = evaluate_type(e, node, &like) ?: number_of(e, node->a, object, &term);

	if (err)
		return err;
	type = object_type(&e->v, &like);
	if (!type_is_scalar(type))
		return refuse_type(e, node, &like, "a number or a pointer");
	if (!strcmp(type->name ?: "", "_Bool") || !strcmp(type->name ?: "", "bool"))
		term = term_binary(&e->v, term, "!=", term_constant(&e->v, 0));
	*object = object_of_term(&e->v, like,
				 term_convert(&e->v, term, type->size, type->is_signed));
	return 0;
}

static int evaluate_current(struct evaluation *e, const struct spec_node *node, struct object *out)
{
	struct spec_node as_task = *node;

	as_task.name = span_of("struct task_struct *");
	as_task.a = (struct spec_node *)node;
	return evaluate_raw(e, node, out) ?: cast(e, &as_task, out);
}

static int on_this_cpu(struct evaluation *e, const struct spec_node *node, struct object *object)
{
	struct term address;

	/* Naming a per-CPU variable has picked this CPU's already. */
	if (object->is_this_cpus && (object->is_address || !is_indexable(e, object)))
		return object->is_address ? 0 : take_address(e, node, object);
	if (object->raw || object_type(&e->v, object)->kind != CTYPE_POINTER)
		return refuse_type(e, node, object, "a pointer");
	address = term_wrap(&e->v, "this_cpu_ptr(", object_number(&e->v, object), ")");
	*object = object_of_term(&e->v, *object, address);
	return 0;
}

/* Makes *object into its element. by is the value of node->b. */
static int subscript(struct evaluation *e, const struct spec_node *node, const struct object *by,
		     struct object *object)
{
	struct term index, zero = term_constant(&e->v, 0);
	int err = word_of(e, node->b, by, &index);

	if (node->op == OP_SUB)
		index = index.kind == TERM_CONSTANT ? term_constant(&e->v, -index.offset) :
						      term_binary(&e->v, zero, "-", index);
	return err ?: dereference(e, node, index, object);
}

/* Makes *object into the number of elements from other to it. */
static int subtract_pointers(struct evaluation *e, const struct spec_node *node,
			     const struct object *other, struct object *object)
{
	static const struct ctype longs[] = { { CTYPE_INTEGER, true, .name = "s32", .size = 4 },
					      { CTYPE_INTEGER, true, .name = "s64", .size = 8 } };
	struct object result = { object->info, &longs[e->v.target->arch->word == 8] };
	u64 size = element_size(e, object);
	struct term to, from;

	if (size != element_size(e, other)) {
		refusef(e->why, ERR_WRONG_TYPE, node->at, "%s and %s have elements of other sizes",
			object_type_name(&e->v, object), object_type_name(&e->v, other));
		return refusal_advise(e->why, "cast both to (char *) for the bytes between them");
	}
	number_of(e, node, object, &to);
	number_of(e, node, other, &from);
	to = term_convert(&e->v, term_binary(&e->v, to, "-", from), result.type->size, true);
	if (size > 1)
		to = term_binary(&e->v, to, "/", term_constant(&e->v, size));
	*object = object_of_term(&e->v, result, to);
	return 0;
}

static const char *format_evaluated(struct evaluation *e, const struct spec_node *node,
				    struct object object, const struct spec_type *as,
				    struct format *f)
{
	f->v = &e->v;
	f->at = node->at;
	f->why = e->why;
	f->is_blank = e->is_blank;
	/* An ARG that is a number stays a name, which is not fetched twice. */
	if (node->op == OP_ARG_REF && (object.raw || !is_indexable(e, &object)))
		object = (struct object){ .raw = arena_string(e->v.arena, node->name) };
	return as ? format_as(f, object, as) : format_object(f, object);
}

/*
 * The raw language's operator, on the node's operands. evaluate_raw() would evaluate those
 * again, and a long sum would never end.
 */
static int leave_to_module(struct evaluation *e, const struct spec_node *node,
			   const struct object *operands, struct object *out)
{
	const struct spec_node *nodes[] = { node->a, node->b, node->c };
	const char *texts[ARRAY_SIZE(nodes)] = {}, *text;

	for (size_t i = 0; i < ARRAY_SIZE(nodes) && nodes[i]; i++) {
		texts[i] = format_evaluated(e, nodes[i], operands[i], NULL,
					    &(struct format){ .wants_number = true });
		if (!texts[i])
			return refusal_errno(e->why);
	}
	if (node->op == OP_CHOOSE)
		text = arena_printf(e->v.arena, "(%s ? (%s) : %s)", texts[0], texts[1], texts[2]);
	else
		text = arena_printf(e->v.arena, "(%s %c %s)", texts[0],
				    node->op == OP_ADD ? '+' : '-', texts[1]);
	*out = (struct object){ .raw = text };
	return strlen(text) > SPEC_MAX_LINE ? refuse(e->why, ERR_TOO_COMPLEX, node->at) : 0;
}

/* A choice between pointers has their type. *object is the test at first. */
static int choose(struct evaluation *e, const struct spec_node *node, struct object *object)
{
	struct object operands[3] = { *object }, like;
	struct term test, yes, no;
	int err = evaluate(e, node->b, &operands[1]) ?: evaluate(e, node->c, &operands[2]);
	const struct object *pointer = &operands[!err && is_indexable(e, &operands[1]) ? 1 : 2];

	if (err || !is_indexable(e, pointer))
		return err ?: leave_to_module(e, node, operands, object);
	err = number_of(e, node->a, object, &test) ?: word_of(e, node->b, &operands[1], &yes);
	err = err ?: word_of(e, node->c, &operands[2], &no);
	if (err)
		return err;
	like = element_of(e, pointer);
	like.pointers++;
	*object = object_of_term(&e->v, like, term_choose(&e->v, test, yes, no));
	return 0;
}

/* Only a pointer's arithmetic is not the raw language's. */
static int add_or_subtract(struct evaluation *e, const struct spec_node *node,
			   struct object *object)
{
	struct spec_node ordered = *node;
	struct object other;
	int err = evaluate(e, node->b, &other);

	if (err)
		return err;
	if (node->op == OP_SUB && is_indexable(e, object) && is_indexable(e, &other))
		return subtract_pointers(e, node, &other, object);
	if (node->op == OP_ADD && !is_indexable(e, object) && is_indexable(e, &other)) {
		struct object index = *object;

		*object = other;
		other = index;
		ordered.b = node->a;
	} else if (!is_indexable(e, object) || is_indexable(e, &other)) {
		struct object operands[3] = { *object, other };

		return leave_to_module(e, node, operands, object);
	}
	err = subscript(e, &ordered, &other, object) ?: take_address(e, node, object);
	object->is_address = false;
	return err;
}

static int evaluate_at_entry(struct evaluation *e, const struct spec_node *node, struct object *out)
{
	bool at_return = e->at_return;
	int err;

	if (!at_return)
		return refuse(e->why, ERR_NOT_AT_RETURN, node->at);
	e->at_return = false;
	err = evaluate(e, node->a, out);
	e->at_return = at_return;
	if (!err && out->raw)
		out->raw = arena_printf(e->v.arena, "$entry(%s)", out->raw);
	out->is_from_entry = true;
	return err;
}

static int apply(struct evaluation *e, const struct spec_node *node, struct object *object)
{
	struct object index;

	switch (node->op) {
	case OP_MEMBER:
		return select_member(e, node, object);
	case OP_INDEX:
		return evaluate(e, node->b, &index) ?: subscript(e, node, &index, object);
	case OP_INDIRECT:
	case OP_FETCH:
		return dereference(e, node, term_constant(&e->v, 0), object);
	case OP_ADDRESS_OF:
		return take_address(e, node, object);
	case OP_CAST:
		return cast(e, node, object);
	case OP_THIS_CPU:
		return on_this_cpu(e, node, object);
	case OP_CHOOSE:
		return choose(e, node, object);
	case OP_USER: /* the address says whose memory it is */
		return 0;
	default:
		return add_or_subtract(e, node, object);
	}
}

static int evaluate(struct evaluation *e, const struct spec_node *node, struct object *out)
{
	const struct spec *spec = e->r->spec;

	if (node->op == OP_ARG_REF) {
		node = spec_arg(spec, node->value);
		if (node->op == OP_TYPED && node_is_c(spec, node->a))
			node = node->a;
	}
	if (node->op == OP_VARIABLE)
		return evaluate_name(e, node, out);
	if (node->op == OP_RETVAL)
		return evaluate_result(e, node, out);
	if (node->op == OP_ENTRY && !node->b)
		return evaluate_at_entry(e, node, out);
	if (node->op == OP_TYPED && node_is_c(spec, node->a)) {
		struct format f = { .wants_number = true };

		*out = (struct object){ .raw = value_format(e, node, &f) };
		return out->raw ? 0 : refusal_errno(e->why);
	}
	if (!node_is_c(spec, node))
		return evaluate_raw(e, node, out);
	if (node->op != OP_CAST && node->op < OP_CHOOSE && node->a->op == OP_CURRENT)
		return evaluate_current(e, node->a, out) ?: apply(e, node, out);
	return evaluate(e, node->a, out) ?: apply(e, node, out);
}

const char *value_format(struct evaluation *e, const struct spec_node *node, struct format *f)
{
	struct object object;

	if (evaluate(e, node->op == OP_TYPED ? node->a : node, &object))
		return NULL;
	return format_evaluated(e, node, object, node->op == OP_TYPED ? &node->type : NULL, f);
}
