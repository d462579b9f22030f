/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Probes that last for one run. They belong to an open file of the module, so
 * they go when this process does, however it ends.
 */
#ifndef PROBECTL_SESSION_H
#define PROBECTL_SESSION_H

#include <sys/types.h>

#include "cmd/options.h"
#include "trace/stream.h"

struct session {
	struct options *options;
	char group[SPEC_MAX_NAME]; /* for its events; no other session has it */
	struct stream stream;
	int fd, signals;
	pid_t child; /* 0 if there is none, or no more */
	int gate; /* the child runs its command when this is written to */
	int status; /* the command's, as a shell gives it */
	bool was_interrupted, is_broken;
	bool expects_skips; /* it arms more sites than the user named, and can do without some */
};

/* It ends the run if the module is not there. The command does not start yet. */
void session_begin(struct session *session, struct options *options);
bool session_arm(struct session *session, struct span specs);
/*
 * Feeds the consumer until the command or the followed process ends, or a signal
 * comes. With no command, also until the consumer has enough.
 */
void session_run(struct session *session, struct consumer *consumer);
/* Its part of the module's tables, to be freed. */
char *session_tables(const struct session *session);
/* Removes the probes, tells of lost hits, and returns the exit status. */
int session_end(struct session *session);

#endif
