/* SPDX-License-Identifier: GPL-2.0 */
/* The copies of one routine inside one function, and which a statement is of. */
#ifndef PROBECTL_COPIES_H
#define PROBECTL_COPIES_H

#include "resolve/passes.h"

struct copies {
	struct flow *flow;
	const struct routine *routine;
	unsigned int last_line; /* of its text */
	/* A macro defines several routines on one line; their copies are all here. */
	VECTOR(struct scope *) scopes;
	/* Every statement, with the copy that was entered last before it. */
	struct mark_list trail;
};

/* routine may be NULL, and then has no copies. */
struct copies copies_of(struct flow *flow, const struct routine *routine);
void copies_free(struct copies *copies);
/* NULL if that cannot be told. */
struct scope *copies_owner(struct copies *copies, struct position at);
/* The copy whose instruction is there, or NULL. */
struct scope *copies_holding(const struct copies *copies, struct position at);
/* The copy that was called, of which this one may be only a part. */
struct scope *copies_outermost(const struct copies *copies, struct scope *copy);
/* Whether the row is in the text of the routine. */
bool copies_have_row(const struct copies *copies, const struct row *row);

/* Adds the statements of the routine that called the copy, as MARK_OUTSIDE. */
void mark_caller(struct flow *flow, const struct scope *copy, struct mark_list *marks);
/* The innermost block of the copy, or with inlines any scope, at the address. */
struct scope *scope_innermost(struct scope *copy, u64 address, bool inlines);
/* gcc splits a function, and may then inline the part where it was. */
bool scope_is_inlined_part(const struct scope *scope);

#endif
