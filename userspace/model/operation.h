/* SPDX-License-Identifier: GPL-2.0 */
/* The operations of a DWARF expression, one at a time. */
#ifndef PROBECTL_OPERATION_H
#define PROBECTL_OPERATION_H

#include <dwarf.h>

#include "util/cursor.h"

struct operation {
	/*
	 * One code for each family: DW_OP_constu for all constants, DW_OP_regx,
	 * DW_OP_bregx, and the standard name of a GNU extension.
	 */
	u8 code;
	u64 number; /* a constant, register, size or distance */
	s64 offset; /* from a register; of a bit piece */
	u64 type; /* of a typed operation */
	struct bytes type_field; /* where that is encoded */
	struct bytes block;
};

/* False if it is cut short or not known. word is the size of an address. */
bool operation_read(struct cursor *c, unsigned int word, struct operation *op);

#endif
