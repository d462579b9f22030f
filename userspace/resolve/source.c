// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <sys/param.h>

#include "resolve/place.h"

/* The lines of a file that each unit has statements of, kept for the specs that follow. */
struct source_file_code {
	const char *path, *full_path;
	struct unit_list units;
	VECTOR(struct line_use) uses;
	bool is_sorted;
	struct source_file_code *next; /* of the same base name */
};

/* A short run need not hold every unit that it looks through; a long one had better. */
#define FILES_OF_SHORT_RUN 2

/* "INFO BASE" to a list of source_file_code. */
static struct map known_files;

static const char *cleaned(struct span source, char *buffer)
{
	snprintf(buffer, PATH_MAX, "%.*s", SPAN_ARGS(source));
	return path_clean(buffer);
}

bool source_names_file(struct span source, struct unit *unit, unsigned int file)
{
	char buffer[PATH_MAX];
	const char *wanted = cleaned(source, buffer);

	return path_ends_with(unit_path(unit, file), wanted) ||
	       path_ends_with(unit_full_path(unit, file), wanted);
}

static int compare_uses(const void *left, const void *right)
{
	const struct line_use *a = left, *b = right;

	return COMPARE(a->line, b->line) ?: COMPARE(a->unit->number, b->unit->number);
}

static struct source_file_code *new_code(struct unit *unit, unsigned int file)
{
	struct source_file_code *code = arena_new(&site_texts, struct source_file_code, 1);

	code->path = arena_string(&site_texts, span_of(unit_path(unit, file)));
	code->full_path = arena_string(&site_texts, span_of(unit_full_path(unit, file)));
	return code;
}

static void note_rows(struct source_file_code *code, struct unit *unit, unsigned int file)
{
	/* Drops most repeats, so that there is less to sort. */
	u32 seen[256] = {};

	if (!code->units.count || code->units.items[code->units.count - 1] != unit)
		vector_add(&code->units, unit);
	array_for_each(row, unit->rows, unit->row_count) {
		if (row->file != file || seen[row->line % ARRAY_SIZE(seen)] == row->line)
			continue;
		seen[row->line % ARRAY_SIZE(seen)] = row->line;
		vector_add(&code->uses, (struct line_use){ row->line, unit });
	}
}

static bool has_rows(const struct unit *unit, unsigned int file)
{
	array_for_each(row, unit->rows, unit->row_count)
		if (row->file == file)
			return true;
	return false;
}

static void note_unit(struct source_file_code *head, struct unit *unit, const char *base)
{
	for (size_t file = 0; file < unit->file_count; file++) {
		struct source_file_code **link = &head->next;

		if (strcmp(path_base(unit->files[file].name), base) != 0 || !has_rows(unit, file))
			continue;
		while (*link && strcmp((*link)->path, unit_path(unit, file)) != 0)
			link = &(*link)->next;
		*link = *link ?: new_code(unit, file);
		note_rows(*link, unit, file);
	}
}

static struct source_file_code *files_named(struct debuginfo *info, const char *base)
{
	struct source_file_code *head;
	struct unit_list units = {};
	char key[PATH_MAX];

	if (!info || !info->ops->units_of_file)
		return NULL;
	snprintf(key, sizeof(key), "%p %s", (void *)info, base);
	head = map_get_name(&known_files, key);
	if (head)
		return head->next;
	head = arena_new(&site_texts, struct source_file_code, 1);
	map_put_name(&known_files, arena_string(&site_texts, span_of(key)), head);
	info->ops->units_of_file(info, base, &units);
	vector_for_each(unit, &units) {
		bool was_loaded = (*unit)->has_lines;

		unit_load_lines(*unit);
		note_unit(head, *unit, base);
		if (!was_loaded && units.count > 1 && known_files.count <= FILES_OF_SHORT_RUN)
			unit_release(*unit);
	}
	free(units.items);
	return head->next;
}

static bool code_matches(const struct source_file_code *code, const char *wanted)
{
	/* The user's tree may be somewhere else than the one that was built. */
	return path_ends_with(code->path, wanted) || path_ends_with(code->full_path, wanted) ||
	       (*wanted == '/' && strchr(code->path, '/') && path_ends_with(wanted, code->path));
}

bool source_exists(struct target *target, struct span source)
{
	char buffer[PATH_MAX];
	const char *wanted = cleaned(source, buffer);
	const struct source_file_code *code = files_named(target->info, path_base(wanted));

	while (code && !code_matches(code, wanted))
		code = code->next;
	return code;
}

static void sort_uses(struct source_file_code *code)
{
	size_t kept = 0;

	array_sort(code->uses.items, code->uses.count, compare_uses);
	vector_for_each(use, &code->uses)
		if (!kept || compare_uses(use, &code->uses.items[kept - 1]))
			code->uses.items[kept++] = *use;
	code->uses.count = kept;
	code->is_sorted = true;
}

static size_t first_use(const struct source_file_code *code, u64 line)
{
	return lower_bound(code->uses.items, code->uses.count, line, line);
}

const struct line_use *source_uses(const struct source *source, unsigned int first,
				   unsigned int last, size_t *count)
{
	struct source_file_code *code = source->code;
	size_t from;

	if (!code->is_sorted)
		sort_uses(code);
	from = first_use(code, first);
	*count = last < first ? 0 : first_use(code, last + 1ULL) - from;
	return *count ? code->uses.items + from : NULL;
}

static struct source whole_file(struct source_file_code *code)
{
	return (struct source){ code->path,	      code->full_path,
				.first_line = 1,      .last_line = UINT_MAX,
				.end_line = UINT_MAX, .units = code->units,
				.code = code };
}

static int refuse_other_folder(struct source_file_code *files, const struct spec_point *point,
			       struct refusal *why)
{
	char buffer[sizeof(why->advice)];
	struct text list = text_in(buffer, sizeof(buffer));

	for (; files && list.len < 300; files = files->next)
		text_printf(&list, "%s%s", list.len ? " or " : "", files->path);
	refuse_span(why, ERR_NO_SOURCE, point->source);
	return refusal_advise(why, "did you mean %s?", buffer);
}

static int find_file(struct target *target, const struct spec_point *point, struct source *out,
		     struct refusal *why)
{
	char buffer[PATH_MAX], names[sizeof(why->detail)];
	const char *wanted = cleaned(point->source, buffer);
	struct source_file_code *files = files_named(target->info, path_base(wanted));
	struct text list = text_in(names, sizeof(names));
	size_t matches = 0;

	for (struct source_file_code *code = files; code; code = code->next) {
		if (!code_matches(code, wanted))
			continue;
		*out = whole_file(code);
		if (!strcmp(code->path, wanted) || !strcmp(code->full_path, wanted))
			return 0;
		text_printf(&list, "%s%s", matches++ ? ", " : "", code->path);
	}
	if (matches > 1)
		return refusef(why, ERR_AMBIGUOUS_SOURCE, point->source.p, "%s", names);
	if (matches)
		return 0;
	return files ? refuse_other_folder(files, point, why) : refuse_unknown(target, point, why);
}

static bool same_text(const struct named_routine *a, const struct named_routine *b)
{
	return a->routine->line == b->routine->line &&
	       !strcmp(unit_path(a->unit, a->routine->file), unit_path(b->unit, b->routine->file));
}

static int check_one_text(const struct routine_list *routines, const struct spec_point *point,
			  struct refusal *why)
{
	char names[sizeof(why->detail)];
	struct text list = text_in(names, sizeof(names));
	size_t count = 0;

	vector_for_each(named, routines) {
		const struct named_routine *first = routines->items;

		while (!same_text(first, named))
			first++;
		if (first == named && !text_overflowed(&list))
			text_printf(&list, "%s%s@%s", count++ ? ", " : "", named->routine->name,
				    unit_path(named->unit, named->routine->file));
	}
	return count > 1 ? refusef(why, ERR_AMBIGUOUS_SYMBOL, point->function.p, "%s", names) : 0;
}

/*
 * A unit knows only the routines that it uses, so the next one in its list may
 * be far down a header. But what it has of the lines before that is all ours.
 */
static void measure_function(const struct routine_list *routines, struct source *out)
{
	const struct routine *routine = routines->items->routine;

	out->function = routine->name;
	out->first_line = routine->line;
	out->last_line = routine->line;
	vector_for_each(named, routines) {
		struct unit *unit = named->unit;
		unsigned int end = unit_routine_end(unit, named->routine);

		out->end_line = MIN(out->end_line, end);
		array_for_each(row, unit->rows, unit->row_count)
			if (row->line > out->last_line && row->line <= end &&
			    unit_same_file(unit, row->file, named->routine->file))
				out->last_line = row->line;
	}
}

static int find_function(struct target *target, const struct spec_point *point,
			 const struct routine_list *routines, struct source *out,
			 struct refusal *why)
{
	const struct named_routine *named = routines->items;
	struct source_file_code *code;

	if (!routines->count && !target_has_point(target, point))
		return refuse_unknown(target, point, why);
	if (!routines->count || !named->routine->line) {
		refusef(why, ERR_NO_LINE, point->function.p, "the lines of %.*s are not known",
			SPAN_ARGS(point->function));
		return refusal_advise(why, "give its source file and line, or an offset");
	}
	if (check_one_text(routines, point, why))
		return refusal_errno(why);
	code = new_code(named->unit, named->routine->file);
	vector_for_each(each, routines)
		for (size_t file = 0; file < each->unit->file_count; file++)
			if (unit_same_file(each->unit, file, each->routine->file))
				note_rows(code, each->unit, file);
	*out = whole_file(code);
	measure_function(routines, out);
	return 0;
}

int source_find(struct target *target, const struct spec_point *point, struct source *out,
		struct refusal *why)
{
	struct routine_list routines = {};
	int err;

	*out = (struct source){};
	if (!target->info || !target->info->ops->units_of_file)
		return refuse_no_debuginfo(target, point->whole.p, why);
	if (!point->function.len)
		return find_file(target, point, out, why);
	routines_named(target, point, &routines);
	err = find_function(target, point, &routines, out, why);
	free(routines.items);
	return err;
}

void source_free(struct source *source)
{
	if (source->function) {
		free(source->code->units.items);
		free(source->code->uses.items);
	}
	*source = (struct source){};
}

void source_lines(const struct source *source, struct line_list *out)
{
	size_t count;
	const struct line_use *all = source_uses(source, source->first_line, source->last_line,
						 &count);

	array_for_each(use, all, count)
		if (use == all || use->line != use[-1].line)
			vector_add(out, use->line);
}
