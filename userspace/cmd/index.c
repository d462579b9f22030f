// SPDX-License-Identifier: GPL-2.0
/* probectl index */
#include "import/index.h"

#include <err.h>

#include "cmd/commands.h"
#include "cmd/common.h"
#include "util/file.h"

struct target_list {
	struct target **items;
	size_t count, room;
};

static int add_target(struct target_list *list, struct target *target, struct refusal *why)
{
	if (!target)
		return refusal_errno(why);
	if (!target->info || strcmp(target->info->format, "DWARF") != 0) {
		refusef(why, ERR_NO_DEBUGINFO, NULL, "no DWARF of %s was found", target->name);
		return refusal_advise(why, "name its unstripped file, with -k or -m");
	}
	vector_for_each(known, list) {
		if (target->arch != (*known)->arch)
			return refusef(why, ERR_BAD_FILE, NULL, "%s is for %s, and %s for %s",
				       target->name, target->arch->name, (*known)->name,
				       (*known)->arch->name);
		if (target->kind != (*known)->kind || strcmp(target->name, (*known)->name) != 0)
			continue;
		return strcmp(target->build_id, (*known)->build_id) ?
			       refusef(why, ERR_BAD_FILE, NULL, "two modules are named %s",
				       target->name) :
			       0;
	}
	vector_add(list, target);
	return 0;
}

/* With modules and no -k, the index is of those alone. */
static int find_targets(struct options *options, struct target_list *list, struct refusal *why)
{
	struct finder *finder = &options->finder;
	int err = 0;

	if (finder->debuginfo || !options->modules.count)
		err = add_target(list, finder_kernel(finder, why), why);
	vector_for_each(module, &options->modules)
		err = err ?: add_target(list, finder_module(finder, *module, why), why);
	return err;
}

static void check_output(const char *output, const struct target_list *list)
{
	vector_for_each(target, list)
		if (are_one_file(output, (*target)->info->path))
			errx(EXIT_USAGE, "%s is one of the inputs", output);
}

static int write_file(struct options *options, const struct target_list *list, struct refusal *why)
{
	struct draft draft;
	int err;

	if (!draft_open(&draft, options->output))
		return refusef(why, ERR_NO_FILE, NULL, "%s: %s", options->output, strerror(errno));
	err = index_write(draft.out, list->items, list->count, &options->only, why);
	if (!draft_close(&draft, !err) && !err)
		return refusef(why, ERR_BAD_FILE, NULL, "%s: %s", options->output, strerror(errno));
	return err;
}

int command_index(struct options *options)
{
	struct target_list list = {};
	struct arena arena = {};
	struct refusal why;
	int err;

	if (!options->output)
		errx(EXIT_USAGE, "index needs -o FILE");
	vector_for_each(folder, &options->only)
		*folder = path_clean(arena_string(&arena, span_of(*folder)));
	err = find_targets(options, &list, &why);
	if (!err)
		check_output(options->output, &list);
	err = err ?: write_file(options, &list, &why);
	if (err)
		complain(&why, span_of(options->output));
	free(list.items);
	arena_free(&arena);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
