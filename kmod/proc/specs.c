// SPDX-License-Identifier: GPL-2.0
/* The files that take specs, /proc/probes and session, and the one that says why not. */
#include "proc.h"

#define SESSION_USUAL_KB 4096UL

static int apply_specs(struct handle *handle, struct span lines)
{
	return writer_apply(handle->writer, lines, 0);
}

static int apply_session_lines(struct handle *handle, struct span lines)
{
	if (is_session_command(lines))
		return apply_commands_to(&handle->session, lines);
	return apply_specs(handle, lines);
}

static int open_writer(struct handle *handle, struct owner *owner)
{
	handle->writer = writer_open(owner);
	return handle->writer ? 0 : -ENOMEM;
}

static int open_specs(struct handle *handle, struct file *file)
{
	return open_writer(handle, &shared_owner);
}

static void close_specs(struct handle *handle)
{
	writer_close(handle->writer);
}

static int show_specs(struct text *out)
{
	listing_print(out);
	return 0;
}

const struct file_kind specs_file = {
	.name = "probes",
	.open = open_specs,
	.close = close_specs,
	.show = show_specs,
	.shows_registry = true,
	.apply = apply_specs,
};

/* A session is opened in order to be read, so unlike the idle module it may take some memory. */
static unsigned int session_kb(void)
{
	unsigned long share = (totalram_pages() << (PAGE_SHIFT - 10)) / 64 / num_possible_cpus();

	return max_t(unsigned int, READ_ONCE(shared_buffer->kb), min(share, SESSION_USUAL_KB));
}

static int open_session(struct handle *handle, struct file *file)
{
	struct trace_buffer *buffer = buffer_create(session_kb());

	if (!buffer)
		return -ENOMEM;
	buffer->set.overwrite = READ_ONCE(shared_buffer->set.overwrite);
	owner_add(&handle->session, buffer);
	return records_open(handle, &handle->session, true) ?:
							      open_writer(handle, &handle->session);
}

static void close_session(struct handle *handle)
{
	if (!handle->session.buffer)
		return;
	writer_close(handle->writer);
	records_close(handle);
	owner_remove(&handle->session);
	buffer_destroy(handle->session.buffer);
}

const struct file_kind session_file = {
	.name = "session",
	.open = open_session,
	.close = close_session,
	.apply = apply_session_lines,
};

static int show_errors(struct text *out)
{
	refusals_print(out);
	return 0;
}

const struct file_kind errors_file = {
	.name = "errors",
	.show = show_errors,
	.empty = refusals_clear,
};
