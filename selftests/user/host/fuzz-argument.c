// SPDX-License-Identifier: GPL-2.0
/* Whatever a note says, an argument is unreadable or its fetch is a valid spec. */
#include "import/sdt.h"

static void check_fetch(struct target *target, const struct sdt_argument *argument)
{
	static struct spec spec;
	char buffer[512];
	struct text line = text_in(buffer, sizeof(buffer));
	struct refusal why;

	text_string(&line, "p /app:0x10 v=");
	if (sdt_print_fetch(&line, target, 0x10, argument) &&
	    spec_parse(&spec, span_of(buffer), &why))
		abort();
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct symbol table = { 0x4000, "tab", 16, SYMBOL_DATA };
	static struct target targets[] = {
		{ .arch = &arch_x86_64, .symbols = { &table, 1 } },
		{ .arch = &arch_arm64, .symbols = { &table, 1 } },
		{ .arch = &arch_arm, .symbols = { &table, 1 } },
	};
	struct sdt_argument argument;

	array_for_each(target, targets, ARRAY_SIZE(targets)) {
		struct span list = { (const char *)data, size };

		while (sdt_next_argument(target, &list, &argument))
			check_fetch(target, &argument);
	}
	return 0;
}
