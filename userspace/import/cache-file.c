// SPDX-License-Identifier: GPL-2.0
/* docs/user-programs.md describes the format. */
#include "import/cache-file.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"
#include "util/map.h"

#define MAGIC "probes-cache"
#define VERSION "1"
#define SUFFIX ".cache"

const char *cache_folder(void)
{
	const char *folder = getenv("PROBECTL_CACHE");

	return folder && *folder ? folder : "/var/cache/probes";
}

/* Takes what is before the first end, and the end. */
static struct span take_until(struct span *text, char end)
{
	const char *stop = text->p + text->len;
	const char *found = text->len ? memchr(text->p, end, text->len) : NULL;
	struct span taken = span_between(text->p, found ?: stop);

	*text = span_between(found ? found + 1 : stop, stop);
	return taken;
}

/* Takes a line if it starts with that word, and gives the rest of it. */
static bool take_line(struct span *text, const char *word, struct span *rest)
{
	struct span after = *text;

	*rest = take_until(&after, '\n');
	if (!span_is(take_until(rest, ' '), word))
		return false;
	*text = after;
	return true;
}

static const char *take_resolved(struct cache *cache, struct span *text)
{
	struct span ahead = *text, line;
	struct text lines;
	size_t size;

	while (take_line(&ahead, "line", &line))
		;
	size = ahead.p - text->p + 1;
	lines = text_in(arena_alloc(&cache->arena, size), size);
	while (take_line(text, "line", &line))
		text_printf(&lines, "%.*s\n", SPAN_ARGS(line));
	return lines.buf;
}

static bool take_entry(struct cache *cache, struct span *text, struct cache_file *file)
{
	struct cache_entry entry = {};
	struct span rest, spec;
	bool is_marker = take_line(text, "marker", &rest);

	if (!is_marker && !(take_line(text, "event", &rest) && take_line(text, "spec", &spec)))
		return false;
	entry.group = arena_string(&cache->arena, take_until(&rest, ' '));
	entry.event = arena_string(&cache->arena, rest);
	if (!is_marker) {
		entry.spec = arena_string(&cache->arena, spec);
		entry.lines = take_resolved(cache, text);
	}
	vector_add(&file->entries, entry);
	return *entry.event &&
	       (is_marker ? span_starts(span_of(entry.group), "sdt_") : *entry.lines);
}

const char *cache_parse(struct cache *cache, struct span text)
{
	struct cache_file file = {};
	bool is_whole = true;
	struct span rest;

	if (!take_line(&text, MAGIC, &rest))
		return "is not a file of the cache";
	if (!span_is(rest, VERSION))
		return "was written by a later probectl";
	if (memchr(text.p, '\0', text.len) || !take_line(&text, "build-id", &rest))
		return "is damaged";
	file.build_id = arena_string(&cache->arena, take_until(&rest, ' '));
	file.owner = arena_string(&cache->arena, rest);
	while (is_whole && !span_is(text, "end\n"))
		is_whole = take_entry(cache, &text, &file);
	if (!is_whole || !*file.build_id ||
	    file.build_id[strspn(file.build_id, "0123456789abcdef")]) {
		free(file.entries.items);
		return "is damaged";
	}
	vector_add(&cache->files, file);
	return NULL;
}

static int refuse_errno(struct refusal *why, const char *path)
{
	refusef(why, ERR_NO_FILE, NULL, "%s: %s", path, strerror(errno));
	return refusal_advise(why, "the cache is root's; PROBECTL_CACHE names another folder");
}

static int read_file(struct cache *cache, const char *path, struct refusal *why)
{
	size_t size;
	char *text = file_read(AT_FDCWD, path, &size);
	const char *fault;

	/* Another probectl may have just emptied it. */
	if (!text)
		return errno == ENOENT ? 0 : refuse_errno(why, path);
	fault = cache_parse(cache, span_between(text, text + size));
	free(text);
	if (!fault)
		return 0;
	refusef(why, ERR_BAD_FILE, NULL, "%s %s", path, fault);
	return refusal_advise(why, "remove that file");
}

static int is_cache_file(const struct dirent *entry)
{
	return span_ends(span_of(entry->d_name), SUFFIX);
}

int cache_read(struct cache *cache, struct refusal *why)
{
	struct dirent **names;
	int count = scandir(cache_folder(), &names, is_cache_file, versionsort), err = 0;

	if (count < 0)
		return errno == ENOENT ? 0 : refuse_errno(why, cache_folder());
	for (int i = 0; i < count; i++) {
		err = err   ?:
			      read_file(cache,
					arena_printf(&cache->arena, "%s/%s", cache_folder(),
						     names[i]->d_name),
					why);
		free(names[i]);
	}
	free(names);
	return err;
}

int cache_lock(struct refusal *why)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/", cache_folder());
	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(path, 0755) && errno != EEXIST && access(path, F_OK))
			return refuse_errno(why, path);
		*slash = '/';
	}
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 || flock(fd, LOCK_EX) ? refuse_errno(why, path) : 0;
}

struct cache_file *cache_file_of(struct cache *cache, struct span build_id, struct span owner)
{
	vector_for_each(file, &cache->files)
		if (span_is(build_id, file->build_id) && span_is(owner, file->owner))
			return file;
	return vector_add(&cache->files, (struct cache_file){ arena_string(&cache->arena, build_id),
							      arena_string(&cache->arena, owner) });
}

static void print_file(FILE *out, const struct cache_file *file)
{
	fprintf(out, MAGIC " " VERSION "\nbuild-id %s%s%s\n", file->build_id,
		*file->owner ? " " : "", file->owner);
	vector_for_each(entry, &file->entries) {
		fprintf(out, "%s %s %s\n", entry->spec ? "event" : "marker", entry->group,
			entry->event);
		if (!entry->spec)
			continue;
		fprintf(out, "spec %s\n", entry->spec);
		for (struct span rest = span_of(entry->lines); rest.len;) {
			struct span line = take_until(&rest, '\n');

			fprintf(out, "line %.*s\n", SPAN_ARGS(line));
		}
	}
	fputs("end\n", out);
}

int cache_write(const struct cache_file *file, struct refusal *why)
{
	char path[PATH_MAX];
	struct draft draft;

	/* Copies of one build are different files to probe. */
	snprintf(path, sizeof(path), "%s/%s-%08x" SUFFIX, cache_folder(), file->build_id,
		 (u32)hash_string(file->owner));
	if (!file->entries.count)
		return unlink(path) && errno != ENOENT ? refuse_errno(why, path) : 0;
	if (!draft_open(&draft, path))
		return refuse_errno(why, path);
	print_file(draft.out, file);
	return draft_close(&draft, true) ? 0 : refuse_errno(why, path);
}

void cache_free(struct cache *cache)
{
	vector_for_each(file, &cache->files)
		free(file->entries.items);
	free(cache->files.items);
	arena_free(&cache->arena);
}
