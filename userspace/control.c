// SPDX-License-Identifier: GPL-2.0
#include "control.h"

#include <err.h>
#include <fcntl.h>
#include <unistd.h>

#include "util/file.h"
#include "util/log.h"
#include "util/memory.h"

/* The line, a caret, "error: CAUSE" and "try: ADVICE". */
#define LINES_OF_A_REFUSAL 4

static const char *const names[] = {
	[CONTROL_SPECS] = "probes",
	[CONTROL_SESSION] = "probes.d/session",
	[CONTROL_SITES] = "probes.d/sites",
	[CONTROL_STATS] = "probes.d/stats",
	[CONTROL_TABLES] = "probes.d/tables",
	[CONTROL_ERRORS] = "probes.d/errors",
	[CONTROL_SETTINGS] = "probes.d/control",
};

static int proc_folder(void)
{
	static int folder = -1;

	if (folder < 0)
		folder = open("/proc", O_PATH | O_CLOEXEC);
	return folder;
}

void control_hold(void)
{
	proc_folder();
}

/* NOLINTBEGIN(clang-analyzer-unix.StdCLibraryFunctions): with no /proc they fail, rightly */
bool control_is_loaded(void)
{
	return !faccessat(proc_folder(), names[CONTROL_SPECS], F_OK, 0);
}

bool control_is_usable(void)
{
	return !faccessat(proc_folder(), names[CONTROL_SPECS], R_OK, 0);
}

[[noreturn]] static void cannot_open(enum control_file file)
{
	int cause = errno;

	if (!control_is_loaded())
		errx(EXIT_FAILURE, "the module is not loaded: there is no /proc/probes\n"
				   "try: modprobe probes, or insmod probes.ko");
	errx(EXIT_FAILURE, "/proc/%s: %s%s", names[file], strerror(cause),
	     cause == EACCES || cause == EPERM ? "\ntry: become root" : "");
}

int control_open(enum control_file file, int flags)
{
	int fd = openat(proc_folder(), names[file], flags | O_CLOEXEC);

	if (fd < 0)
		cannot_open(file);
	return fd;
}
/* NOLINTEND(clang-analyzer-unix.StdCLibraryFunctions) */

char *control_read(enum control_file file)
{
	char *text = file_read(proc_folder(), names[file], NULL);

	if (!text)
		cannot_open(file);
	return text;
}

static const char *last_refusal(const char *errors)
{
	const char *at = errors + strlen(errors);
	unsigned int lines = 0;

	while (at > errors && at[-1] == '\n')
		at--;
	while (at > errors && (at[-1] != '\n' || ++lines < LINES_OF_A_REFUSAL))
		at--;
	return at;
}

/* Some failures are not of a line, and leave the file as it was. */
static void report_refusal(const char *before, int cause)
{
	char *after = control_read(CONTROL_ERRORS);

	fputs(last_refusal(after), stderr);
	if (!strcmp(before, after))
		warnx("the module refused: %s", strerror(cause));
	free(after);
}

bool control_write(int fd, struct span lines)
{
	char *errors = control_read(CONTROL_ERRORS);
	ssize_t written = 0;

	log_verbose("writing:\n%.*s", (int)lines.len - 1, lines.p);
	for (size_t done = 0; done < lines.len && written >= 0; done += written)
		written = write(fd, lines.p + done, lines.len - done);
	if (written < 0)
		report_refusal(errors, errno);
	free(errors);
	return written >= 0;
}

bool control_send(enum control_file file, struct span lines)
{
	int fd = control_open(file, O_WRONLY);
	bool accepted = control_write(fd, lines);

	close(fd);
	return accepted;
}

char *control_setting(const char *name)
{
	char *settings = control_read(CONTROL_SETTINGS), *rest = settings, *line;
	size_t len = strlen(name);

	while ((line = next_line(&rest)))
		if (!strncmp(line, name, len) && line[len] == ' ')
			return memmove(settings, line + len + 1, strlen(line + len));
	*settings = '\0';
	return settings;
}

bool control_has(const char *feature)
{
	char *value = control_setting(feature);
	bool has = !span_starts(span_of(value), "no");

	free(value);
	return has;
}

char *control_helper_path(void)
{
	char *path = file_read(AT_FDCWD, "/sys/module/probes/parameters/helper", NULL);

	path = path ?: xcalloc(1, 1);
	path[strcspn(path, "\n")] = '\0';
	return path;
}
