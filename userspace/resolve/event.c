// SPDX-License-Identifier: GPL-2.0
#include "resolve/event.h"

#include "resolve/variables.h"

/* $vars gives the address of a variable that has more numbers than this. */
#define MOST_NUMBERS_IN_SET 24

/* More uses than value.h has. */
enum {
	USE_IN_TEST = 4,
	USE_IN_SET = 8
};

static struct evaluation evaluation_at(struct event *event, size_t site, unsigned int use,
				       struct refusal *why)
{
	return (struct evaluation){ { &event->arena, event->r->target, event->sites.items[site] },
				    event->r,
				    why,
				    event->r->spec->is_return && !(use & USE_AT_ENTRY),
				    use & USE_IN_SET };
}

static const char *format_at(struct event *event, struct evaluation *e,
			     const struct spec_node *node, unsigned int use, struct format *f)
{
	const char *text;

	*f = (struct format){ .wants_number = use & USE_AS_NUMBER,
			      .is_tested = use & USE_IN_TEST,
			      .is_uniform = event->sites.count > 1 && !(use & USE_IN_TEST) };
	text = value_format(e, node, f);
	event->other = e->v.other ?: event->other;
	return text;
}

/* The value with every number absent: its types, and its text where it is not. */
static const char *shape_at(struct event *event, size_t site, const struct spec_node *node,
			    unsigned int use)
{
	struct refusal unused;
	struct evaluation e = evaluation_at(event, site, use, &unused);
	struct format f;
	const char *text;

	e.is_blank = true;
	text = format_at(event, &e, node, use, &f);
	/* An empty struct has no number to be absent. */
	return strstr(text, ABSENT_TEXT) || *text == '{' ? text : NULL;
}

static int refuse_mixed_types(struct event *event, const struct spec_node *node, size_t one,
			      size_t other)
{
	const struct site *a = event->sites.items[one], *b = event->sites.items[other];

	refusef(event->why, ERR_WRONG_TYPE, node->at,
		"%.*s has one type at %s:%u and another at %s:%u", SPAN_ARGS(node->known_as),
		a->path ?: a->function, a->line, b->path ?: b->function, b->line);
	return refusal_advise(event->why, "add a :TYPE, or probe them apart, as with FUNC@SRC");
}

static bool has_arg(const struct event *event, const char *label)
{
	for (const struct spec_node *arg = event->r->spec->args; arg; arg = arg->next)
		if (span_is(arg->known_as, label))
			return true;
	vector_for_each(arg, &event->args)
		if (span_is((*arg)->known_as, label))
			return true;
	return false;
}

static struct spec_node *new_arg(struct event *event, u8 op, const char *at, const char *label)
{
	struct spec_node *node = arena_new(&event->arena, struct spec_node, 1);

	*node = (struct spec_node){ op, .at = at, .known_as = span_of(label) };
	return node;
}

static int fill_gaps(struct event *event, const struct spec_node *node, unsigned int use,
		     const char **texts);

/* A set gives a variable of the same name and another type an ARG of its own. */
static int add_namesake(struct event *event, const struct spec_node *node, const char **texts)
{
	struct spec_node *twin = arena_copy(&event->arena, node, sizeof(*node));

	for (unsigned int n = 1; has_arg(event, arena_string(&event->arena, twin->known_as)); n++)
		twin->known_as = span_of(arena_printf(&event->arena, "%.*s_%u",
						      SPAN_ARGS(node->known_as), n));
	vector_add(&event->args, twin);
	map_put(&event->texts, (uintptr_t)twin, texts);
	return event->args.count > SPEC_MAX_ARGS ? 0 : fill_gaps(event, twin, USE_IN_SET, texts);
}

/* Sites that lack the variable altogether get the shape that the others have. */
static int fill_gaps(struct event *event, const struct spec_node *node, unsigned int use,
		     const char **texts)
{
	const char *shape = NULL, **others = NULL;
	size_t first = 0;

	for (size_t i = 0; event->sites.count > 1 && i < event->sites.count; i++) {
		const char *own = texts[i] ? shape_at(event, i, node, use) : NULL;

		if (own && !shape) {
			shape = own;
			first = i;
		} else if (own && !(use & USE_IN_TEST) && node->op != OP_TYPED &&
			   strcmp(own, shape) != 0) {
			if (!(use & USE_IN_SET))
				return refuse_mixed_types(event, node, first, i);
			others = others ?:
					  arena_new(&event->arena, const char *, event->sites.count);
			others[i] = texts[i];
			texts[i] = NULL;
		}
	}
	for (size_t i = 0; i < event->sites.count; i++)
		texts[i] = texts[i] ?: shape ?: ABSENT_TEXT;
	return others ? add_namesake(event, node, others) : 0;
}

static void offer_definition(void *nearest, const struct definition *found)
{
	if (found->kind == NAME_VARIABLE || found->kind == NAME_ENUMERATOR)
		nearest_offer(nearest, found->variable.name);
}

static void suggest_variables(struct event *event)
{
	struct refusal *why = event->why;
	struct nearest nearest = { span_of(why->detail) };
	struct unit *unit = event->sites.items[0]->unit;
	struct visible_list visible = {};

	vector_for_each(site, &event->sites)
		site_variables(event->r->target, *site, &visible);
	vector_for_each(each, &visible)
		nearest_offer(&nearest, each->variable->name);
	free(visible.items);
	if (!nearest.count && unit && unit->info->ops->each_definition)
		unit->info->ops->each_definition(unit, offer_definition, &nearest);
	nearest_advise(&nearest, why);
}

static int resolve_value(struct event *event, const struct spec_node *node, unsigned int use)
{
	const char **texts = arena_new(&event->arena, const char *, event->sites.count);
	struct evaluation lacking = {};
	bool is_present = false;
	struct refusal why;
	struct format f;

	for (size_t i = 0; i < event->sites.count; i++) {
		struct evaluation e = evaluation_at(event, i, use, &why);

		texts[i] = format_at(event, &e, node, use, &f);
		if (!texts[i] && (!i || why.cause != ERR_NO_VARIABLE))
			*event->why = why;
		if (!texts[i] && why.cause != ERR_NO_VARIABLE)
			return refusal_errno(&why);
		is_present |= texts[i] && (f.present || !f.numbers || use & USE_IN_SET);
		if (texts[i] && !lacking.r)
			lacking = e;
	}
	lacking.why = event->why;
	if (!is_present && lacking.r)
		return refuse_absent(&lacking, node);
	if (!is_present) {
		suggest_variables(event);
		return refusal_errno(event->why);
	}
	map_put(&event->texts, (uintptr_t)node, texts);
	return fill_gaps(event, node, use, texts);
}

static bool may_be_text(const struct spec_node *node)
{
	if (node->op == OP_TYPED)
		return node->type.kind >= TYPE_SYMSTR;
	return node->op == OP_TEXT || node->op == OP_COMM || node->op == OP_ENTRY ||
	       (node->op >= OP_FUNC && node->op <= OP_CONTEXT) || node->op == OP_ARG_REF ||
	       node->op == OP_VARIABLE || (node->op >= OP_MEMBER && node->op <= OP_USER);
}

static unsigned int use_of_operand(const struct spec_node *node, const struct spec_node *operand,
				   unsigned int use)
{
	switch (node->op) {
	case OP_ENTRY:
		return use | USE_AT_ENTRY;
	case OP_GROUP:
	case OP_SINCE:
		return use & ~USE_AS_NUMBER;
	case OP_CHOOSE:
		return operand == node->a ? use | USE_AS_NUMBER : use;
	case OP_EQ:
	case OP_NE:
	case OP_MATCH:
		if (node->a && node->b && may_be_text(operand == node->a ? node->b : node->a))
			return (use & ~USE_AS_NUMBER) | USE_IN_TEST;
		[[fallthrough]];
	default:
		return use | USE_AS_NUMBER;
	}
}

static int resolve_tree(struct event *event, const struct spec_node *node, unsigned int use)
{
	const struct spec *spec = event->r->spec;
	int err = 0;

	if (!node)
		return 0;
	if (!spec->is_return && (node->op == OP_RETVAL || node->op == OP_DURATION ||
				 (node->op == OP_ENTRY && !node->b)))
		return refuse(event->why, ERR_NOT_AT_RETURN, node->at);
	if (node_is_resolved(spec, node, use))
		return resolve_value(event, node, use);
	for (const struct spec_node *a = node->a; a && !err; a = a->next)
		err = resolve_tree(event, a, use_of_operand(node, a, use));
	if (!err && node->b)
		err = resolve_tree(event, node->b, use_of_operand(node, node->b, use));
	return err ?: resolve_tree(event, node->c, use);
}

/* A set takes each variable as best it can, and leaves out a type that has no form. */
static int add_to_set(struct event *event, const char *at, size_t site, const char *name)
{
	const char *label = name_as_label(&event->arena, name);
	struct spec_node *node, *address;
	struct refusal why;
	struct evaluation e = evaluation_at(event, site, 0, &why);
	struct format f;
	bool has_form;

	if (has_arg(event, label))
		return 0;
	node = new_arg(event, OP_VARIABLE, at, label);
	node->name = span_of(name);
	has_form = format_at(event, &e, node, 0, &f);
	if (f.numbers > MOST_NUMBERS_IN_SET) {
		label = arena_printf(&event->arena, "%s_addr", label);
		address = new_arg(event, OP_ADDRESS_OF, at, label);
		address->a = node;
		node = address;
		has_form = !has_arg(event, label);
	}
	if (!has_form)
		return 0;
	vector_add(&event->args, node);
	return resolve_value(event, node, USE_IN_SET);
}

/* Macros declare these, not the function's author. */
static bool is_clutter(const char *name)
{
	return !strcmp(name, "__func__") || !strcmp(name, "__FUNCTION__") ||
	       !strcmp(name, "__PRETTY_FUNCTION__") ||
	       !strncmp(name, "__UNIQUE_ID", strlen("__UNIQUE_ID"));
}

static int add_extra_args(struct event *event, const char *at)
{
	int err = 0;

	for (size_t i = 0; !err && i < event->r->extra_arg_count; i++) {
		const char *name = event->r->extra_args[i];
		struct spec_node *node = new_arg(event, OP_VARIABLE, at, name);

		node->name = node->known_as;
		if (has_arg(event, name))
			continue;
		vector_add(&event->args, node);
		err = resolve_value(event, node, USE_IN_SET);
	}
	return err;
}

static int add_set(struct event *event, const struct spec_node *set)
{
	struct target *target = event->r->target;
	struct visible_list visible = {};
	int err = add_extra_args(event, set->at);

	if (!target->info && !event->r->own_value)
		return refuse_no_debuginfo(target, set->at, event->why);
	for (size_t i = 0; !err && i < event->sites.count && event->args.count <= SPEC_MAX_ARGS;
	     i++) {
		visible.count = 0;
		site_variables(target, event->sites.items[i], &visible);
		vector_for_each(each, &visible)
			if (!err && (each->variable->is_parameter ||
				     (set->op == OP_VARS && !is_clutter(each->variable->name))))
				err = add_to_set(event, set->at, i, each->variable->name);
	}
	free(visible.items);
	return err;
}

static int resolve_action(struct event *event, const struct spec_action *action)
{
	int err = resolve_tree(event, action->value, USE_AS_NUMBER);

	for (const struct spec_node *key = action->keys; key && !err; key = key->next)
		err = resolve_tree(event, key, 0);
	return err;
}

int event_resolve(struct event *event)
{
	const struct spec *spec = event->r->spec;
	int err = spec->args ? 0 : add_extra_args(event, spec->point.whole.p);

	for (const struct spec_node *arg = spec->args; arg && !err; arg = arg->next) {
		if (arg->op == OP_PARAMS || arg->op == OP_VARS) {
			err = add_set(event, arg);
		} else {
			vector_add(&event->args, arg);
			err = resolve_tree(event, arg, 0);
		}
		if (!err && event->args.count > SPEC_MAX_ARGS)
			err = refuse(event->why, ERR_TOO_MANY_ARGS, arg->at);
	}
	err = err ?: resolve_tree(event, spec->condition, USE_AS_NUMBER | USE_IN_TEST);
	for (unsigned int i = 0; !err && i < spec->action_count; i++)
		err = resolve_action(event, &spec->actions[i]);
	return err;
}

struct site_printer {
	struct spec_printer printer;
	const struct event *event;
	size_t site;
};

static bool replace(struct spec_printer *printer, const struct spec_node *node)
{
	const struct site_printer *p = (struct site_printer *)printer;
	const char **texts = map_get(&p->event->texts, (uintptr_t)node);

	if (texts)
		text_string(printer->out, texts[p->site]);
	return texts;
}

void event_print_values(struct event *event, size_t site, struct text *out)
{
	struct site_printer p = { { out, replace, true }, event, site };

	vector_for_each(arg, &event->args) {
		text_printf(out, " %.*s=", SPAN_ARGS((*arg)->known_as));
		spec_print_value(&p.printer, *arg);
	}
	spec_print_clauses(&p.printer, event->r->spec);
}

void event_free(struct event *event)
{
	free(event->sites.items);
	free(event->args.items);
	map_free(&event->texts);
	arena_free(&event->arena);
}
