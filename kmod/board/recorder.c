// SPDX-License-Identifier: GPL-2.0
/* Hands the region over from boot to boot, and from one load of the module to the next. */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/utsname.h>
#include <linux/uuid.h>

#include "recorder.h"

#define NOTES_MOST SZ_4M

static struct region region;
static struct directory directory;
static struct mirror __percpu *mirrors;

/* One copy after the other, so that a reset between any two stores leaves one whole. */
static void write_directory(void)
{
	size_t at;

	directory.chunk = (struct raw_chunk){ sizeof(directory) / RAW_WORD, 0, NOTE_DIRECTORY };
	memcpy(directory.magic, REGION_MAGIC, sizeof(directory.magic));
	directory.version = REGION_VERSION;
	for (at = 0; at < BANKS_START; at += DIRECTORY_ROOM) {
		seal_copy(region.memory + at, &directory.chunk, 0, 0);
		/* Drains the write buffers. */
		wmb();
	}
}

static struct bank_view view_of(const struct bank *bank)
{
	size_t size = bank_size_within(bank, region.size);

	return (struct bank_view){ bank, region.memory + (size ? bank->offset : 0), size };
}

static void __init describe_this_boot(struct bank *bank)
{
	struct file *file = filp_open("/proc/sys/kernel/random/boot_id", O_RDONLY, 0);
	struct text release = text_in(bank->release, sizeof(bank->release));
	loff_t at = 0;

	if (!IS_ERR(file)) {
		kernel_read(file, bank->boot_id, UUID_STRING_LEN, &at);
		fput(file);
	}
	if (!uuid_is_valid(bank->boot_id))
		memset(bank->boot_id, 0, sizeof(bank->boot_id));
	text_printable(&release, span_of(init_utsname()->release));
	bank->text_start = kernel_text_start();
	bank->kernel = stored_id_of(kernel_build_id());
	/* A board with no entropy may draw the same number at each boot. */
	bank->seed = get_random_u64() + directory.newest.seed + 1;
}

/* The id alone would not do on such a board. */
static bool __init is_reloaded(const struct bank *now)
{
	return directory.closed && *now->boot_id &&
	       !strcmp(now->boot_id, directory.newest.boot_id) &&
	       now->text_start == directory.newest.text_start;
}

static void __init divide_bank(struct bank *bank, size_t size)
{
	bank->cpus = nr_cpu_ids;
	bank->notes_size = round_down(min_t(size_t, size / 3, NOTES_MOST), SZ_4K);
	bank->ring_size = round_down((size - bank->notes_size) / bank->cpus, NOTE_ALIGN);
}

/* Half of the region, or less where a previous bank of another size leaves less. */
static void __init place_bank(struct bank *bank, const struct bank *previous)
{
	size_t taken = bank_size_within(previous, region.size);
	size_t below = (taken ? previous->offset : region.size) - BANKS_START;
	size_t above = taken ? region.size - previous->offset - taken : 0;
	size_t size = min_t(size_t, max(below, above), (region.size - BANKS_START) / 2);

	size = round_down(size, NOTE_ALIGN);
	bank->offset = below >= above ? BANKS_START : region.size - size;
	divide_bank(bank, size);
}

static bool __init is_usable(const struct bank *bank)
{
	return bank->cpus == nr_cpu_ids && bank->ring_size >= BANK_RECORD_MOST &&
	       bank->notes_size >= SZ_4K && bank_size_within(bank, region.size) == bank_size(bank);
}

static int __init read_previous(void)
{
	struct bank_view previous = view_of(&directory.previous), copy;
	int err;

	if (!directory.previous.cpus)
		return 0;
	err = bank_copy(&copy, &previous) ?: last_init(&copy);
	kvfree(copy.memory);
	return err;
}

static void __init start_bank(struct bank *bank)
{
	place_bank(bank, &directory.previous);
	if (!is_usable(bank)) {
		/* It has been read, so only a second load will miss it. */
		directory.previous = (struct bank){};
		place_bank(bank, &directory.previous);
	}
	directory.newest = *bank;
	memset(region.memory + bank->offset, 0, bank_size(bank));
	/* Nothing in it is older than its directory. */
	wmb();
}

/* Each goes on from where an earlier load of the module stopped. */
static void __init start_mirrors(const struct bank_view *earlier)
{
	const struct bank *bank = &directory.newest;
	void *rings = region.memory + bank->offset + bank->notes_size;
	struct ring_reader reader;
	u32 missing;
	int cpu;

	BUILD_BUG_ON(RECORD_MOST + RAW_WORD > BANK_RECORD_MOST);
	for_each_possible_cpu(cpu) {
		void *ring = rings + (size_t)cpu * bank->ring_size;

		ring_reader_init(&reader, earlier, cpu);
		while (ring_reader_next(&reader, &missing))
			cond_resched();
		*per_cpu_ptr(mirrors, cpu) = (struct mirror){
			.next = ring + reader.newest_end,
			.start = ring,
			.end = ring + bank->ring_size,
			.seed = ring_seed(bank, cpu),
			.number = reader.number,
		};
	}
}

static int __init start_recording(bool reloaded)
{
	struct bank_view bank = view_of(&directory.newest), earlier = { &directory.newest };
	int err = reloaded ? bank_copy(&earlier, &bank) : 0;

	mirrors = alloc_percpu(struct mirror);
	if (!mirrors)
		err = -ENOMEM;
	err = err ?: notes_init(bank.bank, region.memory + bank.bank->offset);
	err = err ?: label_notes_init(&bank, &earlier);
	err = err ?: module_notes_init(&earlier);
	if (!err) {
		start_mirrors(&earlier);
		shared_buffer->set.mirror = mirrors;
		ring_set_notice(&shared_buffer->set);
	}
	kvfree(earlier.memory);
	return err;
}

static int __init take_over(void)
{
	int err = directory_read(region.memory, &directory);
	struct bank now = {};
	bool reloaded;

	if (err)
		pr_info("the flight recorder's memory holds %s\n",
			err == -EPROTO ? "another version's records" : "no records");
	describe_this_boot(&now);
	reloaded = is_reloaded(&now);
	if (!reloaded)
		directory.previous = directory.newest;
	err = read_previous();
	if (err)
		return err;
	reloaded = reloaded && is_usable(&directory.newest);
	if (!reloaded)
		start_bank(&now);
	directory.closed = false;
	write_directory();
	err = start_recording(reloaded);
	if (err)
		recorder_exit();
	return err;
}

int __init recorder_init(void)
{
	struct bank half = {}, none = {};
	int err = region_map(&region);

	if (!region.memory)
		return err;
	place_bank(&half, &none);
	if (is_usable(&half))
		err = take_over();
	else
		err = region_refuse(&region, "%u CPUs need %u KB", nr_cpu_ids,
				    nr_cpu_ids * 3 * (BANK_RECORD_MOST / SZ_1K) + 4);
	if (region.memory && !mirrors) {
		last_exit();
		region_unmap(&region);
	}
	return err;
}

void recorder_exit(void)
{
	if (!region.memory)
		return;
	shared_buffer->set.mirror = NULL;
	module_notes_exit();
	label_notes_exit();
	notes_exit();
	last_exit();
	free_percpu(mirrors);
	directory.closed = true;
	write_directory();
	region_unmap(&region);
}
