// SPDX-License-Identifier: GPL-2.0
#include "util/memory-limit.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/file.h"
#include "util/memory.h"

#define OOM_SCORE_PATH "/proc/self/oom_score_adj"
/* The part of RAM that is left to the other processes. */
#define RESERVE_DIVISOR 16
/* The start of any query fits in this. With less available, the OOM score is the protection. */
#define LIMIT_MIN_KB 4096

static struct rlimit original_limit;
static char *original_score;

static u64 get_kilobytes(const char *text, const char *label)
{
	const char *line = text ? strstr(text, label) : NULL;

	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

static void set_oom_score(const char *score)
{
	int fd = open(OOM_SCORE_PATH, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	dprintf(fd, "%s", score);
	close(fd);
}

void memory_limit_apply(void)
{
	char *memory = file_read(AT_FDCWD, "/proc/meminfo", NULL);
	char *status = file_read(AT_FDCWD, "/proc/self/status", NULL);
	u64 reserve = get_kilobytes(memory, "MemTotal:") / RESERVE_DIVISOR;
	u64 available = get_kilobytes(memory, "MemAvailable:") + get_kilobytes(memory, "SwapFree:");
	u64 spare = MAX(available - MIN(reserve, available), LIMIT_MIN_KB);
	struct rlimit limit;

	/* Without /proc there are no figures, and no /proc/probes either. */
	if (memory && status && !getrlimit(RLIMIT_DATA, &original_limit)) {
		limit = original_limit;
		limit.rlim_cur = MIN(limit.rlim_cur, (get_kilobytes(status, "VmData:") + spare)
							     << 10);
		setrlimit(RLIMIT_DATA, &limit);
		original_score = file_read(AT_FDCWD, OOM_SCORE_PATH, NULL);
		set_oom_score("1000");
	}
	free(memory);
	free(status);
}

void memory_limit_lift(void)
{
	if (!original_score)
		return;
	setrlimit(RLIMIT_DATA, &original_limit);
	set_oom_score(original_score);
	free(original_score);
	original_score = NULL;
}
