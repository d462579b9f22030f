/* SPDX-License-Identifier: GPL-2.0 */
/* SDT markers: the notes that <sys/sdt.h> leaves, and their arguments. */
#ifndef PROBECTL_SDT_H
#define PROBECTL_SDT_H

#include "model/target.h"

#define SDT_MAX_ARGS 32

/* One site of a marker. */
struct marker {
	const char *provider, *name;
	const char *arguments; /* operands of the assembler, as "-4@%eax 8@16(%rsp)" */
	u64 address;
	u64 semaphore; /* its address, or 0 */
};

struct marker_list {
	struct marker *items;
	size_t count, room;
};

struct sdt_argument {
	struct span operand;
	u8 size;
	bool is_signed, is_float;
};

/* sdt.c. Adds a program's, sorted by provider, name and address. */
void sdt_markers(struct target *target, struct marker_list *out);
bool markers_are_same(const struct marker *a, const struct marker *b);

/* sdt-argument.c */
/* Takes the first argument off the list. False if there is none. */
bool sdt_next_argument(const struct target *target, struct span *list, struct sdt_argument *out);
/* "s16" */
void sdt_print_type(struct text *out, const struct sdt_argument *argument);
/* Prints a typed raw fetch for a probe at the address; false if there can be none. */
bool sdt_print_fetch(struct text *out, struct target *target, u64 address,
		     const struct sdt_argument *argument);

#endif
