// SPDX-License-Identifier: GPL-2.0
/*
 * The specs of the module's parameter and of the device tree. Each is armed or
 * refused alone. One that needs a file which is not there yet is tried again,
 * since a module hears nothing of mounts.
 */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "../compat/fs.h"
#include "../probe/probe.h"
#include "../spec/lex.h"
#include "board.h"
#include "node.h"

#define FIRST_DELAY (HZ / 10)
#define LONGEST_DELAY (2 * HZ)
#define NAME_ROOM (SPEC_MAX_NAME + 1)
#define AWAITED "the helper, debug information or a file"

static char *probes;
module_param(probes, charp, 0400);
MODULE_PARM_DESC(probes, "specs to arm at once, with ;; between them");

static unsigned int wait = 600;
module_param(wait, uint, 0400);
MODULE_PARM_DESC(wait, "seconds for which those may wait for the helper or their files");

/* Not a device table, which the modpost of a 64-bit host's headers misreads for a 32-bit board. */
MODULE_ALIAS("of:N*T*C" BOARD_COMPATIBLE);
MODULE_ALIAS("of:N*T*C" BOARD_COMPATIBLE "C*");

/* A spec, or the resolved sites of one, after every "# build-id:" line that came before. */
struct boot_spec {
	struct list_head link;
	char group[NAME_ROOM], event[NAME_ROOM];
	bool withdrawn; /* by a removal; under both locks */
	char lines[];
};

struct gatherer {
	struct spec spec;
	struct refusal why; /* the writer will report it */
	struct text bindings, lines;
	char group[NAME_ROOM], event[NAME_ROOM]; /* of the latest spec */
	bool more_sites;
	char room[];
};

static LIST_HEAD(waiting);
/* Nests in the registry's. Attempts never overlap, and only they change the list. */
static DEFINE_MUTEX(waiting_lock);
static unsigned long delay;
static u64 deadline;

static void retry(struct work_struct *work);
static DECLARE_DELAYED_WORK(retry_work, retry);

static void drop(struct boot_spec *spec)
{
	mutex_lock(&waiting_lock);
	list_del(&spec->link);
	mutex_unlock(&waiting_lock);
	kvfree(spec);
}

static int apply(const struct boot_spec *spec, unsigned int flags)
{
	struct writer *writer = writer_open(&shared_owner);
	int err = writer ? writer_note_caller(writer) : -ENOMEM;

	if (err) {
		pr_err("cannot arm %s/%s: error %d\n", spec->group, spec->event, err);
	} else {
		writer_heed(writer, &spec->withdrawn);
		err = writer_apply(writer, span_of(spec->lines), flags);
	}
	writer_close(writer);
	return err;
}

/* The attempt after the deadline is not patient, and so reports what is missing. */
static void attempt_all(void)
{
	bool patient = time_before64(get_jiffies_64(), deadline);
	struct boot_spec *spec, *next;

	list_for_each_entry_safe(spec, next, &waiting, link)
		if (READ_ONCE(spec->withdrawn) ||
		    apply(spec, patient ? APPLY_PATIENT : 0) != -EAGAIN || !patient)
			drop(spec);
}

static void plan_retry(void)
{
	delay = clamp_t(unsigned long, delay + delay / 2, FIRST_DELAY, LONGEST_DELAY);
	if (!list_empty(&waiting))
		queue_delayed_work(system_freezable_wq, &retry_work, delay);
}

static void retry(struct work_struct *work)
{
	scoped_with_init_fs() attempt_all();
	plan_retry();
}

void boot_print_waiting(struct text *out)
{
	struct boot_spec *spec;

	mutex_lock(&waiting_lock);
	list_for_each_entry(spec, &waiting, link)
		if (!spec->withdrawn)
			text_printf(out, "%s/%s waiting - - for " AWAITED "\n", spec->group,
				    spec->event);
	mutex_unlock(&waiting_lock);
}

static unsigned int match_pending(struct span group, struct span event, bool withdraw)
{
	struct boot_spec *spec;
	unsigned int count = 0;

	lockdep_assert_held(&registry_lock);
	mutex_lock(&waiting_lock);
	list_for_each_entry(spec, &waiting, link) {
		if (!spec->withdrawn && glob_matches(group, span_of(spec->group)) &&
		    glob_matches(event, span_of(spec->event))) {
			WRITE_ONCE(spec->withdrawn, withdraw);
			count++;
		}
	}
	mutex_unlock(&waiting_lock);
	return count;
}

static int __init queue_lines(struct gatherer *gatherer)
{
	size_t size = gatherer->bindings.len + gatherer->lines.len + 1;
	struct boot_spec *spec = kvzalloc(struct_size(spec, lines, size), GFP_KERNEL);

	if (!spec)
		return -ENOMEM;
	snprintf(spec->lines, size, "%s%s", gatherer->bindings.buf, gatherer->lines.buf);
	gatherer->lines = text_in(gatherer->lines.buf, gatherer->lines.size);
	memcpy(spec->group, gatherer->group, NAME_ROOM);
	memcpy(spec->event, gatherer->event, NAME_ROOM);
	mutex_lock(&waiting_lock);
	list_add_tail(&spec->link, &waiting);
	mutex_unlock(&waiting_lock);
	return 0;
}

static int __init gather_line(struct gatherer *gatherer, struct span line)
{
	const struct spec *spec = &gatherer->spec;
	bool parsed = !spec_parse(&gatherer->spec, line, &gatherer->why);

	if (parsed && spec->kind == SPEC_BLANK)
		return 0;
	if (parsed && spec->kind == SPEC_PROBE) {
		struct text group = text_in(gatherer->group, NAME_ROOM);
		struct text event = text_in(gatherer->event, NAME_ROOM);

		spec_group_name(spec, &group);
		spec_event_name(spec, spec->point.source, &event);
	}
	/* Even a damaged binding stays, and refuses what it was meant to guard. */
	text_printf(spec->kind == SPEC_BUILD_ID ? &gatherer->bindings : &gatherer->lines, "%.*s\n",
		    SPAN_ARGS(line));
	if (spec->kind == SPEC_SITE)
		gatherer->more_sites = spec->note.number < spec->note.total;
	if (spec->kind == SPEC_BUILD_ID || spec->kind == SPEC_SITE || spec->kind == SPEC_EXITS ||
	    gatherer->more_sites)
		return 0;
	return queue_lines(gatherer);
}

/* Lines end at a newline and, in the parameter, at a ";;" outside quotes. */
static int __init gather(struct gatherer *gatherer, const char *text, bool is_parameter)
{
	const char *p = text, *end = text + strlen(text);
	int err = 0;

	while (!err && text < end) {
		size_t separator = *p == '\n' ? 1 : is_parameter && !strncmp(p, ";;", 2) ? 2 : 0;

		if (separator || p == end) {
			err = gather_line(gatherer, span_between(text, p));
			p += separator;
			text = p;
		} else {
			p = (*p == '"' ? lex_past_quote(p, strchrnul(p, '\n')) : NULL) ?: p + 1;
		}
	}
	return err;
}

/* From terminated strings that lie end to end, in size bytes. */
static int __init gather_list(const char *list, size_t size, bool is_parameter)
{
	struct gatherer *gatherer = kvzalloc(struct_size(gatherer, room, 2 * (size + 1)),
					     GFP_KERNEL);
	const char *text;
	int err = 0;

	if (!gatherer)
		return -ENOMEM;
	gatherer->bindings = text_in(gatherer->room, size + 1);
	gatherer->lines = text_in(gatherer->room + size + 1, size + 1);
	for (text = list; !err && text < list + size; text += strlen(text) + 1)
		err = gather(gatherer, text, is_parameter);
	if (!err && gatherer->lines.len)
		err = queue_lines(gatherer);
	kvfree(gatherer);
	return err;
}

static int __init gather_from_node(void)
{
	struct device_node *node = board_node();
	int size = 0, err = 0;
	const char *list = of_get_property(node, "probes", &size);

	if (size && of_property_count_strings(node, "probes") < 0)
		pr_err("%pOF: probes must be a list of strings\n", node);
	else if (size)
		err = gather_list(list, size, false);
	of_node_put(node);
	return err;
}

int __init boot_init(void)
{
	int err = gather_from_node();
	struct boot_spec *spec;

	if (!err && probes)
		err = gather_list(probes, strlen(probes) + 1, true);
	if (err) {
		boot_exit();
		return err;
	}
	deadline = get_jiffies_64() + (u64)wait * HZ;
	attempt_all();
	list_for_each_entry(spec, &waiting, link)
		pr_info("%s/%s waits up to %u s for " AWAITED "\n", spec->group, spec->event, wait);
	/* Not before, since a removal in the list itself is about the lines before it. */
	mutex_lock(&registry_lock);
	shared_owner.match_pending = match_pending;
	registry_unlock();
	plan_retry();
	return 0;
}

void boot_exit(void)
{
	cancel_delayed_work_sync(&retry_work);
	while (!list_empty(&waiting))
		drop(list_first_entry(&waiting, struct boot_spec, link));
}
