/* SPDX-License-Identifier: GPL-2.0 */
/* The compressors that modules are installed with. */
#ifndef PROBECTL_UNPACK_H
#define PROBECTL_UNPACK_H

#include "util/cursor.h"

bool is_packed(struct bytes file);
/* The contents, to be freed; none if they are damaged or absurdly large. */
struct bytes unpack(struct bytes file);

#endif
