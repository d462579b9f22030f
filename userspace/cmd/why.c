// SPDX-License-Identifier: GPL-2.0
/*
 * why: probes a function and what it is likely to call, and explains its failures.
 * Where one leads out of what was probed, another round can probe further that way. A command
 * has effects, so it gets only one round unless --rerun allows more.
 */
#include <err.h>

#include "cmd/commands.h"
#include "cmd/common.h"
#include "cmd/session.h"
#include "cmd/why-chain.h"
#include "cmd/why-modules.h"
#include "control.h"
#include "util/file.h"

#define MOST_ROUNDS 8
#define MOST_FAILURES 32

/* One way in which the function failed. */
struct failure {
	u64 signature, count;
	const char *heading;
	char *chain;
};

struct failure_list {
	struct failure *items;
	size_t count, room;
	u64 untold; /* past the most that are kept */
};

struct inquiry {
	struct calls calls;
	struct options *options;
	struct plan plan;
	struct spec *spec;
	const char *name; /* of the function that was asked about */
	struct failure_list failures; /* of this round */
	struct name_list beyond; /* where those left the probes, as POINTs */
};

static int seed_in(void *context, struct target *target, struct refusal *why)
{
	struct inquiry *q = context;
	const struct spec_point *point = &q->spec->point;
	struct site_list sites = {};
	bool can_fail = false;
	int err = sites_find(target, point, true, &q->options->sites, &sites, why);

	vector_for_each(site, &sites) {
		struct function *function;

		if (err || site->skipped || !site->symbol)
			continue;
		function = function_examine(function_of(&q->plan, target, site->symbol));
		if (!function->result_size)
			continue;
		can_fail = true;
		function->is_root |= !q->name;
		plan_seed(&q->plan, function);
	}
	free(sites.items);
	if (err || can_fail)
		return err;
	refusef(why, ERR_WRONG_TYPE, point->whole.p, "%.*s returns no errno or error pointer",
		SPAN_ARGS(point->function));
	return refusal_advise(why, "see what it does with probectl trace --lines");
}

static bool seed(void *context, struct span line)
{
	struct inquiry *q = context;
	const struct spec *spec = q->spec;
	struct refusal why;
	int err = spec_parse(q->spec, line, &why);

	if (!err && (spec->kind != SPEC_PROBE || spec->point.kind != POINT_FUNCTION ||
		     spec->point.has_offset || spec->point.path.len || q->options->program ||
		     spec->args || spec->condition || spec->action_count)) {
		refusef(&why, ERR_EXPECTED, NULL, "a function of the kernel or of a module");
		err = refusal_advise(&why, "FUNC, MOD:FUNC or FUNC@SRC, with nothing after it");
	}
	err = err ?: visit_kernel_targets(q->options, &spec->point, seed_in, q, &why);
	if (err && why.cause == ERR_NO_FUNCTION && !why.advice[0])
		refusal_advise(&why,
			       "if its module is not loaded, write MOD:FUNC or give -m PATH.ko");
	q->name = q->name ?: arena_string(&q->plan.arena, spec->point.function);
	return !err || complain(&why, line);
}

static u64 signature_of(const struct call *call)
{
	u64 signature = 0;

	/* The lines that ran last tell two ways to one load of an errno apart. */
	for (; call; call = chain_next(call)) {
		const struct deed *cause = call_cause(call);

		signature = signature * 1000003 + hash_string(call->name) + call->error;
		if (cause && cause->failure)
			signature += cause->step ? cause->step->address : 0;
		else
			signature += call_origin(call, cause).at.line;
	}
	return signature;
}

static void look_beyond(struct inquiry *q, const struct call *call)
{
	struct function_list found = {};
	bool is_new = false;

	if (call->function)
		vector_add(&found, call->function);
	else
		functions_named(&q->plan, call->name, call->module, &found);
	vector_for_each(each, &found) {
		/* It was planned, and yet not seen: the kernel does not let it be probed. */
		if ((*each)->round == q->plan.round)
			continue;
		is_new |= !(*each)->is_seed;
		plan_seed(&q->plan, *each);
	}
	if (is_new && (*found.items)->target->kind == TARGET_MODULE)
		vector_add(&q->beyond, arena_printf(&q->plan.arena, "%s:%s",
						    (*found.items)->target->name, call->name));
	else if (is_new)
		vector_add(&q->beyond, call->name);
	free(found.items);
}

/* The next round needs the functions on the way, and all that is near its end. */
static void keep_chain(struct inquiry *q, const struct call *call)
{
	for (; call; call = chain_next(call)) {
		if (!call->was_probed) {
			if (!chain_next(call))
				look_beyond(q, call);
			continue;
		}
		plan_seed(&q->plan, call->function);
		call->function->is_explained = true;
	}
}

static void take_failure(struct calls *calls, const struct call *call, const struct hit *hit)
{
	struct inquiry *q = (struct inquiry *)calls;
	struct failure failure = { signature_of(call), 1 };
	size_t size;
	FILE *out;

	vector_for_each(known, &q->failures) {
		if (known->signature == failure.signature) {
			known->count++;
			return;
		}
	}
	if (q->failures.count == MOST_FAILURES) {
		q->failures.untold++;
		return;
	}
	failure.heading = arena_printf(&q->plan.arena, "%s() returned %s in %s",
				       function_name(call->function), error_text(call->error),
				       hit_task(hit));
	out = text_stream(&failure.chain, &size);
	chain_print(out, q->options, call);
	fclose(out);
	vector_add(&q->failures, failure);
	keep_chain(q, call);
	calls->consumer.has_enough = !q->options->command;
}

static void failures_free(struct failure_list *failures)
{
	vector_for_each(failure, failures)
		free(failure->chain);
	free(failures->items);
}

static void print_failures(const struct failure_list *failures)
{
	vector_for_each(failure, failures) {
		printf("%s%s", failure == failures->items ? "" : "\n", failure->heading);
		if (failure->count > 1)
			printf(" (%llu times)", failure->count);
		printf(":\n%s", failure->chain);
	}
	if (failures->untold)
		printf("\nIt failed %llu more times, in other ways.\n", failures->untold);
}

/* False if no other round may follow. */
static bool run_round(struct inquiry *q, bool *is_broken)
{
	struct options *options = q->options;
	struct session session;
	char *specs;
	size_t size;
	FILE *out;

	session_begin(&session, options);
	out = text_stream(&specs, &size);
	plan_round(&q->plan, session.group, control_has("kprobes"), out);
	fclose(out);
	q->failures = (struct failure_list){};
	if (session_arm(&session, span_of(specs))) {
		if (!options->command && q->plan.round == 1)
			inform(options, "waiting for %s to fail; Ctrl-C ends it", q->name);
		session_run(&session, calls_consumer(&q->calls));
	}
	free(specs);
	calls_reset(&q->calls);
	session.expects_skips = q->failures.count || q->calls.root_calls;
	session_end(&session);
	*is_broken = session.is_broken;
	return !session.is_broken && !session.was_interrupted && !options->once &&
	       (options->rerun || !options->command) && q->plan.round < MOST_ROUNDS;
}

static void advise_beyond(const struct inquiry *q, const struct name_list *beyond)
{
	if (!beyond->count)
		return;
	printf("To look inside, make it fail again under: probectl why");
	vector_for_each(spec, &q->options->specs)
		printf(" %s", *spec);
	vector_for_each(name, beyond)
		printf(" %s", *name);
	putchar('\n');
	if (q->options->command && !q->options->rerun)
		puts("If the command can safely be repeated, --rerun does that by itself.");
}

static void report_no_failure(const struct inquiry *q)
{
	if (q->calls.root_calls)
		warnx("%s was called %llu time%s, and did not fail", q->name, q->calls.root_calls,
		      q->calls.root_calls > 1 ? "s" : "");
	else if (q->options->command && !q->options->everything)
		warnx("%s was not called by the command\ntry: --all, if a kernel thread or an interrupt calls it",
		      q->name);
	else
		warnx("%s was not called", q->name);
}

static bool inquire(struct inquiry *q)
{
	struct failure_list best = {};
	bool may_go_on, is_broken;
	size_t told = 0;

	do {
		size_t known = q->beyond.count;

		may_go_on = run_round(q, &is_broken);
		if (!q->failures.count)
			break;
		failures_free(&best);
		best = q->failures;
		told = known;
		may_go_on &= q->beyond.count > known;
		if (may_go_on)
			inform(q->options, "the error comes out of %s; %s, to look inside",
			       q->beyond.items[known],
			       q->options->command ? "running the command again" :
						     "waiting for it to fail again");
	} while (may_go_on);
	print_failures(&best);
	advise_beyond(q, &(struct name_list){ q->beyond.items + told, q->beyond.count - told });
	if (!best.count && !is_broken)
		report_no_failure(q);
	failures_free(&best);
	return best.count;
}

int command_why(struct options *options)
{
	struct inquiry q = { { .plan = &q.plan, .failed = take_failure },
			     options,
			     { &options->finder },
			     spec_new() };
	bool explained;

	options->finder.live = true;
	if (!control_has("returns"))
		errx(EXIT_FAILURE,
		     "why needs return probes, and this kernel was built without CONFIG_KPROBES\n"
		     "try: probectl doctor");
	explained = options_each_spec(options, seed, &q) && q.name;
	if (explained)
		add_command_modules(options, &q.plan);
	explained = explained && inquire(&q);
	free(q.beyond.items);
	free(q.spec);
	plan_free(&q.plan);
	return explained ? EXIT_SUCCESS : EXIT_FAILURE;
}
