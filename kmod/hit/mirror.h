/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's ring in the flight recorder: sealed records, end to end. The ring
 * is not cached, so a hit writes it once, in order, and never reads it. The
 * seals alone tell the next boot where it starts and ends.
 */
#ifndef PROBES_HIT_MIRROR_H
#define PROBES_HIT_MIRROR_H

#include <asm/barrier.h>

#include "../record/seal.h"

struct mirror {
	u64 *next, *start, *end;
	u64 seed;
	u32 number; /* of the next record */
};

static __always_inline void mirror_append(struct mirror *mirror, const struct raw_record *record)
{
	unsigned int words = record->chunk.words;
	u64 *to = mirror->next;

	if (unlikely(to + words >= mirror->end)) {
		/* A short record of an earlier lap must not outlive its successors. */
		for (; to < mirror->end; to++)
			WRITE_ONCE(*to, 0);
		to = mirror->start;
	}
	seal_copy(to, &record->chunk, mirror->seed, mirror->number++);
	mirror->next = to + words + 1;
	/* A reset loses whatever is still in the write buffers. */
	wmb();
}

#endif
