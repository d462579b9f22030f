/* SPDX-License-Identifier: GPL-2.0 */
/* The module's files. No other code opens them. */
#ifndef PROBECTL_CONTROL_H
#define PROBECTL_CONTROL_H

#include "spec/text.h"

enum control_file {
	CONTROL_SPECS,
	CONTROL_SESSION,
	CONTROL_SITES,
	CONTROL_STATS,
	CONTROL_TABLES,
	CONTROL_ERRORS,
	CONTROL_SETTINGS,
};

/* Keeps the files in reach, whichever mount namespace is entered next. */
void control_hold(void);
bool control_is_loaded(void);
/* It is loaded, and this user may use it. */
bool control_is_usable(void);
/* Each ends the run, with advice, if the file cannot be opened. */
int control_open(enum control_file file, int flags);
/* To be freed. */
char *control_read(enum control_file file);
/* All or none. After a refusal it prints the module's reason, and is false. */
bool control_write(int fd, struct span lines);
/* The same, for a file that it opens and closes. */
bool control_send(enum control_file file, struct span lines);
/* The rest of the control file's line that starts with that word, or "". To be freed. */
char *control_setting(const char *name);
/* False if the control file says "FEATURE no". */
bool control_has(const char *feature);
/* "" if the module's parameter cannot be read. To be freed. */
char *control_helper_path(void);

#endif
