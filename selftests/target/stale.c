// SPDX-License-Identifier: GPL-2.0
/* An earlier build of fx_late, to put in its place as stale debug information. */
#define FX_STALE
#include "late.c"
