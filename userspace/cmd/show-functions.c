// SPDX-License-Identifier: GPL-2.0
/* -F: the functions, markers or source files of a target. */
#include "cmd/commands.h"
#include "cmd/common.h"
#include "cmd/program.h"
#include "util/filter.h"

/* perf probe's default. */
#define USUAL_FUNCTIONS "!_*"

static bool is_of_markers(const char *filter)
{
	return filter && (*filter == '%' || span_starts(span_of(filter), "sdt_"));
}

static bool asks_for_markers(const struct options *options)
{
	return is_of_markers(options->specs.count ? *options->specs.items : options->filter);
}

/* "%sdt_PROVIDER:NAME" also goes by "sdt_PROVIDER:NAME" and "%NAME". */
static bool name_matches(const char *filter, const char *name)
{
	char bare[256];

	if (*name != '%' || *filter != '%')
		return filter_matches(filter, name + (*name == '%'));
	snprintf(bare, sizeof(bare), "%%%s", strchrnul(name, ':') + !!strchr(name, ':'));
	return filter_matches(filter, span_starts(span_of(filter), "%sdt_") ? name : bare);
}

static bool is_wanted(const struct options *options, const char *name)
{
	if (options->filter && !name_matches(options->filter, name))
		return false;
	vector_for_each(filter, &options->specs)
		if (name_matches(*filter, name))
			return true;
	return !options->specs.count && (options->filter || filter_matches(USUAL_FUNCTIONS, name));
}

static bool asks_for_files(const struct options *options)
{
	struct span filter = span_of(options->specs.count ? *options->specs.items : "");

	return span_ends(filter, ".c") || span_ends(filter, ".h");
}

static void add_name(void *names, const char *name)
{
	vector_add((struct name_list *)names, name);
}

static int functions_in(void *options, struct target *target, struct refusal *why)
{
	struct name_list names = {};
	size_t kept = 0;

	if (asks_for_files(options) && target->info && target->info->ops->each_file_name)
		target->info->ops->each_file_name(target->info, add_name, &names);
	else if (target->kind == TARGET_PROGRAM)
		program_list_names(target, asks_for_markers(options), &names);
	else
		vector_for_each(symbol, &target->symbols)
			if (symbol->kind <= SYMBOL_IFUNC && !symbol_is_padding(symbol->name))
				vector_add(&names, symbol->name);
	vector_for_each(name, &names)
		if (is_wanted(options, *name))
			names.items[kept++] = *name;
	names.count = kept;
	print_sorted(&names, "");
	free(names.items);
	return 0;
}

int command_functions(struct options *options)
{
	const char *container = options->program ?: options->module;
	struct spec_point anywhere = { POINT_ADDRESS };
	struct refusal why;

	check_filters(options);
	if (!visit_target(options, &anywhere, functions_in, options, &why))
		return EXIT_SUCCESS;
	complain(&why, span_of(container ?: "-F"));
	return EXIT_FAILURE;
}
