/* SPDX-License-Identifier: GPL-2.0 */
/* From the lines of a write to events and sites. */
#ifndef PROBES_PROBE_DEFINE_H
#define PROBES_PROBE_DEFINE_H

#include "private.h"

/* What comment lines have said of the lines to come. */
struct directives {
	struct list_head bindings;
	unsigned int binding_count;
	unsigned int site_number, site_total; /* 0 unless a "# site:" line came last */
	u64 run; /* tells the sites of one resolved spec from another's */
	unsigned int last_number;
	char *source, *remark;
	char *exits; /* of a "# function-exits:" line for the next site; else NULL */
};

/* One write. */
struct definer {
	struct change change;
	struct compiler *compiler;
	struct refusal *why;
	struct directives *typed; /* the writer's own */
	const struct folders *folders;
	struct list_head files;
	unsigned int return_count; /* of the write's return probes in the kernel, as far as known */
	char room[SPEC_MAX_LINE + 1];
};

/* Which event a site is for. */
struct naming {
	u64 origin; /* a hash of the spec as it was written, less its name */
	u64 version; /* and of what that resolved to */
	bool is_given; /* else the name gets a number if it is taken */
	char group[SPEC_MAX_NAME + 1], name[SPEC_MAX_NAME + 1];
	struct event *event; /* NULL until it has been chosen */
};

/* One site that is asked for. */
struct request {
	struct spec *spec; /* of raw terms */
	struct directives *directives;
	struct naming *naming;
	unsigned long address; /* in place of the spec's point, for a glob */
	const char *remark;
	bool may_skip;
	struct site *site; /* the result; NULL if the event had it already */
};

/* directives.c */
void directives_init(struct directives *directives);
int directives_take(struct directives *directives, const struct spec *spec, struct refusal *why);
void directives_forget_site(struct directives *directives);
/* Empty for the kernel. NULL if nothing binds it. */
const struct build_id *directives_binding(const struct directives *directives, struct span scope);
/* directives_release(copy) follows, even if this fails. */
int directives_copy(struct directives *copy, const struct directives *directives);
void directives_move(struct directives *to, struct directives *from);
void directives_release(struct directives *directives);
/* For kfree(), and cut to a length that suits a note. */
char *printable_copy(struct span s);

/* naming.c */
int naming_start(struct definer *d, struct naming *naming, struct spec *spec);
void naming_set(struct naming *naming, const struct spec *spec, struct span function);
int naming_choose(struct definer *d, struct naming *naming, const struct user_file *file);

/* define.c */
int define_site(struct definer *d, struct request *request);
int define_skipped(struct definer *d, struct request *request, struct span place,
		   struct span reason);
bool request_is_viable(const struct request *request);
/* A line that needs no helper, or has to do without. */
int define_typed(struct definer *d, struct spec *spec, const char *remark);

/* glob.c */
int define_glob(struct definer *d, struct request *request);

/* answer.c */
/* The helper's lines for its next spec; empty if it has said nothing that makes sense. */
struct span query_next(struct query *query, struct spec *scratch);
/* Without the lock. */
int open_answered_files(struct definer *d, const struct query *query, struct spec *scratch);
unsigned int query_count_returns(const struct query *query);
int define_answered(struct definer *d, struct spec *asked, struct span answer,
		    struct spec *scratch);

/* listing.c. Each adds to what /proc/probes shows for the site's event. */
int list_spec(struct definer *d, struct spec *spec, const struct site *site,
	      const struct directives *directives);
int list_skipped(struct definer *d, const struct site *site);

#endif
