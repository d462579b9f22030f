// SPDX-License-Identifier: GPL-2.0
/* The build ids of running code and of programs. */
#include <linux/elf.h>
#include <linux/kasan.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "../compat/module.h"
#include "symbols.h"

#define NOTE_BUILD_ID 3
#define MOST_SEGMENTS 256

struct gnu_note {
	struct elf_note header;
	char name[4];
	u8 id[];
};

/*
 * A module's notes are somewhere in its constants, where firmware may have
 * notes too. So look at every word, and prefer the id that is wanted.
 */
static void scan(const void *start, size_t size, const struct build_id *wanted,
		 struct build_id *found)
{
	size_t at;

	for (at = 0; at + sizeof(struct gnu_note) < size; at += 4) {
		const struct gnu_note *note = start + at;

		if (note->header.n_type != NOTE_BUILD_ID ||
		    note->header.n_namesz != sizeof(note->name) ||
		    memcmp(note->name, "GNU", sizeof(note->name)) ||
		    note->header.n_descsz >
			    min_t(size_t, SPEC_MAX_BUILD_ID, size - at - sizeof(*note)))
			continue;
		found->len = note->header.n_descsz;
		memcpy(found->bytes, note->id, found->len);
		if (!wanted || build_ids_equal(found, wanted))
			return;
	}
}

static struct build_id kernel_id;

const struct build_id *kernel_build_id(void)
{
	return &kernel_id;
}

int __init kernel_build_id_init(void)
{
	void *notes = kmalloc(SZ_4K, GFP_KERNEL);
	ssize_t size = notes ? sysfs_read_kernel_notes(notes, SZ_4K) : -ENOMEM;

	if (size > 0)
		scan(notes, size, NULL, &kernel_id);
	kfree(notes);
	/* A kernel with no notes has no id. */
	return size < 0 ? size : 0;
}

void module_build_id(const struct module *module, const struct build_id *wanted,
		     struct build_id *found)
{
	struct memory_range constants = module_rodata(module);

	found->len = 0;
	/* KASAN would take the padding between constants for an overrun. */
	kasan_disable_current();
	scan((void *)constants.start, constants.size, wanted, found);
	kasan_enable_current();
}

static bool read_at(struct file *file, loff_t offset, void *to, size_t size)
{
	return offset >= 0 && kernel_read(file, to, size, &offset) == size;
}

int file_build_id(struct file *file, struct build_id *found)
{
	struct elf_phdr segment;
	struct elfhdr header;
	unsigned int i;
	void *notes;

	found->len = 0;
	if (!read_at(file, 0, &header, sizeof(header)) || memcmp(header.e_ident, ELFMAG, SELFMAG) ||
	    header.e_ident[EI_CLASS] != ELF_CLASS)
		return -ENOEXEC;
	notes = kzalloc(SZ_4K, GFP_KERNEL);
	if (!notes)
		return -ENOMEM;
	for (i = 0; i < min_t(unsigned int, header.e_phnum, MOST_SEGMENTS) && !found->len; i++) {
		size_t size;

		if (!read_at(file, header.e_phoff + i * sizeof(segment), &segment, sizeof(segment)))
			break;
		size = min_t(u64, segment.p_filesz, SZ_4K);
		if (segment.p_type == PT_NOTE && read_at(file, segment.p_offset, notes, size))
			scan(notes, size, NULL, found);
	}
	kfree(notes);
	return 0;
}
