// SPDX-License-Identifier: GPL-2.0
/* Questions about a parsed spec. */
#include "lex.h"

static bool is_c_term(const struct spec_node *node)
{
	return node->op == OP_VARIABLE || node->op == OP_PARAMS || node->op == OP_VARS ||
	       (node->op >= OP_MEMBER && node->op <= OP_USER);
}

const struct spec_node *spec_arg(const struct spec *spec, unsigned int index)
{
	const struct spec_node *arg = spec->args;

	while (index--)
		arg = arg->next;
	return arg;
}

bool spec_needs_debuginfo(const struct spec *spec)
{
	const struct spec_point *point = &spec->point;
	unsigned int i;

	if (point->kind == POINT_FUNCTION ? point->source.len || point->path.len :
					    point->kind != POINT_ADDRESS)
		return true;
	for (i = 0; i < spec->node_count; i++)
		if (is_c_term(&spec->nodes[i]))
			return true;
	return false;
}

bool spec_mentions(const struct spec *spec, enum spec_op op)
{
	unsigned int i;

	for (i = 0; i < spec->node_count; i++)
		if (spec->nodes[i].op == op)
			return true;
	return false;
}

bool spec_has_action(const struct spec *spec, enum spec_action_kind kind)
{
	unsigned int i;

	for (i = 0; i < spec->action_count; i++)
		if (spec->actions[i].kind == kind)
			return true;
	return false;
}

bool spec_makes_records(const struct spec *spec)
{
	bool does_more = false;
	unsigned int i;

	for (i = 0; i < spec->action_count; i++) {
		if (spec->actions[i].kind <= ACTION_USTACK ||
		    spec->actions[i].kind == ACTION_FREEZE)
			return true;
		does_more |= spec->actions[i].kind != ACTION_LIMIT;
	}
	return !does_more;
}

bool node_is_memory(const struct spec_node *node)
{
	return node->op == OP_FETCH || (node->op >= OP_AT_ADDRESS && node->op <= OP_AT_SYMBOL);
}

/* The kernel spells a module with '_' where its file may have '-'. */
bool spec_module_names_equal(struct span a, struct span b)
{
	unsigned int i;

	if (a.len != b.len)
		return false;
	for (i = 0; i < a.len; i++)
		if (a.p[i] != b.p[i] && !(strchr("-_", a.p[i]) && strchr("-_", b.p[i])))
			return false;
	return true;
}

void spec_split_glob(struct span glob, struct span *group, struct span *event)
{
	struct parser ps = { .p = glob.p, .end = glob.p + glob.len };

	*group = span_of("*");
	*event = lex_until(&ps, "/:");
	if (ps.p++ == ps.end)
		return;
	*group = *event;
	*event = ps.p < ps.end ? lex_rest(&ps) : span_of("*");
}
