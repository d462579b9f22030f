// SPDX-License-Identifier: GPL-2.0
#include "util/nearest.h"

#include <sys/param.h>

/* Edits, a swap counting as one. Anything above limit is limit + 1. */
static unsigned int distance(struct span a, struct span b, unsigned int limit)
{
	u8 rows[3][NEAREST_MAX_NAME + 1] = {};

	for (unsigned int j = 0; j <= b.len; j++)
		rows[0][j] = j;
	for (unsigned int i = 1; i <= a.len; i++) {
		u8 *row = rows[i % 3], *above = rows[(i + 2) % 3];
		unsigned int least = i;

		row[0] = i;
		for (unsigned int j = 1; j <= b.len; j++) {
			int cost = above[j - 1] + (a.p[i - 1] != b.p[j - 1]);

			cost = MIN(cost, MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a.p[i - 1] == b.p[j - 2] && a.p[i - 2] == b.p[j - 1])
				cost = MIN(cost, rows[(i + 1) % 3][j - 2] + 1);
			row[j] = cost;
			least = MIN(least, row[j]);
		}
		if (least > limit)
			return limit + 1;
	}
	return rows[a.len % 3][b.len];
}

static unsigned int score(struct span wanted, struct span name, unsigned int limit)
{
	/* "flags" for "f_flags" is as good a guess as the worst typo. */
	if (name.len > wanted.len + limit)
		return limit + (wanted.len < 3 || name.len > 2 * wanted.len ||
				!memmem(name.p, name.len, wanted.p, wanted.len));
	if (wanted.len > name.len + limit)
		return limit + 1;
	return distance(wanted, name, limit);
}

void nearest_offer(void *nearest, const char *name)
{
	struct nearest *n = nearest;
	unsigned int limit = MIN(n->wanted.len / 4 + 1, 3), found, at;
	struct span offered = span_of(name);

	if (offered.len >= NEAREST_MAX_NAME || n->wanted.len >= NEAREST_MAX_NAME)
		return;
	found = score(n->wanted, offered, limit);
	if (!found || found > limit)
		return;
	/* Ties go by name, so that the order of offers does not matter. */
	for (at = 0; at < n->count; at++) {
		int order = (int)(found - n->best[at].distance) ?: strcmp(name, n->best[at].name);

		if (!order)
			return;
		if (order < 0)
			break;
	}
	if (at == NEAREST_COUNT)
		return;
	n->count = MIN(n->count + 1, NEAREST_COUNT);
	memmove(&n->best[at + 1], &n->best[at], (n->count - 1 - at) * sizeof(*n->best));
	n->best[at].distance = found;
	memcpy(n->best[at].name, name, offered.len + 1);
}

void nearest_advise(const struct nearest *nearest, struct refusal *why)
{
	char names[NEAREST_COUNT * (NEAREST_MAX_NAME + 4)];
	struct text list = text_in(names, sizeof(names));

	for (unsigned int i = 0; i < nearest->count; i++) {
		if (i)
			text_string(&list, i + 1 < nearest->count ? ", " : " or ");
		text_string(&list, nearest->best[i].name);
	}
	if (nearest->count)
		refusal_advise(why, "did you mean %s?", names);
}
