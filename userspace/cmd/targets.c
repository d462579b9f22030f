// SPDX-License-Identifier: GPL-2.0
/* Which of the kernel and its modules a point is in. */
#include <limits.h>

#include "cmd/define.h"

struct choice {
	struct finder *finder;
	const struct spec_point *point;
	struct name_list modules;
	struct target *target;
	struct nearest nearest;
};

static struct target *named_module(struct options *options, const struct spec_point *point,
				   struct refusal *why)
{
	struct span name = point->module_file.len ? point->module_file : point->module;
	char module[PATH_MAX];
	struct target *target;

	if (options->module && !point->module_file.len) {
		target = finder_module(&options->finder, options->module, why);
		if (!name.len || (target && spec_module_names_equal(name, span_of(target->name))))
			return target;
	}
	snprintf(module, sizeof(module), "%.*s", SPAN_ARGS(name));
	return finder_module(&options->finder, module, why);
}

static bool has_point(const struct choice *c, struct target *target)
{
	return target && target_has_point(target, c->point);
}

/* The user's own module comes before a kernel function or file of that name. */
static void choose_given(struct choice *c, struct refusal *why)
{
	vector_for_each(module, &c->modules) {
		struct target *target;

		if (!finder_was_given(c->finder, *module))
			continue;
		target = finder_module(c->finder, *module, why);
		if (has_point(c, target))
			c->target = target;
	}
}

static int choose_module(struct choice *c, struct refusal *why)
{
	vector_for_each(module, &c->modules) {
		struct target *target = finder_module(c->finder, *module, why);

		if (!has_point(c, target))
			continue;
		if (c->target) {
			refusef(why,
				c->point->function.len ? ERR_AMBIGUOUS_SYMBOL :
							 ERR_AMBIGUOUS_SOURCE,
				c->point->whole.p, "in modules %s and %s", c->target->name,
				target->name);
			return refusal_advise(why, "put the module first: %s:%.*s", target->name,
					      SPAN_ARGS(c->point->whole));
		}
		c->target = target;
	}
	return 0;
}

/* No target has the point. One that could not be opened may be why. */
static int explain_absence(struct choice *c, struct target *kernel, struct refusal *why)
{
	const char *holder = NULL;
	struct target *target;

	if (c->point->function.len)
		holder = finder_module_of(c->finder, c->point->function);
	if (holder && !finder_module(c->finder, holder, why))
		return refusal_errno(why);
	vector_for_each(module, &c->modules) {
		target = finder_module(c->finder, *module, why);
		if (!target && why->cause != ERR_NO_DEBUGINFO &&
		    (kernel || finder_was_given(c->finder, *module)))
			return refusal_errno(why);
		if (target)
			target_offer_names(target, c->point, &c->nearest);
		/* With no kernel to look in, the user's module gets to refuse. */
		if (target && !kernel && !c->finder->live)
			c->target = target;
	}
	c->target = c->target ?: finder_kernel(c->finder, why);
	return c->target ? 0 : refusal_errno(why);
}

static int choose(struct choice *c, struct refusal *why)
{
	struct target *kernel;

	if (c->point->kind != POINT_ADDRESS)
		finder_list_modules(c->finder, &c->modules);
	choose_given(c, why);
	if (c->target)
		return 0;
	kernel = finder_kernel(c->finder, why);
	if (!c->modules.count || has_point(c, kernel)) {
		c->target = kernel;
		return kernel ? 0 : refusal_errno(why);
	}
	return choose_module(c, why) ?: c->target ? 0 : explain_absence(c, kernel, why);
}

int visit_kernel_targets(struct options *options, const struct spec_point *point,
			 target_visitor *visit, void *context, struct refusal *why)
{
	struct choice c = { &options->finder, point, .nearest.wanted = point_name(point) };
	int err;

	if (point->module.len || options->module) {
		c.target = named_module(options, point, why);
		err = c.target ? 0 : refusal_errno(why);
	} else {
		err = choose(&c, why);
	}
	free(c.modules.items);
	if (err) {
		why->at = point->whole.p;
		return err;
	}
	err = visit(context, c.target, why);
	if (err && c.nearest.count &&
	    (why->cause == ERR_NO_FUNCTION || why->cause == ERR_NO_SOURCE)) {
		target_offer_names(c.target, point, &c.nearest);
		nearest_advise(&c.nearest, why);
	}
	return err;
}
