// SPDX-License-Identifier: GPL-2.0
#include "cmd/options.h"

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "control.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

bool read_spec_line(FILE *in, struct span *line)
{
	static char buffer[SPEC_MAX_LINE + 8];
	size_t len = 0;
	int c;

	/* The rest of a line that is too long is dropped; the parser refuses it. */
	while ((c = getc_unlocked(in)) != EOF && c != '\n' && c != '\r')
		if (len < sizeof(buffer))
			buffer[len++] = (char)c;
	*line = span_between(buffer, buffer + len);
	if (span_starts(*line, BYTE_ORDER_MARK))
		*line = span_between(buffer + strlen(BYTE_ORDER_MARK), buffer + len);
	return len || c != EOF;
}

bool options_each_spec(struct options *options, spec_visitor *visit, void *context)
{
	bool succeeded = true;
	struct span line;

	for (size_t i = 0; i < options->specs.count; i++) {
		options->module = options->containers.items[i].module;
		options->program = options->containers.items[i].program;
		if (strcmp(options->specs.items[i], "-") != 0)
			succeeded &= visit(context, span_of(options->specs.items[i]));
		else
			while (read_spec_line(stdin, &line))
				succeeded &= visit(context, line);
	}
	return succeeded;
}

static const char *module_to_load(char **command)
{
	return command && command[1] && !strcmp(path_base(*command), "insmod") &&
			       !access(command[1], R_OK) ?
		       command[1] :
		       NULL;
}

void options_default_debuginfo(struct options *options)
{
	static char *setting;

	if (options->finder.debuginfo || !control_is_usable())
		return;
	setting = control_setting("debuginfo");
	if (*setting == '/')
		options->finder.debuginfo = setting;
	else
		options->finder.debuginfo = module_to_load(options->command);
}

static int open_of_process(unsigned int pid, const char *name)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		err(EXIT_FAILURE, "--target-ns: %s", path);
	return fd;
}

void options_enter_namespace(const struct options *options)
{
	int space, root, folder;

	if (!options->target_ns)
		return;
	space = open_of_process(options->target_ns, "ns/mnt");
	root = open_of_process(options->target_ns, "root");
	folder = open_of_process(options->target_ns, "cwd");
	control_hold();
	if (setns(space, CLONE_NEWNS) || fchdir(root) || chroot(".") || fchdir(folder))
		err(EXIT_FAILURE, "cannot enter the namespace of process %u", options->target_ns);
	close(space);
	close(root);
	close(folder);
}
