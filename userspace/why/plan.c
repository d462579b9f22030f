// SPDX-License-Identifier: GPL-2.0
/*
 * Which functions to probe. Arming takes time, so the nearest and likeliest go
 * first: a seed's own module or file, then what those call elsewhere.
 */
#include "why/plan.h"

#include <limits.h>

#include "util/log.h"

#define FUNCTIONS_MAX 300
#define STEPS_MAX 3000
/* How many calls deep a function is searched for an errno, before it is taken to have one. */
#define LOOK_AHEAD 3

/* How far a function is from the one that leads to it. */
enum distance {
	CALLED_NEARBY = 1,
	CALLED_ELSEWHERE = 3,
	NEIGHBOUR = 3,
	MOST_DISTANCE = 10
};

struct search {
	struct plan *plan;
	struct function_list queues[MOST_DISTANCE + 1];
	size_t step_count;
	bool needs_neighbours; /* some call's target cannot be told from the code */
};

void plan_seed(struct plan *plan, struct function *function)
{
	if (!function->is_seed)
		vector_add(&plan->seeds, function);
	function->is_seed = true;
}

static void offer(struct search *s, struct function *function, unsigned int distance)
{
	if (distance <= MOST_DISTANCE && function->round != s->plan->round)
		vector_add(&s->queues[distance], function);
}

static bool unit_has(const struct function *function, const struct symbol *symbol)
{
	return function->unit &&
	       unit_function_at(function->unit, symbol->address + symbol->size / 2);
}

static bool is_blind(const struct function *function)
{
	return !target_bytes(function->target, function->symbol->address).size;
}

static bool is_module_init(struct target *target, const struct symbol *symbol)
{
	const struct symbol *init = symbols_named(&target->symbols, "init_module", NULL);

	return init && init->address == symbol->address;
}

/* The pointers that the kernel's core calls through lead out of its files. */
static bool is_in_core(const struct function *function)
{
	static const char *const folders[] = {
		"drivers/base/", "block/", "fs/", "kernel/", "lib/", "mm/", "net/core/", "security/"
	};

	if (function->target->kind != TARGET_KERNEL || !function->scope || is_blind(function))
		return false;
	array_for_each(folder, folders, ARRAY_SIZE(folders))
		if (span_starts(span_of(unit_path(function->unit, function->scope->routine->file)),
				*folder))
			return true;
	return false;
}

/* A call through a pointer most often stays in its driver, whose callbacks are static. */
static void offer_neighbours(struct search *s, struct target *target, const struct function *seed)
{
	vector_for_each(symbol, &target->symbols) {
		bool in_file;

		if (symbol->kind != SYMBOL_FUNCTION || strstr(symbol->name, ".cold") ||
		    symbol_is_padding(symbol->name) ||
		    (seed && target->kind == TARGET_KERNEL &&
		     llabs((s64)(symbol->address - seed->symbol->address)) > 1 << 16))
			continue;
		in_file = seed && unit_has(seed, symbol);
		/* Only the kernel calls the code that starts a module. */
		if (target->kind == TARGET_MODULE && (!seed || !is_module_init(target, symbol)))
			offer(s, function_of(s->plan, target, symbol), NEIGHBOUR + !in_file);
		else if (target->kind == TARGET_KERNEL && in_file &&
			 (!symbol->is_global || is_blind(seed)))
			offer(s, function_of(s->plan, target, symbol), 2 * NEIGHBOUR);
	}
}

static bool has_way_to_fail(struct plan *plan, struct function *function, unsigned int depth)
{
	if (!depth)
		return true;
	if (!function_examine(function)->result_size)
		return false;
	if (is_blind(function))
		return true;
	vector_for_each(step, &function_decode(plan, function)->steps)
		if (step->error || step->through || (step->callee && !step->called))
			return true;
	vector_for_each(step, &function->steps)
		if (step->called && has_way_to_fail(plan, step->called, depth - 1))
			return true;
	return false;
}

/* The user's own code may also return an error that it had stored. */
static bool may_fail(struct plan *plan, struct function *function, unsigned int distance)
{
	bool is_own = function->target->kind == TARGET_MODULE || distance < CALLED_ELSEWHERE;

	return has_way_to_fail(plan, function, is_own ? 1 : LOOK_AHEAD);
}

static bool is_nearby(const struct function *function, const struct function *called)
{
	return called->target == function->target &&
	       (called->target->kind == TARGET_MODULE || unit_has(function, called->symbol));
}

static void choose(struct search *s, struct function *function, unsigned int distance)
{
	function->round = s->plan->round;
	vector_add(&s->plan->probed, function_decode(s->plan, function));
	s->step_count += function->steps.count;
	if (function->is_explained)
		return;
	s->needs_neighbours |= is_blind(function);
	vector_for_each(step, &function->steps) {
		s->needs_neighbours |= step->through != NULL;
		if (step->called)
			offer(s, step->called,
			      distance + (is_nearby(function, step->called) ? CALLED_NEARBY :
									      CALLED_ELSEWHERE));
	}
}

static bool has_seed_in(const struct plan *plan, const struct target *target)
{
	vector_for_each(seed, &plan->seeds)
		if (!strcmp((*seed)->target->name, target->name))
			return true;
	return false;
}

static void choose_all(struct plan *plan)
{
	struct search s = { plan };

	vector_for_each(seed, &plan->seeds)
		choose(&s, *seed, 0);
	for (unsigned int distance = 1; distance <= MOST_DISTANCE; distance++) {
		vector_for_each(seed, &plan->seeds)
			if (distance == NEIGHBOUR && !(*seed)->is_explained && !is_in_core(*seed) &&
			    (s.needs_neighbours || (*seed)->target->kind == TARGET_MODULE))
				offer_neighbours(&s, (*seed)->target, *seed);
		vector_for_each(module, &plan->modules)
			if (distance == NEIGHBOUR && !has_seed_in(plan, *module))
				offer_neighbours(&s, *module, NULL);
		vector_for_each(each, &s.queues[distance])
			if (plan->probed.count < FUNCTIONS_MAX && s.step_count < STEPS_MAX &&
			    (*each)->round != plan->round && may_fail(plan, *each, distance))
				choose(&s, *each, distance);
		free(s.queues[distance].items);
	}
}

/* The caller watches for a result too, since the kernel may refuse to probe the callee. */
static void choose_steps(struct plan *plan, const struct function *function)
{
	struct step last = {};

	vector_for_each(each, &function->steps) {
		struct step step = *each;
		const struct function *called = step.called;

		step.follows_call &= last.through || last.callee;
		last.through = last.callee = NULL;
		if (called && called->is_examined && !called->result_size)
			step.callee = NULL;
		step.is_implied = step.stretch == last.stretch && !step.pointer;
		/* At the entry, it could fire before the call is known to have begun. */
		if (step.address == function->symbol->address ||
		    (step.is_untouchable && !(step.is_implied && last.pointer)))
			continue;
		if (step.line || step.error || step.callee || step.through || step.follows_call ||
		    step.pointer)
			last = *vector_add(&plan->steps, step);
	}
}

struct printer {
	FILE *out;
	const char *group;
	const struct target *bound;
	size_t done, count; /* of the event's sites */
};

/* With a note of its site, a place that the kernel refuses is only skipped. */
static void print_site(struct printer *p, const char *event, struct target *target, u64 address,
		       size_t id)
{
	struct site site = { .address = address,
			     .symbol = symbols_code_at(&target->symbols, address) };
	char buffer[PATH_MAX];
	struct text place = text_in(buffer, sizeof(buffer));

	if (target != p->bound && *target->build_id)
		fprintf(p->out, "# build-id: %s %s\n", target->build_id,
			target->kind == TARGET_MODULE ? target->name : "");
	p->bound = target;
	site_print_place(&place, target, &site);
	fprintf(p->out, "# site: %zu/%zu -\n%c:%s/%s %s id=\\%zu:u32", ++p->done, p->count,
		strcmp(event, "leave") ? 'p' : 'r', p->group, event, buffer, id);
}

static void print_functions(struct printer *p, const struct plan *plan, const char *event,
			    const char *values)
{
	p->done = 0;
	p->count = plan->probed.count;
	vector_for_each(each, &plan->probed) {
		print_site(p, event, (*each)->target, (*each)->symbol->address,
			   each - plan->probed.items);
		fprintf(p->out, "%s\n", values);
	}
}

static void print_steps(struct printer *p, const struct plan *plan)
{
	p->done = p->count = 0;
	vector_for_each(step, &plan->steps)
		p->count += !step->is_implied;
	vector_for_each(step, &plan->steps) {
		struct target *target = step->function->target;

		if (step->is_implied)
			continue;
		print_site(p, "step", target, step->address, step - plan->steps.items);
		fprintf(p->out, " result=%%%s callee=%s%s:symbol\n",
			target->arch->registers[target->arch->result_registers[0]],
			step->pointer ? "%" : "\\", step->pointer ?: "0");
	}
}

void plan_round(struct plan *plan, const char *group, bool with_steps, FILE *out)
{
	struct printer printer = { out, group };

	plan->round++;
	plan->probed.count = 0;
	plan->steps.count = 0;
	choose_all(plan);
	vector_for_each(function, &plan->probed)
		if (with_steps)
			choose_steps(plan, *function);
	log_verbose("round %u watches %zu lines and calls in %zu functions", plan->round,
		    plan->steps.count, plan->probed.count);
	print_functions(&printer, plan, "enter", "");
	print_functions(&printer, plan, "leave", " result=$retval");
	print_steps(&printer, plan);
}

void plan_free(struct plan *plan)
{
	array_for_each(entry, plan->functions.entries, plan->functions.room)
		if (entry->value)
			free(((struct function *)entry->value)->steps.items);
	map_free(&plan->functions);
	free(plan->seeds.items);
	free(plan->modules.items);
	free(plan->probed.items);
	free(plan->steps.items);
	arena_free(&plan->arena);
}
