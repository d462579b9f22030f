// SPDX-License-Identifier: GPL-2.0
#include "import/file-tree.h"

#include <dirent.h>
#include <limits.h>

#define MOST_DEPTH 32

const char *module_name_of(struct arena *arena, struct span name)
{
	char *copy = arena_string(arena, name);

	for (char *dash = copy; (dash = strchr(dash, '-'));)
		*dash = '_';
	return copy;
}

const char *module_name_of_path(struct arena *arena, const char *path)
{
	static const char *const suffixes[] = { ".ko", ".ko.xz", ".ko.gz", ".ko.zst", ".ko.debug" };
	struct span name = span_of(path_base(path));

	array_for_each(suffix, suffixes, ARRAY_SIZE(suffixes)) {
		if (span_ends(name, *suffix)) {
			name.len -= strlen(*suffix);
			return module_name_of(arena, name);
		}
	}
	return NULL;
}

static bool is_kernel_name(const char *name)
{
	return !strcmp(name, "vmlinux") || !strcmp(name, "vmlinux.debug") ||
	       !strncmp(name, "vmlinux-", strlen("vmlinux-"));
}

/* Links to folders are not followed: a module tree has some to whole sources. */
static void walk(struct arena *arena, const char *folder, int depth, struct file_tree *out)
{
	DIR *dir = opendir(folder);
	const struct dirent *entry;
	char path[PATH_MAX];

	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		const char *module = module_name_of_path(arena, entry->d_name);
		bool wanted = module || is_kernel_name(entry->d_name);
		bool may_be_folder = entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN;

		if (*entry->d_name == '.' || !(wanted || may_be_folder) ||
		    snprintf(path, sizeof(path), "%s/%s", folder, entry->d_name) >= PATH_MAX)
			continue;
		if (wanted && entry->d_type != DT_DIR)
			vector_add(out, (struct tree_file){ module,
							    arena_string(arena, span_of(path)) });
		else if (depth < MOST_DEPTH)
			walk(arena, path, depth + 1, out);
	}
	closedir(dir);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(((const struct tree_file *)a)->path, ((const struct tree_file *)b)->path);
}

struct file_tree file_tree_read(struct arena *arena, const char *folder)
{
	struct file_tree tree = {};

	walk(arena, folder, 0, &tree);
	array_sort(tree.items, tree.count, compare_paths);
	return tree;
}
