/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_COMPAT_MODULE_H
#define PROBES_COMPAT_MODULE_H

#include <linux/module.h>

/* MODULE_IMPORT_NS() takes an identifier before 6.13 and a string since. This is its expansion. */
#define MODULE_IMPORT_NAMESPACE(name) MODULE_INFO(import_ns, name)

struct memory_range {
	unsigned long start, size;
};

#ifdef HAVE_MODULE_MEMORY

static inline struct memory_range module_text(const struct module *mod)
{
	return (struct memory_range){ (unsigned long)mod->mem[MOD_TEXT].base,
				      mod->mem[MOD_TEXT].size };
}

static inline struct memory_range module_rodata(const struct module *mod)
{
	return (struct memory_range){ (unsigned long)mod->mem[MOD_RODATA].base,
				      mod->mem[MOD_RODATA].size };
}

static inline struct memory_range module_data(const struct module *mod)
{
	return (struct memory_range){ (unsigned long)mod->mem[MOD_DATA].base,
				      mod->mem[MOD_DATA].size };
}

static inline struct memory_range module_init_text(const struct module *mod)
{
	return (struct memory_range){ (unsigned long)mod->mem[MOD_INIT_TEXT].base,
				      mod->mem[MOD_INIT_TEXT].size };
}

#else

static inline struct memory_range module_text(const struct module *mod)
{
	return (struct memory_range){ (unsigned long)mod->core_layout.base,
				      mod->core_layout.text_size };
}

static inline struct memory_range module_rodata(const struct module *mod)
{
	const struct module_layout *core = &mod->core_layout;

	return (struct memory_range){ (unsigned long)core->base + core->text_size,
				      core->ro_size - core->text_size };
}

static inline struct memory_range module_data(const struct module *mod)
{
	const struct module_layout *core = &mod->core_layout;

	return (struct memory_range){ (unsigned long)core->base + core->ro_after_init_size,
				      core->size - core->ro_after_init_size };
}

static inline struct memory_range module_init_text(const struct module *mod)
{
	return (struct memory_range){ (unsigned long)mod->init_layout.base,
				      mod->init_layout.text_size };
}

#endif

#endif
