// SPDX-License-Identifier: GPL-2.0
/* Sites follow their modules. The loader waits for us, so no probe outlives its code. */
#include "private.h"

static void follow_module(struct site *site, struct module *module, unsigned long state,
			  bool is_new, struct list_head *restarted)
{
	struct place *place = &site->place;

	if (is_new && !strcmp(place->module_name, module->name))
		site_restart(site, restarted);
	else if (place->module == module &&
		 (state == MODULE_STATE_GOING || within_module_init(place->address, module)))
		site_wait(site);
	else if (site->state == SITE_PLACED && links_to(site, module))
		link_symbols(site, NULL);
}

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = data;
	struct owner *owner;
	struct event *event;
	struct site *site;
	LIST_HEAD(restarted);
	bool is_new;
	int err = 0;

	if (module == THIS_MODULE)
		return NOTIFY_DONE;
	mutex_lock(&registry_lock);
	/* LIVE may be the first that we hear of a module that began to load before us. */
	is_new = state != MODULE_STATE_GOING && !modules_find(span_of(module->name));
	if (state == MODULE_STATE_GOING)
		modules_remove(module);
	else
		err = modules_add(module);
	for_each_event(event, owner)
		list_for_each_entry(site, &event->sites, link)
			if (site->program)
				follow_module(site, module, state, is_new, &restarted);
	sites_settle(&restarted);
	registry_unlock();
	if (err)
		pr_warn("out of memory: probes on %s go on waiting\n", module->name);
	return NOTIFY_DONE;
}

/* After jump labels and the blacklist of kprobes have learnt of a module. */
static struct notifier_block notifier = { .notifier_call = on_module, .priority = -1 };

int __init notifier_init(void)
{
	int err = register_module_notifier(&notifier);

	if (err)
		return err;
	mutex_lock(&registry_lock);
	err = modules_init();
	registry_unlock();
	if (err)
		notifier_exit();
	return err;
}

void notifier_exit(void)
{
	unregister_module_notifier(&notifier);
	modules_exit();
}
