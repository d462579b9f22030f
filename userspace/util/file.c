// SPDX-License-Identifier: GPL-2.0
#include "util/file.h"

#include <err.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/memory.h"

#define FIRST_ROOM 16384
#define MOST_BYTES (256 << 20)

static char *read_to_end(int fd, size_t *size)
{
	size_t room = FIRST_ROOM, used = 0;
	char *text = xrealloc(NULL, room + 1);
	ssize_t got;

	while ((got = read(fd, text + used, room - used)) > 0) {
		used += got;
		if (used == MOST_BYTES) {
			errno = EFBIG;
			break;
		}
		if (used == room) {
			room *= 2;
			text = xrealloc(text, room + 1);
		}
	}
	if (got) {
		free(text);
		return NULL;
	}
	text[used] = '\0';
	if (size)
		*size = used;
	return text;
}

char *file_read(int folder, const char *path, size_t *size)
{
	int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
	char *text;

	if (fd < 0)
		return NULL;
	text = read_to_end(fd, size);
	close(fd);
	return text;
}

char *next_line(char **rest)
{
	return *rest && **rest ? strsep(rest, "\n") : NULL;
}

FILE *text_stream(char **text, size_t *size)
{
	FILE *stream = open_memstream(text, size);

	if (!stream)
		errx(EXIT_FAILURE, "out of memory");
	return stream;
}

bool are_one_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool draft_open(struct draft *draft, const char *path)
{
	struct stat status;

	*draft = (struct draft){ .path = path };
	if ((lstat(path, &status) || S_ISREG(status.st_mode)) &&
	    asprintf(&draft->own_path, "%s.%d.new", path, getpid()) < 0)
		return false;
	draft->out = fopen(draft->own_path ?: path, "we");
	if (!draft->out)
		free(draft->own_path);
	return draft->out;
}

bool draft_close(struct draft *draft, bool keep)
{
	bool is_whole = keep && !fflush(draft->out) && !ferror(draft->out) &&
			(!draft->own_path || !fsync(fileno(draft->out)));

	is_whole &= !fclose(draft->out);
	if (!draft->own_path)
		return is_whole;
	is_whole = is_whole && !rename(draft->own_path, draft->path);
	if (!is_whole)
		unlink(draft->own_path);
	free(draft->own_path);
	return is_whole;
}
