// SPDX-License-Identifier: GPL-2.0
/* Canonical text of a spec, which parses back the same. */
#include "lex.h"

static void print_node(struct spec_printer *p, const struct spec_node *node, unsigned int binding);

static const struct binary_operator *binary_operator_of(u8 op)
{
	const struct binary_operator *binary;

	for (binary = binary_operators; *binary->token; binary++)
		if (binary->op == op)
			return binary;
	return NULL;
}

static unsigned int binding_of(const struct spec_node *node)
{
	switch (node->op) {
	case OP_CHOOSE:
		return BINDS_CHOICE;
	case OP_NEGATE:
	case OP_NOT:
	case OP_COMPLEMENT:
		return BINDS_UNARY;
	case OP_TYPED:
		return BINDS_TYPE;
	case OP_INDIRECT:
	case OP_CAST:
	case OP_ADDRESS_OF:
	case OP_AT_SYMBOL: /* it would swallow a ".member" */
		return BINDS_POINTER;
	default:
		return node->op > OP_CHOOSE ? binary_operator_of(node->op)->precedence :
					      BINDS_POSTFIX;
	}
}

static void print_offset(struct text *out, u64 offset, bool user)
{
	bool negative = (s64)offset < 0;

	text_printf(out, "%c%s%llu", negative ? '-' : '+', user ? "u" : "",
		    negative ? -offset : offset);
}

static void print_labelled(struct spec_printer *p, const struct spec_node *node, struct span label,
			   unsigned int binding)
{
	if (label.len)
		text_printf(p->out, "%.*s=", SPAN_ARGS(label));
	print_node(p, node, binding);
}

/* Members, or the KEYs and VALUEs of actions. */
static void print_list(struct spec_printer *p, const struct spec_node *node)
{
	for (; node; node = node->next) {
		bool named = p->naming && node->op != OP_KERNEL_STACK &&
			     node->op != OP_USER_STACK && node->known_as.len;

		print_labelled(p, node, named ? node->known_as : node->label, BINDS_CHOICE);
		if (node->next)
			text_char(p->out, ',');
	}
}

/* In line, so that a level of nesting takes one frame of the kernel's stack. */
static __always_inline void print_between(struct spec_printer *p, const char *before,
					  const struct spec_node *node, const char *after)
{
	text_string(p->out, before);
	print_node(p, node, BINDS_CHOICE);
	text_string(p->out, after);
}

static void print_symbol(struct text *out, const struct spec_node *node)
{
	text_char(out, '@');
	if (node->module.len)
		text_printf(out, "%.*s:", SPAN_ARGS(node->module));
	text_span(out, node->name);
	if (node->nth)
		text_printf(out, "#%u", node->nth);
	if (node->section.len)
		text_printf(out, "(%.*s+%u)", SPAN_ARGS(node->section), node->in_section);
	/* The offset is what tells "@mod:dev" from a symbol and its type. */
	if (node->value || node->module.len)
		print_offset(out, node->value, false);
}

static void print_leaf(struct text *out, const struct spec_node *node)
{
	const struct builtin *builtin = builtins;

	switch (node->op) {
	case OP_TEXT:
		text_printf(out, "%s\"%.*s\"", node->value ? "\\" : "", SPAN_ARGS(node->name));
		break;
	case OP_IMMEDIATE:
	case OP_REGISTER:
		text_char(out, node->op == OP_REGISTER ? '%' : '\\');
		text_span(out, node->name);
		break;
	case OP_ARGUMENT:
		text_printf(out, "$arg%llu", node->value);
		break;
	case OP_STACK_SLOT:
		text_printf(out, "$stack%llu", node->value);
		break;
	case OP_AT_ADDRESS:
	case OP_AT_FILE_OFFSET:
		text_printf(out, "@%s0x%llx", node->op == OP_AT_ADDRESS ? "" : "+", node->value);
		break;
	case OP_AT_SYMBOL:
		print_symbol(out, node);
		break;
	default:
		while (*builtin->name && builtin->op != node->op)
			builtin++;
		if (*builtin->name)
			text_printf(out, "$%s", builtin->name);
		else
			text_span(out, node->name);
	}
}

static void print_call(struct spec_printer *p, const struct spec_node *node)
{
	if (node->op == OP_SINCE) {
		text_printf(p->out, "$since(%.*s%s%.*s%s", SPAN_ARGS(node->module),
			    node->module.len ? "/" : "", SPAN_ARGS(node->name), node->a ? "," : "");
		print_list(p, node->a);
	} else if (node->op == OP_FETCH) {
		print_offset(p->out, node->value, node->user);
		print_between(p, "(", node->a, "");
	} else {
		print_between(p, node->op == OP_ENTRY ? "$entry(" : "this_cpu_ptr(", node->a, "");
	}
	if (node->b) {
		print_between(p, ",", node->b, ",");
		text_printf(p->out, "%lld", (s64)node->value);
	}
	text_char(p->out, ')');
}

static void print_suffixed(struct spec_printer *p, const struct spec_node *node)
{
	print_node(p, node->a, binding_of(node));
	if (node->op == OP_TYPED)
		text_printf(p->out, ":%.*s", SPAN_ARGS(node->type.source));
	else if (node->op == OP_MEMBER)
		text_printf(p->out, "%s%.*s", node->value ? "->" : ".", SPAN_ARGS(node->name));
	else if (node->op == OP_INDEX)
		print_between(p, "[", node->b, "]");
	else
		text_string(p->out, "@user");
}

static void print_prefixed(struct spec_printer *p, const struct spec_node *node)
{
	static const char signs[] = { [OP_INDIRECT] = '*',
				      [OP_ADDRESS_OF] = '&',
				      [OP_NEGATE] = '-',
				      [OP_NOT] = '!',
				      [OP_COMPLEMENT] = '~' };
	const struct spec_node *first = node->a;

	if (node->op != OP_CAST) {
		text_char(p->out, signs[node->op]);
		print_node(p, node->a, binding_of(node));
		return;
	}
	/* A typedef's name makes a cast only before a name or a bracket. */
	text_printf(p->out, "(%.*s)", SPAN_ARGS(node->name));
	while (first->op == OP_MEMBER || first->op == OP_INDEX)
		first = first->a;
	if (first->op == OP_VARIABLE || first->op == OP_ARG_REF)
		print_node(p, node->a, BINDS_POINTER);
	else
		print_between(p, "(", node->a, ")");
}

static void print_infixed(struct spec_printer *p, const struct spec_node *node)
{
	unsigned int binding = binding_of(node);

	if (node->op == OP_CHOOSE) {
		print_node(p, node->a, binding + 1);
		print_between(p, " ? ", node->b, " : ");
		print_node(p, node->c, binding);
		return;
	}
	print_node(p, node->a, binding);
	text_printf(p->out, " %s ", binary_operator_of(node->op)->token);
	print_node(p, node->b, binding + 1);
}

static void print_node(struct spec_printer *p, const struct spec_node *node, unsigned int binding)
{
	bool bracket = binding_of(node) < binding;

	if (p->replace && p->replace(p, node))
		return;
	if (bracket)
		text_char(p->out, '(');
	switch (node->op) {
	case OP_FETCH:
	case OP_ENTRY:
	case OP_SINCE:
	case OP_THIS_CPU:
		print_call(p, node);
		break;
	case OP_GROUP:
		text_char(p->out, '{');
		print_list(p, node->a);
		text_char(p->out, '}');
		break;
	case OP_TYPED:
	case OP_MEMBER:
	case OP_INDEX:
	case OP_USER:
		print_suffixed(p, node);
		break;
	default:
		if (node->op >= OP_CHOOSE)
			print_infixed(p, node);
		else if (node->a)
			print_prefixed(p, node);
		else
			print_leaf(p->out, node);
	}
	if (bracket)
		text_char(p->out, ')');
}

void spec_print_value(struct spec_printer *p, const struct spec_node *node)
{
	print_node(p, node, BINDS_UNARY);
}

static void print_action(struct spec_printer *p, const struct spec_action *action)
{
	text_printf(p->out, " %s", spec_action_name(action->kind));
	if (action->kind == ACTION_LIMIT)
		text_printf(p->out, "(%llu)", action->limit);
	if (!action->value && !action->keys)
		return;
	text_char(p->out, '(');
	print_list(p, action->value);
	if (action->value && action->keys)
		text_char(p->out, ',');
	print_list(p, action->keys);
	text_char(p->out, ')');
}

void spec_print_clauses(struct spec_printer *p, const struct spec *spec)
{
	unsigned int i;

	if (spec->condition)
		print_between(p, " if ", spec->condition, "");
	if (spec->action_count)
		text_string(p->out, " do");
	for (i = 0; i < spec->action_count; i++)
		print_action(p, &spec->actions[i]);
}

static bool has_unescaped_quote(struct span part)
{
	unsigned int i;

	for (i = 0; i < part.len; i += 1 + (part.p[i] == '\\'))
		if (part.p[i] == '"')
			return true;
	return false;
}

/* Quotes a part of a point unless it has only letters and the given signs. */
static void print_part(struct text *out, const char *before, struct span part, const char *signs)
{
	unsigned int i = 0;

	if (!part.len)
		return;
	while (i < part.len && (is_name_char(part.p[i]) || strchr(signs, part.p[i])))
		i++;
	/* What has a quote of its own came without any around it. */
	if (i == part.len || has_unescaped_quote(part))
		text_printf(out, "%s%.*s", before, SPAN_ARGS(part));
	else
		text_printf(out, "%s\"%.*s\"", before, SPAN_ARGS(part));
}

/* Whether a line that starts with this name would start with "p", "r", "rN" or "-". */
static bool reads_as_header(struct span name)
{
	unsigned int digits = 1;

	while (digits < name.len && is_digit(name.p[digits]))
		digits++;
	return span_is(name, "p") || (*name.p == 'r' && digits == name.len) || *name.p == '-';
}

/* Without ".ko", these would read as a header, a marker or lines. */
static bool needs_module_suffix(const struct spec_point *point)
{
	return reads_as_header(point->module) || span_starts(point->module, "sdt_") ||
	       span_starts(point->function, "*") ||
	       (point->function.len && is_digit(*point->function.p));
}

static void print_container(struct text *out, const struct spec_point *point)
{
	if (point->path.len)
		print_part(out, "", point->path, "./-+@,~\\");
	else if (point->module_file.len)
		print_part(out, "", point->module_file, "./-+@,~\\");
	else if (point->module.len)
		text_printf(out, "%.*s%s", SPAN_ARGS(point->module),
			    needs_module_suffix(point) ? ".ko" : "");
	else
		return;
	text_char(out, ':');
}

static void print_lines(struct text *out, const struct spec_point *point)
{
	if (point->last_line == ~0U)
		text_string(out, ":*");
	else if (point->last_line != point->line)
		text_printf(out, ":%u-%u", point->line, point->last_line);
	else
		text_printf(out, ":%u", point->line);
}

void spec_print_point(struct text *out, const struct spec_point *point)
{
	print_container(out, point);
	if (point->kind == POINT_ADDRESS) {
		text_printf(out, "0x%llx", point->offset);
		if (point->semaphore)
			text_printf(out, "(0x%llx)", point->semaphore);
	} else if (point->kind == POINT_MARKER || point->kind == POINT_CACHED) {
		text_char(out, '%');
		if (point->provider.len)
			text_printf(out, "%s%.*s:", point->kind == POINT_MARKER ? "sdt_" : "",
				    SPAN_ARGS(point->provider));
		text_span(out, point->function);
	} else {
		bool bare = !point->function.len &&
			    (span_ends(point->source, ".c") || span_ends(point->source, ".h"));

		if (point->function.len && !point->path.len && !point->module.len &&
		    reads_as_header(point->function))
			text_printf(out, "\"%.*s\"", SPAN_ARGS(point->function));
		else
			print_part(out, "", point->function, ".$*?-");
		if (point->nth)
			text_printf(out, "#%u", point->nth);
		if (point->has_offset)
			text_printf(out, "+%llu", point->offset);
		print_part(out, bare ? "" : "@", point->source,
			   point->function.len ? "./-@\\" : "./-\\");
		print_part(out, ";", point->pattern, "*?=.->\\");
		if (point->kind == POINT_LINES || point->kind == POINT_RELATIVE_LINES)
			print_lines(out, point);
	}
}

static void print_header(struct text *out, const struct spec *spec)
{
	if (!spec->kprobe_form) {
		if (spec->group.len)
			text_printf(out, "%.*s:", SPAN_ARGS(spec->group));
		if (spec->event.len)
			text_printf(out, "%.*s=", SPAN_ARGS(spec->event));
		return;
	}
	text_char(out, spec->is_return ? 'r' : 'p');
	if (spec->maxactive)
		text_printf(out, "%u", spec->maxactive);
	if (spec->group.len || spec->event.len)
		text_printf(out, ":%.*s%s%.*s", SPAN_ARGS(spec->group), spec->group.len ? "/" : "",
			    SPAN_ARGS(spec->event));
	text_char(out, ' ');
}

void spec_print(struct text *out, const struct spec *spec)
{
	struct spec_printer p = { .out = out };
	const struct spec_node *arg;

	print_header(out, spec);
	spec_print_point(out, &spec->point);
	if (spec->is_return && !spec->kprobe_form)
		text_string(out, "%return");
	for (arg = spec->args; arg; arg = arg->next) {
		text_char(out, ' ');
		print_labelled(&p, arg, arg->label, BINDS_UNARY);
	}
	spec_print_clauses(&p, spec);
}
