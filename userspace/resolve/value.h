/* SPDX-License-Identifier: GPL-2.0 */
/* What to fetch: the C expressions of a spec, at one site. */
#ifndef PROBECTL_VALUE_H
#define PROBECTL_VALUE_H

#include "resolve/object.h"
#include "resolve/resolve.h"

/* How a node of the spec is used by those above it. */
enum {
	USE_AS_NUMBER = 1,
	USE_AT_ENTRY = 2
};

struct evaluation {
	struct viewpoint v;
	const struct resolution *r;
	struct refusal *why;
	bool at_return;
	bool only_locals; /* as in $vars: a global of the same name will not do */
	bool is_blank; /* see struct format */
	/* The variable that had no location, if one is why the value is absent. */
	const struct variable *missing;
	const char *reason; /* or what else is */
};

/* raw.c */
bool node_is_c(const struct spec *spec, const struct spec_node *node);
/* Whether the node's text depends on the site. */
bool node_is_resolved(const struct spec *spec, const struct spec_node *node, unsigned int use);
int evaluate_raw(struct evaluation *e, const struct spec_node *node, struct object *out);
/* text is what evaluate_raw() made of the node. */
struct term raw_number(struct evaluation *e, const struct spec_node *node, const char *text);

/* value.c */
/* A node that is resolved, as an operand. NULL after a refusal. Sets f's counts. */
const char *value_format(struct evaluation *e, const struct spec_node *node, struct format *f);
/* In a C++ method, a member of *this by its bare name. False if there is none. */
bool evaluate_own_member(struct evaluation *e, const struct spec_node *node, struct object *out);

/* name.c */
int evaluate_name(struct evaluation *e, const struct spec_node *node, struct object *out);
int evaluate_result(struct evaluation *e, const struct spec_node *node, struct object *out);
/* Sets the type of out to the one that a cast names. */
int evaluate_type(struct evaluation *e, const struct spec_node *cast, struct object *out);
/* A value that is not in memory. */
struct object object_of_term(const struct viewpoint *v, struct object like, struct term term);

/* absence.c. Refuses a value that no site has. */
int refuse_absent(struct evaluation *e, const struct spec_node *node);

#endif
