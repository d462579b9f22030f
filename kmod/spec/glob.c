// SPDX-License-Identifier: GPL-2.0
/* Shell-style patterns. Conditions match them at a hit. */
#include "text.h"

bool span_is_glob(struct span s)
{
	return s.len &&
	       (memchr(s.p, '*', s.len) || memchr(s.p, '?', s.len) || memchr(s.p, '[', s.len));
}

/* The length of the "[...]" at g if it holds c, 0 if not, -1 if unclosed. */
static int class_matches(const char *g, const char *end, u8 c)
{
	const char *p = g + 1, *first;
	bool negated = p < end && *p == '!';
	bool found = false;

	p += negated;
	for (first = p; p < end && (*p != ']' || p == first); p++) {
		u8 low = *p, high = *p;

		if (end - p > 2 && p[1] == '-' && p[2] != ']') {
			p += 2;
			high = *p;
		}
		found |= c >= low && c <= high;
	}
	if (p == end)
		return -1;
	return found != negated ? (int)(p + 1 - g) : 0;
}

/* How many bytes of the glob at g match the one character c. */
static int element_matches(const char *g, const char *end, char c)
{
	int len;

	if (*g == '?')
		return 1;
	if (*g == '\\' && g + 1 < end)
		return g[1] == c ? 2 : 0;
	len = *g == '[' ? class_matches(g, end, c) : -1;
	return len >= 0 ? len : *g == c;
}

bool glob_matches(struct span glob, struct span subject)
{
	unsigned int g = 0, s = 0, after_star = 0, star_took = 0;

	/* Only the last star ever needs to take more, so this is O(g * s). */
	while (s < subject.len) {
		int len = 0;

		if (g < glob.len && glob.p[g] == '*') {
			after_star = ++g;
			star_took = s;
			continue;
		}
		if (g < glob.len)
			len = element_matches(glob.p + g, glob.p + glob.len, subject.p[s]);
		if (len) {
			g += len;
			s++;
		} else if (after_star) {
			g = after_star;
			s = ++star_took;
		} else {
			return false;
		}
	}
	while (g < glob.len && glob.p[g] == '*')
		g++;
	return g == glob.len;
}
