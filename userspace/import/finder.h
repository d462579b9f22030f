/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the kernel's and modules' debug information, and checks build ids. */
#ifndef PROBECTL_FINDER_H
#define PROBECTL_FINDER_H

#include "model/target.h"

/* Set the first fields and zero the rest. Targets are opened once, and kept. */
struct finder {
	/* -k: a vmlinux, an index, a .ko or a folder. May be NULL. */
	const char *debuginfo;
	/* The specs are for the running kernel, so other builds are refused. */
	bool live;

	struct finder_state *state;
};

struct name_list {
	const char **items;
	size_t count, room;
};

/* Each returns NULL with why filled in. */
struct target *finder_kernel(struct finder *finder, struct refusal *why);
/* module is a name, or the path of its file. */
struct target *finder_module(struct finder *finder, const char *module, struct refusal *why);
/*
 * Adds the modules where a place with no MOD: may be: those that are loaded,
 * and those that -k names.
 */
void finder_list_modules(struct finder *finder, struct name_list *out);

/* Whether -k is the file of that module. */
bool finder_was_given(struct finder *finder, const char *module);
/* The loaded module that has a symbol of this name, or NULL. */
const char *finder_module_of(struct finder *finder, struct span symbol);

#endif
