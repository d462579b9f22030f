// SPDX-License-Identifier: GPL-2.0
#include "util/filter.h"

#include "spec/spec.h"

struct match {
	const char *at;
	const struct span *group; /* NULL unless the name is an event's */
	struct span name;
	unsigned int depth;
	struct refusal *why;
	int err;
};

static bool either(struct match *m);

static bool take(struct match *m, char sign)
{
	m->at += strspn(m->at, " \t");
	if (m->err || *m->at != sign)
		return false;
	m->at++;
	return true;
}

static bool expected(struct match *m, const char *what)
{
	if (!m->err)
		m->err = refusef(m->why, ERR_EXPECTED, m->at, "%s", what);
	return false;
}

static bool one_glob(struct match *m)
{
	const char *start = m->at;
	struct span group, event;

	for (; *m->at && !strchr("|&!() \t", *m->at); m->at++)
		if (m->at[1] && (*m->at == '\\' || *m->at == '['))
			m->at++;
	if (m->at == start)
		return expected(m, "a name or a glob");
	if (!m->group)
		return glob_matches(span_between(start, m->at), m->name);
	spec_split_glob(span_between(start, m->at), &group, &event);
	return glob_matches(group, *m->group) && glob_matches(event, m->name);
}

static bool term(struct match *m)
{
	bool negated = false, result;

	while (take(m, '!'))
		negated = !negated;
	if (!take(m, '('))
		return one_glob(m) != negated;
	if (++m->depth > SPEC_MAX_DEPTH)
		m->err = refuse(m->why, ERR_TOO_DEEP, m->at);
	result = either(m);
	m->depth--;
	return take(m, ')') ? result != negated : expected(m, "')'");
}

static bool both(struct match *m)
{
	bool result = term(m);

	while (take(m, '&'))
		result &= term(m);
	return result;
}

static bool either(struct match *m)
{
	bool result = both(m);

	while (take(m, '|'))
		result |= both(m);
	return result;
}

static bool whole(struct match *m)
{
	bool result = either(m);

	return *m->at ? expected(m, "| or &") : result && !m->err;
}

int filter_check(const char *filter, struct refusal *why)
{
	struct match m = { filter, .name = span_of(""), .why = why };

	whole(&m);
	return m.err ? refusal_advise(why, "join globs with | and &, as in 'vfs_* & !*read'") : 0;
}

bool filter_matches(const char *filter, const char *name)
{
	return whole(&(struct match){ filter, NULL, span_of(name) });
}

bool filter_matches_event(const char *filter, struct span group, struct span event)
{
	return whole(&(struct match){ filter, &group, event });
}
