// SPDX-License-Identifier: GPL-2.0
/*
 * The canonical frame address, from call frame information. libdw finds the
 * entries. Its interpreter would bring in its code for every architecture, a
 * sixth of a static probectl, so the few rules for the address are run here.
 */
#include "import/frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* Sorting the entries costs about as much as this many scans of them. */
#define SCANS 64
#define MOST_SAVED 16

struct frame_section {
	Elf_Data data;
	u64 address;
	bool is_eh; /* .eh_frame, rather than .debug_frame */
};

struct frame_entry {
	u64 start, end;
	Dwarf_Off offset;
	struct frame_section *section;
};

struct frames {
	struct elf_file *file; /* either one, for their byte order and word */
	struct frame_section sections[2];
	VECTOR(struct frame_entry) entries;
	unsigned int scans;
};

/* An entry for one function, with the part that it shares with others. */
struct description {
	struct elf_file *file;
	struct frame_section *section;
	Dwarf_CIE common;
	Dwarf_Off common_offset;
	u8 encoding;
	struct range range;
	struct cursor code;
};

struct rules {
	u64 start, address; /* where the last rule began, and the next begins */
	struct frame_rule now, saved[MOST_SAVED];
	unsigned int saved_count;
};

static int read_entry(struct description *d, Dwarf_Off offset, Dwarf_Off *next,
		      Dwarf_CFI_Entry *out)
{
	return dwarf_next_cfi(d->file->header.e_ident, &d->section->data, d->section->is_eh, offset,
			      next, out);
}

static u64 read_pointer(const struct description *d, struct cursor *c, u8 encoding)
{
	u64 place = d->section->address + (c->at - (const u8 *)d->section->data.d_buf), value;
	unsigned int format = encoding & 7, size = format ? 1 << (format - 1) : d->file->arch->word;

	if (format == DW_EH_PE_uleb128)
		value = cursor_leb(c, encoding & DW_EH_PE_signed);
	else if (encoding & DW_EH_PE_signed)
		value = sign_extend(cursor_number(c, size), size * 8);
	else
		value = cursor_number(c, size);
	return (encoding & 0x70) == DW_EH_PE_pcrel ? place + value : value;
}

static bool read_common(struct description *d, Dwarf_Off offset)
{
	Dwarf_CFI_Entry entry;
	struct cursor c;
	Dwarf_Off next;

	if (d->common.augmentation && d->common_offset == offset)
		return true;
	if (read_entry(d, offset, &next, &entry) || !dwarf_cfi_cie_p(&entry))
		return false;
	d->common = entry.cie;
	d->common_offset = offset;
	d->encoding = DW_EH_PE_absptr;
	c = cursor_in((struct bytes){ entry.cie.augmentation_data,
				      entry.cie.augmentation_data_size },
		      d->file->big_endian);
	for (const char *letter = entry.cie.augmentation; *letter; letter++) {
		if (*letter == 'R')
			d->encoding = cursor_u8(&c);
		else if (*letter == 'L')
			cursor_u8(&c);
		else if (*letter == 'P')
			read_pointer(d, &c, cursor_u8(&c) & 0xf);
	}
	return true;
}

static bool describe(struct description *d, const Dwarf_CFI_Entry *entry)
{
	if (dwarf_cfi_cie_p(entry) || !read_common(d, entry->fde.CIE_pointer))
		return false;
	d->code = cursor_in((struct bytes){ entry->fde.start, entry->fde.end - entry->fde.start },
			    d->file->big_endian);
	d->range.start = read_pointer(d, &d->code, d->encoding);
	d->range.end = d->range.start + read_pointer(d, &d->code, d->encoding & 0xf);
	if (*d->common.augmentation == 'z')
		cursor_bytes(&d->code, cursor_uleb(&d->code));
	return !d->code.failed;
}

static void list_entries(struct frames *frames, struct elf_file *file, bool is_eh)
{
	struct frame_section *section = &frames->sections[is_eh];
	struct description d = { file, section };
	Dwarf_Off offset = 0, next = 0;
	Dwarf_CFI_Entry entry;
	GElf_Shdr header;
	struct bytes bytes =
		elf_file_section_bytes(file,
				       elf_file_section(file, is_eh ? ".eh_frame" : ".debug_frame",
							&header));

	if (!bytes.size)
		return;
	*section = (struct frame_section){ { (void *)bytes.data, .d_size = bytes.size },
					   header.sh_addr,
					   is_eh };
	for (; !read_entry(&d, offset, &next, &entry) && next > offset; offset = next)
		if (describe(&d, &entry) && d.range.start > 1)
			vector_add(&frames->entries,
				   (struct frame_entry){ d.range.start, d.range.end, offset,
							 section });
}

static int compare_entries(const void *a, const void *b)
{
	return COMPARE(((const struct frame_entry *)a)->start,
		       ((const struct frame_entry *)b)->start);
}

static const struct frame_entry *entry_at(struct frames *frames, u64 address)
{
	size_t after;

	if (frames->scans < SCANS) {
		if (++frames->scans == SCANS)
			array_sort(frames->entries.items, frames->entries.count, compare_entries);
		vector_for_each(entry, &frames->entries)
			if (address >= entry->start && address < entry->end)
				return entry;
		return NULL;
	}
	after = lower_bound(frames->entries.items, frames->entries.count, start, address + 1);
	if (!after || address >= frames->entries.items[after - 1].end)
		return NULL;
	return &frames->entries.items[after - 1];
}

/* Rules for other registers are skipped. False if the code is not known. */
static bool skip_rule(struct cursor *c, u8 code)
{
	switch (code >= DW_CFA_offset ? code & 0xc0 : code) {
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		cursor_uleb(c);
		cursor_bytes(c, cursor_uleb(c));
		return true;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
	case DW_CFA_register:
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		cursor_uleb(c);
		[[fallthrough]];
	case DW_CFA_offset:
	case DW_CFA_restore_extended:
	case DW_CFA_undefined:
	case DW_CFA_same_value:
	case DW_CFA_GNU_args_size:
		cursor_uleb(c);
		[[fallthrough]];
	case DW_CFA_restore:
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state:
		return true;
	default:
		return false;
	}
}

static bool run_rule(const struct description *d, struct cursor *c, u8 code, struct rules *r)
{
	switch (code) {
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
		r->now.reg = cursor_uleb(c);
		if (code == DW_CFA_def_cfa_register)
			return true;
		[[fallthrough]];
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
		r->now.offset =
			code == DW_CFA_def_cfa || code == DW_CFA_def_cfa_offset ?
				(s64)cursor_uleb(c) :
				(s64)((u64)cursor_sleb(c) * d->common.data_alignment_factor);
		return true;
	case DW_CFA_def_cfa_expression:
		cursor_bytes(c, cursor_uleb(c));
		r->now.reg = FRAME_NO_REGISTER;
		return true;
	case DW_CFA_remember_state:
		r->saved[r->saved_count % MOST_SAVED] = r->now;
		return r->saved_count++ < MOST_SAVED;
	case DW_CFA_restore_state:
		r->now = r->saved[--r->saved_count % MOST_SAVED];
		return r->saved_count < MOST_SAVED;
	default:
		return skip_rule(c, code);
	}
}

/* Stops at the first rule for code after the address. */
static bool run_rules(const struct description *d, struct cursor c, u64 address, struct rules *r)
{
	while (cursor_left(&c) && r->address <= address) {
		u8 code = cursor_u8(&c);
		u64 steps = code & 0x3f;

		r->start = r->address;

		if (code >= DW_CFA_advance_loc1 && code <= DW_CFA_advance_loc4)
			steps = cursor_number(&c, 1 << (code - DW_CFA_advance_loc1));
		else if ((code & 0xc0) != DW_CFA_advance_loc)
			steps = 0;
		if (steps)
			r->address += steps * d->common.code_alignment_factor;
		else if (code != DW_CFA_advance_loc && !run_rule(d, &c, code, r))
			return false;
	}
	return !c.failed;
}

struct frames *frames_read(struct elf_file *code, struct elf_file *debug)
{
	struct frames *frames = xcalloc(1, sizeof(*frames));

	frames->file = code;
	if (debug)
		list_entries(frames, debug, false);
	list_entries(frames, code, true);
	return frames;
}

bool frames_extent(struct frames *frames, u64 address, struct range *out)
{
	const struct frame_entry *found = entry_at(frames, address);

	if (found)
		*out = (struct range){ found->start, found->end };
	return found;
}

bool frames_rule(struct frames *frames, u64 address, u64 *start, struct frame_rule *out)
{
	const struct frame_entry *found = entry_at(frames, address);
	struct rules r = { .now.reg = FRAME_NO_REGISTER };
	struct description d = { frames->file };
	Dwarf_CFI_Entry entry;
	struct cursor initial;
	Dwarf_Off next;

	d.section = found ? found->section : NULL;
	if (!found || read_entry(&d, found->offset, &next, &entry) || !describe(&d, &entry))
		return false;
	r.address = d.range.start;
	initial = d.code;
	initial.at = d.common.initial_instructions;
	initial.end = d.common.initial_instructions_end;
	if (!run_rules(&d, initial, address, &r) || !run_rules(&d, d.code, address, &r))
		return false;
	*out = r.now;
	out->end = r.address > address ? r.address : d.range.end;
	*start = r.address > address ? r.start : r.address;
	return true;
}
