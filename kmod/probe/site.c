// SPDX-License-Identifier: GPL-2.0
/* A site's life: placed, attached and idle, firing, stopped, waiting for its module. */
#include <linux/mm.h>

#include "../compat/kprobes.h"
#include "../hit/budget.h"
#include "../hit/memo.h"
#include "../hit/stack.h"
#include "private.h"

#define REASON_MOST 256
/* With its label, its texts, and the kernel's probe. */
#define SITE_CHARGE (sizeof(struct site) + SZ_1K)
/* How many calls may be in progress under a return probe that has no MAXACTIVE. */
#define CALLS_DEFAULT 2000
#define CALLS_MIN 32
/* A write of many return probes divides this share of the budget equally among them. */
#define CALLS_BUDGET_SHARE 4

static unsigned int site_count, memo_user_count;
static bool has_detached_user_site;

struct site *site_create(struct change *change, struct event *event, struct refusal *why)
{
	struct site *site;

	if (site_count == MOST_SITES) {
		refusef(why, ERR_TOO_MANY, NULL, "%d sites", MOST_SITES);
		return NULL;
	}
	site = kzalloc(sizeof(*site), GFP_KERNEL);
	if (!site || !budget_charge(SITE_CHARGE)) {
		kfree(site);
		out_of_memory(why);
		return NULL;
	}
	site->charged = SITE_CHARGE;
	site->event = event;
	site->attachment.hit.first = &step_idle;
	list_add_tail(&site->link, &event->sites);
	list_add_tail(&site->added, &change->sites);
	site_count++;
	return site;
}

/* It is charged for as long as it exists, so that a resume or a module's load needs no budget. */
int site_charge(struct site *site, unsigned int return_count, struct refusal *why)
{
	const struct program *program = site->program;
	size_t call_size = attach_get_call_size(program->entry_words);
	/* Its links and its line in the listing grow with it. */
	u64 size = 2ULL * program->size;

	if (site->attachment.hit.is_return && !site->place.file) {
		u64 share = (u64)budget_get_status().limit_kb * SZ_1K / CALLS_BUDGET_SHARE;

		share = div64_u64(share, (u64)max(return_count, 1U) * call_size);
		site->maxactive = site->maxactive ?: clamp_t(u64, share, CALLS_MIN, CALLS_DEFAULT);
		size += (u64)site->maxactive * call_size;
	}
	if (program->entry_back) {
		site->entry = kzalloc(sizeof(*site->entry), GFP_KERNEL);
		if (!site->entry)
			return out_of_memory(why);
	}
	if (!budget_charge(size))
		return out_of_memory(why);
	site->charged += size;
	return 0;
}

static bool is_attached(const struct site *site)
{
	return site->user_probe ? site->user_probe->is_attached : !!site->attachment.tap;
}

static char *place_in_trace(const struct site *site)
{
	const struct place *place = &site->place;
	char *text, *c;

	if (place->file) {
		text = kasprintf(GFP_KERNEL, "%s:0x%lx", place->file->name, place->offset);
		for (c = text; c && *c; c++)
			if (!isascii(*c) || !isprint(*c))
				*c = '?';
		return text;
	}
	if (site->attachment.hit.is_return)
		return kstrdup(place->symbol, GFP_KERNEL);
	return kasprintf(GFP_KERNEL, "%s+0x%lx/0x%lx%s%s%s", place->symbol, place->offset,
			 place->size, place->module ? " [" : "",
			 place->module ? place->module->name : "", place->module ? "]" : "");
}

static bool renew_label(struct site *site)
{
	char *place = place_in_trace(site);
	struct label *label = site->label;

	if (place && (!label || strcmp(label->raw->text, place)))
		label = label_create(site->event->schema, place, site->source ?: "");
	kfree(place);
	if (!place || !label)
		return false;
	if (label != site->label) {
		label_retire(site->label, site->has_run);
		site->label = label;
		site->has_run = false;
	}
	return true;
}

static bool wants_callers(const struct program *program)
{
	unsigned int i;

	for (i = 0; i < program->code_count; i++)
		if (program->code[i].op == DO_KERNEL_STACK || program->code[i].op == DO_CALLER)
			return true;
	return false;
}

int site_use_memo(struct site *site)
{
	if (memo_prepare())
		return -ENOMEM;
	memo_user_count += !site->uses_memo;
	site->uses_memo = true;
	return 0;
}

/* New ids each time, so that nothing is taken for this call's that an earlier one left. */
static int prepare_memo(struct site *site)
{
	const struct program *program = site->program;
	struct hit_site *hit = &site->attachment.hit;
	const struct user_probe *user = site->user_probe;
	bool has_jumps = user && hit->is_return && user->count && user->handlers[0].has_jumps;
	bool keeps = has_jumps || (program->entry_words && (hit->is_user || !hit->is_return));
	bool tracks = !UNWINDER_SEES_PAST_KRETPROBES && IS_ENABLED(CONFIG_KRETPROBES) &&
		      !hit->is_user && wants_callers(program);

	if ((keeps || tracks) && site_use_memo(site))
		return -ENOMEM;
	hit->memo_id = keeps ? memo_new_ids(program->entry_words + USER_CALL_WORDS) : 0;
	if (tracks && !stack_knowledge.returns_memo_id)
		/* Pairs with the hits' reading of it: the memo is there before they use it. */
		smp_store_release(&stack_knowledge.returns_memo_id, memo_new_ids(1));
	return 0;
}

static void fill_hit_site(struct site *site)
{
	struct hit_site *hit = &site->attachment.hit;
	struct program *program = site->program;
	struct event *event = site->event;
	unsigned int i;

	for (i = 0; i < program->feed_count; i++)
		program->feeds[i].parts = event->tables[i];
	hit->counters = event->hit.counters;
	hit->rings = event->owner->buffer->set.rings;
	hit->chunk.words = program->record.size / RAW_WORD;
	hit->chunk.kind = site->label->raw->id;
	hit->record = program->record;
	hit->feed_count = program->feed_count;
	hit->feeds = program->feeds;
	hit->event = &event->hit;
	hit->address = site->place.address + site->place.offset;
	hit->literals = program->literals;
	hit->kept = program->kept;
	hit->kept_count = program->kept_count;
	hit->entry_words = program->entry_words;
	hit->keeps_time = program->keeps_time;
	hit->reads_memory = program->reads_memory;
}

static int attach_at(struct attachment *attachment, const struct place *place, u64 registers,
		     unsigned int maxactive, struct refusal *why)
{
	struct attach_place where = {
		.address = place->address + place->offset,
		.symbol_end = place->address + place->size,
		.registers = registers,
		.maxactive = maxactive,
	};
	int err = place_check(place, &where.ftrace_site, why);

	if (place->offset)
		where.ftrace_site = 0;
	return err ?: attach(attachment, &where, why);
}

static int attach_entry(struct site *site, struct refusal *why)
{
	unsigned long back = site->program->entry_back;
	struct place place = site->place;
	int err = 0;

	place.offset -= back;
	/* From a function's cold part, the entry is under another symbol. */
	if (place.offset) {
		place = (struct place){};
		err = place_at_address(&place, site->attachment.hit.address - back, why) ?:
			      place_find(&place, why);
		place_release(&place);
		place.symbol = site->place.symbol;
	}
	if (!err && place.offset)
		err = refusef(why, ERR_NOT_AT_ENTRY, NULL, "none is %ld bytes back", back);
	return err ?: attach_at(site->entry, &place, site->program->entry_registers, 0, why);
}

static int attach_site(struct site *site, struct refusal *why)
{
	const struct program *program = site->program;
	bool is_return = site->attachment.hit.is_return;
	int err;

	if (!renew_label(site) || prepare_memo(site))
		return out_of_memory(why);
	if (site->event->hit.trace == &shared_buffer->set && label_keep(site->label))
		return refusef(why, ERR_TOO_MANY, NULL,
			       "the sites that the flight recorder's region can name");
	fill_hit_site(site);
	if (site->entry) {
		site->entry->hit = site->attachment.hit;
		site->entry->hit.address -= program->entry_back;
		site->entry->hit.at_entry = true;
	}
	if (IS_ENABLED(CONFIG_UPROBES) && site->user_probe)
		return user_site_attach(site, why);
	err = site->entry ? attach_entry(site, why) : 0;
	return err   ?:
		       attach_at(&site->attachment, &site->place,
				 is_return ? program->entry_registers : program->registers,
				 site->maxactive, why);
}

int site_start(struct site *site, struct refusal *why)
{
	struct place *place = &site->place;
	int err = place->file ? 0 : place_find(place, why);

	kfree(site->reason);
	site->reason = NULL;
	site->event->past_skips += site->state == SITE_SKIPPED;
	site->state = err || place->file || place->address ? SITE_PLACED : SITE_WAITING;
	if (err || site->state == SITE_WAITING)
		return err;
	if (!place->file && site->attachment.hit.is_return && !place_is_entry(place))
		return refuse(why, ERR_RETURN_NOT_ENTRY, NULL);
	err = link_symbols(site, why);
	if (err || READ_ONCE(site->event->hit.stopped))
		return err;
	return attach_site(site, why);
}

void site_skip(struct site *site, const struct refusal *why)
{
	char buffer[REASON_MOST];
	struct text reason = text_in(buffer, sizeof(buffer));

	site_stop(site);
	refusal_words(&reason, why);
	kfree(site->reason);
	site->reason = kstrdup(buffer, GFP_KERNEL);
	site->state = SITE_SKIPPED;
	event_announce_loss(site->event);
}

/* The registry's lock protects it, and a module's loader has little stack to spare. */
static struct refusal late_refusal;

void site_restart(struct site *site, struct list_head *restarted)
{
	if (!site->program)
		return;
	list_add_tail(&site->added, restarted);
	if (!is_attached(site) && site_start(site, &late_refusal))
		site_skip(site, &late_refusal);
}

int sites_flush(void)
{
	if (has_detached_user_site)
		hit_synchronize();
	has_detached_user_site = false;
	return attach_flush();
}

void sites_release_unused(void)
{
	if (memo_user_count)
		return;
	WRITE_ONCE(stack_knowledge.returns_memo_id, 0);
	memo_release();
}

/* No write is there to fail, so the kernel's log says it. One line stands for them all. */
static void log_skipped(struct list_head *restarted)
{
	const struct site *site, *first = NULL;
	unsigned int count = 0;
	char place[128];
	struct text text = text_in(place, sizeof(place));

	list_for_each_entry(site, restarted, added)
		if (site->state == SITE_SKIPPED && !count++)
			first = site;
	if (!first)
		return;
	site_print_place(&text, first);
	pr_warn("skipped %u site%s, %s%s/%s at %s: %s\n", count, count > 1 ? "s" : "",
		count > 1 ? "the first of " : "of ", first->event->group, first->event->name, place,
		first->reason ?: "out of memory");
}

void sites_settle(struct list_head *restarted)
{
	int err = sites_flush();
	struct site *site;

	if (err)
		refusef(&late_refusal, ERR_KERNEL_REFUSED, NULL, "ftrace: %pe", ERR_PTR(err));
	list_for_each_entry(site, restarted, added) {
		if (err && site->attachment.tap)
			site_skip(site, &late_refusal);
		site_go(site);
	}
	log_skipped(restarted);
	sites_flush();
	kernel_forget_data();
}

static void start_from(struct attachment *attachment, const struct step *first)
{
	/* Pairs with a hit's reading of it: the site is whole before it fires. */
	smp_store_release(&attachment->hit.first, first);
}

void site_go(struct site *site)
{
	struct hit_event *event = &site->event->hit;
	struct program *program = site->program;

	if (!is_attached(site) || READ_ONCE(event->stopped))
		return;
	event->followed = follower_processes(site->event->owner->follower);
	WRITE_ONCE(program->accept->kind, accepting_step(program, event));
	WRITE_ONCE(program->reject->kind,
		   rcu_access_pointer(event->stamps) ? STEP_REJECT_STAMPED : STEP_REJECT);
	site->has_run |= event->trace || event->log;
	site->is_live = true;
	if (site->entry)
		start_from(site->entry, &step_keep_entry);
	start_from(&site->attachment, event->followed ? program->follow : program->first);
}

static void stop(struct attachment *attachment)
{
	start_from(attachment, &step_idle);
	detach(attachment);
}

void site_stop(struct site *site)
{
	site->is_live = false;
	stop(&site->attachment);
	if (site->entry)
		stop(site->entry);
	if (IS_ENABLED(CONFIG_UPROBES) && site->user_probe && site->user_probe->is_attached) {
		user_probe_detach(site->user_probe, &hook_updates);
		has_detached_user_site = true;
	}
}

void site_wait(struct site *site)
{
	site_stop(site);
	site->event->past_skips += site->state == SITE_SKIPPED;
	site->place.module = NULL;
	site->place.address = 0;
	site->state = SITE_WAITING;
}

void site_print_place(struct text *out, const struct site *site)
{
	const struct place *place = &site->place;
	const char *quote = place->file && strchr(place->file->name, ' ') ? "\"" : "";

	if (site->shown_place) {
		text_string(out, site->shown_place);
	} else if (place->file) {
		text_string(out, quote);
		text_printable(out, span_of(place->file->name));
		text_printf(out, "%s:0x%lx", quote, place->offset);
	} else {
		if (!place->address)
			text_printf(out, "%s:", place->module_name);
		text_printf(out, "%s+0x%lx", place->symbol, place->offset);
	}
}

const char *site_get_mechanism(const struct site *site)
{
	if (!site->user_probe)
		return attach_mechanism(&site->attachment);
	return site->attachment.hit.is_return ? "uretprobe" : "uprobe";
}

const char *site_get_warning(const struct site *site)
{
	if (!IS_ENABLED(CONFIG_UPROBES) || !site->user_probe)
		return attach_trouble(&site->attachment);
	if (user_file_is_replaced(site->place.file) || !user_probe_is_intact(site->user_probe))
		return "the file was replaced: write the spec again";
	return user_probe_get_warning(site->user_probe);
}

void site_free(struct site *site)
{
	unlink_events(site);
	if (IS_ENABLED(CONFIG_UPROBES) && site->user_probe)
		user_site_free(site);
	budget_uncharge(site->charged);
	memo_user_count -= site->uses_memo;
	label_retire(site->label, site->has_run);
	place_release(&site->place);
	list_del(&site->link);
	kvfree(site->program);
	kfree(site->links);
	kfree(site->entry);
	kfree(site->shown_place);
	kfree(site->source);
	kfree(site->note);
	kfree(site->reason);
	kfree(site);
	site_count--;
}
