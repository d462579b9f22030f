// SPDX-License-Identifier: GPL-2.0
/* What a program names: symbols, which come and go with their modules, and other events. */
#include "../hit/memo.h"
#include "private.h"

/* An event's stamp, and the links that want it. It lasts as long as the event. */
struct timing {
	struct stamp stamp;
	struct list_head link, users;
	struct event *event;
};

static struct stamp *next_stamp(struct stamp __rcu *const *link)
{
	return rcu_dereference_protected(*link, lockdep_is_held(&registry_lock));
}

static void start_stamping(struct timing *timing)
{
	struct hit_event *hit = &timing->event->hit;

	timing->stamp.memo_id = memo_new_ids(1);
	RCU_INIT_POINTER(timing->stamp.next, next_stamp(&hit->stamps));
	rcu_assign_pointer(hit->stamps, &timing->stamp);
	event_refresh(timing->event);
}

static void stop_stamping(struct timing *timing)
{
	struct stamp __rcu **link = &timing->event->hit.stamps;

	while (next_stamp(link) != &timing->stamp)
		link = &next_stamp(link)->next;
	rcu_assign_pointer(*link, next_stamp(&timing->stamp.next));
	event_refresh(timing->event);
}

static struct timing *timing_of(struct event *event, int key, bool even_if_filtered)
{
	struct timing *timing;

	list_for_each_entry(timing, &event->timings, link)
		if (timing->stamp.key == key && timing->stamp.even_if_filtered == even_if_filtered)
			return timing;
	timing = kzalloc(sizeof(*timing), GFP_KERNEL);
	if (!timing)
		return NULL;
	timing->stamp.key = key;
	timing->stamp.even_if_filtered = even_if_filtered;
	timing->event = event;
	INIT_LIST_HEAD(&timing->users);
	list_add(&timing->link, &event->timings);
	return timing;
}

/* Which of the event's values is the number of that name; -1 if none. */
static int value_named(const struct event *event, struct span name)
{
	const struct raw_field *field = event->layout ? schema_field(&event->layout->record, name) :
							NULL;

	return field && !field_has_bytes(field) ? field->slot : -1;
}

struct candidates {
	struct event *event;
	unsigned int count;
};

static void add_candidate(struct event *event, void *arg)
{
	struct candidates *candidates = arg;

	candidates->event = event;
	candidates->count++;
}

static struct event *timed_event(struct event *user, const struct reference *reference,
				 struct refusal *why)
{
	struct span group = reference->scope.len ? reference->scope : span_of("*");
	struct candidates found = {};

	events_matching(user->owner, group, reference->name, add_candidate, &found, why);
	if (found.count > 1) {
		found.event = event_find(user->owner, span_of(user->group), reference->name);
		refusef(why, ERR_EXPECTED, NULL, "GROUP/%s, since several groups have it",
			reference->name.p);
	}
	why->at = reference->at;
	return found.event;
}

static int link_event(struct link *link, const struct reference *reference, struct refusal *why)
{
	struct event *user = link->site->event, *event = timed_event(user, reference, why);
	int key = reference->key;

	if (!event)
		return refusal_errno(why);
	if (!key)
		key = value_named(event, reference->key_name);
	if (!reference->key && key < 0) {
		refusef(why, ERR_NO_VARIABLE, reference->at, "%s has no number named %s",
			event->name, reference->key_name.p);
		return refusal_advise(
			why, "give both events an ARG of one name, or use $tid, $pid or $cpu");
	}
	/* A condition on the event's own last hit would else never start its clock. */
	if (!site_use_memo(link->site))
		link->timing = timing_of(event, key, event == user && reference->in_condition);
	if (!link->timing)
		return out_of_memory(why);
	if (list_empty(&link->timing->users))
		start_stamping(link->timing);
	list_add(&link->user, &link->timing->users);
	return 0;
}

int link_events(struct site *site, struct refusal *why)
{
	struct program *program = site->program;
	struct instruction *insn;
	unsigned int i;
	int err = 0;

	for (i = 0; i < program->reference_count && !err; i++)
		if (program->references[i].is_event)
			err = link_event(&site->links[i], &program->references[i], why);
	for (insn = program->code; insn < program->code + program->code_count && !err; insn++)
		if (insn->op == DO_SINCE)
			insn->imm = site->links[insn->size].timing->stamp.memo_id;
	return err;
}

void unlink_events(struct site *site)
{
	unsigned int i;

	for (i = 0; site->links && i < site->program->reference_count; i++) {
		struct link *link = &site->links[i];

		if (!link->timing)
			continue;
		list_del(&link->user);
		if (list_empty(&link->timing->users))
			stop_stamping(link->timing);
	}
}

struct event *event_timed_by(const struct event *event)
{
	const struct timing *timing;
	const struct link *link;

	list_for_each_entry(timing, &event->timings, link)
		list_for_each_entry(link, &timing->users, user)
			if (!event_is_doomed(link->site->event))
				return link->site->event;
	return NULL;
}

void event_free_timings(struct event *event)
{
	struct timing *timing, *next;

	list_for_each_entry_safe(timing, next, &event->timings, link)
		kfree(timing);
}

/* With no module named: in the site's own, then in the kernel, then in any. */
static int search(const struct site *site, const struct reference *reference,
		  struct symbol_matches *matches)
{
	int err;

	if (site->place.module)
		modules_find_symbol(site->place.module, reference->name, reference->nth, matches);
	if (matches->count)
		return 0;
	kernel_find_function(reference->name, matches);
	err = matches->count ? 0 : kernel_find_data(reference->name, matches);
	if (!matches->count)
		modules_find_symbol(NULL, reference->name, reference->nth, matches);
	if (!matches->count)
		kernel_find_alias(reference->name, matches);
	return err;
}

static int refuse_symbol(const struct reference *reference, unsigned int count, struct refusal *why)
{
	refusef(why, count ? ERR_AMBIGUOUS_SYMBOL : ERR_NO_SYMBOL, reference->at, "%s",
		reference->name.p);
	if (why && count)
		return refusal_advise(why, "name the variable, or write @MOD:SYM#N+0");
	if (why && !IS_ENABLED(CONFIG_KALLSYMS_ALL))
		return refusal_advise(
			why, "this kernel names no data: resolve the variable with probectl");
	return -ENOENT;
}

static int find_symbol(struct link *link, const struct reference *reference, struct refusal *why)
{
	struct symbol_matches matches = {};
	unsigned long section;
	struct module *module;
	int err = 0;

	if (link->is_settled)
		return 0;
	link->address = 0;
	if (link->module_name[0]) {
		module = modules_find(span_of(link->module_name));
		if (!module)
			return 0;
		modules_find_symbol(module, reference->name, reference->nth, &matches);
		section = matches.count ? 0 : module_section(module, reference->section);
		if (section)
			symbol_matches_add(&matches, section + reference->in_section, module);
	} else if (search(link->site, reference, &matches)) {
		return out_of_memory(why);
	}
	if (matches.count != 1)
		return refuse_symbol(reference, matches.count, why);
	if (matches.module)
		strscpy(link->module_name, matches.module->name, sizeof(link->module_name));
	if (reference->scope.len || !matches.module)
		err = check_build(&link->build, matches.module, why);
	link->address = err ? 0 : matches.addresses[0];
	link->is_settled = !err && !matches.module;
	return err;
}

bool links_to(const struct site *site, const struct module *module)
{
	unsigned int i;

	for (i = 0; i < site->program->reference_count; i++)
		if (!strcmp(site->links[i].module_name, module->name))
			return true;
	return false;
}

int link_symbols(struct site *site, struct refusal *why)
{
	struct program *program = site->program;
	struct instruction *insn;
	unsigned int i;
	int err;

	if (!program->reference_count)
		return 0;
	for (i = 0; i < program->reference_count; i++) {
		if (program->references[i].is_event)
			continue;
		err = find_symbol(&site->links[i], &program->references[i], why);
		if (err && why)
			return err;
	}
	for (insn = program->code; insn < program->code + program->code_count; insn++)
		if (insn->op == DO_SYMBOL)
			WRITE_ONCE(insn->address, site->links[insn->size].address);
	return 0;
}
