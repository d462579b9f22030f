/* SPDX-License-Identifier: GPL-2.0 */
/* The commands for daily work. Each returns the exit status. */
#ifndef PROBECTL_COMMANDS_H
#define PROBECTL_COMMANDS_H

#include "cmd/options.h"

int command_add(struct options *options);
int command_delete(struct options *options);
int command_list(struct options *options);
int command_source(struct options *options);
int command_variables(struct options *options);
int command_functions(struct options *options);
int command_trace(struct options *options);
int command_lines(struct options *options);
int command_report(struct options *options);
int command_why(struct options *options);
int command_doctor(struct options *options);
int command_index(struct options *options);
/* With --cache. then is the command that the specs were given to. */
int command_cache_store(struct options *options, int (*then)(struct options *options));
int command_cache_list(struct options *options);
int command_cache_delete(struct options *options);
int command_help(struct options *options);
/* -D with --tracefs. */
int command_define_tracefs(struct options *options);

#endif
