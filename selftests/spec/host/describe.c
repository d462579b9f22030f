// SPDX-License-Identifier: GPL-2.0
/* A parsed spec as text, with its expressions as (OPERATOR OPERAND...). */
#include "check.h"

/* clang-format off */
static const char *const op_names[] = {
	[OP_PARAMS] = "$params", [OP_VARS] = "$vars", [OP_REGISTER] = "%",
	[OP_STACK_POINTER] = "$stack", [OP_RETVAL] = "$retval",
	[OP_DURATION] = "$duration", [OP_COMM] = "$comm", [OP_PID] = "$pid",
	[OP_TID] = "$tid", [OP_CPU] = "$cpu", [OP_CURRENT] = "$current",
	[OP_FUNC] = "$func", [OP_CALLER] = "$caller", [OP_CONTEXT] = "$context",
	[OP_ABSENT] = "absent", [OP_KERNEL_STACK] = "kernel-",
	[OP_USER_STACK] = "user-", [OP_THIS_CPU] = "this_cpu", [OP_GROUP] = "{}",
	[OP_INDEX] = "[]", [OP_INDIRECT] = "deref", [OP_CAST] = "cast:",
	[OP_USER] = "user", [OP_ADDRESS_OF] = "address", [OP_NEGATE] = "neg",
	[OP_NOT] = "!", [OP_COMPLEMENT] = "compl", [OP_CHOOSE] = "?",
	[OP_MUL] = "*", [OP_DIV] = "/", [OP_MOD] = "%", [OP_ADD] = "+",
	[OP_SUB] = "-", [OP_SHL] = "<<", [OP_SHR] = ">>", [OP_LT] = "<",
	[OP_LE] = "<=", [OP_GT] = ">", [OP_GE] = ">=", [OP_EQ] = "==",
	[OP_NE] = "!=", [OP_MATCH] = "~", [OP_AND] = "&", [OP_XOR] = "^",
	[OP_OR] = "|", [OP_BOTH] = "&&", [OP_EITHER] = "||", [OP_VARIABLE] = "",
};

static const char *const type_names[] = {
	[TYPE_NONE] = "none", [TYPE_UNSIGNED] = "u", [TYPE_SIGNED] = "s",
	[TYPE_HEX] = "x", [TYPE_CHAR] = "char", [TYPE_POINTER] = "ptr",
	[TYPE_ENUM] = "enum", [TYPE_ERRNO] = "errno", [TYPE_BIG_ENDIAN] = "be",
	[TYPE_IPV4] = "ipv4_", [TYPE_SYMBOL] = "symbol", [TYPE_SYMSTR] = "symstr",
	[TYPE_STRING] = "string", [TYPE_USTRING] = "ustring",
	[TYPE_DENTRY] = "dentry", [TYPE_FILE] = "file", [TYPE_DEVICE] = "dev",
	[TYPE_IPV6] = "ipv6", [TYPE_MAC] = "mac", [TYPE_BYTES] = "bytes",
};

static const char *const point_names[] = {
	[POINT_FUNCTION] = "function", [POINT_RELATIVE_LINES] = "relative",
	[POINT_LINES] = "lines", [POINT_PATTERN] = "pattern",
	[POINT_ADDRESS] = "address", [POINT_MARKER] = "marker",
	[POINT_CACHED] = "cached",
};

static const char *const kind_names[] = {
	[SPEC_BLANK] = "blank", [SPEC_REMOVE] = "remove",
	[SPEC_BUILD_ID] = "build-id", [SPEC_SITE] = "site",
	[SPEC_SKIPPED] = "skipped", [SPEC_ANSWER] = "answer",
	[SPEC_REFUSED] = "refused", [SPEC_ADVICE] = "advice",
	[SPEC_EXITS] = "function-exits",
};
/* clang-format on */

static void field(struct text *out, const char *name, struct span value)
{
	if (value.len)
		text_printf(out, "%s%.*s", name, SPAN_ARGS(value));
}

static void describe_type(struct text *out, const struct spec_type *type)
{
	struct span list = type->extra, name;
	u64 value;

	text_printf(out, ":%s", type_names[type->kind]);
	if (type->size)
		text_printf(out, "%d", type->size * 8);
	if (type->bit_width)
		text_printf(out, ",bits=%d@%d", type->bit_width, type->bit_offset);
	if (type->limit)
		text_printf(out, ",limit=%d", type->limit);
	if (type->count)
		text_printf(out, "[%d]", type->count);
	if (type->kind != TYPE_ENUM) {
		field(out, ",length=", list);
		return;
	}
	text_string(out, type->is_signed ? ",signed" : "");
	while (spec_next_enumerator(&list, &name, &value))
		text_printf(out, ",%.*s=%lld", SPAN_ARGS(name), (s64)value);
}

static void describe_op(struct text *out, const struct spec_node *node)
{
	s64 value = (s64)node->value;

	switch (node->op) {
	case OP_NUMBER:
		text_printf(out, "%llu%s%s", node->value, node->type.is_signed ? "" : "u",
			    node->type.size == 8 ? "l" : "");
		return;
	case OP_TEXT:
		return text_printf(out, "\"%.*s\"", SPAN_ARGS(node->name));
	case OP_ARG_REF:
		return text_printf(out, "ARG%lld", value);
	case OP_IMMEDIATE:
		return text_printf(out, "\\%lld", value);
	case OP_ARGUMENT:
		return text_printf(out, "$arg%lld", value);
	case OP_STACK_SLOT:
		return text_printf(out, "$stack%lld", value);
	case OP_AT_ADDRESS:
		return text_printf(out, "at:%#llx", node->value);
	case OP_AT_FILE_OFFSET:
		return text_printf(out, "file:%#llx", node->value);
	case OP_AT_SYMBOL:
		return text_printf(out, "symbol:%.*s/%.*s#%d%+lld", SPAN_ARGS(node->module),
				   SPAN_ARGS(node->name), node->nth, value);
	case OP_FETCH:
		return text_printf(out, "%sload%+lld", node->user ? "u" : "", value);
	case OP_TYPED:
		return describe_type(out, &node->type);
	case OP_ENTRY:
		return text_printf(out, "entry%+lld", value);
	case OP_SINCE:
		return text_printf(out, "since:%.*s/%.*s", SPAN_ARGS(node->module),
				   SPAN_ARGS(node->name));
	case OP_MEMBER:
		return field(out, value ? "->" : ".", node->name);
	default:
		text_string(out, op_names[node->op]);
		if (node->op != OP_THIS_CPU)
			text_span(out, node->name);
	}
}

/* The node and those after it, each after a blank. */
static void describe_nodes(struct text *out, const struct spec_node *node)
{
	for (; node; node = node->next) {
		struct span name = node->known_as.len ? node->known_as : node->label;

		text_printf(out, " %.*s%s%s", SPAN_ARGS(name), name.len ? "=" : "",
			    node->a ? "(" : "");
		describe_op(out, node);
		describe_nodes(out, node->a);
		describe_nodes(out, node->b);
		describe_nodes(out, node->c);
		text_string(out, node->a ? ")" : "");
	}
}

static void describe_point(struct text *out, const struct spec_point *point)
{
	text_printf(out, " %s(", point_names[point->kind]);
	text_span(out, point->function);
	if (point->nth)
		text_printf(out, " nth=%u", point->nth);
	field(out, " path=", point->path);
	field(out, " module=", point->module);
	field(out, " ko=", point->module_file);
	field(out, " source=", point->source);
	field(out, " pattern=", point->pattern);
	field(out, " provider=", point->provider);
	if (point->kind == POINT_LINES || point->kind == POINT_RELATIVE_LINES)
		text_printf(out, " %d..%d", (int)point->line, (int)point->last_line);
	if (point->has_offset || point->kind == POINT_ADDRESS)
		text_printf(out, " offset=%llu", point->offset);
	if (point->semaphore)
		text_printf(out, " semaphore=%llu", point->semaphore);
	text_char(out, ')');
}

static void describe_action(struct text *out, const struct spec_action *action)
{
	text_printf(out, " do %s", spec_action_name(action->kind));
	if (action->limit)
		text_printf(out, " %llu", action->limit);
	describe_nodes(out, action->value);
	text_string(out, action->keys ? " by" : "");
	describe_nodes(out, action->keys);
}

static void describe_probe(struct text *out, const struct spec *spec)
{
	spec_group_name(spec, out);
	text_char(out, '/');
	spec_event_name(spec, span_of("found"), out);
	text_string(out, spec->is_return ? " return" : "");
	if (spec->maxactive)
		text_printf(out, " maxactive=%u", spec->maxactive);
	describe_point(out, &spec->point);
	describe_nodes(out, spec->args);
	text_string(out, spec->condition ? " if" : "");
	describe_nodes(out, spec->condition);
	for (unsigned int i = 0; i < spec->action_count; i++)
		describe_action(out, &spec->actions[i]);
}

void describe(struct text *out, const struct spec *spec)
{
	const struct spec_note *note = &spec->note;

	if (spec->kind == SPEC_PROBE) {
		describe_probe(out, spec);
		return;
	}
	text_string(out, kind_names[spec->kind]);
	if (spec->kind == SPEC_BLANK)
		return;
	field(out, " group=", spec->group);
	field(out, " event=", spec->event);
	if (note->number)
		text_printf(out, " %u/%u", note->number, note->total);
	field(out, " word=", note->word);
	field(out, " rest=", note->rest);
}
