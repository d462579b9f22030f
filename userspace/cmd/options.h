/* SPDX-License-Identifier: GPL-2.0 */
/* The command line, as every command gets it. */
#ifndef PROBECTL_OPTIONS_H
#define PROBECTL_OPTIONS_H

#include "import/finder.h"
#include "resolve/site.h"

#define EXIT_USAGE 2

/* The -m or -x that came before a spec. */
struct container {
	const char *module, *program;
};

struct options {
	struct name_list specs; /* of -a, -D, -L and -V; the FILTERs of -d, -l and -F */

	VECTOR(struct container) containers; /* one for each of those */
	char **command; /* after "--"; NULL if there is none */
	struct finder finder; /* -k */
	struct site_options sites; /* -s, --no-inlines, --max-probes */
	const char *module; /* -m */
	struct name_list modules; /* every -m */
	struct name_list only; /* every --only */
	const char *program; /* -x */
	const char *filter;
	const char *output; /* -o */
	unsigned int target_ns, pid;
	bool writer, cache, tracefs;
	bool force, dry_run, quiet;
	bool externs, range;
	bool lines, everything, once, rerun;
	int verbose;
};

/* False if the line was refused, which it has reported. */
typedef bool spec_visitor(void *context, struct span line);

/*
 * Offers every spec, with "-" standing for the lines of standard input, and with
 * module and program set as they apply to it. True if none was refused.
 */
bool options_each_spec(struct options *options, spec_visitor *visit, void *context);
/* The line stays valid until the next call. */
bool read_spec_line(FILE *in, struct span *line);
/* With no -k: what the module was told to use, or else the file that COMMAND gives to insmod. */
void options_default_debuginfo(struct options *options);
/* Enters the mount namespace of --target-ns, if it was given. */
void options_enter_namespace(const struct options *options);

#endif
