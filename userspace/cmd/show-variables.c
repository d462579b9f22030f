// SPDX-License-Identifier: GPL-2.0
/* -V: the variables at a point. */
#include "cmd/commands.h"
#include "cmd/common.h"
#include "resolve/variables.h"
#include "util/filter.h"

/* perf probe's default. The kernel's build makes these, for its linker. */
#define USUAL_VARIABLES "!__k???tab_* & !__crc_* & !__UNIQUE_ID_*"

struct query {
	struct options *options;
	struct spec *spec;
	struct target *target;
	const struct site *site;
	struct map seen; /* the names at this site */
	struct name_list rows;
	struct arena arena;
};

static int compare_ranges(const void *a, const void *b)
{
	return COMPARE(((const struct range *)a)->start, ((const struct range *)b)->start);
}

/* "@<f+[0-8,12-40]>", and another for each other symbol that has code of it. */
static void print_sorted_ranges(struct text *out, struct target *target, const struct range *ranges,
				size_t count)
{
	const struct symbol *last = NULL;

	for (size_t i = 0; i < count;) {
		struct range range = ranges[i++];
		const struct symbol *symbol = symbols_code_at(&target->symbols, range.start);

		for (; i < count && ranges[i].start <= range.end; i++)
			if (ranges[i].end > range.end)
				range.end = ranges[i].end;
		if (!symbol)
			continue;
		if (symbol == last)
			text_char(out, ',');
		else
			text_printf(out, "%s\t@<%s+[", last ? "]>" : "", symbol->name);
		text_printf(out, "%llu-%llu", range.start - symbol->address,
			    range.end - symbol->address);
		last = symbol;
	}
	text_string(out, last ? "]>" : "");
}

static void print_ranges(struct text *out, const struct query *q, const struct visible *visible)
{
	VECTOR(struct range) ranges = {};
	const struct scope *scope = visible->scope ?: q->site->outer;

	array_for_each(location, visible->variable->locations, visible->variable->location_count) {
		if (location->end.address != ADDRESS_MAX)
			vector_add(&ranges, (struct range){ location->start.address,
							    location->end.address });
		else if (scope)
			array_for_each(range, scope->ranges, scope->range_count)
				vector_add(&ranges, *range);
	}
	array_sort(ranges.items, ranges.count, compare_ranges);
	print_sorted_ranges(out, q->target, ranges.items, ranges.count);
	free(ranges.items);
}

static void add_variable(struct query *q, const struct visible *visible, bool is_global)
{
	static char buffer[SPEC_MAX_LINE];
	struct text row = text_in(buffer, sizeof(buffer));
	const char *name = visible->variable->name;
	bool can_read;

	if (!name || map_get_name(&q->seen, name) ||
	    !filter_matches(q->options->filter ?: USUAL_VARIABLES, name))
		return;
	map_put_name(&q->seen, name, q);
	can_read = site_can_read(q->target, q->site, visible->variable);
	if (!can_read && (is_global || !q->options->range))
		return;
	if (q->options->range)
		text_string(&row, is_global ? "[EXT]\t" : can_read ? "[VAL]\t" : "[INV]\t");
	type_print(&row, q->target->info, visible->variable->type);
	text_printf(&row, "\t%s", name);
	if (q->options->range && !is_global)
		print_ranges(&row, q, visible);
	vector_add(&q->rows, arena_string(&q->arena, span_of(buffer)));
}

static void add_global(void *context, const struct definition *found)
{
	if (found->kind == NAME_VARIABLE)
		add_variable(context, &(struct visible){ &found->variable }, true);
}

static void print_site(struct query *q, const struct site *site)
{
	const struct debuginfo_ops *ops = q->target->info->ops;
	struct visible_list variables = {};

	q->site = site;
	site_variables(q->target, site, &variables);
	vector_for_each(visible, &variables)
		add_variable(q, visible, false);
	if (q->options->externs && site->unit && ops->each_definition)
		ops->each_definition(site->unit, add_global, q);
	if (site->symbol)
		printf("\t@<%s+%llu>\n", site->symbol->name, site->address - site->symbol->address);
	else
		printf("\t@<0x%llx>\n", site->address);
	if (!q->rows.count)
		puts("\t\t(No matched variables)");
	print_sorted(&q->rows, "\t\t");
	free(variables.items);
	map_free(&q->seen);
}

static int variables_in(void *context, struct target *target, struct refusal *why)
{
	struct query *q = context;
	const struct spec *spec = q->spec;
	struct site_list sites = {};
	int err = target_sites(target, &spec->point, spec->is_return, &q->options->sites, &sites,
			       why);

	if (!err && !target->info) {
		err = refusef(why, ERR_NO_DEBUGINFO, spec->point.whole.p, "%s: %s", target->name,
			      target->missing ?: "it has only symbols");
	} else if (!err) {
		q->target = target;
		printf("Available variables at %.*s\n", SPAN_ARGS(spec->point.whole));
		vector_for_each(site, &sites)
			if (!site->skipped)
				print_site(q, site);
	}
	free(sites.items);
	return err;
}

static bool show_variables(void *context, struct span line)
{
	struct query *q = context;
	struct refusal why;
	int err = spec_parse(q->spec, line, &why);

	if (!err && q->spec->kind != SPEC_PROBE)
		err = refuse(&why, ERR_NO_POINT, NULL);
	if (!err && q->spec->args) {
		refusef(&why, ERR_UNEXPECTED, q->spec->args->at, "-V takes only a POINT");
		err = refusal_advise(&why, "pick variables with --filter");
	}
	err = err ?: visit_target(q->options, &q->spec->point, variables_in, q, &why);
	return !err || complain(&why, line);
}

int command_variables(struct options *options)
{
	struct query q = { options, spec_new() };
	bool succeeded;

	check_filters(&(struct options){ .filter = options->filter });
	succeeded = options_each_spec(options, show_variables, &q);
	free(q.spec);
	free(q.rows.items);
	arena_free(&q.arena);
	return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
