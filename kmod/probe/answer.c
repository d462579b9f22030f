// SPDX-License-Identifier: GPL-2.0
/* What probectl says a spec means. It is checked like anything that a user writes. */
#include "define.h"

struct reading {
	struct definer *d;
	struct spec *asked, *line;
	struct directives directives;
	struct naming naming;
	bool lists_asked;
	unsigned int viable;
	struct site *first;
};

struct span query_next(struct query *query, struct spec *scratch)
{
	struct span rest = query->unread, line, answer = { rest.p, 0 };
	const char *start;

	if (!span_next_line(&rest, &line) || spec_parse(scratch, line, &query->failure) ||
	    scratch->kind != SPEC_ANSWER || scratch->note.number != query->next++)
		return answer;
	start = rest.p;
	do {
		query->unread = rest;
	} while (span_next_line(&rest, &line) && !span_starts(line, "# spec: "));
	return span_between(start, query->unread.p);
}

int open_answered_files(struct definer *d, const struct query *query, struct spec *scratch)
{
	struct span rest = query->unread, line;

	while (span_next_line(&rest, &line)) {
		if (!spec_parse(scratch, line, d->why) && scratch->kind == SPEC_PROBE &&
		    scratch->point.path.len &&
		    user_file_open(&d->files, d->folders, scratch->point.path))
			return out_of_memory(d->why);
		cond_resched();
	}
	return 0;
}

unsigned int query_count_returns(const struct query *query)
{
	struct span rest = query->unread, line;
	unsigned int count = 0;

	while (span_next_line(&rest, &line))
		count += span_starts(line, "r");
	return count;
}

static int refuse_line(struct reading *r, struct span line)
{
	line.len = min(line.len, 200U);
	return refusef(r->d->why, ERR_HELPER_FAILED, NULL, "it answered: %.*s", SPAN_ARGS(line));
}

static int take_refusal(struct reading *r, struct span rest)
{
	const struct spec_note *note = &r->line->note;
	enum refusal_cause cause = refusal_by_id(note->word);
	struct span asked = r->asked->line, line;
	struct refusal *why = r->d->why;

	if (cause == ERR_COUNT || note->number > asked.len)
		return refuse_line(r, r->line->line);
	refusef(why, cause, asked.p + note->number, "%.*s", SPAN_ARGS(note->rest));
	if (span_next_line(&rest, &line) && span_starts(line, "# try: "))
		refusal_advise(why, "%.*s", (int)(line.len - strlen("# try: ")),
			       line.p + strlen("# try: "));
	return refusal_errno(why);
}

static bool is_site(const struct spec *line)
{
	return line->kind == SPEC_PROBE || line->kind == SPEC_SKIPPED;
}

/* Whether the line is for another event than the one before it. */
static bool names_another(struct reading *r)
{
	struct naming *naming = &r->naming;
	struct spec *line = r->line;

	if (r->asked->group.len)
		line->group = r->asked->group;
	if (r->asked->event.len)
		line->event = r->asked->event;
	if (span_is(line->group, naming->group) && span_is(line->event, naming->name))
		return false;
	naming_set(naming, line, span_of(""));
	return true;
}

/* Checks the form of every line, and counts the events. */
static int survey(struct reading *r, struct span rest)
{
	unsigned int events = 0, probes = 0;
	struct spec *spec = r->line;
	struct span line;

	while (span_next_line(&rest, &line)) {
		if (spec_parse(spec, line, r->d->why) || spec->kind == SPEC_REMOVE ||
		    (spec->kind == SPEC_PROBE &&
		     (spec_needs_debuginfo(spec) || span_is_glob(spec->point.function))))
			return refuse_line(r, line);
		if (spec->kind == SPEC_REFUSED)
			return take_refusal(r, rest);
		events += is_site(spec) && names_another(r);
		probes += spec->kind == SPEC_PROBE;
		cond_resched();
	}
	/* A spec that makes several events, or whose meaning is kept elsewhere, is listed resolved. */
	r->lists_asked = events == 1 && r->asked->point.kind != POINT_CACHED;
	r->naming.name[0] = '\0';
	return probes ? 0 : refusef(r->d->why, ERR_HELPER_FAILED, NULL, "it gave no site");
}

static int define_line(struct reading *r)
{
	struct request request = { r->line, &r->directives, &r->naming, .may_skip = true };
	struct spec *line = r->line;
	int err;

	names_another(r);
	if (line->kind == SPEC_SKIPPED)
		err = define_skipped(r->d, &request, line->note.word, line->note.rest);
	else
		err = define_site(r->d, &request);
	if (err)
		return err;
	r->viable += line->kind == SPEC_PROBE && request_is_viable(&request);
	if (request.site && (!r->first || !r->first->program))
		r->first = request.site;
	if (!request.site || r->lists_asked)
		return 0;
	if (!request_is_viable(&request))
		return list_skipped(r->d, request.site);
	return list_spec(r->d, line, request.site, &r->directives);
}

/* The caret belongs under what the user wrote. */
static const char *place_in_asked(const struct reading *r, const char *at)
{
	const struct spec_node *arg, *culprit = NULL;
	const struct spec *line = r->line, *asked = r->asked;

	if (line->kind != SPEC_PROBE || at < line->line.p || at > line->line.p + line->line.len)
		return NULL;
	if (line->action_count && asked->action_count && at >= line->actions[0].at)
		return asked->actions[0].at;
	if (line->condition && asked->condition && at >= line->condition->at)
		return asked->condition->at;
	for (arg = line->args; arg && arg->at <= at; arg = arg->next)
		culprit = arg;
	for (arg = asked->args; arg && culprit; arg = arg->next)
		if (span_equal(arg->known_as, culprit->known_as))
			return arg->at;
	return NULL;
}

static int define_lines(struct reading *r, struct span rest)
{
	struct refusal *why = r->d->why;
	struct span line;
	int err = 0;

	while (!err && span_next_line(&rest, &line)) {
		err = spec_parse(r->line, line, why);
		if (!err && is_site(r->line)) {
			err = define_line(r);
			directives_forget_site(&r->directives);
		} else if (r->line->kind == SPEC_BUILD_ID || r->line->kind == SPEC_SITE ||
			   r->line->kind == SPEC_EXITS) {
			err = err ?: directives_take(&r->directives, r->line, why);
		}
	}
	if (!err && r->viable)
		return 0;
	why->at = place_in_asked(r, why->at);
	return refusal_errno(why);
}

int define_answered(struct definer *d, struct spec *asked, struct span answer, struct spec *scratch)
{
	struct reading r = { d, asked, scratch };
	int err = naming_start(d, &r.naming, asked);

	directives_init(&r.directives);
	r.naming.version = hash_more(0, answer.p, answer.len);
	err = err ?: survey(&r, answer);
	err = err ?: define_lines(&r, answer);
	directives_release(&r.directives);
	return err || !r.first || !r.lists_asked ? err : list_spec(d, asked, r.first, d->typed);
}
