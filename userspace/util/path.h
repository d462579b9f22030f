/* SPDX-License-Identifier: GPL-2.0 */
/* Paths as text: nothing here looks at a file. */
#ifndef PROBECTL_PATH_H
#define PROBECTL_PATH_H

#include "spec/text.h"

/* Whether tail is whole trailing components of path. */
bool path_ends_with(const char *path, const char *tail);
const char *path_base(const char *path);
/* Takes out ".", "x/.." and doubled slashes, in place. */
char *path_clean(char *path);

#endif
