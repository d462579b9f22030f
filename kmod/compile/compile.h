/* SPDX-License-Identifier: GPL-2.0 */
/* From a spec of raw terms to a program for one site. */
#ifndef PROBES_COMPILE_H
#define PROBES_COMPILE_H

#include "../hit/hit.h"
#include "../spec/spec.h"

/* What the values may rely on. */
struct site_traits {
	struct span function; /* empty in a user program */
	u64 file_offset;
	bool is_user, at_entry;
};

/* A name that a DO_SYMBOL or a DO_SINCE needs looked up. The strings are terminated. */
struct reference {
	bool is_event;
	bool in_condition;
	unsigned int nth;
	struct span scope, name; /* MODULE:SYMBOL, or GROUP/EVENT */
	struct span section;
	unsigned int in_section;
	int key; /* of a $since: a stamp_key, or 0 for the ARG named key_name */
	struct span key_name;
	const char *at; /* in the spec's line, for as long as that lasts */
};

struct table_layout {
	u32 kind;
	u32 is_signed;
	struct raw_schema keys; /* its event is the table's heading */
};

/* What all sites of an event agree on, byte for byte. A table_layout follows for each table. */
struct layout {
	u32 size;
	u32 actions; /* a bit for each kind */
	u32 limit;
	u32 table_count;
	struct raw_schema record; /* with no group or event yet */
};

#define layout_first_table(layout)                                 \
	((const struct table_layout *)((void *)&(layout)->record + \
				       raw_size(&(layout)->record.chunk)))
#define layout_next_table(table) \
	((const struct table_layout *)((void *)&(table)->keys + raw_size(&(table)->keys.chunk)))

/* A count with no keys is the event's own count of hits, and has no table behind it. */
static inline bool table_is_fed(const struct table_layout *table)
{
	return table->kind != TABLE_COUNT || table->keys.field_count;
}

/* One allocation, for kvfree(). */
struct program {
	size_t size;
	/* The owner sets the kinds of accept and reject. */
	struct step *accept, *reject, *follow;
	const struct step *first;
	struct row record;
	struct table_feed *feeds; /* lacking their parts */
	unsigned int feed_count;
	const struct kept_value *kept;
	unsigned int kept_count, entry_words;
	bool keeps_time, reads_memory;
	unsigned long entry_back; /* from a site inside a function to where values are kept */
	u64 registers, entry_registers;
	struct instruction *code;
	unsigned int code_count;
	const struct reference *references; /* an instruction's size picks one */
	unsigned int reference_count;
	const char *literals;
};

struct compiler;

struct compiler *compiler_create(void);
void compiler_destroy(struct compiler *c);
int compile(struct compiler *c, const struct spec *spec, const struct site_traits *site,
	    struct program **program, struct refusal *why);
/* Of the last spec, until the next. */
const struct layout *compiled_layout(const struct compiler *c);
/* When the feeds have their parts. */
enum step_kind accepting_step(const struct program *program, const struct hit_event *event);
/* " ax bx ...": what %REG takes. */
void print_register_names(struct text *out);

#endif
