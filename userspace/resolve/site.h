/* SPDX-License-Identifier: GPL-2.0 */
/* Where: from a POINT to the addresses to probe. */
#ifndef PROBECTL_SITE_H
#define PROBECTL_SITE_H

#include "model/target.h"
#include "util/nearest.h"

struct site {
	struct position at; /* the state whose values are wanted */
	u64 address; /* of the probe: at.address, or one as good */
	const struct symbol *symbol; /* that holds it; may be NULL */
	const char *function; /* as the source names it; may be NULL */
	bool is_entry; /* the first instruction of an out-of-line copy */
	bool is_call; /* FUNC asked for it, rather than a line or an offset */
	const char *skipped; /* why it cannot be probed, or NULL */
	const char *note; /* for the user to know, or NULL */
	const struct lead_in *early; /* what runs between it and at, if it was moved */
	u64 semaphore; /* the file offset of a marker's; else 0 */

	/* All NULL or 0 where there is no debug information. */
	struct unit *unit;
	struct scope *outer; /* the out-of-line function */
	struct scope *scope; /* the innermost whose variables are in reach */
	const char *path;
	unsigned int line;
};

struct site_list {
	struct site *items;
	size_t count, room;
};

struct site_options {
	const char *source_folder; /* -s; may be NULL */
	bool no_inlines;
	bool symbols_only; /* FUNC is a symbol: no clones, no inlined copies */
	unsigned int max_probes; /* for one spec; 0 is DEFAULT_MAX_PROBES */
};

#define DEFAULT_MAX_PROBES 65536

/*
 * Adds at least one site, or refuses. The point's path and module are not
 * looked at, and it is no marker. A POINT_ADDRESS is an address in the target.
 */
int sites_find(struct target *target, const struct spec_point *point, bool is_return,
	       const struct site_options *options, struct site_list *out, struct refusal *why);
/* Whether the point's function or source file is in the target. */
bool target_has_point(struct target *target, const struct spec_point *point);
/* Offers the names that such a function or file may have been meant as. */
void target_offer_names(struct target *target, const struct spec_point *point,
			struct nearest *nearest);
/* The one that target_offer_names() is to come near. */
struct span point_name(const struct spec_point *point);
/* For what the target cannot answer: it says what was looked for. */
int refuse_no_debuginfo(struct target *target, const char *at, struct refusal *why);
/* All that is known of an address: its symbol, scope and line. */
struct site site_at(struct target *target, u64 address);
/* "[MOD:]SYM+OFFSET" or "/PATH:0xOFFSET", as the module takes it. */
void site_print_place(struct text *out, struct target *target, const struct site *site);

#endif
