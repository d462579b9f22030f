// SPDX-License-Identifier: GPL-2.0
/*
 * Schemas and sites in the flight recorder, under the registry's lock. A site
 * that is gone keeps its note until the room is wanted. Then those that no
 * record needs go first, and only after them the oldest of the others.
 */
#include "recorder.h"

struct kept {
	struct note note;
	u32 id;
	struct kept *schema; /* of a site */
	unsigned int sites; /* of a schema */
	struct list_head retired;
	bool has_records;
};

static DEFINE_XARRAY(schemas);
static DEFINE_XARRAY(sites);
static LIST_HEAD(retired);
static bool retired_since_sweep;
static struct bank_view bank;

static struct kept *kept_create(struct xarray *set, u32 id)
{
	struct kept *kept = kzalloc(sizeof(*kept), GFP_KERNEL);

	if (!kept || xa_insert(set, id, kept, GFP_KERNEL)) {
		kfree(kept);
		return NULL;
	}
	kept->id = id;
	INIT_LIST_HEAD(&kept->retired);
	return kept;
}

static void kept_free(struct xarray *set, struct kept *kept)
{
	note_free(&kept->note);
	list_del(&kept->retired);
	xa_erase(set, kept->id);
	kfree(kept);
}

static void drop_site(struct kept *site)
{
	struct kept *schema = site->schema;

	kept_free(&sites, site);
	if (schema && !--schema->sites)
		kept_free(&schemas, schema);
}

static void retire(struct kept *site)
{
	list_add_tail(&site->retired, &retired);
	retired_since_sweep = true;
}

/* Hits go on meanwhile, but those can only overwrite a retired site's records. */
static int mark_sites_with_records(void)
{
	const struct raw_record *record;
	struct ring_reader reader;
	struct bank_view copy;
	struct kept *site;
	unsigned int cpu;
	u32 missing;

	if (bank_copy(&copy, &bank))
		return -ENOMEM;
	list_for_each_entry(site, &retired, retired)
		site->has_records = false;
	for (cpu = 0; cpu < bank.bank->cpus; cpu++) {
		ring_reader_init(&reader, &copy, cpu);
		while ((record = ring_reader_next(&reader, &missing))) {
			site = xa_load(&sites, record->chunk.kind);
			if (site)
				site->has_records = true;
			cond_resched();
		}
	}
	kvfree(copy.memory);
	return 0;
}

static int make_room(void)
{
	struct kept *site, *next;

	if (list_empty(&retired))
		return -E2BIG;
	if (!retired_since_sweep) {
		drop_site(list_first_entry(&retired, struct kept, retired));
		return 0;
	}
	if (mark_sites_with_records())
		return -ENOMEM;
	list_for_each_entry_safe(site, next, &retired, retired)
		if (!site->has_records)
			drop_site(site);
	retired_since_sweep = false;
	return 0;
}

static int store(struct kept *kept, const struct raw_chunk *chunk)
{
	int err = 0;

	while (!err && !note_add(&kept->note, chunk))
		err = make_room();
	return err;
}

static int keep(const struct label *label)
{
	const struct raw_schema *raw = label->schema->raw;
	struct kept *site = kept_create(&sites, label->raw->id);
	int err = -ENOMEM;

	if (!site)
		return err;
	site->schema = xa_load(&schemas, raw->id) ?: kept_create(&schemas, raw->id);
	if (site->schema)
		err = site->schema->sites++ ? 0 : store(site->schema, &raw->chunk);
	err = err ?: store(site, &label->raw->chunk);
	if (err)
		drop_site(site);
	return err;
}

static void release(const struct label *label, bool ever_recorded)
{
	struct kept *site = xa_load(&sites, label->raw->id);

	if (ever_recorded)
		retire(site);
	else
		drop_site(site);
}

static struct label_keeper keeper = { keep, release };

static int __init adopt(const struct bank_view *earlier, const struct raw_chunk *chunk)
{
	const struct raw_schema *schema = (const void *)chunk;
	const struct raw_site *site = (const void *)chunk;
	bool is_site = chunk->kind == RAW_SITE;
	u32 id = is_site ? site->id : schema->id;
	u32 *last_id = is_site ? &keeper.last_label_id : &keeper.last_schema_id;
	struct kept *kept = kept_create(is_site ? &sites : &schemas, id);

	if (!kept)
		return -ENOMEM;
	note_adopt(&kept->note, (const char *)chunk - earlier->memory, chunk);
	*last_id = max(*last_id, id);
	if (!is_site)
		return 0;
	kept->schema = xa_load(&schemas, site->schema);
	if (kept->schema)
		kept->schema->sites++;
	retire(kept);
	return 0;
}

/* A record whose note has given way must not pass for a new site's. */
static void __init reserve_ids_of_records(const struct bank_view *earlier)
{
	const struct raw_record *record;
	struct ring_reader reader;
	unsigned int cpu;
	u32 missing;

	for (cpu = 0; cpu < earlier->bank->cpus; cpu++) {
		ring_reader_init(&reader, earlier, cpu);
		while ((record = ring_reader_next(&reader, &missing)))
			keeper.last_label_id = max(keeper.last_label_id, record->chunk.kind);
		cond_resched();
	}
}

int __init label_notes_init(const struct bank_view *view, const struct bank_view *earlier)
{
	const struct raw_chunk *chunk;
	int err = 0;
	size_t at;

	bank = *view;
	for (at = 0; !err && (chunk = bank_next_note(earlier, RAW_SCHEMA, &at));)
		err = adopt(earlier, chunk);
	for (at = 0; !err && (chunk = bank_next_note(earlier, RAW_SITE, &at));)
		err = adopt(earlier, chunk);
	reserve_ids_of_records(earlier);
	labels_set_keeper(&keeper);
	return err;
}

/* The notes stay in the bank. */
static void forget(struct xarray *set)
{
	unsigned long id;
	struct kept *kept;

	xa_for_each(set, id, kept)
		kfree(kept);
	xa_destroy(set);
}

void label_notes_exit(void)
{
	labels_set_keeper(NULL);
	forget(&sites);
	forget(&schemas);
}
