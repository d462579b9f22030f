/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names and addresses in the running kernel and its modules. Unless a function
 * says otherwise the caller holds the registry's lock, which a module needs in
 * order to come or go.
 */
#ifndef PROBES_SYMBOLS_H
#define PROBES_SYMBOLS_H

#include <linux/kallsyms.h>
#include <linux/module.h>

#include "../spec/spec.h"

#define MATCHES_KEPT 4

/* What kallsyms says of an address. */
struct symbol {
	struct span name, module;
	unsigned long offset, size;
	char text[KSYM_SYMBOL_LEN]; /* "name+0x1/0x20 [module]" */
};

struct symbol_matches {
	bool functions_only;
	unsigned int count;
	unsigned long addresses[MATCHES_KEPT];
	struct module *module; /* of the first */
};

/* Returns 0 to go on. */
typedef int (*symbol_visitor)(void *arg, struct span name, unsigned long address);

static inline void symbol_matches_add(struct symbol_matches *matches, unsigned long address,
				      struct module *module)
{
	if (!matches->count)
		matches->module = module;
	if (matches->count < MATCHES_KEPT)
		matches->addresses[matches->count] = address;
	matches->count++;
}

/* kernel.c */
int kernel_symbols_init(void);
void kernel_symbols_exit(void);
/* Needs no lock. */
bool symbol_at(unsigned long address, struct symbol *symbol);
unsigned long kernel_text_start(void);
bool kernel_has_code_at(unsigned long address);
void kernel_find_function(struct span name, struct symbol_matches *matches);
int kernel_find_data(struct span name, struct symbol_matches *matches);
/* Frees what kernel_find_data() keeps for its next call. */
void kernel_forget_data(void);
/* The last resort, for a name that shares its address with another. */
void kernel_find_alias(struct span name, struct symbol_matches *matches);
/* In address order, and each alias of a function after the name that symbol_at() gives. */
int kernel_each_function(symbol_visitor visit, void *arg);

/* modules.c */
int modules_init(void);
void modules_exit(void);
int modules_add(struct module *module);
void modules_remove(struct module *module);
struct module *modules_find(struct span name);
/* In that module, or with NULL in all. nth picks one of several, from 1. */
void modules_find_symbol(struct module *module, struct span name, unsigned int nth,
			 struct symbol_matches *matches);
int modules_each_function(struct module *module, symbol_visitor visit, void *arg);
void modules_each(void (*visit)(struct module *module, u64 since));
/* These need no lock. When what is at an address came there, and a count of all changes. */
u64 modules_loaded_since(unsigned long address);
unsigned int modules_generation(void);

/* sysfs.c */
/* Returns the number of bytes, which is 0 if the kernel has no notes, or -errno. */
ssize_t sysfs_read_kernel_notes(void *to, size_t size);
/* name is terminated. 0 if the module has no such section. */
unsigned long module_section(const struct module *module, struct span name);

/* procfs.c. These files load no module and need no I/O, so the registry's lock may be held. */
int procfs_mount(void);
void procfs_unmount(void);
/* Whether the sysctl kernel.ftrace_enabled is 0. */
bool ftrace_is_disabled(void);
/* NULL if memory is short. */
struct kallsyms_reader *kallsyms_open(void);
/* The next name, which is valid until the next call. Returns -ENOENT after the last. */
int kallsyms_read_name(struct kallsyms_reader *reader, struct span *name);
void kallsyms_close(struct kallsyms_reader *reader);

/* build-id.c */
struct build_id {
	u8 len; /* 0 if there is none */
	u8 bytes[SPEC_MAX_BUILD_ID];
};

static inline bool build_ids_equal(const struct build_id *a, const struct build_id *b)
{
	return a->len == b->len && !memcmp(a->bytes, b->bytes, a->len);
}

int kernel_build_id_init(void);
/* Needs no lock. */
const struct build_id *kernel_build_id(void);
void module_build_id(const struct module *module, const struct build_id *wanted,
		     struct build_id *found);
int file_build_id(struct file *file, struct build_id *found);

#endif
