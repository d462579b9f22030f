/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF line programs: their file tables, and their rows with views. */
#ifndef PROBECTL_LINE_PROGRAM_H
#define PROBECTL_LINE_PROGRAM_H

#include "import/dwarf.h"

struct line_program {
	struct dwarf *dw;
	struct cursor tables, code;
	unsigned int version, offset_size;
	u8 step, line_range, opcode_base;
	s8 line_base;
	bool starts_as_statement;
	struct bytes operand_counts;
};

struct file_list {
	struct source_file *items;
	size_t count, room;
};

struct line_state {
	u64 address;
	u32 file, line, view;
	bool is_statement;
};

/* A row, and where the program goes on after it. Far smaller than all the rows would be. */
struct line_bookmark {
	struct line_state state;
	const u8 *at;
};

struct bookmark_list {
	struct line_bookmark *items;
	size_t count, room;
};

/* Takes one program off the section. False if it cannot be run. */
bool line_program_take(struct dwarf *dw, struct cursor *section, struct line_program *p);
/* Replaces what files held. */
void line_program_files(struct line_program *p, struct file_list *files);
/* Those of statements, or all. Sorted, and to be freed; so are bookmarks, unless that is NULL. */
struct row *line_program_rows(struct line_program *p, bool wants_all, size_t *count,
			      struct bookmark_list *bookmarks);
/* The last row of any kind up to the address, from the last bookmark up to it. */
bool line_program_row_at(struct line_program *p, const struct line_bookmark *from, u64 address,
			 struct row *out);

#endif
