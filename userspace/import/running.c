// SPDX-License-Identifier: GPL-2.0
#include "import/running.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/utsname.h>

#include "import/elf-file.h"
#include "util/file.h"

const char *running_release(void)
{
	static struct utsname names;

	if (!*names.release)
		uname(&names);
	return names.release;
}

bool running_build_id(const char *module, char *hex)
{
	char path[PATH_MAX] = "/sys/kernel/notes";
	struct bytes notes;
	bool found;

	*hex = '\0';
	if (module)
		snprintf(path, sizeof(path), "/sys/module/%s/notes/.note.gnu.build-id", module);
	notes.data = (u8 *)file_read(AT_FDCWD, path, &notes.size);
	found = notes.data && notes_build_id(notes, BYTE_ORDER == BIG_ENDIAN, hex);
	free((void *)notes.data);
	return found;
}

void running_modules(struct arena *arena, struct name_list *out)
{
	char *text = file_read(AT_FDCWD, "/proc/modules", NULL), *rest = text;

	for (const char *line; rest && (line = next_line(&rest));)
		vector_add(out, arena_string(arena, span_between(line, strchrnul(line, ' '))));
	free(text);
}
