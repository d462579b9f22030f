// SPDX-License-Identifier: GPL-2.0
/* Resolved specs in the smaller language of kprobe_events and uprobe_events. */
#include "cmd/tracefs.h"

/* The kernel's limit on the text of one value. */
#define MOST_VALUE 63

static int cannot(struct refusal *why, const char *at, const char *what)
{
	return refusef(why, ERR_NOT_IN_TRACEFS, at, "%s", what);
}

/* Once resolved, a limit that the user asked for looks like the size of a char array. */
int tracefs_check_typed(const struct spec *typed, struct refusal *why)
{
	array_for_each(node, typed->nodes, typed->node_count)
		if (node->op == OP_TYPED && node->type.kind == TYPE_STRING && node->type.limit &&
		    !typed->kprobe_form)
			return cannot(why, node->type.source.p, "a limit on text");
	return 0;
}

int tracefs_print_place(struct text *out, const struct spec *spec, struct refusal *why)
{
	const struct spec_point *point = &spec->point;

	if (spec->condition) {
		cannot(why, spec->condition->at, "a condition");
		return refusal_advise(why,
				      "record its values, and give it to perf record --filter");
	}
	if (spec->action_count > spec_has_action(spec, ACTION_PRINT)) {
		cannot(why, spec->actions[0].at, "actions");
		return refusal_advise(why, "leave out \"do\"; perf record -g takes stacks");
	}
	if (point->nth)
		return cannot(why, point->whole.p, "a module's symbol that has a namesake");
	if (point->path.len && memchr(point->path.p, ' ', point->path.len))
		return cannot(why, point->whole.p, "a path with a blank");
	text_char(out, spec->is_return ? 'r' : 'p');
	if (spec->maxactive && !point->path.len)
		text_printf(out, "%u", spec->maxactive);
	text_printf(out, ":%.*s/%.*s ", SPAN_ARGS(spec->group), SPAN_ARGS(spec->event));
	if (point->path.len || point->module.len)
		text_printf(out, "%.*s%.*s:", SPAN_ARGS(point->path), SPAN_ARGS(point->module));
	if (point->kind != POINT_ADDRESS)
		text_printf(out, "%.*s+%llu", SPAN_ARGS(point->function), point->offset);
	else
		text_printf(out, "0x%llx", point->offset);
	if (point->semaphore)
		text_printf(out, "(0x%llx)", point->semaphore);
	return 0;
}

static int print_fetch(struct text *out, const struct spec_node *node, struct refusal *why);

/* Constants that are added to an address can go in the fetch's offset. */
static int print_memory(struct text *out, const struct spec_node *address, u64 offset, bool user,
			struct refusal *why)
{
	int err;

	for (;; address = address->a) {
		if ((address->op == OP_ADD || address->op == OP_SUB) &&
		    address->b->op == OP_NUMBER) {
			offset += address->op == OP_ADD ? address->b->value : -address->b->value;
		} else if (address->op == OP_ADDRESS_OF && address->a->op == OP_FETCH) {
			address = address->a;
			offset += address->value;
		} else {
			break;
		}
	}
	if (address->op == OP_ADDRESS_OF) {
		struct spec_node moved = *address->a;

		moved.value += offset;
		return print_fetch(out, &moved, why);
	}
	text_printf(out, "%c%s%llu(", (s64)offset < 0 ? '-' : '+', user ? "u" : "",
		    (s64)offset < 0 ? -offset : offset);
	err = print_fetch(out, address, why);
	text_char(out, ')');
	return err;
}

/* From Linux 6.9 on, $argN at a return is the value at entry. */
static int print_entry_value(struct text *out, const struct spec_node *node, struct refusal *why)
{
	const struct arch *arch = arch_native();
	const struct spec_node *value = node->a;

	if (!node->b && value->op == OP_ARGUMENT)
		return print_fetch(out, value, why);
	for (unsigned int i = 0; !node->b && i < arch->argument_register_count; i++) {
		if (value->op == OP_REGISTER &&
		    span_is(value->name, arch->registers[arch->argument_registers[i]])) {
			text_printf(out, "$arg%u", i + 1);
			return 0;
		}
	}
	return cannot(why, node->at, "a value that was saved at the function's entry");
}

static int print_fetch(struct text *out, const struct spec_node *node, struct refusal *why)
{
	switch (node->op) {
	case OP_FETCH:
		return print_memory(out, node->a, node->value, node->user, why);
	case OP_ENTRY:
		return print_entry_value(out, node, why);
	case OP_NUMBER:
	case OP_IMMEDIATE:
		text_printf(out, "\\%lld", (s64)node->value);
		return 0;
	case OP_TEXT:
		text_printf(out, "\\\"%.*s\"", SPAN_ARGS(node->name));
		return 0;
	case OP_AT_SYMBOL:
		if (node->nth)
			return cannot(why, node->at, "a module's symbol that has a namesake");
		text_printf(out, "@%.*s%+lld", SPAN_ARGS(node->name), (s64)node->value);
		return 0;
	case OP_REGISTER:
	case OP_ARGUMENT:
	case OP_STACK_POINTER:
	case OP_STACK_SLOT:
	case OP_AT_ADDRESS:
	case OP_AT_FILE_OFFSET:
	case OP_RETVAL:
	case OP_COMM:
		spec_print_value(&(struct spec_printer){ out }, node);
		return 0;
	case OP_ABSENT:
		return cannot(why, node->at, "a value that a site lacks");
	case OP_GROUP:
		return cannot(why, node->at, "a whole struct or array");
	default:
		return cannot(why, node->at,
			      node->a && node->op != OP_SINCE ? "a computed value" :
								"this built-in value");
	}
}

/* The kernel names no enumerators or errors, but their numbers are right. */
static int print_type(struct text *out, const struct spec_type *type, struct refusal *why)
{
	unsigned int bits = 8 * (type->size ?: arch_native()->word);

	if (type->kind == TYPE_BIG_ENDIAN || type->kind == TYPE_IPV4 || type->kind >= TYPE_DEVICE ||
	    (type->bit_width && type->kind == TYPE_SIGNED))
		return cannot(why, type->source.p, "this type");
	if (type->kind == TYPE_POINTER)
		text_printf(out, ":x%u", bits);
	else if (type->kind == TYPE_ENUM || type->kind == TYPE_ERRNO)
		text_printf(out, ":%c%u", type->is_signed || type->kind == TYPE_ERRNO ? 's' : 'u',
			    bits);
	else if (type->kind == TYPE_STRING && type->limit)
		text_string(out, ":string");
	else
		text_printf(out, ":%.*s", SPAN_ARGS(type->source));
	if (type->count && type->kind >= TYPE_POINTER && type->kind <= TYPE_ERRNO)
		text_printf(out, "[%u]", type->count);
	return 0;
}

/* A conversion that keeps the size changes only how the value is shown. */
static const struct spec_node *without_same_size(const struct spec_node *node,
						 const struct spec_type *type)
{
	while (node->op == OP_TYPED && node->type.size && node->type.size == type->size &&
	       node->type.kind <= TYPE_HEX && !node->type.bit_width && !type->count)
		node = node->a;
	return node;
}

int tracefs_print_value(struct text *out, const struct spec_node *value, struct refusal *why)
{
	const struct spec_type *type = value->op == OP_TYPED ? &value->type : NULL;
	const struct spec_node *fetch = type ? without_same_size(value->a, type) : value;
	size_t start = out->len;
	int err;

	if (type && (type->count || type->kind == TYPE_STRING || type->kind == TYPE_USTRING) &&
	    !node_is_memory(fetch) && fetch->op != OP_COMM && fetch->op != OP_TEXT)
		err = print_memory(out, fetch, 0, false, why);
	else
		err = print_fetch(out, fetch, why);
	if (!err && type)
		err = print_type(out, type, why);
	if (!err && out->len - start > MOST_VALUE)
		return cannot(why, value->at, "a fetch of more than 63 characters");
	return err;
}
