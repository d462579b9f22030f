/* SPDX-License-Identifier: GPL-2.0 */
/* Copying inside one page, a word at a time. Interrupts must be off. */
#ifndef PROBES_HIT_COPY_H
#define PROBES_HIT_COPY_H

#include <asm/word-at-a-time.h>
#include <linux/sched.h>

#include "memory.h"

/* Returns len, or less for text that ends. len is rounded up to words, which the page must hold. */
static __always_inline long copy_words(char *to, unsigned long from, size_t len, bool text,
				       bool user)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned long word, zeros;
	int faulted = 0;
	size_t done;

	for (done = 0; done < len; done += sizeof(long)) {
		word = user ? arch_load_user_word(from + done, &faulted) :
			      arch_load_word(from + done, &faulted);
		__builtin_memcpy(to + done, &word, sizeof(word));
		if (text && has_zero(word, &zeros, &constants)) {
			zeros = prep_zero_mask(word, zeros, &constants);
			len = min_t(size_t, len, done + find_zero(create_zero_mask(zeros)));
			break;
		}
	}
	return unlikely(faulted) ? -EFAULT : len;
}

/* A kernel thread runs on some other task's page tables. */
static __always_inline bool has_user_memory(void)
{
	return current->mm && !(current->flags & PF_KTHREAD);
}

static __always_inline long copy_user_words(char *to, unsigned long from, size_t len, bool text)
{
	unsigned long tag_checks = arch_suspend_tag_checks();
	long copied = -EFAULT;

	pagefault_disable();
	if (user_access_begin((void __user *)from, len)) {
		copied = copy_words(to, from, len, text, true);
		user_access_end();
	}
	pagefault_enable();
	arch_restore_tag_checks(tag_checks);
	return copied;
}

/* Keys are compared as words, and records hold nothing that was not asked for. */
static __always_inline long end_copy(char *to, long len)
{
	const u64 zeros = 0;

	__builtin_memcpy(to + len, &zeros, sizeof(zeros));
	return len;
}

static __always_inline size_t whole_words_in_page(unsigned long from)
{
	return round_down(PAGE_SIZE - offset_in_page(from), sizeof(long));
}

#endif
