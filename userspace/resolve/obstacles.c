// SPDX-License-Identifier: GPL-2.0
/* Sites that cannot take a probe where they are, or would be hit too often there. */
#include "resolve/place.h"

/* Finding a symbol can take a scan of them all, and there is only one kernel. */
static struct range lasting_text(struct target *kernel)
{
	static const struct target *known;
	static struct range range;
	const struct symbol *start, *end;

	if (known == kernel)
		return range;
	known = kernel;
	start = target_text_start(kernel);
	end = symbols_named(&kernel->symbols, "_etext", NULL);
	range = (struct range){ start ? start->address : 0, end ? end->address : ADDRESS_MAX };
	return range;
}

static const char *reason_to_skip(struct target *target, const struct site *site)
{
	struct range text;

	if (target->kind == TARGET_MODULE)
		return site->symbol ? NULL : "no symbol of the module holds it";
	text = lasting_text(target);
	if (site->address < text.start || site->address >= text.end)
		return "it is boot code, which the kernel has freed";
	return NULL;
}

static bool has_obstacle(struct target *target, u64 address)
{
	target_obstacles(target, (struct range){ address, address + 1 });
	return target->obstacles.count;
}

static bool is_prefixed_call(struct target *target, u64 address)
{
	return has_obstacle(target, address) &&
	       target->obstacles.items->kind == OBSTACLE_PREFIXED_CALL;
}

/*
 * A jump label changes nothing but the pc. If nothing else leads to the two
 * places that it goes to, a probe on each sees just what one on it would.
 */
static bool split_at_label(struct target *target, struct site_list *sites, size_t index, u64 taken)
{
	struct site site = sites->items[index];
	struct scope *function = function_branches(site.unit, site.outer);
	const struct branch *label = function_branch_from(site.unit, function, site.address + 1);

	if (!label || label->target != taken || label->next == taken ||
	    function_jumps_to(site.unit, function, label->next) ||
	    function_jumps_to(site.unit, function, taken) != 1 ||
	    function_falls_into(site.unit, function, taken) || has_obstacle(target, label->next) ||
	    has_obstacle(target, taken))
		return false;
	site_add_note(&site, "moved past a jump label");
	site.address = label->next;
	sites->items[index] = site;
	site.address = taken;
	site.symbol = symbols_code_at(&target->symbols, taken);
	vector_add(sites, site);
	return true;
}

static bool step_back(struct site *site)
{
	array_for_each(lead_in, site->outer->lead_ins, site->outer->lead_in_count) {
		if (lead_in->next != site->address || site->early)
			continue;
		site->early = lead_in;
		site->address -= lead_in->size;
		site_add_note(site, "moved back one instruction");
		return true;
	}
	return false;
}

static void avoid_obstacle(struct target *target, struct site_list *sites, size_t index)
{
	struct obstacle obstacle = *target->obstacles.items;
	struct site *site = &sites->items[index];

	if (obstacle.kind == OBSTACLE_JUMP_LABEL &&
	    split_at_label(target, sites, index, obstacle.target))
		return;
	if (!function_jumps_to(site->unit, site->outer, site->address))
		step_back(site);
}

/* Whether a statement of the line comes after the site's, at the same address. */
static bool is_followed_here(const struct site *site, const struct row *line)
{
	struct range here = { site->address, site->address + 1 };
	struct row_span all = rows_in(site->unit, &here);

	array_for_each(row, all.rows, all.count)
		if (row->view > site->at.view &&
		    (!line || (row->line == line->line && row->file == line->file)) &&
		    (row->line != site->line ||
		     strcmp(unit_path(site->unit, row->file), site->path) != 0))
			return true;
	return false;
}

/* The branch is that of a loop inside the call, or to the test of one after the statement. */
static bool closes_later_loop(const struct site *site, const struct branch *branch)
{
	size_t after = unit_row_from(site->unit, branch->next);

	if (site->is_call)
		return branch->next > site->address && site->scope &&
		       scope_contains(site->scope, branch->next - 1);
	return after && site->unit->rows[after - 1].address != site->address &&
	       (branch->next > site->address || site->unit->rows[after - 1].line < site->line) &&
	       is_followed_here(site, &site->unit->rows[after - 1]);
}

/* Code of a call that was moved out of line jumps back too, but from another range. */
static bool is_tight_loop(const struct site *site, const struct branch *branch)
{
	if (site->is_call && site->scope && branch->next > site->address)
		array_for_each(range, site->scope->ranges, site->scope->range_count)
			if (range->start <= site->address && branch->next <= range->end)
				return true;
	return false;
}

/* A call of fewer bytes than this has no loop, so its function need not be decoded. */
#define SMALLEST_LOOP 8

static bool may_precede_loop(const struct site *site)
{
	u64 size = 0;

	if (!site->is_call)
		return is_followed_here(site, NULL);
	if (site->scope)
		array_for_each(range, site->scope->ranges, site->scope->range_count)
			size += range->end - range->start;
	return size >= SMALLEST_LOOP;
}

/* What has no instructions before a loop shares the address that each round jumps to. */
static void leave_loop(struct site *site)
{
	const struct scope *function = site->outer;
	bool has_tight_loop = false, has_other_way_in = false;

	if (!may_precede_loop(site) || !function_jumps_to(site->unit, site->outer, site->address))
		return;
	array_for_each(branch, function->branches, function->branch_count) {
		if (branch->target != site->address)
			continue;
		has_other_way_in |= !closes_later_loop(site, branch);
		has_tight_loop |= is_tight_loop(site, branch);
	}
	if (has_other_way_in && !has_tight_loop)
		return;
	if (has_other_way_in || !step_back(site))
		site_add_note(site, "the test of a loop at the same address hits this too");
}

/* The values are still those of the statement's mark, less the registers that have changed. */
static bool pass_guard(struct target *target, struct site *site)
{
	struct lead_in *between;
	struct hoist hoist;

	if (!site->unit->info->ops->hoist_at(site->unit, site->outer, site->at, &hoist))
		return false;
	if (!hoist.guarded) {
		site_add_note(site,
			      "the compiler moved it ahead of a test: it may be hit and not run");
		return false;
	}
	between = arena_new(&site_texts, struct lead_in, 1);
	between->writes = hoist.writes;
	site->early = between;
	site->address = hoist.guarded;
	site->symbol = symbols_code_at(&target->symbols, hoist.guarded);
	site->is_entry = false;
	site_add_note(site, "moved past the test that guards it");
	return true;
}

void sites_avoid_obstacles(struct target *target, struct site_list *sites, bool may_move)
{
	for (size_t i = 0, count = sites->count; i < count; i++) {
		struct site *site = &sites->items[i];

		if (target->kind != TARGET_PROGRAM && !site->skipped)
			site->skipped = reason_to_skip(target, site);
		if (!may_move || site->skipped || !site->outer ||
		    (site->is_call && site->scope == site->outer))
			continue;
		if (!pass_guard(target, site) && !site->is_entry)
			leave_loop(site);
		if (!site->is_entry && has_obstacle(target, site->address))
			avoid_obstacle(target, sites, i);
	}
	vector_for_each(site, sites)
		if (!site->skipped && is_prefixed_call(target, site->address))
			site->skipped =
				"a kprobe on a call with a prefix would return into the call";
}
