// SPDX-License-Identifier: GPL-2.0
/*
 * Which module was where, and when, so that the next boot can name addresses.
 * With no room for a module's note, its addresses stay numbers.
 */
#include <linux/ktime.h>

#include "../compat/module.h"
#include "../probe/probe.h"
#include "recorder.h"

struct mapped_module {
	struct list_head link;
	struct module *module; /* NULL once it has gone */
	struct note note;
	u64 stored[]; /* its struct module_note */
};

/* Those that have gone are in the order of their going. */
static LIST_HEAD(present);
static LIST_HEAD(gone);
static DEFINE_MUTEX(modules_lock);

static struct module_note *note_of(struct mapped_module *mapped)
{
	return (void *)mapped->stored;
}

static struct mapped_module *find(const struct module *module)
{
	struct mapped_module *mapped;

	list_for_each_entry(mapped, &present, link)
		if (mapped->module == module)
			return mapped;
	return NULL;
}

static void describe(struct module_note *note, const struct module *module, u64 since)
{
	const struct memory_range parts[MODULE_PARTS] = {
		[PART_TEXT] = module_text(module),
		[PART_RODATA] = module_rodata(module),
		[PART_DATA] = module_data(module),
		[PART_INIT] = module_init_text(module),
	};
	struct build_id id;
	unsigned int i;

	note->since = since;
	note->until = U64_MAX;
	note->init_until = READ_ONCE(module->state) == MODULE_STATE_COMING ? U64_MAX : 0;
	for (i = 0; i < MODULE_PARTS; i++) {
		note->starts[i] = parts[i].start;
		note->sizes[i] = parts[i].size;
	}
	module_build_id(module, NULL, &id);
	note->id = stored_id_of(&id);
	memcpy(note->name, module->name, strlen(module->name));
}

static void add(struct module *module, u64 since)
{
	size_t size = raw_padded(sizeof(struct module_note) + strlen(module->name) + 1);
	struct mapped_module *mapped, *oldest;

	lockdep_assert_held(&modules_lock);
	mapped = find(module) ? NULL : kzalloc(sizeof(*mapped) + size, GFP_KERNEL);
	if (!mapped)
		return;
	mapped->module = module;
	note_of(mapped)->chunk = (struct raw_chunk){ size / RAW_WORD, 0, NOTE_MODULE };
	describe(note_of(mapped), module, since);
	list_add_tail(&mapped->link, &present);
	while (!note_add(&mapped->note, &note_of(mapped)->chunk) && !list_empty(&gone)) {
		oldest = list_first_entry(&gone, struct mapped_module, link);
		note_free(&oldest->note);
		list_del(&oldest->link);
		kfree(oldest);
	}
}

/* Its init text is about to be freed, or all of it. */
static void end(struct mapped_module *mapped, bool all)
{
	struct module_note *note = note_of(mapped);
	u64 now = ktime_get_mono_fast_ns();

	note->init_until = min(note->init_until, now);
	if (all)
		note->until = now;
	note_rewrite(&mapped->note, &note->chunk);
	if (!all)
		return;
	mapped->module = NULL;
	list_move_tail(&mapped->link, &gone);
	if (!mapped->note.size) {
		list_del(&mapped->link);
		kfree(mapped);
	}
}

static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	struct mapped_module *mapped;

	mutex_lock(&modules_lock);
	if (state != MODULE_STATE_GOING)
		add(module, ktime_get_mono_fast_ns());
	mapped = find(module);
	if (mapped && state != MODULE_STATE_COMING)
		end(mapped, state == MODULE_STATE_GOING);
	mutex_unlock(&modules_lock);
	return NOTIFY_OK;
}

/* The last to hear: whatever modules_each() still lists, its going will reach us. */
static struct notifier_block notifier = { .notifier_call = on_module, .priority = INT_MIN };

/* A module that is present cannot go while the lock is held. */
size_t module_notes_name(char *text, const struct module_note *old, enum module_part part,
			 u64 address)
{
	struct mapped_module *mapped;
	struct symbol symbol;
	size_t len = 0;

	mutex_lock(&modules_lock);
	list_for_each_entry(mapped, &present, link) {
		const struct module_note *note = note_of(mapped);
		u64 moved = address - old->starts[part] + note->starts[part];

		if (!strcmp(note->name, old->name) && same_build(&note->id, &old->id) &&
		    part != PART_INIT && module_note_part(note, moved, U64_MAX) == part &&
		    symbol_at(moved, &symbol) && span_is(symbol.module, note->name))
			len = strscpy(text, symbol.text, sizeof(symbol.text));
	}
	mutex_unlock(&modules_lock);
	return len;
}

static void __init add_listed(struct module *module, u64 since)
{
	mutex_lock(&modules_lock);
	/* Those of an earlier load cover the time before now. */
	add(module, ktime_get_mono_fast_ns());
	mutex_unlock(&modules_lock);
}

int __init module_notes_init(const struct bank_view *earlier)
{
	const struct raw_chunk *chunk;
	size_t at = 0;

	while ((chunk = bank_next_note(earlier, NOTE_MODULE, &at))) {
		struct mapped_module *mapped = kzalloc(sizeof(*mapped), GFP_KERNEL);

		if (!mapped)
			return -ENOMEM;
		note_adopt(&mapped->note, (const char *)chunk - earlier->memory, chunk);
		list_add_tail(&mapped->link, &gone);
	}
	register_module_notifier(&notifier);
	mutex_lock(&registry_lock);
	modules_each(add_listed);
	registry_unlock();
	return 0;
}

void module_notes_exit(void)
{
	struct mapped_module *mapped, *next;

	unregister_module_notifier(&notifier);
	/* From here on nobody would note their going. */
	list_for_each_entry_safe(mapped, next, &present, link)
		end(mapped, true);
	list_for_each_entry_safe(mapped, next, &gone, link)
		kfree(mapped);
}
