// SPDX-License-Identifier: GPL-2.0
/* Whatever a DWARF expression says, each piece of it is absent or a valid spec. */
#include "resolve/location.h"

#define FUNCTION_START 0x1000

static bool frame_rule(struct unit *unit, u64 address, struct frame_rule *out)
{
	*out = (struct frame_rule){ 6, 16, ADDRESS_MAX };
	return true;
}

static void check_piece(const struct viewpoint *v, const struct piece *piece)
{
	static struct spec spec;
	struct refusal why;
	const char *line;

	if (piece->kind == PIECE_BYTES)
		return;
	line = arena_printf(v->arena, "p %s v=%s",
			    v->target->kind == TARGET_PROGRAM ? "/app:0x1010" : "f+16",
			    piece->kind == PIECE_MEMORY ? term_memory(v, piece->term, "u32") :
							  term_typed(v, piece->term, "s64", 8));
	if (spec_parse(&spec, span_of(line), &why)) {
		fprintf(stderr, "%s\n%s\n", line, why.detail);
		abort();
	}
}

/* The first byte picks the target and the site. The rest is also the function's frame base. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct arch *const arches[] = { &arch_x86_64, &arch_arm64, &arch_arm };
	static const struct debuginfo_ops ops = { .frame_rule = frame_rule };
	static struct segment code = { FUNCTION_START, 0x1000, .is_code = true };
	static struct symbol start = { FUNCTION_START, "_stext", 0x100, SYMBOL_FUNCTION };
	struct cursor c = cursor_in((struct bytes){ data, size }, false);
	u8 choice = cursor_u8(&c);
	struct bytes expression = cursor_bytes(&c, cursor_left(&c));
	struct target target = { choice / 3 % 3,	   "m",
				 arches[choice % 3],	   choice / 9 % 2,
				 .symbols = { &start, 1 }, .segments = { &code, 1 } };
	struct location base = { .end.address = ADDRESS_MAX, .expression = expression };
	struct scope function = { .entry.address = FUNCTION_START,
				  .frame_base = { .locations = &base, .location_count = 1 },
				  .has_variables = true };
	struct debuginfo info = { &ops };
	struct unit unit = { &info };
	struct site site = { { FUNCTION_START + 16 },	  FUNCTION_START + 16, &start,
			     .is_entry = choice / 18 % 2, .unit = &unit,       .outer = &function };
	struct arena arena = {};
	struct viewpoint v = { &arena, &target, &site };
	struct pieces pieces;

	if (!expression.size)
		return 0;
	pieces = location_evaluate(&v, &target, expression, 8);
	array_for_each(piece, pieces.items, pieces.count)
		check_piece(&v, piece);
	symbols_forget(&target.symbols);
	arena_free(&arena);
	return 0;
}
