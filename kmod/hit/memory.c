// SPDX-License-Identifier: GPL-2.0
#include <linux/kprobes.h>
#include <linux/sched.h>

#include "copy.h"

struct linear_map linear_map __ro_after_init;

void __init memory_init(void)
{
	linear_map.start = ARCH_LINEAR_START;
	linear_map.size = (unsigned long)high_memory - linear_map.start - sizeof(long) + 1;
}

static __always_inline long copy_in_page(char *to, unsigned long from, size_t len,
					 unsigned int flags)
{
	if (from < ARCH_USER_END)
		return has_user_memory() && arch_maps_ram(from, true) ?
			       copy_user_words(to, from, len, flags & COPY_TEXT) :
			       -EFAULT;
	if ((flags & COPY_USER) ||
	    (from - linear_map.start >= linear_map.size && !arch_maps_ram(from, false)))
		return -EFAULT;
	return copy_words(to, from, len, flags & COPY_TEXT, false);
}

/* Whole words; or what is left at the page's end, which is cut from its last word. */
static __always_inline long copy_piece(char *to, unsigned long from, size_t *len,
				       unsigned int flags)
{
	size_t whole = whole_words_in_page(from), skip = whole ? 0 : from % sizeof(long);
	unsigned long word;
	long copied;

	*len = min(*len, whole ?: sizeof(long) - skip);
	copied = copy_in_page(to, from - skip, whole ? *len : sizeof(long),
			      whole ? flags : flags & ~COPY_TEXT);
	if (whole || copied < 0)
		return copied;
	__builtin_memcpy(&word, to, sizeof(word));
	word >>= 8 * skip;
	__builtin_memcpy(to, &word, sizeof(word));
	for (copied = 0; copied < *len && (to[copied] || !(flags & COPY_TEXT));)
		copied++;
	return copied;
}

long copy_memory(void *to, unsigned long from, size_t most, unsigned int flags,
		 unsigned long *fault)
{
	size_t done = 0;

	from = arch_untagged(from);
	while (done < most) {
		size_t len = most - done;
		long copied = copy_piece(to + done, from + done, &len, flags);

		if (copied < 0) {
			*fault = from + done;
			return copied;
		}
		done += copied;
		if ((size_t)copied < len)
			break;
	}
	return end_copy(to, done);
}
NOKPROBE_SYMBOL(copy_memory);

bool load_word(unsigned long address, unsigned long *word)
{
	unsigned long words[1 + COPY_SLACK / sizeof(long)], fault;

	if (copy_memory(words, address, sizeof(long), 0, &fault) < 0)
		return false;
	*word = words[0];
	return true;
}
NOKPROBE_SYMBOL(load_word);
