// SPDX-License-Identifier: GPL-2.0
#include "import/finder.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import/btf.h"
#include "import/debug-places.h"
#include "import/file-tree.h"
#include "import/index.h"
#include "import/kallsyms.h"
#include "import/running.h"
#include "util/log.h"

#define INDEX_FOLDER "/usr/lib/probes"

enum given {
	GIVEN_NOTHING,
	GIVEN_KERNEL,
	GIVEN_MODULE,
	GIVEN_FOLDER
};

/* The search for one target, and then its outcome. */
struct hunt {
	const char *module; /* NULL for the kernel */
	/* The build that is wanted; "" until that is known. */
	char build_id[2 * SPEC_MAX_BUILD_ID + 1];
	const char *wanted_by;
	struct elf_file *code; /* of that build, with no DWARF */
	struct target *target;
	bool has_fault; /* why tells of a file that could not be used */
	struct refusal why;
};

struct finder_state {
	struct arena arena;
	enum given given;
	const char *given_module;
	/* The files of this machine's kernel are the ones to fall back on. */
	bool is_local;
	struct map hunts, trees, indexes;
};

/* A module finds its kernel through this. A run has only one finder. */
static struct finder *the_finder;

static const char *module_name_in(struct arena *arena, const char *path)
{
	struct refusal unused;
	struct elf_file *file = elf_file_open(path, &unused);
	const char *name = NULL;
	struct cursor c;

	if (!file)
		return module_name_of_path(arena, path);
	for (c = cursor_in(elf_file_bytes(file, ".modinfo"), false); cursor_left(&c);) {
		const char *field = cursor_string(&c);

		if (!strncmp(field, "name=", strlen("name=")))
			name = module_name_of(arena, span_of(field + strlen("name=")));
	}
	if (!name && file->header.e_type == ET_REL)
		name = module_name_of_path(arena, path) ?: "module";
	elf_file_close(file);
	return name;
}

static struct finder_state *state_of(struct finder *finder)
{
	struct finder_state *state = finder->state;
	struct stat status;

	if (state)
		return state;
	state = finder->state = xcalloc(1, sizeof(*state));
	the_finder = finder;
	state->is_local = finder->live || !finder->debuginfo;
	if (!finder->debuginfo)
		return state;
	if (!stat(finder->debuginfo, &status) && S_ISDIR(status.st_mode)) {
		state->given = GIVEN_FOLDER;
		return state;
	}
	state->given_module = module_name_in(&state->arena, finder->debuginfo);
	state->given = state->given_module ? GIVEN_MODULE : GIVEN_KERNEL;
	return state;
}

static const struct file_tree *tree_at(struct finder_state *state, const char *folder)
{
	struct file_tree *tree = map_get_name(&state->trees, folder);

	if (!tree) {
		tree = arena_new(&state->arena, struct file_tree, 1);
		*tree = file_tree_read(&state->arena, folder);
		map_put_name(&state->trees, folder, tree);
	}
	return tree;
}

static struct target *kernel_of(struct target *module)
{
	struct refusal unused;

	return finder_kernel(the_finder, &unused);
}

static void adopt(struct hunt *hunt, struct target *target)
{
	hunt->target = target;
	if (hunt->module)
		target->kernel = kernel_of;
	if (!target->info && !target->missing)
		target->missing = "its file has only symbols";
}

static void adopt_files(struct hunt *hunt, struct elf_file *code, struct elf_file *debug)
{
	adopt(hunt, elf_target(hunt->module ? TARGET_MODULE : TARGET_KERNEL,
			       hunt->module ?: "kernel", code, debug));
}

/* The first fault is the one to tell of: it is in the likeliest file. */
static void note_fault(struct hunt *hunt, const struct refusal *why)
{
	log_verbose("%s", why->detail);
	if (!hunt->has_fault)
		hunt->why = *why;
	hunt->has_fault = true;
}

static bool is_wanted_build(struct hunt *hunt, const char *path, const char *build_id)
{
	struct refusal why;

	if (!*hunt->build_id) {
		snprintf(hunt->build_id, sizeof(hunt->build_id), "%s", build_id);
		hunt->wanted_by = arena_string(&the_finder->state->arena, span_of(path));
	}
	if (!strcmp(hunt->build_id, build_id))
		return true;
	refusef(&why, ERR_WRONG_BUILD, NULL, "%s has build id %s, but %s has %s", path,
		*build_id ? build_id : "none", hunt->wanted_by, hunt->build_id);
	note_fault(hunt, &why);
	return false;
}

/* NULL, with why filled in, if it is damaged. */
static struct index *index_at(const char *path, struct refusal *why)
{
	struct finder_state *state = the_finder->state;
	struct index *index = map_get_name(&state->indexes, path) ?: index_open(path, why);

	if (index)
		map_put_name(&state->indexes, arena_string(&state->arena, span_of(path)), index);
	return index;
}

static void try_index(struct hunt *hunt, const char *path)
{
	struct refusal why;
	struct index *index = index_at(path, &why);
	const char *build_id = index ? index_build_id(index, hunt->module) : NULL;

	if (!index) {
		note_fault(hunt, &why);
	} else if (build_id && is_wanted_build(hunt, path, build_id)) {
		log_verbose("%s: using this index", path);
		adopt(hunt, index_target(index, hunt->module));
	}
}

static void try_file(struct hunt *hunt, const char *path)
{
	struct elf_file *file;
	struct refusal why;

	if (hunt->target)
		return;
	if (index_is(path)) {
		try_index(hunt, path);
		return;
	}
	file = elf_file_open(path, &why);
	if (file && (file->header.e_type == ET_REL) != (hunt->module != NULL)) {
		refusef(&why, ERR_BAD_FILE, NULL, "%s is not a %s", path,
			hunt->module ? "module" : "vmlinux");
		elf_file_close(file);
		file = NULL;
	}
	if (!file) {
		note_fault(hunt, &why);
	} else if (!is_wanted_build(hunt, path, file->build_id)) {
		elf_file_close(file);
	} else if (elf_file_has_dwarf(file)) {
		log_verbose("%s: using its DWARF", path);
		adopt_files(hunt, hunt->code ?: file, file);
	} else {
		log_verbose("%s: it has no DWARF", path);
		if (hunt->code)
			elf_file_close(file);
		else
			hunt->code = file;
	}
}

/* A place where the file may well not be. */
__printf(2, 3) static void try_place(struct hunt *hunt, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list ap;

	if (hunt->target)
		return;
	va_start(ap, fmt);
	vsnprintf(path, sizeof(path), fmt, ap);
	va_end(ap);
	if (access(path, F_OK))
		log_verbose("%s: %s", path, strerror(errno));
	else
		try_file(hunt, path);
}

static void try_tree(struct finder_state *state, struct hunt *hunt, const char *folder)
{
	if (hunt->target)
		return;
	vector_for_each(file, tree_at(state, folder))
		if (!strcmp(file->module ?: "", hunt->module ?: ""))
			try_file(hunt, file->path);
}

/* Where gdb looks, given a build id or a stripped file. */
static void try_debug_files(struct hunt *hunt)
{
	struct name_list places = {};

	debug_places(&the_finder->state->arena, hunt->build_id, hunt->code, &places);
	vector_for_each(place, &places)
		try_place(hunt, "%s", *place);
	free(places.items);
}

static void try_installed_kernel(struct hunt *hunt)
{
	const char *release = running_release();

	try_place(hunt, "/usr/lib/debug/boot/vmlinux-%s", release);
	try_place(hunt, "/usr/lib/debug/boot/vmlinux-%s.debug", release);
	try_place(hunt, "/usr/lib/debug/lib/modules/%s/vmlinux", release);
	try_place(hunt, "/boot/vmlinux-%s", release);
	try_place(hunt, "/lib/modules/%s/vmlinux", release);
	try_place(hunt, "/lib/modules/%s/build/vmlinux", release);
	if (!*hunt->build_id)
		return;
	/* These have no release in their names, so only an id can vouch for them. */
	try_place(hunt, "/boot/vmlinux");
	try_place(hunt, "vmlinux");
}

static void try_installed_module(struct finder_state *state, struct hunt *hunt)
{
	static const char *const roots[] = { "/lib/modules", "/usr/lib/debug/lib/modules",
					     "/usr/lib/debug/usr/lib/modules" };

	array_for_each(root, roots, ARRAY_SIZE(roots))
		try_tree(state, hunt,
			 arena_printf(&state->arena, "%s/%s", *root, running_release()));
}

/* The folder may have the indexes of other kernels too, which are no fault. */
static void try_installed_indexes(struct hunt *hunt)
{
	char running[sizeof(hunt->build_id)];
	DIR *folder = hunt->target ? NULL : opendir(INDEX_FOLDER);
	struct dirent *entry;
	struct refusal why;

	if (!folder)
		return;
	running_build_id(NULL, running);
	while (!hunt->target && (entry = readdir(folder))) {
		const char *path = arena_printf(&the_finder->state->arena, INDEX_FOLDER "/%s",
						entry->d_name);
		struct index *index;

		if (!index_is(path))
			continue;
		index = index_at(path, &why);
		if (!index)
			note_fault(hunt, &why);
		else if (!strcmp(index_build_id(index, NULL) ?: running, running))
			try_index(hunt, path);
		else
			log_verbose("%s: it is of another kernel", path);
	}
	closedir(folder);
}

/* Modules are below a vmlinux in its build tree, and near it in a debug package. */
static void try_beside_kernel(struct finder *finder, struct hunt *hunt)
{
	struct arena *arena = &finder->state->arena;
	char path[PATH_MAX];
	const char *base;
	int folder;

	if (!realpath(finder->debuginfo, path))
		return;
	base = path_base(path);
	folder = (int)(base - path);
	if (!strncmp(base, "vmlinux-", strlen("vmlinux-")))
		try_tree(finder->state, hunt,
			 arena_printf(arena, "%.*s../lib/modules/%s", folder, path,
				      base + strlen("vmlinux-")));
	if (!access(arena_printf(arena, "%.*smodules.order", folder, path), F_OK) ||
	    !access(arena_printf(arena, "%.*skernel", folder, path), F_OK))
		try_tree(finder->state, hunt, arena_printf(arena, "%.*s", folder - 1, path));
}

/* False if the user named a file for this target, and it will not do. */
static bool try_given(struct finder *finder, struct hunt *hunt, const char *file)
{
	struct finder_state *state = finder->state;

	if (!file && !finder->debuginfo)
		return true;
	if (!file &&
	    (hunt->module ? finder_was_given(finder, hunt->module) : state->given == GIVEN_KERNEL))
		file = finder->debuginfo;
	if (file)
		try_file(hunt, file);
	else if (state->given == GIVEN_FOLDER)
		try_tree(state, hunt, finder->debuginfo);
	else if (state->given == GIVEN_KERNEL && index_is(finder->debuginfo))
		try_index(hunt, finder->debuginfo);
	if (hunt->has_fault && !hunt->target && !hunt->code)
		return false;
	if (file && state->given == GIVEN_FOLDER)
		try_tree(state, hunt, finder->debuginfo);
	if (hunt->module && state->given == GIVEN_KERNEL)
		try_beside_kernel(finder, hunt);
	return true;
}

static void give_up(struct finder *finder, struct hunt *hunt)
{
	if (hunt->has_fault)
		return;
	if (hunt->module) {
		refusef(&hunt->why, ERR_NO_DEBUGINFO, NULL, "no file of module %s was found",
			hunt->module);
		if (!finder->live)
			refusal_advise(&hunt->why, "name its file: -m PATH.ko");
	} else if (finder->state->is_local) {
		refusef(&hunt->why, ERR_NO_DEBUGINFO, NULL, "no vmlinux of %s was found",
			running_release());
	} else {
		refusef(&hunt->why, ERR_NO_DEBUGINFO, NULL, "%s has no vmlinux", finder->debuginfo);
	}
}

/*
 * The last resort is what the running code says of itself. A module's stale file is
 * reported instead: its author has just rebuilt one of the two, and is to know.
 */
static void try_running(struct hunt *hunt)
{
	char running[sizeof(hunt->build_id)];
	struct target *target = hunt->target;

	running_build_id(hunt->module, running);
	if ((target && target->info) || (hunt->module && hunt->has_fault) ||
	    strcmp(running, hunt->build_id) != 0)
		return;
	target = target ?: kallsyms_target(hunt->module);
	if (!target)
		return;
	if (!hunt->target)
		give_up(the_finder, hunt);
	target->missing = hunt->target && !hunt->has_fault ? target->missing : hunt->why.detail;
	target->info = btf_import(target);
	adopt(hunt, target);
}

/* file is the target's own, if the user named it. */
static void run_hunt(struct finder *finder, struct hunt *hunt, const char *file)
{
	struct finder_state *state = finder->state;

	if (finder->live || (state->is_local && !file)) {
		running_build_id(hunt->module, hunt->build_id);
		hunt->wanted_by = hunt->module ? "the loaded module" : "the running kernel";
	}
	if (!try_given(finder, hunt, file))
		return;
	try_debug_files(hunt);
	if (state->is_local && hunt->module) {
		try_installed_module(state, hunt);
		try_debug_files(hunt);
	} else if (state->is_local) {
		try_installed_kernel(hunt);
	}
	if (state->is_local)
		try_installed_indexes(hunt);
	if (!hunt->target && hunt->code)
		adopt_files(hunt, hunt->code, NULL);
	if (state->is_local)
		try_running(hunt);
	if (!hunt->target) {
		give_up(finder, hunt);
	} else if (hunt->has_fault && !hunt->target->info) {
		hunt->target->missing = hunt->why.detail;
		hunt->target->is_stale = hunt->why.cause == ERR_WRONG_BUILD;
	}
}

static struct target *find(struct finder *finder, const char *key, struct refusal *why)
{
	struct finder_state *state = state_of(finder);
	struct hunt *hunt = map_get_name(&state->hunts, key);
	bool is_path = strchr(key, '/') || strstr(key, ".ko");

	if (!hunt) {
		key = arena_string(&state->arena, span_of(key));
		hunt = arena_new(&state->arena, struct hunt, 1);
		map_put_name(&state->hunts, key, hunt);
		if (is_path)
			hunt->module = module_name_in(&state->arena, key) ?: "module";
		else if (*key)
			hunt->module = module_name_of(&state->arena, span_of(key));
		run_hunt(finder, hunt, is_path ? key : NULL);
	}
	if (!hunt->target)
		*why = hunt->why;
	return hunt->target;
}

struct target *finder_kernel(struct finder *finder, struct refusal *why)
{
	return find(finder, "", why);
}

struct target *finder_module(struct finder *finder, const char *module, struct refusal *why)
{
	return find(finder, module, why);
}

bool finder_was_given(struct finder *finder, const char *module)
{
	return !strcmp(state_of(finder)->given_module ?: "", module);
}

static void add_once(struct name_list *list, const char *name)
{
	vector_for_each(known, list)
		if (!strcmp(*known, name))
			return;
	vector_add(list, name);
}

static void add_indexed(const char *path, struct name_list *out)
{
	struct name_list modules = {};
	struct refusal unused;
	struct index *index = index_at(path, &unused);

	if (index)
		index_list_modules(index, &modules);
	vector_for_each(module, &modules)
		add_once(out, *module);
	free(modules.items);
}

/* More than this is a kernel's whole tree, rather than someone's drivers. */
#define MOST_GIVEN_MODULES 64

void finder_list_modules(struct finder *finder, struct name_list *out)
{
	struct finder_state *state = state_of(finder);

	if (state->is_local)
		running_modules(&state->arena, out);
	if (state->given_module)
		add_once(out, state->given_module);
	if (state->given == GIVEN_KERNEL && index_is(finder->debuginfo))
		add_indexed(finder->debuginfo, out);
	if (state->given != GIVEN_FOLDER ||
	    tree_at(state, finder->debuginfo)->count > MOST_GIVEN_MODULES)
		return;
	vector_for_each(file, tree_at(state, finder->debuginfo))
		if (file->module)
			add_once(out, file->module);
}

const char *finder_module_of(struct finder *finder, struct span symbol)
{
	struct finder_state *state = state_of(finder);

	return state->is_local ? kallsyms_module_of(symbol) : NULL;
}
