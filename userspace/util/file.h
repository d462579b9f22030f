/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and replacing whole files. */
#ifndef PROBECTL_FILE_H
#define PROBECTL_FILE_H

#include "spec/text.h"

/* Terminated and to be freed; NULL with errno set. size may be NULL. */
char *file_read(int folder, const char *path, size_t *size);
/* Ends the next line of *rest and returns it; NULL after the last. */
char *next_line(char **rest);
/* False if either is not there. */
bool are_one_file(const char *one, const char *other);
/* A file that takes the place of path only once it is whole. A device is written directly. */
struct draft {
	FILE *out;
	const char *path;
	char *own_path; /* NULL for a device */
};

/* Each is false, with errno set, if it fails. */
bool draft_open(struct draft *draft, const char *path);
/* Closes it. Unless it is to be kept, and can be, path stays as it was. */
bool draft_close(struct draft *draft, bool keep);

/* open_memstream() that cannot fail. */
FILE *text_stream(char **text, size_t *size);

#endif
