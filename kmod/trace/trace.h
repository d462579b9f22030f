/* SPDX-License-Identifier: GPL-2.0 */
/* The reading side of the rings. Everything here may sleep, unless it says not. */
#ifndef PROBES_TRACE_H
#define PROBES_TRACE_H

#include <linux/kallsyms.h>
#include <linux/mutex.h>
#include <linux/refcount.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "../hit/ring.h"
#include "../record/record.h"

#define BUFFER_USUAL_KB 256
#define BUFFER_MOST_KB (1024 * 1024)

struct trace_buffer {
	struct ring_set set;
	struct list_head link;
	struct mutex lock; /* the cursors, and the rings' memory */
	struct ring_cursor *cursors;
	cpumask_var_t ready; /* the CPUs whose cursor is on a record */
	unsigned int kb; /* for each CPU */
	unsigned int readers;
	wait_queue_head_t wait;
	struct delayed_work nap;
	bool closed;
	bool has_loss_report; /* readers are to ask for it at once, even if there is no record */
	u64 charged; /* to the memory budget */
};

struct schema {
	refcount_t users;
	struct rcu_head rcu;
	struct raw_schema *raw;
} __aligned(RAW_WORD);

/* What a record's id stands for. It outlives its site for as long as a ring has such a record. */
struct label {
	struct schema *schema;
	const struct raw_site *raw;
	struct list_head retired;
	struct rcu_head rcu;
	bool in_use;
	bool kept;
} __aligned(RAW_WORD);

/* The flight recorder, which stores labels beside its records. */
struct label_keeper {
	int (*keep)(const struct label *label);
	void (*release)(const struct label *label, bool ever_recorded);
	u32 last_schema_id, last_label_id; /* that it has from an earlier load of the module */
};

/* A set of records, in time order, that nobody else reads. It may have RAW_LOST chunks too. */
struct snapshot {
	void *records;
	size_t size;
	/* For another boot's: its own labels, and names for its addresses. */
	struct xarray *labels;
	size_t (*name)(char *text, u64 address, u64 time);
	const char *heading;
};

/* The records that a buffer had at one moment, copied in as few parts as memory allows. */
struct buffer_copy {
	struct snapshot part;
	struct trace_buffer *buffer;
	struct ring_cursor *cursors; /* where the next part starts */
	size_t capacity, charged;
	u64 end_time;
	u64 overwritten; /* before that moment, and not reported by trace_pipe */
	u64 uncopied; /* after the last part: the records that were overwritten meanwhile */
};

/* Where records go as they are taken from a buffer. */
struct record_sink {
	/* Returns whether it wants more. */
	bool (*record)(struct record_sink *sink, const struct raw_record *record);
	void (*lost)(struct record_sink *sink, unsigned int cpu, u64 count);
	struct raw_record *room; /* for RECORD_MOST bytes */
};

/* buffer.c */
extern struct trace_buffer *shared_buffer;
struct trace_buffer *buffer_create(unsigned int kb);
/* When no hit can reach it any more. */
void buffer_destroy(struct trace_buffer *buffer);
int buffer_resize(struct trace_buffer *buffer, unsigned int kb);
void buffer_clear(struct trace_buffer *buffer);
u64 buffer_overwritten(struct trace_buffer *buffer, bool reset);
void buffer_thaw(struct trace_buffer *buffer);
void buffer_count_reader(struct trace_buffer *buffer, int change);
/* If it has none, the wait queue is woken when it has. */
bool buffer_has_news(struct trace_buffer *buffer);
void buffer_announce_loss(struct trace_buffer *buffer);
void buffer_close(struct trace_buffer *buffer);
/* Consumes records. The caller holds labels_hold(). */
void buffer_drain(struct trace_buffer *buffer, struct record_sink *sink);
/* The same up to end_time, from cursors of the caller's own. It takes no lock and does not sleep. */
void rings_merge(struct ring_set *set, struct ring_cursor *cursors, struct cpumask *ready,
		 u64 end_time, struct record_sink *sink);
void buffers_each_record(struct record_sink *sink);

/* labels.c. The registry's lock serialises those up to labels_exit(). */
struct schema *schema_create(const struct raw_schema *raw);
void schema_put(struct schema *schema);
struct label *label_create(struct schema *schema, const char *place, const char *source);
/* Before a site records into the shared buffer. -E2BIG if the flight recorder is full. */
int label_keep(struct label *label);
void label_retire(struct label *label, bool ever_recorded);
void labels_collect(void);
void labels_exit(void);
/* While there are no labels. */
void labels_set_keeper(const struct label_keeper *keeper);
/* Between these, no label is freed. A pin is the same, for longer than a system call. */
void labels_hold(void);
void labels_release(void);
void labels_pin(int change);
extern struct xarray labels;

/* snapshot.c */
/* Copies the first part. buffer_copy_release() follows, even if this fails. */
int buffer_copy_start(struct buffer_copy *copy, struct trace_buffer *buffer);
/* Replaces the part by the next. False if there are no more records. */
bool buffer_copy_advance(struct buffer_copy *copy);
void buffer_copy_release(struct buffer_copy *copy);

/* render.c: records as text or as a raw stream. */
struct renderer;
struct renderer *renderer_create(bool raw, const struct snapshot *snapshot);
void renderer_destroy(struct renderer *renderer);
/* What is rendered and not yet taken; at least wanted bytes, if there are records for that. */
struct span renderer_fill(struct renderer *renderer, struct trace_buffer *buffer, size_t wanted);
void renderer_took(struct renderer *renderer, size_t count);
bool renderer_has_more(const struct renderer *renderer);
/* Its snapshot has other records now. */
void renderer_rewind(struct renderer *renderer);
/* Appends it to what has not been taken. False if there is no space until that has been. */
bool renderer_add_loss(struct renderer *renderer, const struct loss_report *report);

/* log.c */
struct plain_names {
	struct symbolizer symbolizer; /* with plain_name() for its lookup */
	char text[KSYM_SYMBOL_LEN];
};

struct span plain_name(struct symbolizer *symbolizer, u64 address);
struct ring_set *log_rings(void);
void log_exit(void);
/* Each line of a record, to the kernel log. It does not sleep. */
void log_record(const char *level, const struct raw_record *record, char *buf, size_t size);

/* oops.c */
int oops_dump_enable(bool on);
bool oops_dump_is_on(void);

#endif
