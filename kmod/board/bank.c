// SPDX-License-Identifier: GPL-2.0
/* Finds what is whole in memory that a crash, the firmware or a power cut has had. */
#include "bank.h"

/* The chunk there, if it and its seal fit in size bytes. */
static const struct raw_chunk *chunk_at(const char *area, size_t size, size_t at)
{
	const struct raw_chunk *chunk = (const void *)(area + at);

	if (size - at < sizeof(*chunk) || !chunk->words || sealed_size(chunk) > size - at)
		return NULL;
	return chunk;
}

static bool id_is_valid(const struct stored_id *id)
{
	return id->len <= sizeof(id->bytes);
}

static bool bank_is_valid(const struct bank *bank)
{
	if (!bank->cpus)
		return true;
	return bank->cpus <= BANK_MOST_CPUS && bank->offset >= BANKS_START &&
	       !((bank->offset | bank->notes_size | bank->ring_size) % NOTE_ALIGN) &&
	       id_is_valid(&bank->kernel) &&
	       string_is_plain(bank->boot_id, sizeof(bank->boot_id)) &&
	       string_is_plain(bank->release, sizeof(bank->release));
}

int directory_read(const void *region, struct directory *directory)
{
	size_t at;

	for (at = 0; at < BANKS_START; at += DIRECTORY_ROOM) {
		const struct directory *copy = (const void *)chunk_at(region, at + DIRECTORY_ROOM,
								      at);

		if (!copy || copy->chunk.kind != NOTE_DIRECTORY || !seal_holds(&copy->chunk, 0) ||
		    memcmp(copy->magic, REGION_MAGIC, sizeof(copy->magic)))
			continue;
		if (copy->version != REGION_VERSION)
			return -EPROTO;
		if (raw_size(&copy->chunk) == sizeof(*copy) && bank_is_valid(&copy->newest) &&
		    bank_is_valid(&copy->previous)) {
			*directory = *copy;
			return 0;
		}
	}
	return -ENOENT;
}

size_t bank_size_within(const struct bank *bank, size_t region_size)
{
	if (!bank->cpus || bank->offset >= region_size)
		return 0;
	if (bank_size(bank) > region_size - bank->offset)
		return region_size - bank->offset;
	return (size_t)bank_size(bank);
}

static bool note_is_valid(const struct raw_chunk *chunk)
{
	const struct module_note *module = (const void *)chunk;

	if (chunk->kind == NOTE_MODULE)
		return raw_size(chunk) > sizeof(*module) && id_is_valid(&module->id) &&
		       string_is_plain(module->name, raw_size(chunk) - sizeof(*module));
	return raw_chunk_is_valid(chunk);
}

const struct raw_chunk *bank_next_note(const struct bank_view *view, u32 kind, size_t *at)
{
	size_t size = view->bank->notes_size < view->size ? view->bank->notes_size : view->size;

	for (; *at < size; *at += NOTE_ALIGN) {
		const struct raw_chunk *chunk = chunk_at(view->memory, size, *at);

		if (chunk && chunk->kind == kind && seal_holds(chunk, view->bank->seed) &&
		    note_is_valid(chunk)) {
			*at += (sealed_size(chunk) + NOTE_ALIGN - 1) / NOTE_ALIGN * NOTE_ALIGN;
			return chunk;
		}
	}
	return NULL;
}

/* The next record before reader->end. After damage, any word may be the start of one. */
static const struct raw_chunk *scan(struct ring_reader *reader)
{
	for (; reader->at < reader->end; reader->at += RAW_WORD) {
		const struct raw_chunk *chunk = chunk_at(reader->ring, reader->end, reader->at);

		if (chunk && chunk->kind >= RAW_FIRST_SITE && !chunk->cpu &&
		    raw_size(chunk) <= BANK_RECORD_MOST && raw_chunk_is_valid(chunk) &&
		    seal_holds(chunk, reader->seed)) {
			reader->at += sealed_size(chunk);
			return chunk;
		}
	}
	return NULL;
}

static bool is_before(u32 number, u32 other)
{
	return (s32)(number - other) < 0;
}

void ring_reader_init(struct ring_reader *reader, const struct bank_view *view, unsigned int cpu)
{
	const struct bank *bank = view->bank;
	u64 start = bank->notes_size + (u64)cpu * bank->ring_size;
	const struct raw_chunk *chunk;
	u32 newest = 0;

	memset(reader, 0, sizeof(*reader));
	if (start >= view->size)
		return;
	reader->ring = view->memory + start;
	reader->seed = ring_seed(bank, cpu);
	reader->size = view->size - start < bank->ring_size ? view->size - start : bank->ring_size;
	reader->end = reader->size;
	while ((chunk = scan(reader))) {
		if (!reader->newest_end || is_before(newest, seal_number(chunk))) {
			newest = seal_number(chunk);
			reader->newest_end = reader->at;
		}
	}
	reader->at = reader->newest_end;
}

const struct raw_record *ring_reader_next(struct ring_reader *reader, u32 *missing)
{
	const struct raw_chunk *chunk;

	do {
		chunk = scan(reader);
		if (!chunk && !reader->wrapped) {
			reader->wrapped = true;
			reader->at = 0;
			reader->end = reader->newest_end;
			chunk = scan(reader);
		}
		/* Where a write never reached the memory, an earlier lap shows through. */
	} while (chunk && reader->started && is_before(seal_number(chunk), reader->number));
	if (!chunk)
		return NULL;
	*missing = reader->started ? seal_number(chunk) - reader->number : 0;
	reader->number = seal_number(chunk) + 1;
	reader->started = true;
	return (const void *)chunk;
}

enum module_part module_note_part(const struct module_note *note, u64 address, u64 time)
{
	enum module_part part;

	for (part = PART_TEXT; part < MODULE_PARTS; part++)
		if (address - note->starts[part] < note->sizes[part] && time >= note->since &&
		    time <= (part == PART_INIT ? note->init_until : note->until))
			break;
	return part;
}
