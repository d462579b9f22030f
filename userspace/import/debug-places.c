// SPDX-License-Identifier: GPL-2.0
#include "import/debug-places.h"

#include <limits.h>

const char *debug_link(struct elf_file *code, u32 *crc)
{
	struct cursor c = cursor_in(elf_file_bytes(code, ".gnu_debuglink"), code->big_endian);
	const char *link = cursor_string(&c);

	cursor_bytes(&c, -(strlen(link) + 1) & 3);
	*crc = cursor_number(&c, 4);
	return *link ? link : NULL;
}

static void add_linked(struct arena *arena, const char *path, const char *link,
		       struct name_list *out)
{
	int folder = (int)(path_base(path) - path);

	vector_add(out, arena_printf(arena, "%.*s%s", folder, path, link));
	vector_add(out, arena_printf(arena, "%.*s.debug/%s", folder, path, link));
	vector_add(out,
		   path_clean(arena_printf(arena, "/usr/lib/debug/%.*s%s", folder, path, link)));
}

void debug_places(struct arena *arena, const char *build_id, struct elf_file *code,
		  struct name_list *out)
{
	char real[PATH_MAX];
	const char *link;
	u32 crc;

	if (*build_id)
		vector_add(out, arena_printf(arena, "/usr/lib/debug/.build-id/%.2s/%s.debug",
					     build_id, build_id + 2));
	link = code ? debug_link(code, &crc) : NULL;
	if (!link)
		return;
	add_linked(arena, code->path, link, out);
	if (realpath(code->path, real) && strcmp(real, code->path) != 0)
		add_linked(arena, real, link, out);
}
