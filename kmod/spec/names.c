// SPDX-License-Identifier: GPL-2.0
/* The names of groups, events and values: given, or by default. */
#include "lex.h"

/* Leaves room for a "_N" that tells two of the same name apart. */
#define STEM_MOST (SPEC_MAX_NAME - 6)

static void print_as_name(struct text *out, struct span s, unsigned int most)
{
	unsigned int i;

	for (i = 0; i < s.len && i < most; i++)
		text_char(out, is_name_char(s.p[i]) ? s.p[i] : '_');
}

/* The last part of a path, up to any of stops. */
static struct span file_stem(struct span path, const char *stops)
{
	struct parser ps = { .p = path.p + path.len, .end = path.p + path.len };

	while (ps.p > path.p && ps.p[-1] != '/')
		ps.p--;
	return lex_until(&ps, stops);
}

void spec_group_name(const struct spec *spec, struct text *out)
{
	const struct spec_point *point = &spec->point;

	if (spec->group.len) {
		text_span(out, spec->group);
	} else if (spec->kprobe_form) {
		text_string(out, point->path.len ? "uprobes" : "kprobes");
	} else if (point->kind == POINT_MARKER && point->provider.len) {
		text_string(out, "sdt_");
		print_as_name(out, point->provider, STEM_MOST);
	} else if (point->path.len) {
		text_string(out, "probe_");
		print_as_name(out, file_stem(point->path, ".-+ "), STEM_MOST);
	} else {
		text_string(out, "probe");
	}
}

static void kprobe_event_name(const struct spec *spec, struct span function, struct text *out)
{
	const struct spec_point *point = &spec->point;

	text_string(out, spec->is_return && !point->path.len ? "r_" : "p_");
	if (point->kind == POINT_ADDRESS) {
		if (point->path.len) {
			print_as_name(out, file_stem(point->path, ".-_"), 32);
			text_char(out, '_');
		}
		text_printf(out, "0x%llx", point->offset);
		return;
	}
	if (point->module.len) {
		print_as_name(out, point->module, 20);
		text_char(out, '_');
	}
	print_as_name(out, function, point->module.len ? 28 : 48);
	text_printf(out, "_%u", point->line ?: (unsigned int)(point->offset & 0xfffffff));
}

void spec_event_name(const struct spec *spec, struct span function, struct text *out)
{
	const struct spec_point *point = &spec->point;

	if (spec->event.len) {
		text_span(out, spec->event);
		return;
	}
	if (point->function.len && (!span_is_glob(point->function) || !function.len))
		function = point->function;
	if (spec->kprobe_form) {
		kprobe_event_name(spec, function, out);
		return;
	}
	if (point->kind == POINT_ADDRESS) {
		text_printf(out, "abs_%llx", point->offset);
	} else {
		/* As in perf probe, "f.isra.0" is named "f". */
		struct span stem = file_stem(function, ".(");

		if (!stem.len || is_digit(*stem.p))
			text_char(out, '_');
		print_as_name(out, stem, STEM_MOST - 9);
	}
	if (point->kind == POINT_RELATIVE_LINES && point->line)
		text_printf(out, "_L%u", point->line % 10000000);
	if (spec->is_return)
		text_string(out, "__return");
}

/* Takes "NAME=", if that comes next. */
int lex_label(struct parser *ps, struct span *label)
{
	unsigned int len = 0;
	int err;

	*label = span_between(ps->p, ps->p);
	while (is_name_char(lex_peek_at(ps, len)))
		len++;
	if (lex_peek_at(ps, len) != '=' || lex_peek_at(ps, len + 1) == '=')
		return 0;
	label->len = len;
	err = lex_check_name(ps, *label);
	ps->p += len + 1;
	return err;
}

struct spec_node *give_label(struct parser *ps, struct spec_node *node, struct span label)
{
	if (!node || !label.len)
		return node;
	if (node->op == OP_PARAMS || node->op == OP_VARS) {
		refuse(ps->why, ERR_MISPLACED_SET, node->at);
		return NULL;
	}
	node->label = label;
	return node;
}

const struct spec_node *find_named(const struct spec_node *list, struct span name, u64 *index)
{
	for (*index = 0; list; list = list->next, ++*index)
		if (span_equal(list->known_as, name))
			break;
	return list;
}

/* The last identifier of a C value, or a built-in's name. */
static struct span natural_name(const struct spec_node *node, bool builtins_too)
{
	const struct builtin *builtin;
	struct span none = { NULL, 0 };

	while (node->op == OP_TYPED || (node->op >= OP_INDEX && node->op <= OP_ADDRESS_OF))
		node = node->a;
	if (node->op == OP_VARIABLE || node->op == OP_MEMBER || node->op == OP_ARG_REF ||
	    node->op == OP_KERNEL_STACK || node->op == OP_USER_STACK)
		return node->name;
	if (node->op == OP_STACK_POINTER || node->op == OP_ABSENT)
		return none;
	for (builtin = builtins; builtins_too && *builtin->name; builtin++)
		if (builtin->op == node->op)
			return span_of(builtin->name);
	return none;
}

static void print_stem(struct text *out, const struct spec *spec, const struct spec_node *node,
		       unsigned int position, bool key)
{
	struct span stem = natural_name(node, key || !spec->kprobe_form);

	while (node->op == OP_TYPED)
		node = node->a;
	if (stem.len)
		print_as_name(out, stem, STEM_MOST);
	else if (key && node->op == OP_REGISTER)
		print_as_name(out, node->name, STEM_MOST);
	else if (key && node->op == OP_ARGUMENT)
		text_printf(out, "arg%llu", node->value);
	else
		text_printf(out, "%s%u", key ? "key" : "arg", position);
}

static int name_by_default(struct parser *ps, struct spec_node *list, struct spec_node *node,
			   unsigned int position, bool key)
{
	struct spec *spec = ps->spec;
	char *buf = spec->default_names + spec->default_names_used;
	struct text name;
	unsigned int repeat = 0;
	size_t stem_len;
	u64 index;

	if (sizeof(spec->default_names) - spec->default_names_used <= SPEC_MAX_ARG_NAME)
		return refuse(ps->why, ERR_TOO_COMPLEX, node->at);
	name = text_in(buf, SPEC_MAX_ARG_NAME + 1);
	print_stem(&name, spec, node, position, key);
	stem_len = name.len;
	while (find_named(list, span_of(buf), &index)) {
		name.len = stem_len;
		text_printf(&name, "_%u", ++repeat);
	}
	node->known_as = span_of(buf);
	spec->default_names_used += name.len;
	return 0;
}

/* Given names go first, so that a default one gives way to them. */
int name_values(struct parser *ps, struct spec_node *list, bool keys)
{
	struct spec_node *node;
	unsigned int position = 1;
	u64 index;
	int err = 0;

	for (node = list; node; node = node->next) {
		if (node->label.len && find_named(list, node->label, &index))
			return refuse_span(ps->why, ERR_DUPLICATE_ARG, node->label);
		node->known_as = node->label;
	}
	for (node = list; node && !err; node = node->next, position++)
		if (!node->label.len && node->op != OP_PARAMS && node->op != OP_VARS)
			err = name_by_default(ps, list, node, position, keys);
	return err;
}
