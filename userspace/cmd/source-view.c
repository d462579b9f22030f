// SPDX-License-Identifier: GPL-2.0
#include "cmd/source-view.h"

#include <limits.h>
#include <unistd.h>

static struct arena arena;
static struct map views;

static const char *path_of(FILE *file, const char *otherwise)
{
	char link[32], path[PATH_MAX];
	ssize_t len;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fileno(file));
	len = readlink(link, path, sizeof(path));
	return arena_string(&arena, len > 0 ? span_between(path, path + len) : span_of(otherwise));
}

const struct source_view *source_view(const struct options *options, const struct source *source,
				      struct refusal *why)
{
	struct source_view *view = map_get_name(&views, source->full_path);
	char *line = NULL;
	size_t room = 0;
	FILE *file;

	if (view)
		return view;
	file = source_open(source, options->sites.source_folder, why);
	if (!file)
		return NULL;
	view = arena_new(&arena, struct source_view, 1);
	view->path = path_of(file, source->full_path);
	while (getline(&line, &room, file) >= 0)
		vector_add(&view->lines,
			   arena_string(&arena, span_between(line, line + strcspn(line, "\r\n"))));
	free(line);
	fclose(file);
	map_put_name(&views, arena_string(&arena, span_of(source->full_path)), view);
	return view;
}

const char *view_line(const struct source_view *view, unsigned int line)
{
	return view && line && line <= view->lines.count ? view->lines.items[line - 1] : "";
}
