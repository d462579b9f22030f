// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "reader.h"

#define MOST_IMAGE (64 << 20)

struct notes {
	const struct raw_chunk **all;
	size_t count;
};

struct printer {
	struct symbolizer symbolizer;
	const struct bank *bank;
	struct notes schemas, sites, modules;
	u64 time;
	char name[128];
};

static struct notes read_notes(const struct bank_view *view, u32 kind)
{
	struct notes notes = { calloc(view->size / NOTE_ALIGN + 1, sizeof(*notes.all)), 0 };
	size_t at = 0;

	while ((notes.all[notes.count] = bank_next_note(view, kind, &at)))
		notes.count++;
	return notes;
}

/* A schema and a site have their id in the same place. */
static const void *find(const struct notes *notes, u32 id)
{
	for (size_t i = 0; i < notes->count; i++)
		if (((const struct raw_site *)notes->all[i])->id == id)
			return notes->all[i];
	return NULL;
}

static struct span name_address(struct symbolizer *symbolizer, u64 address)
{
	struct printer *p = (void *)symbolizer;
	struct text name = text_in(p->name, sizeof(p->name));

	for (size_t i = 0; i < p->modules.count && !name.len; i++) {
		const struct module_note *note = (const void *)p->modules.all[i];
		enum module_part part = module_note_part(note, address, p->time);

		if (part != MODULE_PARTS)
			text_printf(&name, "%s:%d+%#llx", note->name, part,
				    address - note->starts[part]);
	}
	if (!name.len && address - p->bank->text_start < MOST_IMAGE)
		text_printf(&name, "_stext+%#llx", address - p->bank->text_start);
	return span_of(p->name);
}

static void print_record(FILE *out, struct printer *p, const struct raw_record *record)
{
	const struct raw_site *site = find(&p->sites, record->chunk.kind);
	const struct raw_schema *schema = site ? find(&p->schemas, site->schema) : NULL;
	char buf[4096];
	struct text line = text_in(buf, sizeof(buf));

	p->time = record->time;
	if (schema && raw_record_is_valid(record, schema))
		record_print(&line, record, site, schema, &p->symbolizer);
	else
		text_string(&line, "unnamed\n");
	fputs(buf, out);
}

static void print_ring(FILE *out, struct printer *p, const struct bank_view *view, unsigned int cpu)
{
	const struct raw_record *record;
	struct ring_reader reader;
	u32 missing;

	ring_reader_init(&reader, view, cpu);
	if (reader.newest_end)
		fprintf(out, "cpu %u\n", cpu);
	while ((record = ring_reader_next(&reader, &missing))) {
		if (missing)
			fprintf(out, "lost %u\n", missing);
		print_record(out, p, record);
	}
}

int print_region(FILE *out, const char *region, size_t size)
{
	struct directory directory;
	struct printer p = { { name_address }, &directory.newest };
	struct bank_view view = { p.bank };
	int err = size < BANKS_START ? -ENOENT : directory_read(region, &directory);

	if (err || !p.bank->cpus)
		return err;
	view.size = bank_size_within(p.bank, size);
	view.memory = region + (view.size ? p.bank->offset : 0);
	fprintf(out, "boot %s, Linux %s\n", p.bank->boot_id, p.bank->release);
	p.schemas = read_notes(&view, RAW_SCHEMA);
	p.sites = read_notes(&view, RAW_SITE);
	p.modules = read_notes(&view, NOTE_MODULE);
	for (unsigned int cpu = 0; cpu < p.bank->cpus; cpu++)
		print_ring(out, &p, &view, cpu);
	free(p.schemas.all);
	free(p.sites.all);
	free(p.modules.all);
	return 0;
}
