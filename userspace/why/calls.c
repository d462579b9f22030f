// SPDX-License-Identifier: GPL-2.0
#include "why/calls.h"

/* A long loop must not use up the memory. The latest deeds are the ones that count. */
#define MOST_DEEDS 4096

struct thread {
	struct call *current; /* NULL outside the function that was asked about */
};

static void call_free(struct call *call)
{
	if (!call)
		return;
	vector_for_each(deed, &call->deeds)
		call_free(deed->failure);
	free(call->deeds.items);
	free(call);
}

static void add_deed(struct call *call, struct deed deed)
{
	if (call->deeds.count == MOST_DEEDS) {
		call->deeds.count /= 2;
		vector_for_each(old, &call->deeds)
			call_free(old->failure);
		memcpy(call->deeds.items, call->deeds.items + call->deeds.count,
		       call->deeds.count * sizeof(deed));
	}
	vector_add(&call->deeds, deed);
}

static void drop_current(struct thread *thread)
{
	struct call *call = thread->current;

	thread->current = call->caller;
	call_free(call);
}

/* The function's innermost call. Any inside that have had their return missed. */
static struct call *unwind_to(struct thread *thread, const struct function *function)
{
	struct call *call = thread->current;

	while (call && call->function != function)
		call = call->caller;
	while (call && thread->current != call)
		drop_current(thread);
	return call;
}

static void enter(struct calls *calls, struct thread *thread, struct function *function)
{
	struct call *call;

	if (!thread->current && !function->is_root)
		return;
	calls->root_calls += !thread->current;
	call = xcalloc(1, sizeof(*call));
	*call = (struct call){ function, function->symbol->name, .was_probed = true,
			       .caller = thread->current };
	thread->current = call;
}

/* A probed function that failed inside an unprobed callee, and with its error, explains it. */
static void move_inner_failure(struct call *caller, struct call *callee)
{
	struct call *inner;

	if (caller->deeds.count <= caller->deeds_before_calling)
		return;
	inner = caller->deeds.items[caller->deeds.count - 1].failure;
	if (!inner || inner->error != callee->error)
		return;
	caller->deeds.count--;
	add_deed(callee, (struct deed){ .failure = inner });
}

/* The call that was being made is over, and its function had no probes. */
static void take_result(struct calls *calls, struct call *call, u64 result)
{
	struct call callee = { call->calling->called, call->callee, call->callee_module };
	struct function_list found = {};

	if (!function_error(NULL, result))
		return;
	if (!callee.function) {
		functions_named(calls->plan, callee.name, callee.module, &found);
		callee.function = found.count == 1 ? *found.items : NULL;
		free(found.items);
	}
	callee.error = function_error(callee.function ? function_examine(callee.function) : NULL,
				      result);
	if (!callee.error)
		return;
	move_inner_failure(call, &callee);
	add_deed(call, (struct deed){ call->calling, memcpy(xcalloc(1, sizeof(callee)), &callee,
							    sizeof(callee)) });
}

static bool is_being_called(const struct call *caller, const struct function *function)
{
	const struct symbol *alias = NULL;

	if (!caller->calling)
		return false;
	/* A pointer has no name once its module has gone, as after a failed init. */
	if (isdigit(*caller->callee))
		return true;
	while ((alias = symbols_named(&function->target->symbols, caller->callee, alias)))
		if (alias->address == function->symbol->address)
			return true;
	return false;
}

static void leave(struct calls *calls, struct thread *thread, const struct function *function,
		  const struct hit *hit)
{
	struct call *call = unwind_to(thread, function), *caller;
	u64 result = hit_number(hit, "result");
	const struct step *step;

	if (!call)
		return;
	if (call->calling && call->calling->is_tail_call)
		take_result(calls, call, result);
	call->error = function_error(function, result);
	caller = call->caller;
	step = caller ? caller->calling : NULL;
	if (caller && is_being_called(caller, function))
		caller->calling = NULL;
	if (caller && call->error) {
		add_deed(caller, (struct deed){ step, call });
		thread->current = caller;
		return;
	}
	if (call->error)
		calls->failed(calls, call, hit);
	drop_current(thread);
}

static const char *intern(struct calls *calls, struct span text)
{
	char buffer[512], *name;

	snprintf(buffer, sizeof(buffer), "%.*s", SPAN_ARGS(text));
	name = map_get_name(&calls->names, buffer);
	if (!name) {
		name = arena_string(&calls->plan->arena, span_of(buffer));
		map_put_name(&calls->names, name, name);
	}
	return name;
}

/* The pointer is recorded as "name+0x0/0x20 [module]". */
static void name_pointer(struct calls *calls, struct call *call, const struct hit *hit)
{
	struct span text = hit_field_text(hit, hit_field(hit, "callee"));
	const char *bracket = memchr(text.p, '[', text.len);

	call->callee = intern(calls, symbol_name(text));
	if (bracket)
		call->callee_module =
			intern(calls, span_between(bracket + 1, bracket + strcspn(bracket, " ]")));
	/* The jump of a switch. */
	if (call->calling->is_tail_call &&
	    span_equal(symbol_stem(call->callee), symbol_stem(call->name)))
		call->calling = NULL;
}

static void take_step(struct calls *calls, struct thread *thread, const struct step *step,
		      const struct hit *hit)
{
	struct call *call = unwind_to(thread, step->function);

	if (!call)
		return;
	if (step->follows_call && call->calling && !call->calling->is_tail_call)
		take_result(calls, call, hit_number(hit, "result"));
	if (step->line || step->error)
		add_deed(call, (struct deed){ step });
	call->calling = step->callee || step->through ? step : NULL;
	call->deeds_before_calling = call->deeds.count;
	call->callee = step->callee;
	call->callee_module = NULL;
	if (step->through)
		name_pointer(calls, call, hit);
}

static void take_stretch(struct calls *calls, struct thread *thread, size_t id,
			 const struct hit *hit)
{
	const struct plan *plan = calls->plan;

	do {
		take_step(calls, thread, &plan->steps.items[id], hit);
	} while (++id < plan->steps.count && plan->steps.items[id].is_implied);
}

static void take(struct consumer *consumer, const struct hit *hit)
{
	const char *event = schema_string(hit->schema, hit->schema->event);
	struct calls *calls = (struct calls *)consumer;
	struct thread *thread = map_get(&calls->threads, hit_thread(hit));
	struct plan *plan = calls->plan;
	u64 id = hit_number(hit, "id");

	if (!thread) {
		thread = arena_new(&plan->arena, struct thread, 1);
		map_put(&calls->threads, hit_thread(hit), thread);
	}
	if (!strcmp(event, "step") && id < plan->steps.count)
		take_stretch(calls, thread, id, hit);
	else if (!strcmp(event, "enter") && id < plan->probed.count)
		enter(calls, thread, plan->probed.items[id]);
	else if (!strcmp(event, "leave") && id < plan->probed.count)
		leave(calls, thread, plan->probed.items[id], hit);
}

/* A call with a gap in it could blame the wrong line. */
static void lose(struct consumer *consumer, unsigned int cpu, u64 count)
{
	struct calls *calls = (struct calls *)consumer;

	array_for_each(entry, calls->threads.entries, calls->threads.room)
		while (entry->value && ((struct thread *)entry->value)->current)
			drop_current(entry->value);
}

struct consumer *calls_consumer(struct calls *calls)
{
	calls->consumer = (struct consumer){ take, .lose = lose };
	calls->root_calls = 0;
	return &calls->consumer;
}

void calls_reset(struct calls *calls)
{
	lose(&calls->consumer, 0, 0);
	map_free(&calls->threads);
	map_free(&calls->names);
}
