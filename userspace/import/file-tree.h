/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel images and modules that there are under a folder. */
#ifndef PROBECTL_FILE_TREE_H
#define PROBECTL_FILE_TREE_H

#include "import/finder.h"

struct tree_file {
	const char *module; /* as the kernel spells it; NULL for a vmlinux */
	const char *path;
};

struct file_tree {
	struct tree_file *items; /* sorted by path */
	size_t count, room;
};

/* Empty if there is no such folder. */
struct file_tree file_tree_read(struct arena *arena, const char *folder);
/* "a_b" for "dir/a-b.ko.xz"; NULL if the path is not like a module's. */
const char *module_name_of_path(struct arena *arena, const char *path);
const char *module_name_of(struct arena *arena, struct span name);

#endif
