/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/probes and /proc/probes.d. */
#ifndef PROBES_PROC_H
#define PROBES_PROC_H

#include <linux/fs.h>
#include <linux/poll.h>

#include "../probe/probe.h"

/* One open file. Its reads and its writes each take turns. */
struct handle {
	const struct file_kind *kind;
	struct mutex reading, writing;
	/* Text that was made at the first read. */
	struct text text;
	/* Or records. */
	struct renderer *renderer;
	struct trace_buffer *buffer; /* that they are consumed from */
	struct owner *owner; /* of that buffer */
	unsigned long next_loss_check; /* in jiffies */
	bool has_unchecked_records; /* some were read since the last check for losses */
	struct buffer_copy copy; /* or that they are read from */
	/* Lines. */
	char *partial;
	size_t partial_len;
	struct task_struct *partial_writer; /* which wrote its end */
	int refused;
	struct writer *writer;
	struct owner session;
};

struct file_kind {
	const char *name;
	/* These two are optional. close is called even if open failed. */
	int (*open)(struct handle *handle, struct file *file);
	void (*close)(struct handle *handle);
	/* For a file of text. It is called again if out was too small. */
	int (*show)(struct text *out);
	bool shows_registry; /* and so needs its lock */
	/* For a file that takes lines, or one that any write empties. */
	int (*apply)(struct handle *handle, struct span lines);
	void (*empty)(void);
};

/* files.c */
int proc_files_init(void);
void proc_files_exit(void);

/* control.c */
/* Whether the lines that were written to a session start with "control". */
bool is_session_command(struct span lines);
int apply_commands_to(struct owner *owner, struct span lines);

/* lines.c */
ssize_t lines_write(struct handle *handle, const char __user *from, size_t count);
void lines_finish(struct handle *handle);

/* records.c */
ssize_t records_read(struct handle *handle, struct file *file, char __user *to, size_t count);
__poll_t records_poll(struct handle *handle, struct file *file, poll_table *table);
int records_open(struct handle *handle, struct owner *owner, bool raw);
void records_close(struct handle *handle);

extern const struct file_kind specs_file, session_file, trace_file, trace_pipe_file, trace_raw_file,
	last_file, sites_file, stats_file, tables_file, errors_file, control_file;

#endif
