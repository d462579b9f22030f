// SPDX-License-Identifier: GPL-2.0
#include "import/sdt.h"

#include "import/program.h"

#define NOTE_OWNER "stapsdt"
#define NOTE_TYPE 3

static void add_marker(struct target *target, struct bytes note, struct marker_list *out)
{
	struct cursor c = cursor_in(note, target->big_endian);
	const struct segment *segment;
	struct marker marker;
	GElf_Shdr base;
	u64 linked_base;

	marker.address = cursor_number(&c, target->arch->word);
	linked_base = cursor_number(&c, target->arch->word);
	marker.semaphore = cursor_number(&c, target->arch->word);
	marker.provider = cursor_string(&c);
	marker.name = cursor_string(&c);
	if (c.failed)
		return;
	marker.arguments = cursor_string(&c);
	/* Prelinking moves a file without changing its notes. */
	if (linked_base && elf_file_section(program_of(target)->code, ".stapsdt.base", &base)) {
		marker.address += base.sh_addr - linked_base;
		marker.semaphore += marker.semaphore ? base.sh_addr - linked_base : 0;
	}
	/* The linker leaves the notes of code that it discards. */
	segment = target_segment(target, marker.address);
	if (marker.address > 1 && segment && segment->is_code)
		vector_add(out, marker);
}

static int compare_names(const struct marker *a, const struct marker *b)
{
	return strcmp(a->provider, b->provider) ?: strcmp(a->name, b->name);
}

static int compare_markers(const void *left, const void *right)
{
	const struct marker *a = left, *b = right;

	return compare_names(a, b) ?: COMPARE(a->address, b->address);
}

bool markers_are_same(const struct marker *a, const struct marker *b)
{
	return !compare_names(a, b);
}

void sdt_markers(struct target *target, struct marker_list *out)
{
	Elf_Data *notes =
		elf_getdata(elf_file_section(program_of(target)->code, ".note.stapsdt", NULL),
			    NULL);
	size_t next = 0, owner, body;
	GElf_Nhdr header;

	while (notes && (next = gelf_getnote(notes, next, &header, &owner, &body)))
		if (header.n_type == NOTE_TYPE && header.n_namesz == sizeof(NOTE_OWNER) &&
		    !memcmp((u8 *)notes->d_buf + owner, NOTE_OWNER, sizeof(NOTE_OWNER)))
			add_marker(target,
				   (struct bytes){ (u8 *)notes->d_buf + body, header.n_descsz },
				   out);
	array_sort(out->items, out->count, compare_markers);
}
