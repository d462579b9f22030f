// SPDX-License-Identifier: GPL-2.0
/* The nodes that are not C: the module evaluates those, so they stay text. */
#include "resolve/value.h"

#include "resolve/variables.h"

static bool may_be_pointer(const struct spec *spec, const struct spec_node *node)
{
	if (node->op == OP_ARG_REF)
		node = spec_arg(spec, node->value);
	return node_is_c(spec, node->op == OP_ENTRY && !node->b ? node->a : node);
}

bool node_is_c(const struct spec *spec, const struct spec_node *node)
{
	switch (node->op) {
	case OP_VARIABLE:
	case OP_MEMBER:
	case OP_INDEX:
	case OP_INDIRECT:
	case OP_CAST:
	case OP_USER:
		return true;
	case OP_RETVAL:
		return !spec->kprobe_form || spec_needs_debuginfo(spec);
	case OP_ADDRESS_OF:
	case OP_THIS_CPU:
		return node_is_c(spec, node->a);
	case OP_ADD:
		return may_be_pointer(spec, node->a) || may_be_pointer(spec, node->b);
	case OP_SUB:
		return may_be_pointer(spec, node->a);
	case OP_CHOOSE:
		return may_be_pointer(spec, node->b) || may_be_pointer(spec, node->c);
	case OP_FETCH:
		return node->a->op == OP_THIS_CPU && !node->value && node_is_c(spec, node->a);
	default:
		return false;
	}
}

bool node_is_resolved(const struct spec *spec, const struct spec_node *node, unsigned int use)
{
	switch (node->op) {
	case OP_ARGUMENT:
	case OP_CALLER:
	case OP_FUNC:
		return true;
	case OP_TYPED:
		return node_is_c(spec, node->a);
	case OP_ARG_REF:
		return use & USE_AS_NUMBER && node_is_c(spec, spec_arg(spec, node->value));
	default:
		return node_is_c(spec, node);
	}
}

/* Prints a raw node that has C values below it. */
struct inner_printer {
	struct spec_printer printer;
	struct evaluation *e;
	const struct spec_node *top;
	bool failed;
};

static bool replace_inner(struct spec_printer *printer, const struct spec_node *node)
{
	struct inner_printer *p = (struct inner_printer *)printer;
	struct format f = { .wants_number = true };
	const char *text;

	if (node == p->top || p->failed || !node_is_resolved(p->e->r->spec, node, USE_AS_NUMBER))
		return false;
	text = value_format(p->e, node, &f);
	p->failed = !text;
	text_string(printer->out, text ?: "");
	return true;
}

/* The module knows neither the functions of a program nor those that were inlined. */
static const char *function_as_text(struct evaluation *e)
{
	char *name;

	if (!e->v.site->function) {
		e->reason = "no symbol names the function there";
		return ABSENT_TEXT ":string";
	}
	name = arena_string(e->v.arena, span_of(e->v.site->function));
	for (char *c = name; *c; c++)
		if (iscntrl((u8)*c) || *c == '"' || *c == '\\')
			*c = '?';
	return arena_printf(e->v.arena, "\\\"%s\"", name);
}

static const char *site_dependent(struct evaluation *e, const struct spec_node *node)
{
	const struct site *site = e->v.site;
	bool is_inlined = !site_is_out_of_line(site);

	if (node->op == OP_FUNC && (is_inlined || e->v.target->kind == TARGET_PROGRAM))
		return function_as_text(e);
	if (node->op == OP_CALLER && is_inlined) {
		e->reason = "the function is inlined";
		return ABSENT_TEXT ":symstr";
	}
	if (node->op == OP_CALLER && !site->is_entry && site->outer) {
		struct term caller = location_at_entry(&e->v, term_value(&e->v, "$caller"));

		return caller.kind == TERM_ABSENT ? ABSENT_TEXT ":symstr" : caller.text;
	}
	if (node->op == OP_ARGUMENT && (is_inlined || site_has_changed_parameters(site))) {
		e->reason = "this copy of the function takes other parameters: name the variable";
		return ABSENT_TEXT;
	}
	return NULL;
}

int evaluate_raw(struct evaluation *e, const struct spec_node *node, struct object *out)
{
	struct text text;
	struct inner_printer p = { { &text, replace_inner }, e, node };
	int err = 0;

	*out = (struct object){ .raw = site_dependent(e, node) };
	if (out->raw)
		return 0;
	/* Room for the most: a second try would double the work at each level of the tree. */
	text = text_in(xrealloc(NULL, SPEC_MAX_LINE + 1), SPEC_MAX_LINE + 1);
	spec_print_value(&p.printer, node);
	if (p.failed)
		err = refusal_errno(e->why);
	else if (text_overflowed(&text))
		err = refuse(e->why, ERR_TOO_COMPLEX, node->at);
	out->raw = arena_string(e->v.arena, span_of(text.buf));
	free(text.buf);
	return err;
}

struct term raw_number(struct evaluation *e, const struct spec_node *node, const char *text)
{
	struct term term = term_value(&e->v, text);

	if (strstr(text, ABSENT_TEXT))
		return absent;
	switch (node->op) {
	case OP_NUMBER:
	case OP_IMMEDIATE:
		return term_constant(&e->v, node->value);
	case OP_REGISTER:
	case OP_ARGUMENT:
	case OP_CURRENT:
	case OP_RETVAL:
		return term;
	default:
		/* Its type is not known here, so it is given the widest. */
		term.text = arena_printf(e->v.arena,
					 strchr(text, ':') ? "(%s):s64" : "(%s + 0):s64", text);
		term.size = 8;
		term.is_signed = true;
		return term;
	}
}
