// SPDX-License-Identifier: GPL-2.0
#include "util/path.h"

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool path_ends_with(const char *path, const char *tail)
{
	size_t len = strlen(path), tail_len = strlen(tail);

	return len >= tail_len && !strcmp(path + len - tail_len, tail) &&
	       (len == tail_len || path[len - tail_len - 1] == '/');
}

char *path_clean(char *path)
{
	char *start = path + (*path == '/'), *floor = start, *to = start;

	for (const char *from = start; *from;) {
		struct span part = span_between(from, strchrnul(from, '/'));

		from += part.len + (from[part.len] == '/');
		if (!part.len || span_is(part, "."))
			continue;
		if (span_is(part, "..") && to > floor) {
			while (to > floor && *--to != '/')
				;
			continue;
		}
		if (to > start)
			*to++ = '/';
		to = (char *)memmove(to, part.p, part.len) + part.len;
		if (span_is(span_between(to - part.len, to), ".."))
			floor = to;
	}
	*to = '\0';
	return path;
}
