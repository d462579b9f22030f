// SPDX-License-Identifier: GPL-2.0
#include "import/line-program.h"

#include <sys/param.h>

#define MOST_FILES 0xffff
#define BYTES_BETWEEN_BOOKMARKS 512

/* Rows whose addresses only go up. */
struct sequence {
	u64 address;
	size_t first, count;
};

struct machine {
	struct line_state now;
	bool wants_all; /* rows, not only statements */
	u64 until; /* if it resumes one sequence, up to this address; else ADDRESS_MAX */
	struct bookmark_list *bookmarks;
	const u8 *next_bookmark;
	size_t first, first_bookmark; /* of the sequence */
	bool is_live; /* the linker kept its code */
	VECTOR(struct row) rows;
	VECTOR(struct sequence) sequences;
};

bool line_program_take(struct dwarf *dw, struct cursor *section, struct line_program *p)
{
	u64 size = cursor_number(section, 4);
	bool big_endian = section->big_endian;

	*p = (struct line_program){ .dw = dw, .offset_size = size == ~0U ? 8 : 4 };
	if (p->offset_size == 8)
		size = cursor_number(section, 8);
	p->code = cursor_in(cursor_bytes(section, size), big_endian);
	p->version = cursor_number(&p->code, 2);
	if (p->version >= 5)
		cursor_bytes(&p->code, 2);
	size = cursor_number(&p->code, p->offset_size);
	p->tables = cursor_in(cursor_bytes(&p->code, size), big_endian);
	p->step = cursor_u8(&p->tables);
	if (p->version >= 4)
		cursor_u8(&p->tables);
	p->starts_as_statement = cursor_u8(&p->tables);
	p->line_base = (s8)cursor_u8(&p->tables);
	p->line_range = cursor_u8(&p->tables);
	p->opcode_base = cursor_u8(&p->tables);
	p->operand_counts = cursor_bytes(&p->tables, p->opcode_base - 1ULL);
	return !p->tables.failed && p->line_range && p->version >= 2 && p->version <= 5;
}

static const char *string_at(struct bytes section, u64 offset)
{
	if (offset >= section.size || section.data[section.size - 1])
		return "";
	return (const char *)section.data + offset;
}

static void read_field(struct line_program *p, u64 form, const char **text, u64 *number)
{
	static const u8 sizes[] = { [DW_FORM_data1] = 1,
				    [DW_FORM_data2] = 2,
				    [DW_FORM_data4] = 4,
				    [DW_FORM_data8] = 8,
				    [DW_FORM_data16] = 16 };
	struct cursor *c = &p->tables;

	if (form == DW_FORM_line_strp || form == DW_FORM_strp)
		*text = string_at(form == DW_FORM_strp ? p->dw->strings : p->dw->line_strings,
				  cursor_number(c, p->offset_size));
	else if (form == DW_FORM_udata)
		*number = cursor_uleb(c);
	else if (form == DW_FORM_string)
		*text = cursor_string(c);
	else if (form < ARRAY_SIZE(sizes) && sizes[form])
		*number = cursor_number(c, sizes[form]);
	else
		cursor_bytes(c, form == DW_FORM_block ? cursor_uleb(c) : ~0ULL);
}

static void add_file(struct file_list *files, const struct file_list *folders, u64 folder,
		     const char *name)
{
	/* Folder 0 is where the compiler ran, which the unit knows. */
	bool known = folders && folder && folder < folders->count;

	vector_add(files, (struct source_file){ known ? folders->items[folder].name : NULL, name });
}

static void read_described_table(struct line_program *p, const struct file_list *folders,
				 struct file_list *out)
{
	unsigned int field_count = cursor_u8(&p->tables);
	u64 contents[256], forms[256], count;

	for (unsigned int i = 0; i < field_count; i++) {
		contents[i] = cursor_uleb(&p->tables);
		forms[i] = cursor_uleb(&p->tables);
	}
	count = cursor_uleb(&p->tables);
	while (count-- && field_count && !p->tables.failed) {
		const char *name = "", *other_text;
		u64 folder = 0, other_number;

		for (unsigned int i = 0; i < field_count; i++)
			read_field(p, forms[i], contents[i] == DW_LNCT_path ? &name : &other_text,
				   contents[i] == DW_LNCT_directory_index ? &folder :
									    &other_number);
		add_file(out, folders, folder, name);
	}
}

static void read_plain_table(struct line_program *p, const struct file_list *folders,
			     struct file_list *out)
{
	const char *name;

	add_file(out, NULL, 0, "");
	while (*(name = cursor_string(&p->tables))) {
		add_file(out, folders, folders ? cursor_uleb(&p->tables) : 0, name);
		for (int skipped = 0; folders && skipped < 2; skipped++)
			cursor_uleb(&p->tables);
	}
}

void line_program_files(struct line_program *p, struct file_list *files)
{
	struct file_list folders = {};
	typeof(read_plain_table) *read = p->version >= 5 ? read_described_table : read_plain_table;

	files->count = 0;
	read(p, NULL, &folders);
	read(p, &folders, files);
	files->count = MIN(files->count, MOST_FILES);
	free(folders.items);
}

static void add_bookmark(const struct line_program *p, struct machine *m)
{
	if (m->bookmarks && m->is_live)
		vector_add(m->bookmarks, (struct line_bookmark){ m->now, p->code.at });
	m->next_bookmark = p->code.at + MIN(cursor_left(&p->code), BYTES_BETWEEN_BOOKMARKS);
}

static inline void emit(const struct line_program *p, struct machine *m)
{
	struct line_state *now = &m->now;

	if (now->line && now->file < MOST_FILES) {
		if (p->code.at >= m->next_bookmark)
			add_bookmark(p, m);
		if (now->is_statement || m->wants_all)
			vector_add(&m->rows, (struct row){ now->address, now->line, now->file,
							   MIN(now->view, VIEW_LAST) });
	}
	now->view++;
}

static void advance(const struct line_program *p, struct machine *m, u64 steps)
{
	m->now.address += steps * p->step;
	if (steps)
		m->now.view = 0;
}

static void start_sequence(const struct line_program *p, struct machine *m)
{
	m->now = (struct line_state){ .file = 1, .line = 1 };
	m->now.is_statement = p->starts_as_statement;
	m->first = m->rows.count;
	m->first_bookmark = m->bookmarks ? m->bookmarks->count : 0;
	m->next_bookmark = p->code.at;
}

static void end_sequence(struct line_program *p, struct machine *m)
{
	struct bookmark_list *bookmarks = m->bookmarks;
	struct row *rows = m->rows.items;

	while (m->rows.count > m->first && rows[m->rows.count - 1].address >= m->now.address)
		m->rows.count--;
	while (bookmarks && bookmarks->count > m->first_bookmark &&
	       bookmarks->items[bookmarks->count - 1].state.address >= m->now.address)
		bookmarks->count--;
	if (m->rows.count > m->first && m->is_live)
		vector_add(&m->sequences, (struct sequence){ rows[m->first].address, m->first,
							     m->rows.count - m->first });
	if (m->until != ADDRESS_MAX)
		p->code.at = p->code.end;
	start_sequence(p, m);
}

static void run_extended(struct line_program *p, struct machine *m)
{
	struct cursor c = cursor_in(cursor_bytes(&p->code, cursor_uleb(&p->code)),
				    p->code.big_endian);
	u8 code = cursor_u8(&c);

	if (code == DW_LNE_end_sequence) {
		end_sequence(p, m);
	} else if (code == DW_LNE_set_address) {
		m->now.address = cursor_number(&c, MIN(cursor_left(&c), 8));
		m->now.view = 0;
		m->is_live = is_code_address(p->dw, m->now.address);
	}
}

static void run_standard(struct line_program *p, struct machine *m, u8 code)
{
	struct cursor *c = &p->code;

	switch (code) {
	case 0:
		run_extended(p, m);
		break;
	case DW_LNS_copy:
		emit(p, m);
		break;
	case DW_LNS_advance_pc:
		advance(p, m, cursor_uleb(c));
		break;
	case DW_LNS_advance_line:
		m->now.line += cursor_sleb(c);
		break;
	case DW_LNS_set_file:
		m->now.file = cursor_uleb(c);
		break;
	case DW_LNS_negate_stmt:
		m->now.is_statement = !m->now.is_statement;
		break;
	case DW_LNS_const_add_pc:
		advance(p, m, (255U - p->opcode_base) / p->line_range);
		break;
	case DW_LNS_fixed_advance_pc: /* the one that keeps the view */
		m->now.address += cursor_number(c, 2);
		break;
	default:
		for (u8 n = p->operand_counts.data[code - 1]; n; n--)
			cursor_uleb(c);
	}
}

static void run(struct line_program *p, struct machine *m)
{
	u8 steps[256];
	s16 lines[256];

	/* A division for each row would take as long as all the rest. */
	for (unsigned int code = p->opcode_base, step = 0, line = 0; code < 256; code++) {
		steps[code] = step;
		lines[code] = (s16)(p->line_base + (int)line);
		if (++line == p->line_range) {
			line = 0;
			step++;
		}
	}
	while (cursor_left(&p->code) && m->now.address <= m->until) {
		u8 code = cursor_u8(&p->code);

		if (code < p->opcode_base) {
			run_standard(p, m, code);
			continue;
		}
		advance(p, m, steps[code]);
		m->now.line += lines[code];
		emit(p, m);
	}
}

static int compare_sequences(const void *a, const void *b)
{
	return COMPARE(((const struct sequence *)a)->address,
		       ((const struct sequence *)b)->address);
}

static int compare_bookmarks(const void *left, const void *right)
{
	const struct line_bookmark *a = left, *b = right;

	return COMPARE(a->state.address, b->state.address) ?: COMPARE(a->at, b->at);
}

struct row *line_program_rows(struct line_program *p, bool wants_all, size_t *count,
			      struct bookmark_list *bookmarks)
{
	struct machine m = { .wants_all = wants_all, .until = ADDRESS_MAX, .bookmarks = bookmarks };
	struct row *rows;
	u64 last = 0;

	start_sequence(p, &m);
	run(p, &m);
	if (bookmarks)
		array_sort(bookmarks->items, bookmarks->count, compare_bookmarks);
	array_sort(m.sequences.items, m.sequences.count, compare_sequences);
	rows = xrealloc(NULL, m.rows.count * sizeof(*rows));
	*count = 0;
	vector_for_each(sequence, &m.sequences) {
		for (size_t i = 0; i < sequence->count; i++) {
			const struct row *row = &m.rows.items[sequence->first + i];

			/* Sequences overlap where the linker folded code. */
			if (row->address < last)
				continue;
			last = row->address;
			rows[(*count)++] = *row;
		}
	}
	free(m.rows.items);
	free(m.sequences.items);
	return rows;
}

bool line_program_row_at(struct line_program *p, const struct line_bookmark *from, u64 address,
			 struct row *out)
{
	struct machine m = { from->state, .wants_all = true, .until = address };
	bool found = false;

	p->code.at = from->at;
	m.next_bookmark = p->code.end;
	emit(p, &m);
	run(p, &m);
	vector_for_each(row, &m.rows) {
		if (row->address > address)
			break;
		*out = *row;
		found = true;
	}
	free(m.rows.items);
	free(m.sequences.items);
	return found;
}
