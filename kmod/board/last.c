// SPDX-License-Identifier: GPL-2.0
/* The previous boot's bank as a snapshot, with that boot's addresses named as they were. */
#include "recorder.h"

struct stored_module {
	struct list_head link;
	u64 stored[];
};

/* One CPU's next record, and how many before it cannot be shown. */
struct source {
	struct ring_reader reader;
	const struct raw_record *record;
	u64 lost;
};

static DEFINE_XARRAY(schemas);
static DEFINE_XARRAY(sites);
static LIST_HEAD(modules);
static struct snapshot last;
static char heading[320];
static bool same_kernel;
static u64 old_text_start;

const struct snapshot *recorder_last(void)
{
	return last.records ? &last : NULL;
}

static size_t name_in_module(char *text, const struct module_note *note, enum module_part part,
			     u64 address)
{
	static const char *const parts[MODULE_PARTS] = { "text", "rodata", "data", "init" };

	return module_notes_name(text, note, part, address) ?:
		       scnprintf(text, KSYM_SYMBOL_LEN, "<%s>+%#llx [%s]", parts[part],
				 address - note->starts[part], note->name);
}

static size_t name_address(char *text, u64 address, u64 time)
{
	u64 offset = address - old_text_start;
	struct stored_module *module;
	struct symbol symbol;

	list_for_each_entry(module, &modules, link) {
		const struct module_note *note = (const void *)module->stored;
		enum module_part part = module_note_part(note, address, time);

		if (part != MODULE_PARTS)
			return name_in_module(text, note, part, address);
	}
	if (!same_kernel || offset > ULONG_MAX - kernel_text_start() ||
	    !symbol_at(kernel_text_start() + offset, &symbol) || symbol.module.len)
		return 0;
	return strscpy(text, symbol.text, sizeof(symbol.text));
}

/* Returns a zeroed head with a copy of the chunk behind it. */
static void *__init copy_behind(size_t head, const struct raw_chunk *chunk)
{
	void *copy = kvzalloc(head + raw_size(chunk), GFP_KERNEL);

	if (copy)
		memcpy(copy + head, chunk, raw_size(chunk));
	return copy;
}

static int __init insert(struct xarray *set, u32 id, void *entry)
{
	int err = xa_insert(set, id, entry, GFP_KERNEL);

	if (err)
		kvfree(entry);
	return err == -EBUSY ? 0 : err;
}

static int __init read_schema(const struct raw_chunk *chunk)
{
	struct schema *schema = copy_behind(sizeof(*schema), chunk);

	if (!schema)
		return -ENOMEM;
	schema->raw = (void *)(schema + 1);
	return insert(&schemas, schema->raw->id, schema);
}

static int __init read_site(const struct raw_chunk *chunk)
{
	struct schema *schema = xa_load(&schemas, ((const struct raw_site *)chunk)->schema);
	struct label *label;

	if (!schema)
		return 0;
	label = copy_behind(sizeof(*label), chunk);
	if (!label)
		return -ENOMEM;
	label->raw = (void *)(label + 1);
	label->schema = schema;
	return insert(&sites, label->raw->id, label);
}

static int __init read_module(const struct raw_chunk *chunk)
{
	struct stored_module *module = copy_behind(sizeof(*module), chunk);

	if (!module)
		return -ENOMEM;
	list_add(&module->link, &modules);
	return 0;
}

static int __init read_notes(const struct bank_view *view, u32 kind,
			     int (*read)(const struct raw_chunk *chunk))
{
	const struct raw_chunk *chunk;
	size_t at = 0;
	int err = 0;

	while (!err && (chunk = bank_next_note(view, kind, &at)))
		err = read(chunk);
	return err;
}

static void __init advance(struct source *source)
{
	u32 missing;

	while ((source->record = ring_reader_next(&source->reader, &missing))) {
		const struct label *label = xa_load(&sites, source->record->chunk.kind);

		source->lost += missing;
		if (label && raw_record_is_valid(source->record, label->schema->raw))
			return;
		source->lost++;
	}
}

static void __init append(const struct raw_chunk *chunk, unsigned int cpu)
{
	struct raw_chunk *copy = memcpy(last.records + last.size, chunk, raw_size(chunk));

	copy->cpu = cpu;
	last.size += raw_size(chunk);
}

static void __init append_lost(struct source *source, unsigned int cpu)
{
	struct raw_lost lost = { { sizeof(lost) / RAW_WORD, 0, RAW_LOST }, source->lost };

	if (source->lost)
		append(&lost.chunk, cpu);
	source->lost = 0;
}

static void __init merge(struct source *sources, unsigned int cpus)
{
	for (;;) {
		struct source *first = NULL, *source;

		for (source = sources; source < sources + cpus; source++) {
			if (!source->record)
				append_lost(source, source - sources);
			else if (!first || source->record->time < first->record->time)
				first = source;
		}
		if (!first)
			return;
		append_lost(first, first - sources);
		append(&first->record->chunk, first - sources);
		advance(first);
		cond_resched();
	}
}

static int __init read_records(const struct bank_view *view)
{
	unsigned int cpu, cpus = view->bank->cpus;
	struct source *sources = kvcalloc(cpus, sizeof(*sources), GFP_KERNEL);
	size_t room = RAW_WORD;

	if (!sources)
		return -ENOMEM;
	for (cpu = 0; cpu < cpus; cpu++) {
		struct source *source = &sources[cpu], counter;

		ring_reader_init(&source->reader, view, cpu);
		advance(source);
		for (counter = *source; counter.record; advance(&counter)) {
			room += raw_size(&counter.record->chunk);
			room += counter.lost ? sizeof(struct raw_lost) : 0;
			counter.lost = 0;
		}
		room += sizeof(struct raw_lost);
		cond_resched();
	}
	last.records = kvmalloc(room, GFP_KERNEL | __GFP_NOWARN);
	if (last.records)
		merge(sources, cpus);
	kvfree(sources);
	return last.records ? 0 : -ENOMEM;
}

static void __init write_heading(const struct bank_view *view)
{
	struct text out = text_in(heading, sizeof(heading));
	const struct bank *bank = view->bank;

	text_printf(&out, "# boot %s, Linux %s, _stext 0x%llx\n",
		    *bank->boot_id ? bank->boot_id : "-", bank->release, bank->text_start);
	if (!same_kernel)
		text_string(&out, "# not this kernel's build, so its addresses have no names\n");
	if (view->size < bank_size(bank))
		text_string(&out, "# the region was larger then, and records are missing\n");
}

int __init last_init(const struct bank_view *previous)
{
	struct stored_id running = stored_id_of(kernel_build_id());

	same_kernel = same_build(&running, &previous->bank->kernel);
	old_text_start = previous->bank->text_start;
	write_heading(previous);
	last = (struct snapshot){ .labels = &sites, .name = name_address, .heading = heading };
	return read_notes(previous, RAW_SCHEMA, read_schema)	      ?:
		       read_notes(previous, RAW_SITE, read_site)      ?:
		       read_notes(previous, NOTE_MODULE, read_module) ?:
									read_records(previous);
}

static void free_all(struct xarray *set)
{
	unsigned long id;
	void *entry;

	xa_for_each(set, id, entry)
		kvfree(entry);
	xa_destroy(set);
}

void last_exit(void)
{
	struct stored_module *module, *next;

	list_for_each_entry_safe(module, next, &modules, link)
		kvfree(module);
	free_all(&sites);
	free_all(&schemas);
	kvfree(last.records);
	last.records = NULL;
}
