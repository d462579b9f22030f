// SPDX-License-Identifier: GPL-2.0
/* The calls in progress of a program's function that has tail calls; see attach/uprobe.c. */
#include "guard.h"

/* The words of a call, after those of its entry state. */
enum {
	CALL_RETURN_ADDRESS,
	CALL_FUNCTION
};

/* Set in the return address once the call has run a jump that may leave its function. */
#define CALL_HAS_JUMPED BIT_ULL(63)

static struct hit *enter_call(struct hit_site *site, unsigned long frame)
{
	struct hit *hit = guard_enter();

	if (!hit) {
		hit_miss(site);
		return NULL;
	}
	hit->site = site;
	hit->frame = frame;
	return hit;
}

static struct memo_key get_key(const struct hit *hit, unsigned int word)
{
	return get_call_key(hit, hit->site->entry_words + word);
}

static void forget_call(const struct hit *hit)
{
	memo_forget(get_key(hit, CALL_RETURN_ADDRESS));
	memo_forget(get_key(hit, CALL_FUNCTION));
}

void user_call_enter(struct hit_site *site, unsigned long frame, unsigned long function,
		     unsigned long return_address)
{
	struct hit *hit = enter_call(site, frame);
	u64 earlier;

	if (!hit)
		return;
	/* Tail calls have led back to the function, and a frame has the state of only one call. */
	if (memo_get(get_key(hit, CALL_RETURN_ADDRESS), &earlier) == MEMO_FOUND &&
	    earlier == (return_address | CALL_HAS_JUMPED))
		hit_miss(site);
	memo_put(get_key(hit, CALL_RETURN_ADDRESS), return_address);
	memo_put(get_key(hit, CALL_FUNCTION), function);
	guard_leave();
}

void user_call_jump(struct hit_site *site, unsigned long frame)
{
	struct hit *hit = enter_call(site, frame);
	u64 return_address;

	if (!hit)
		return;
	if (read_memo(hit, get_key(hit, CALL_RETURN_ADDRESS), &return_address)) {
		if (return_address) {
			memo_put(get_key(hit, CALL_RETURN_ADDRESS),
				 return_address | CALL_HAS_JUMPED);
		} else {
			hit_miss(site);
			forget_call(hit);
		}
	}
	guard_leave();
}

unsigned long user_call_end(struct hit_site *site, unsigned long frame,
			    unsigned long return_address)
{
	struct hit *hit = enter_call(site, frame);
	u64 expected, function = 0;

	if (!hit)
		return 0;
	if (read_memo(hit, get_key(hit, CALL_RETURN_ADDRESS), &expected)) {
		if (expected == (return_address | CALL_HAS_JUMPED))
			read_memo(hit, get_key(hit, CALL_FUNCTION), &function);
		forget_call(hit);
	}
	guard_leave();
	return function;
}
