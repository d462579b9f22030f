/* SPDX-License-Identifier: GPL-2.0 */
/* Where the bits of a value are, as DWARF or the calling convention says. */
#ifndef PROBECTL_LOCATION_H
#define PROBECTL_LOCATION_H

#include "resolve/term.h"

enum piece_kind {
	PIECE_VALUE, /* the low bits of term; it may be absent */
	PIECE_MEMORY, /* at term */
	PIECE_BYTES,
};

struct piece {
	enum piece_kind kind;
	u64 bits;
	struct term term;
	struct bytes bytes;
};

/* In memory order. What they do not reach is absent. */
struct pieces {
	const struct piece *items;
	size_t count;
};

#define ALL_BITS (1ULL << 62)

struct pieces pieces_of(const struct viewpoint *v, enum piece_kind kind, struct term term,
			u64 bits);

/* location.c. owner is the target that describes the value, of size bytes. */
struct pieces location_evaluate(struct viewpoint *v, struct target *owner, struct bytes expression,
				u64 size);
/* The canonical frame address at the site. */
struct term location_frame(const struct viewpoint *v);
/* The value as it was at this call's entry, where the module keeps it by a second probe. */
struct term location_at_entry(const struct viewpoint *v, struct term value);

/* convention.c */
struct signature {
	struct debuginfo *info;
	type_id result;
	const struct variable *parameters;
	size_t count;
};

/* At the entry. None if that is not certain. */
struct pieces convention_parameter(struct viewpoint *v, const struct signature *signature,
				   size_t index);
/* At the return. */
struct pieces convention_result(struct viewpoint *v, const struct signature *signature);

#endif
