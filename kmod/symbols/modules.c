// SPDX-License-Identifier: GPL-2.0
/* The loaded modules, which the kernel does not list for us, and their symbols. */
#include <linux/kobject.h>
#include <linux/slab.h>

#include "../arch/arch.h"
#include "symbols.h"

struct loaded_module {
	struct list_head link;
	struct module *module;
	u64 since;
};

static LIST_HEAD(loaded);
/* Changes hold this too, for readers that do not hold the registry's lock. */
static DEFINE_SPINLOCK(loaded_lock);
static unsigned int generation;

static struct loaded_module *entry_of(const struct module *module)
{
	struct loaded_module *entry;

	list_for_each_entry(entry, &loaded, link)
		if (entry->module == module)
			return entry;
	return NULL;
}

static int add(struct module *module, u64 since, gfp_t gfp)
{
	struct loaded_module *entry;

	WRITE_ONCE(generation, generation + 1);
	if (entry_of(module))
		return 0;
	entry = kmalloc(sizeof(*entry), gfp);
	if (!entry)
		return -ENOMEM;
	entry->module = module;
	entry->since = since;
	spin_lock(&loaded_lock);
	list_add_tail(&entry->link, &loaded);
	spin_unlock(&loaded_lock);
	return 0;
}

int modules_add(struct module *module)
{
	return add(module, ktime_get_mono_fast_ns(), GFP_KERNEL);
}

void modules_remove(struct module *module)
{
	struct loaded_module *entry = entry_of(module);

	if (!entry)
		return;
	spin_lock(&loaded_lock);
	list_del(&entry->link);
	spin_unlock(&loaded_lock);
	WRITE_ONCE(generation, generation + 1);
	kfree(entry);
}

/* The notifier is registered already, and tells of any that is not live yet. */
int __init modules_init(void)
{
	struct kset *all = THIS_MODULE->mkobj.kobj.kset;
	struct kobject *kobject;
	int err = 0;

	spin_lock(&all->list_lock);
	list_for_each_entry(kobject, &all->list, entry) {
		struct module *module = container_of(kobject, struct module_kobject, kobj)->mod;

		if (module &&
		    (module == THIS_MODULE || READ_ONCE(module->state) == MODULE_STATE_LIVE))
			err = err ?: add(module, 0, GFP_ATOMIC);
	}
	spin_unlock(&all->list_lock);
	return err;
}

void modules_exit(void)
{
	while (!list_empty(&loaded))
		modules_remove(list_first_entry(&loaded, struct loaded_module, link)->module);
}

struct module *modules_find(struct span name)
{
	struct loaded_module *entry;

	list_for_each_entry(entry, &loaded, link)
		if (spec_module_names_equal(name, span_of(entry->module->name)))
			return entry->module;
	return NULL;
}

void modules_each(void (*visit)(struct module *module, u64 since))
{
	struct loaded_module *entry;

	list_for_each_entry(entry, &loaded, link)
		visit(entry->module, entry->since);
}

u64 modules_loaded_since(unsigned long address)
{
	struct loaded_module *entry;
	u64 since = 0;

	spin_lock(&loaded_lock);
	list_for_each_entry(entry, &loaded, link)
		if (within_module(address, entry->module))
			since = entry->since;
	spin_unlock(&loaded_lock);
	return since;
}

unsigned int modules_generation(void)
{
	return READ_ONCE(generation);
}

/* The full table goes with the init code, which the loader frees only after telling us. */
static const struct mod_kallsyms *symbols_of(const struct module *module)
{
#ifdef CONFIG_KALLSYMS
	if (READ_ONCE(module->state) == MODULE_STATE_COMING)
		return rcu_dereference_raw(module->kallsyms);
	return &module->core_kallsyms;
#else
	return NULL;
#endif
}

static unsigned long address_of(const Elf_Sym *symbol)
{
	return ELF_ST_TYPE(symbol->st_info) == STT_FUNC ? arch_code_address(symbol->st_value) :
							  symbol->st_value;
}

static void find_in(struct module *module, struct span name, unsigned int nth,
		    struct symbol_matches *matches)
{
	const struct mod_kallsyms *table = symbols_of(module);
	unsigned int i, seen = 0;

	for (i = 1; i < table->num_symtab; i++) {
		const Elf_Sym *symbol = &table->symtab[i];
		const char *its = table->strtab + symbol->st_name;

		if (*its == *name.p && symbol->st_shndx != SHN_UNDEF && span_is(name, its) &&
		    (++seen == nth || !nth) &&
		    (!matches->functions_only || ELF_ST_TYPE(symbol->st_info) == STT_FUNC))
			symbol_matches_add(matches, address_of(symbol), module);
	}
}

void modules_find_symbol(struct module *module, struct span name, unsigned int nth,
			 struct symbol_matches *matches)
{
	struct loaded_module *entry;

	list_for_each_entry(entry, &loaded, link)
		if (module ? entry->module == module : entry->module != THIS_MODULE)
			find_in(entry->module, name, nth, matches);
}

static int each_function_in(struct module *module, symbol_visitor visit, void *arg)
{
	const struct mod_kallsyms *table = symbols_of(module);
	unsigned int i;
	int err = 0;

	for (i = 1; i < table->num_symtab && !err; i++) {
		const Elf_Sym *symbol = &table->symtab[i];

		if (symbol->st_shndx != SHN_UNDEF && ELF_ST_TYPE(symbol->st_info) == STT_FUNC)
			err = visit(arg, span_of(table->strtab + symbol->st_name),
				    address_of(symbol));
	}
	return err;
}

int modules_each_function(struct module *module, symbol_visitor visit, void *arg)
{
	struct loaded_module *entry;
	int err = 0;

	list_for_each_entry(entry, &loaded, link)
		if (!err && (module ? entry->module == module : entry->module != THIS_MODULE))
			err = each_function_in(entry->module, visit, arg);
	return err;
}
