// SPDX-License-Identifier: GPL-2.0
/* report: records from a saved trace to an output. */
#include <err.h>
#include <fcntl.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "trace/output.h"
#include "util/file.h"

int command_report(struct options *options)
{
	struct output output;
	struct stream stream = { .name = *options->specs.items, .consumer = &output.consumer };
	int fd = strcmp(stream.name, "-") ? open(stream.name, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	enum stream_state state;
	bool written;

	if (options->specs.count > 1)
		errx(EXIT_USAGE, "report takes one FILE; name the output with -o");
	if (fd < 0)
		err(EXIT_FAILURE, "%s", stream.name);
	if (options->output && are_one_file(fd ? stream.name : "/proc/self/fd/0", options->output))
		errx(EXIT_USAGE, "%s is both the input and the output", stream.name);
	output_open(&output, options->output);
	do {
		state = stream_read(&stream, fd);
	} while (state == STREAM_MORE);
	written = output_close(&output);
	if (stream.lost && output.path)
		warnx("%llu records were lost while it was recorded", stream.lost);
	if (output.path)
		stream_warn_of_losses(&stream, "");
	stream_free(&stream);
	return written && state == STREAM_ENDED ? EXIT_SUCCESS : EXIT_FAILURE;
}
