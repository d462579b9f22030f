// SPDX-License-Identifier: GPL-2.0
/* The text of source files. */
#include <limits.h>
#include <sys/stat.h>

#include "resolve/source.h"

static FILE *open_regular(const char *folder, const char *name)
{
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%s%s%s", folder ?: "", folder ? "/" : "", name);
	return !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
}

FILE *source_open(const struct source *source, const char *folder, struct refusal *why)
{
	FILE *file = open_regular(folder, folder ? source->path : source->full_path);

	if (!file && !folder)
		file = open_regular(NULL, source->path);
	/* The tree was built somewhere else, so drop leading folders until it fits. */
	for (const char *tail = source->full_path; !file && folder && tail;
	     tail = strchr(tail, '/')) {
		tail += *tail == '/';
		file = open_regular(folder, tail);
	}
	if (file)
		return file;
	refusef(why, ERR_NO_FILE, NULL, "%s%s%s", folder ?: "", folder ? "/" : "", source->path);
	refusal_advise(why, "give probectl the source tree with -s");
	return NULL;
}

static struct span without_blanks(char *text, size_t len)
{
	char *to = text;

	for (size_t i = 0; i < len; i++)
		if (!isspace((u8)text[i]))
			*to++ = text[i];
	return span_between(text, to);
}

int source_match(const struct source *source, const char *folder, struct span pattern,
		 struct line_list *out, struct refusal *why)
{
	FILE *file = source_open(source, folder, why);
	struct arena arena = {};
	struct span glob;
	char *text = NULL;
	size_t room = 0;
	ssize_t len;

	if (!file) {
		why->at = pattern.p;
		return refusal_errno(why);
	}
	glob = without_blanks(arena_string(&arena, pattern), pattern.len);
	for (unsigned int line = 1;
	     line <= source->last_line && (len = getline(&text, &room, file)) >= 0; line++)
		if (line >= source->first_line && glob_matches(glob, without_blanks(text, len)))
			vector_add(out, line);
	free(text);
	arena_free(&arena);
	fclose(file);
	return 0;
}
