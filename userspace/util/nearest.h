/* SPDX-License-Identifier: GPL-2.0 */
/* Picks the names that a misspelt one was most likely meant to be. */
#ifndef PROBECTL_NEAREST_H
#define PROBECTL_NEAREST_H

#include "spec/errors.h"

#define NEAREST_COUNT 4
#define NEAREST_MAX_NAME 96

/* Set wanted, and zero the rest. */
struct nearest {
	struct span wanted;
	unsigned int count;
	struct {
		unsigned int distance;
		char name[NEAREST_MAX_NAME];
	} best[NEAREST_COUNT];
};

/* nearest is a struct nearest: this is a name_visitor. */
void nearest_offer(void *nearest, const char *name);
/* Makes "did you mean ...?" the advice, if any name came close. */
void nearest_advise(const struct nearest *nearest, struct refusal *why);

#endif
