// SPDX-License-Identifier: GPL-2.0
/*
 * The log action. printk() takes locks that the probed code may hold, so a hit
 * leaves its record in a small buffer, and a worker prints it.
 */
#include <linux/mm.h>
#include <linux/ratelimit.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "trace.h"

#define LOG_KB 32
#define LOG_TEXT SZ_16K
#define LINES_AT_ONCE 50
#define LINES_EVERY (5 * HZ)
/* printk() cuts longer lines without a sign. */
#define LINE_MOST 900

struct logger {
	struct trace_buffer *buffer;
	struct record_sink sink;
	struct wait_queue_entry waiter;
	struct delayed_work work;
	struct ratelimit_state limit;
	u64 unprinted;
	bool resting; /* after a flood, so that its reports are no flood of their own */
	u64 room[RECORD_MOST / RAW_WORD];
	char text[LOG_TEXT];
};

static struct logger *logger;

struct span plain_name(struct symbolizer *symbolizer, u64 address)
{
	char *text = container_of(symbolizer, struct plain_names, symbolizer)->text;

	return span_between(text, text + sprint_symbol(text, address));
}

void log_record(const char *level, const struct raw_record *record, char *buf, size_t size)
{
	struct plain_names names = { .symbolizer.lookup = plain_name };
	struct text text = text_in(buf, size);
	const struct label *label;
	char *line;

	rcu_read_lock();
	label = xa_load(&labels, record->chunk.kind);
	if (label)
		record_print(&text, record, label->raw, label->schema->raw, &names.symbolizer);
	rcu_read_unlock();
	while ((line = strsep(&buf, "\n")) && *line)
		printk("%s" pr_fmt("%.*s%s\n"), level, LINE_MOST, skip_spaces(line),
		       strlen(line) > LINE_MOST ? "..." : "");
}

static bool print_record(struct record_sink *sink, const struct raw_record *record)
{
	if (__ratelimit(&logger->limit))
		log_record(KERN_WARNING, record, logger->text, sizeof(logger->text));
	else
		logger->unprinted++;
	return true;
}

static void count_lost(struct record_sink *sink, unsigned int cpu, u64 count)
{
	logger->unprinted += count;
}

static void print_records(struct work_struct *work)
{
	labels_hold();
	buffer_drain(logger->buffer, &logger->sink);
	labels_release();
	if (logger->unprinted) {
		pr_warn("%llu records suppressed\n", logger->unprinted);
		logger->unprinted = 0;
		WRITE_ONCE(logger->resting, true);
		schedule_delayed_work(&logger->work, HZ);
		return;
	}
	WRITE_ONCE(logger->resting, false);
	if (buffer_has_news(logger->buffer))
		schedule_delayed_work(&logger->work, 1);
}

static int on_news(struct wait_queue_entry *waiter, unsigned int mode, int flags, void *key)
{
	if (!READ_ONCE(logger->resting))
		schedule_delayed_work(&logger->work, 0);
	return 0;
}

/* The registry's lock serialises this. */
struct ring_set *log_rings(void)
{
	if (logger)
		return &logger->buffer->set;
	logger = kvzalloc(sizeof(*logger), GFP_KERNEL);
	if (!logger)
		return NULL;
	logger->buffer = buffer_create(LOG_KB);
	if (!logger->buffer) {
		kvfree(logger);
		logger = NULL;
		return NULL;
	}
	logger->sink = (struct record_sink){ print_record, count_lost, (void *)logger->room };
	logger->buffer->set.overwrite = false;
	ratelimit_state_init(&logger->limit, LINES_EVERY, LINES_AT_ONCE);
	ratelimit_set_flags(&logger->limit, RATELIMIT_MSG_ON_RELEASE);
	INIT_DELAYED_WORK(&logger->work, print_records);
	init_waitqueue_func_entry(&logger->waiter, on_news);
	add_wait_queue(&logger->buffer->wait, &logger->waiter);
	buffer_count_reader(logger->buffer, 1);
	schedule_delayed_work(&logger->work, 0);
	return &logger->buffer->set;
}

void log_exit(void)
{
	if (!logger)
		return;
	remove_wait_queue(&logger->buffer->wait, &logger->waiter);
	buffer_count_reader(logger->buffer, -1);
	flush_delayed_work(&logger->work);
	cancel_delayed_work_sync(&logger->work);
	buffer_destroy(logger->buffer);
	kvfree(logger);
}
