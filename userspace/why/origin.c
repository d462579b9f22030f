// SPDX-License-Identifier: GPL-2.0
/*
 * Which line of a call made its error. An optimized "return -EINVAL" is seldom a
 * statement of its own: one load of the constant serves several, or comes before
 * the test. So the lines that ran decide, and the load is only a witness.
 */
#include <limits.h>

#include "why/calls.h"

/* How many lines may run between a callee's error and the one that answers it. */
#define MOST_ANSWER_LINES 3

static bool is_cause(const struct deed *deed, int error)
{
	return (deed->failure ? deed->failure->error : deed->step->error) == error;
}

/* The latest counts, unless it only handed back an error that it was given. */
const struct deed *call_cause(const struct call *call)
{
	const struct deed *fallback = NULL;

	for (size_t i = call->deeds.count; i--;) {
		const struct deed *deed = &call->deeds.items[i];
		const struct call *failure = deed->failure;

		if (!is_cause(deed, call->error))
			continue;
		if (!failure || !failure->was_probed || call_cause(failure))
			return deed;
		fallback = fallback ?: deed;
	}
	return fallback;
}

static bool is_line(const struct deed *deed)
{
	return !deed->failure && deed->step->line;
}

static struct whereabouts line_of(const struct step *step)
{
	return (struct whereabouts){ step->address, step->file, step->line };
}

static struct whereabouts exact_line(const struct function *function, u64 address)
{
	struct unit *unit = function->unit;
	struct whereabouts where = { address };
	struct row row;

	if (unit && unit->info->ops->line_at && unit->info->ops->line_at(unit, address, &row))
		where = (struct whereabouts){ address, row.file, row.line };
	return where;
}

/* The last line that ran before end, other than but. */
static const struct deed *line_before(const struct call *call, const struct deed *end,
				      unsigned int but)
{
	for (size_t i = end - call->deeds.items; i--;)
		if (is_line(&call->deeds.items[i]) && call->deeds.items[i].step->line != but)
			return &call->deeds.items[i];
	return NULL;
}

unsigned int function_line_after(const struct function *function, struct whereabouts where)
{
	unsigned int next = 0;

	vector_for_each(step, &function->steps)
		if (step->line > where.line && (!next || step->line < next) &&
		    unit_same_file(function->unit, step->file, where.file))
			next = step->line;
	return next;
}

static const struct routine *routine_of(const struct function *function, const struct step *step)
{
	return unit_routine_of(function->unit, step->file, step->line);
}

/* How many lines of its routine were passed over after this one. */
static unsigned int lines_skipped(const struct call *call, const struct deed *deed)
{
	const struct function *function = call->function;
	const struct routine *routine = routine_of(function, deed->step);
	unsigned int end = routine ? unit_routine_end(function->unit, routine) + 1 : 0, count = 0;
	struct whereabouts at = line_of(deed->step);

	while (++deed < call->deeds.items + call->deeds.count) {
		if (is_line(deed) && routine_of(function, deed->step) == routine) {
			end = deed->step->line;
			break;
		}
	}
	while ((at.line = function_line_after(function, at)) && at.line < end)
		count++;
	return count;
}

/* An early way out passes over the work that success would have done. */
static const struct deed *way_out(const struct call *call, const struct deed *load)
{
	const struct deed *best = line_before(call, load + 1, 0);
	unsigned int most = best ? lines_skipped(call, best) : 0;

	for (const struct deed *deed = load + 1; deed < call->deeds.items + call->deeds.count;
	     deed++) {
		unsigned int skipped = is_line(deed) ? lines_skipped(call, deed) : 0;

		if (skipped && skipped >= most) {
			most = skipped;
			best = deed;
		}
	}
	return best;
}

/* The straight run of code that holds an address. */
struct block {
	unsigned int ways_in;
	bool ends_in_test;
};

static struct block block_of(const struct function *function, u64 address)
{
	const struct scope *scope = function_branches(function->unit, function->scope);
	struct range range = { 0, ADDRESS_MAX };
	struct block block = {};
	bool falls_in = true;

	array_for_each(branch, scope->branches, scope->branch_count) {
		if (branch->next <= address && branch->next > range.start)
			range.start = branch->next;
		if (branch->target <= address && branch->target > range.start)
			range.start = branch->target;
		if (branch->next > address && branch->next < range.end)
			range.end = branch->next;
		if (branch->target > address && branch->target < range.end)
			range.end = branch->target;
	}
	array_for_each(branch, scope->branches, scope->branch_count) {
		block.ways_in += branch->target == range.start;
		block.ends_in_test |= branch->next == range.end && branch->flow == FLOW_BRANCH;
		falls_in &= branch->next != range.start || branch->flow == FLOW_BRANCH;
	}
	block.ways_in += falls_in;
	return block;
}

/* Whether no other statement stands between the test and the load's line. */
static bool directly_follows(const struct function *function, struct whereabouts test,
			     struct whereabouts load)
{
	return load.line >= test.line && unit_same_file(function->unit, load.file, test.file) &&
	       load.line <= (function_line_after(function, test) ?: UINT_MAX);
}

static const struct deed *reason_for(const struct call *call, const struct deed *test)
{
	unsigned int lines = 0;

	/* The test may itself be the line that made the call. */
	while (test + 1 < call->deeds.items + call->deeds.count && !is_line(test + 1))
		test++;
	for (size_t i = test - call->deeds.items + 1; i-- && lines < MOST_ANSWER_LINES;) {
		if (call->deeds.items[i].failure)
			return &call->deeds.items[i];
		lines += is_line(&call->deeds.items[i]);
	}
	return NULL;
}

/* The line just above the load's, if it is the last that ran of their routine. */
static const struct deed *line_leading_to(const struct call *call, struct whereabouts load)
{
	const struct function *function = call->function;
	const struct routine *routine = unit_routine_of(function->unit, load.file, load.line);
	const struct deed *deed = call->deeds.items + call->deeds.count;

	while ((deed = line_before(call, deed, load.line)))
		if (routine_of(function, deed->step) == routine)
			return directly_follows(function, line_of(deed->step), load) ? deed : NULL;
	return NULL;
}

static struct origin origin_of_load(const struct call *call, const struct deed *load)
{
	const struct function *function = call->function;
	struct block block = block_of(function, load->step->address);
	struct origin origin = { exact_line(function, load->step->address) };
	const struct deed *test = origin.at.line ? line_leading_to(call, origin.at) : NULL;
	const struct deed *last = line_before(call, load + 1, origin.at.line);

	if (last && routine_of(function, last->step) !=
			    unit_routine_of(function->unit, origin.at.file, origin.at.line))
		origin.inlined = line_of(last->step);
	if (!test)
		test = block.ends_in_test ? way_out(call, load) : last;
	/* A function's first line has no probe if it is at the entry. */
	origin.reason = reason_for(call, test ?: load);
	if (!test)
		return origin;
	origin.test = line_of(test->step);
	if (origin.at.line && (directly_follows(function, origin.test, origin.at) ||
			       (!block.ends_in_test && block.ways_in == 1)))
		return origin;
	origin.load = origin.at;
	origin.at = origin.test;
	origin.test = (struct whereabouts){};
	return origin;
}

struct origin call_origin(const struct call *call, const struct deed *cause)
{
	const struct deed *end = cause ?: call->deeds.items + call->deeds.count, *last;
	struct origin origin = {};

	if (!call->was_probed || !call->function->unit)
		return origin;
	if (cause && !cause->failure)
		return origin_of_load(call, cause);
	if (cause && cause->step)
		origin.at = exact_line(call->function, cause->step->address);
	last = line_before(call, end, 0);
	if (!origin.at.line && last)
		origin.at = line_of(last->step);
	return origin;
}
