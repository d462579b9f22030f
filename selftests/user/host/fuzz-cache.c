// SPDX-License-Identifier: GPL-2.0
/* A file of the cache is refused, or its definitions are whole lines. */
#include "import/cache-file.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct cache cache = {};

	if (!cache_parse(&cache, (struct span){ (const char *)data, size }))
		vector_for_each(entry, &cache.files.items->entries)
			if (entry->spec && !span_ends(span_of(entry->lines), "\n"))
				abort();
	cache_free(&cache);
	return 0;
}
