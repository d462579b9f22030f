// SPDX-License-Identifier: GPL-2.0
/*
 * The hooks of a site in a program. They cannot be registered under the registry's lock, nor before
 * the site has passed every check that is made under it: a breakpoint at another build's offset
 * would break the program. So a write that lacks a hook only asks its file for one. It is undone,
 * acquires the hooks without the lock, and starts again.
 */
#include "private.h"

struct probe_builder {
	struct change *change;
	struct site *site;
	bool has_jumps;
};

static int add_handler(struct probe_builder *builder, struct hit_site *hit, enum user_role role,
		       u64 offset, unsigned long semaphore)
{
	const struct place *place = &builder->site->place;
	struct user_probe *probe = builder->site->user_probe;
	struct user_handler *handler = &probe->handlers[probe->count];
	void *hook;
	int err;

	if (offset >= place->file->size || offset % ARCH_USER_INSTRUCTION_ALIGN)
		return -ERANGE;
	hook = xa_load(&place->file->hooks, offset);
	if (!hook || xa_is_value(hook)) {
		builder->change->lacks_hooks = true;
		return xa_err(xa_store(&place->file->hooks, offset, xa_mk_value(semaphore),
				       GFP_KERNEL));
	}
	*handler = (struct user_handler){
		.site = hit,
		.role = role,
		.has_jumps = builder->has_jumps,
		.entry_distance = offset - place->offset,
	};
	err = user_handler_set_hook(handler, hook, semaphore);
	probe->count += !err;
	return err;
}

static int add_return_handlers(struct probe_builder *builder, const char *exits)
{
	struct site *site = builder->site;
	struct hit_site *hit = &site->attachment.hit;
	struct span list = span_of(exits ?: "");
	struct spec_exit exit;
	int err = 0;

	if (builder->has_jumps || site->program->entry_words || site->place.semaphore)
		err = add_handler(builder, hit, USER_ENTRY, site->place.offset,
				  site->place.semaphore);
	/* With no list of exits, any call may leave at once. */
	if (!err && !exits)
		err = add_handler(builder, hit, USER_JUMP, site->place.offset,
				  site->place.semaphore);
	while (!err && spec_next_exit(&list, &exit))
		err = add_handler(builder, hit, exit.is_jump ? USER_JUMP : USER_RETURN, exit.offset,
				  0);
	return err;
}

static int add_handlers(struct probe_builder *builder, const char *exits)
{
	struct site *site = builder->site;
	int err = 0;

	if (site->attachment.hit.is_return)
		return add_return_handlers(builder, exits);
	if (site->entry)
		err = add_handler(builder, &site->entry->hit, USER_HIT,
				  (u64)site->place.offset - (long)site->program->entry_back, 0);
	return err   ?:
		       add_handler(builder, &site->attachment.hit, USER_HIT, site->place.offset,
				   site->place.semaphore);
}

static int explain_error(int err, struct refusal *why)
{
	if (err == -ENOMEM)
		return out_of_memory(why);
	if (err == -ERANGE)
		return refusef(why, ERR_BAD_POINT, NULL,
			       "its function's entry or exit is not an instruction of the file");
	return refusef(why, ERR_KERNEL_REFUSED, NULL, "uprobe: %pe", ERR_PTR(err));
}

int user_site_create(struct change *change, struct site *site, const char *exits,
		     struct refusal *why)
{
	struct probe_builder builder = { change, site, .has_jumps = !exits };
	struct span list = span_of(exits ?: "");
	/* Besides those at exits: an entry's, and the site's own or a jump's. */
	unsigned int count = 2;
	struct spec_exit exit;
	int err;

	while (spec_next_exit(&list, &exit)) {
		builder.has_jumps |= exit.is_jump;
		count++;
	}
	site->user_probe = kzalloc(struct_size(site->user_probe, handlers, count), GFP_KERNEL);
	err = site->user_probe ? add_handlers(&builder, exits) : -ENOMEM;
	return err ? explain_error(err, why) : 0;
}

int user_site_attach(struct site *site, struct refusal *why)
{
	int err = user_probe_attach(site->user_probe, &hook_updates);

	return err ? explain_error(err, why) : 0;
}

void user_site_free(struct site *site)
{
	unsigned int i;

	for (i = 0; i < site->user_probe->count; i++)
		user_hook_put(site->user_probe->handlers[i].hook);
	kfree(site->user_probe);
}

bool event_is_outdated(const struct event *event)
{
	const struct site *site;

	list_for_each_entry(site, &event->sites, link)
		if (site->user_probe && !user_probe_is_intact(site->user_probe))
			return true;
	return false;
}

int user_file_acquire_hooks(struct user_file *file, struct refusal *why)
{
	struct user_hook *hook;
	unsigned long offset;
	void *request;

	xa_for_each(&file->hooks, offset, request) {
		if (!xa_is_value(request))
			continue;
		if (fatal_signal_pending(current))
			return refuse(why, ERR_INTERRUPTED, NULL);
		hook = user_hook_acquire(file->file, file->inode, offset, xa_to_value(request));
		if (IS_ERR(hook))
			return explain_error(PTR_ERR(hook), why);
		/* Replacing an entry allocates nothing. */
		xa_store(&file->hooks, offset, hook, GFP_KERNEL);
		cond_resched();
	}
	return 0;
}

void user_file_release_hooks(struct user_file *file, struct list_head *updates)
{
	unsigned long offset;
	void *hook;

	xa_for_each(&file->hooks, offset, hook)
		if (!xa_is_value(hook))
			user_hook_release(hook, updates);
	xa_destroy(&file->hooks);
}
