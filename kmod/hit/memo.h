/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One bounded store for what a hit leaves to a later one, which may run on
 * another CPU. When a bucket is full its oldest word is evicted, which a later lookup is told.
 */
#ifndef PROBES_HIT_MEMO_H
#define PROBES_HIT_MEMO_H

#include <linux/types.h>

struct memo_key {
	u32 id;
	u32 tid;
	u64 key;
};

enum memo_result {
	MEMO_FOUND,
	MEMO_ABSENT,
	MEMO_EVICTED /* the key is absent, and one with its hash was evicted */
};

/* These may sleep, and their callers are serialised. */
int memo_prepare(void);
/* When no hit that starts from now on uses it. memo_prepare() then starts an empty one. */
void memo_release(void);
/* The first of count ids that have never been used. */
u32 memo_new_ids(unsigned int count);

/* Under the hit guard. */
void memo_put(struct memo_key key, u64 value);
enum memo_result memo_get(struct memo_key key, u64 *value);
void memo_forget(struct memo_key key);

#endif
