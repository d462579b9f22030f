// SPDX-License-Identifier: GPL-2.0
/*
 * One write, in two passes. The first takes no lock: it parses, opens files and
 * runs the helper. The second makes the whole change under the registry's lock,
 * and is repeated if the change needs uprobes; see user-site.c.
 */
#include <linux/security.h>
#include <linux/vmalloc.h>

#include "define.h"

#define MOST_FOLLOWED 16

struct writer {
	struct owner *owner;
	struct directives directives;
	struct folders folders;
	const bool *withdrawn;
};

enum route {
	ALONE,
	HELPED_IF_POSSIBLE,
	HELPED
};
enum {
	IN_INIT,
	IN_WRITER,
	QUERIES
};

struct batch {
	struct writer *writer;
	struct span lines, line;
	struct query queries[QUERIES];
	pid_t followed[MOST_FOLLOWED];
	unsigned int followed_count;
	unsigned int return_count; /* of the lines that stand for one return probe in the kernel */
	bool withdraws;
	bool collects_hooks; /* this attempt only finds the hooks to acquire, and attaches nothing */
	struct refusal why, helper_said;
	struct definer definer;
	struct spec *scratch; /* only with the helper */
	struct spec spec;
};

struct writer *writer_open(struct owner *owner)
{
	struct writer *writer = kzalloc(sizeof(*writer), GFP_KERNEL);

	if (writer) {
		writer->owner = owner;
		directives_init(&writer->directives);
	}
	return writer;
}

void writer_close(struct writer *writer)
{
	if (!writer)
		return;
	directives_release(&writer->directives);
	folders_release(&writer->folders);
	kfree(writer);
}

int writer_note_caller(struct writer *writer)
{
	return folders_take(&writer->folders);
}

void writer_heed(struct writer *writer, const bool *withdrawn)
{
	writer->withdrawn = withdrawn;
}

static enum route route_of(const struct spec *spec, bool is_checked)
{
	const struct spec_point *point = &spec->point;

	if (spec_needs_debuginfo(spec))
		return HELPED;
	if (is_checked || (point->kind == POINT_ADDRESS && !point->path.len))
		return ALONE;
	/* For a function's inlined copies, or for a check that the kernel does not make. */
	if (!spec->kprobe_form || point->path.len || (point->offset && !ARCH_CHECKS_BOUNDARIES))
		return HELPED_IF_POSSIBLE;
	return ALONE;
}

static struct query *query_for(struct batch *b)
{
	const struct spec_point *point = &b->spec.point;
	bool has_path = point->path.len || span_starts(point->module_file, ".") ||
			point->kind == POINT_MARKER || point->kind == POINT_CACHED;

	return &b->queries[has_path ? IN_WRITER : IN_INIT];
}

/* In a session: "follow PID". Gives what is after the word. */
static bool is_follow(const struct batch *b, struct span *rest)
{
	*rest = b->line;
	return b->writer->owner != &shared_owner && span_is(span_next_word(rest), "follow");
}

static int note_followed(struct batch *b, struct span rest)
{
	struct span word = span_next_word(&rest);
	struct task_struct *task = NULL;
	char digits[16];
	int number;

	if (b->followed_count == MOST_FOLLOWED)
		return refusef(&b->why, ERR_TOO_MANY, NULL, "%d processes in a write",
			       MOST_FOLLOWED);
	snprintf(digits, sizeof(digits), "%.*s", SPAN_ARGS(word));
	if (kstrtoint(digits, 10, &number) || span_next_word(&rest).len)
		return refusef(&b->why, ERR_EXPECTED, word.p, "a process id");
	rcu_read_lock();
	task = pid_task(find_vpid(number), PIDTYPE_PID);
	if (task)
		b->followed[b->followed_count++] = task->tgid;
	rcu_read_unlock();
	return task ? 0 : refuse_span(&b->why, ERR_NO_PROCESS, word);
}

static int prepare_probe(struct batch *b, bool is_checked)
{
	const struct spec *spec = &b->spec;

	if (security_locked_down(LOCKDOWN_KPROBES))
		return refuse(&b->why, ERR_LOCKDOWN, NULL);
	if (spec->point.path.len && !IS_ENABLED(CONFIG_UPROBES))
		return refusef(&b->why, ERR_KERNEL_LACKS, spec->point.path.p,
			       "CONFIG_UPROBE_EVENTS");
	b->return_count += spec->is_return && !spec->point.path.len &&
			   !span_is_glob(spec->point.function) &&
			   route_of(spec, is_checked) == ALONE;
	if (route_of(spec, is_checked) != ALONE && query_add(query_for(b), b->line))
		return out_of_memory(&b->why);
	if (spec->point.path.len && !spec_needs_debuginfo(spec) &&
	    user_file_open(&b->definer.files, &b->writer->folders, spec->point.path))
		return out_of_memory(&b->why);
	return 0;
}

static int ask_helper(struct batch *b)
{
	struct query *query;

	if (!b->queries[IN_INIT].questions && !b->queries[IN_WRITER].questions)
		return 0;
	b->scratch = __vmalloc(sizeof(*b->scratch), GFP_KERNEL | __GFP_NOWARN);
	if (!b->scratch)
		return out_of_memory(&b->why);
	for (query = b->queries; query < b->queries + QUERIES; query++) {
		query_run(query, query == b->queries + IN_WRITER ? &b->writer->folders : NULL);
		if (query->failed && (query->failure.cause == ERR_INTERRUPTED ||
				      query->failure.cause == ERR_NO_MEMORY)) {
			b->why = query->failure;
			return refusal_errno(&b->why);
		}
	}
	b->return_count += query_count_returns(&b->queries[IN_INIT]);
	return open_answered_files(&b->definer, &b->queries[IN_WRITER], b->scratch);
}

static int prepare(struct batch *b)
{
	bool is_checked = b->writer->directives.site_number;
	struct span lines = b->lines, rest;
	int err = 0;

	while (!err && span_next_line(&lines, &b->line)) {
		cond_resched();
		if (is_follow(b, &rest)) {
			err = note_followed(b, rest);
			continue;
		}
		err = spec_parse(&b->spec, b->line, &b->why);
		if (!err && b->spec.kind == SPEC_PROBE)
			err = prepare_probe(b, is_checked);
		if (b->spec.kind == SPEC_PROBE || b->spec.kind == SPEC_SITE)
			is_checked = b->spec.kind == SPEC_SITE;
	}
	return err ?: ask_helper(b);
}

/* The helper knows nothing of it, or could not be asked. */
static bool can_do_without(const struct refusal *why)
{
	return why->cause == ERR_NO_DEBUGINFO || why->cause == ERR_NO_FUNCTION ||
	       why->cause == ERR_HELPER_MISSING || why->cause == ERR_HELPER_TIMEOUT ||
	       why->cause == ERR_HELPER_FAILED;
}

static int define_helped(struct batch *b, enum route route)
{
	struct query *query = query_for(b);
	struct definer *d = &b->definer;
	bool is_bare = !b->spec.point.path.len && !b->spec.point.has_offset;
	const struct list_head *last_mark = d->change.marks.next;
	int err;

	if (query->failed) {
		b->why = query->failure;
		err = refusal_errno(&b->why);
	} else {
		err = define_answered(d, &b->spec, query_next(query, b->scratch), b->scratch);
	}
	/* A new mark means that part of the answer has been acted on. */
	if (!err || route == HELPED || !can_do_without(&b->why) ||
	    d->change.marks.next != last_mark)
		return err;
	b->helper_said = b->why;
	err = define_typed(d, &b->spec, is_bare ? "inlined copies are not covered" : NULL);
	/* That has the nearest names. */
	if (err && b->why.cause == ERR_NO_SYMBOL && b->helper_said.cause == ERR_NO_FUNCTION)
		b->why = b->helper_said;
	return err;
}

static int define_probe(struct batch *b)
{
	struct directives *directives = &b->writer->directives;
	enum route route = route_of(&b->spec, directives->site_number);
	const struct spec_point *point = &b->spec.point;
	int err;

	if (route != ALONE)
		err = define_helped(b, route);
	else
		err = define_typed(&b->definer, &b->spec, NULL);
	directives_forget_site(directives);
	if (err && !refusal_column(&b->why, b->line))
		b->why.at = point->whole.p;
	return err;
}

static int define_removal(struct batch *b)
{
	struct change *change = &b->definer.change;
	struct owner *owner = change->owner;
	bool pending = owner->match_pending &&
		       owner->match_pending(b->spec.group, b->spec.event, false);
	int err = events_matching(owner, b->spec.group, b->spec.event, change_doom, change,
				  &b->why);

	b->withdraws |= pending;
	return pending && err == -ENOENT ? 0 : err;
}

static void withdraw_pending(struct batch *b)
{
	struct span lines = b->lines, line;

	while (span_next_line(&lines, &line))
		if (!spec_parse(&b->spec, line, &b->why) && b->spec.kind == SPEC_REMOVE)
			b->writer->owner->match_pending(b->spec.group, b->spec.event, true);
}

static int define_line(struct batch *b)
{
	struct definer *d = &b->definer;
	struct spec *spec = &b->spec;

	switch (spec->kind) {
	case SPEC_PROBE:
		return define_probe(b);
	case SPEC_SKIPPED:
		return define_typed(d, spec, NULL);
	case SPEC_REMOVE:
		return define_removal(b);
	case SPEC_BUILD_ID:
	case SPEC_SITE:
	case SPEC_EXITS:
		return directives_take(&b->writer->directives, spec, &b->why);
	default:
		return 0;
	}
}

static int make_change(struct batch *b)
{
	struct change *change = &b->definer.change;
	struct span lines = b->lines, line, rest, last_acted = {};
	unsigned int i;
	int err = b->followed_count ? follower_create(change->owner, &b->why) : 0;

	while (!err && span_next_line(&lines, &line)) {
		b->line = line;
		if (is_follow(b, &rest))
			continue;
		err = spec_parse(&b->spec, line, &b->why) ?: define_line(b);
		if (b->spec.kind != SPEC_BLANK)
			last_acted = line;
		cond_resched();
	}
	if (!err)
		b->line = last_acted;
	if (err || change->lacks_hooks) {
		change_undo(change);
		return err;
	}
	err = change_check(change, &b->why);
	if (err)
		return err;
	/* Before any new site fires, so that none sees another process. */
	for (i = 0; i < b->followed_count; i++)
		follower_add(change->owner, b->followed[i]);
	change_commit(change);
	if (b->withdraws)
		withdraw_pending(b);
	return 0;
}

static int make_change_locked(struct batch *b)
{
	int err = 0;

	if (mutex_lock_killable(&registry_lock))
		return refuse(&b->why, ERR_INTERRUPTED, NULL);
	change_start(&b->definer.change, b->writer->owner);
	b->definer.change.lacks_hooks = b->collects_hooks;
	b->definer.return_count = b->return_count;
	if (!b->writer->withdrawn || !*b->writer->withdrawn)
		err = make_change(b);
	registry_unlock();
	return err;
}

/* If the change lacked hooks, this acquires them, and puts back what the attempt has consumed. */
static int attempt_user_change(struct batch *b)
{
	struct span unread[QUERIES] = { b->queries[IN_INIT].unread, b->queries[IN_WRITER].unread };
	struct user_file *file;
	struct directives saved;
	unsigned int i;
	int err = directives_copy(&saved, &b->writer->directives) ? out_of_memory(&b->why) :
								    make_change_locked(b);

	if (!err && b->definer.change.lacks_hooks) {
		directives_move(&b->writer->directives, &saved);
		for (i = 0; i < QUERIES; i++) {
			b->queries[i].unread = unread[i];
			b->queries[i].next = 0;
		}
		list_for_each_entry(file, &b->definer.files, link)
			err = err ?: user_file_acquire_hooks(file, &b->why);
	}
	directives_release(&saved);
	return err;
}

static int make_user_change(struct batch *b)
{
	struct user_file *file;
	LIST_HEAD(updates);
	int err;

	b->collects_hooks = true;
	do {
		err = attempt_user_change(b);
		b->collects_hooks = false;
	} while (!err && b->definer.change.lacks_hooks);
	list_for_each_entry(file, &b->definer.files, link)
		user_file_release_hooks(file, &updates);
	user_hooks_update(&updates);
	return err;
}

static int apply(struct batch *b)
{
	int err = prepare(b);

	if (err)
		return err;
	if (IS_ENABLED(CONFIG_UPROBES) && !list_empty(&b->definer.files))
		return make_user_change(b);
	return make_change_locked(b);
}

static void release(struct batch *b)
{
	struct user_file *file, *next;

	list_for_each_entry_safe(file, next, &b->definer.files, link)
		user_file_put(file);
	query_release(&b->queries[IN_INIT]);
	query_release(&b->queries[IN_WRITER]);
	compiler_destroy(b->definer.compiler);
	vfree(b->scratch);
	vfree(b);
}

static bool may_be_cured_by_files(const struct refusal *why)
{
	return why->cause == ERR_HELPER_MISSING || why->cause == ERR_NO_DEBUGINFO ||
	       why->cause == ERR_NO_FILE;
}

int writer_apply(struct writer *writer, struct span lines, unsigned int flags)
{
	struct batch *b = __vmalloc(sizeof(*b), GFP_KERNEL | __GFP_NOWARN);
	int err;

	if (!b)
		return -ENOMEM;
	memset(b, 0, offsetof(struct batch, definer.room));
	b->scratch = NULL;
	b->writer = writer;
	b->lines = lines;
	b->definer.why = &b->why;
	b->definer.typed = &writer->directives;
	b->definer.folders = &writer->folders;
	INIT_LIST_HEAD(&b->definer.files);
	b->definer.compiler = compiler_create();
	err = b->definer.compiler ? apply(b) : out_of_memory(&b->why);
	if (err && (flags & APPLY_PATIENT) && may_be_cured_by_files(&b->why))
		err = -EAGAIN;
	else if (err)
		err = refusals_report(&b->why, b->line);
	release(b);
	return err;
}
