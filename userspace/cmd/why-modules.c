// SPDX-License-Identifier: GPL-2.0
#include "cmd/why-modules.h"

#include <limits.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "util/log.h"

#define MODULES_MAX 8
/* What separates the words of a shell command. They are only compared with names here. */
#define WORD_SEPARATORS " \t\n<>|&;=,()'\""

struct module_search {
	struct plan *plan;
	struct name_list known; /* the modules that are loaded, or that -k names */
};

static void add_module(struct plan *plan, const char *module)
{
	struct refusal unused;
	struct target *target;

	if (plan->modules.count == MODULES_MAX)
		return;
	target = finder_module(plan->finder, module, &unused);
	if (!target)
		return;
	vector_for_each(added, &plan->modules)
		if (!strcmp((*added)->name, target->name))
			return;
	log_verbose("the command may reach module %s", target->name);
	vector_add(&plan->modules, target);
}

static void add_if_module_name(struct module_search *search, const char *name)
{
	vector_for_each(module, &search->known)
		if (spec_module_names_equal(span_of(*module), span_of(name)))
			add_module(search->plan, *module);
}

/* A file in sysfs belongs to the nearest device or driver above it. */
static void add_sysfs_owner(struct module_search *search, char *path)
{
	static const char *const links[] = { "driver/module", "module" };
	char link[PATH_MAX + 16], module[PATH_MAX];

	for (; span_starts(span_of(path), "/sys/"); *strrchr(path, '/') = '\0') {
		add_if_module_name(search, path_base(path));
		array_for_each(name, links, ARRAY_SIZE(links)) {
			snprintf(link, sizeof(link), "%s/%s", path, *name);
			if (realpath(link, module)) {
				add_if_module_name(search, path_base(module));
				return;
			}
		}
	}
}

static void add_modules_of_word(struct module_search *search, const char *word)
{
	char device[64], path[PATH_MAX];
	struct stat status;

	add_if_module_name(search, path_base(word));
	if (*word != '/' || stat(word, &status))
		return;
	if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)) {
		snprintf(device, sizeof(device), "/sys/dev/%s/%u:%u",
			 S_ISCHR(status.st_mode) ? "char" : "block", major(status.st_rdev),
			 minor(status.st_rdev));
		word = device;
	}
	if (realpath(word, path))
		add_sysfs_owner(search, path);
}

void add_command_modules(struct options *options, struct plan *plan)
{
	struct module_search search = { plan };

	vector_for_each(module, &options->modules)
		add_module(plan, *module);
	finder_list_modules(plan->finder, &search.known);
	vector_for_each(module, &search.known)
		if (finder_was_given(plan->finder, *module))
			add_module(plan, *module);
	for (char **argument = options->command; argument && *argument; argument++) {
		char *rest = arena_string(&plan->arena, span_of(*argument)), *word;

		while ((word = strsep(&rest, WORD_SEPARATORS)))
			add_modules_of_word(&search, word);
	}
	free(search.known.items);
}
