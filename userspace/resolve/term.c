// SPDX-License-Identifier: GPL-2.0
#include "resolve/term.h"

#include <sys/param.h>

/* Well inside the parser's limits, which the rest of a spec needs too. */
#define MOST_DEPTH 28
#define MOST_TEXT 4096

const char *integer_type(unsigned int size, bool is_signed)
{
	static const char *const names[2][4] = { { "u8", "u16", "u32", "u64" },
						 { "s8", "s16", "s32", "s64" } };

	return names[is_signed][(size > 1) + (size > 2) + (size > 4)];
}

static unsigned int word(const struct viewpoint *v)
{
	return v->target->arch->word;
}

static u64 fit(u64 value, unsigned int size, bool is_signed)
{
	unsigned int bits = size * 8;

	if (is_signed)
		return sign_extend(value, bits);
	return bits < 64 ? value & ((1ULL << bits) - 1) : value;
}

struct term term_constant(const struct viewpoint *v, u64 value)
{
	return (struct term){ TERM_CONSTANT, NULL, value, word(v) };
}

struct term term_value(const struct viewpoint *v, const char *text)
{
	return (struct term){ TERM_VALUE, text, 0, word(v) };
}

struct term term_register(const struct viewpoint *v, u64 number)
{
	const struct arch *arch = v->target->arch;
	const struct lead_in *early = v->site->early;

	if (number >= arch->register_count)
		return absent;
	if (early && early->writes >> number & 1) {
		if (!early->copy_of || early->copy_of > arch->register_count)
			return absent;
		number = early->copy_of - 1;
	}
	return term_value(v, arena_printf(v->arena, "%%%s", arch->registers[number]));
}

/* Sections of a module are loaded apart, so the symbol must be of the same one. */
static const struct symbol *anchor_in_module(struct target *module, u64 address)
{
	const struct segment *segment = target_segment(module, address);
	const struct symbol *holder = symbols_at(&module->symbols, address);

	if (!segment || (holder && target_segment(module, holder->address) == segment))
		return segment ? holder : NULL;
	vector_for_each(symbol, &module->symbols)
		if (target_segment(module, symbol->address) == segment)
			return symbol;
	return NULL;
}

static struct term module_address(struct viewpoint *v, struct target *module, u64 address)
{
	const struct symbol *anchor = anchor_in_module(module, address);
	const struct segment *segment = target_segment(module, address);
	struct term term = { TERM_ADDRESS, .size = word(v) };
	unsigned int nth;

	if (!anchor)
		return absent;
	nth = symbols_nth(&module->symbols, anchor);
	term.text = arena_printf(v->arena, "@%s:%s%s%.0u", module->name, anchor->name,
				 nth ? "#" : "", nth);
	/* Without KALLSYMS_ALL, a loaded module keeps only the symbols of its code. */
	if (!segment->is_code && segment->section)
		term.text = arena_printf(v->arena, "%s(%s+%llu)", term.text, segment->section,
					 anchor->address - segment->address);
	term.offset = address - anchor->address;
	return term;
}

static struct term program_address(struct viewpoint *v, struct target *program, u64 address)
{
	const struct segment *segment = target_segment(program, v->site->address);
	u64 inside, slot = program->slot_of ? program->slot_of(program, address, &inside) : 0;
	struct term term = { TERM_ADDRESS, "@", slot ?: address, word(v) };

	if (!segment || !address)
		return absent;
	term.offset += segment->file_offset - segment->address;
	return slot ? term_add(v, term_load(v, term, word(v)), inside) : term;
}

struct term term_address(struct viewpoint *v, struct target *owner, u64 address)
{
	const struct symbol *start;

	if (owner != v->target)
		v->other = owner;
	if (owner->kind == TARGET_MODULE)
		return module_address(v, owner, address);
	if (owner->kind == TARGET_PROGRAM)
		return program_address(v, owner, address);
	/* x86 links per-CPU data at 0, where it stays when the kernel moves. */
	if (word(v) == 8 && address <= UINT32_MAX)
		return term_constant(v, address);
	start = target_text_start(owner);
	return start ? (struct term){ TERM_ADDRESS, "@_stext", address - start->address, word(v) } :
		       absent;
}

static const char *literal(const struct viewpoint *v, u64 value, unsigned int size, bool is_signed)
{
	value = fit(value, size, is_signed);
	if (value <= INT32_MAX)
		return arena_printf(v->arena, "%llu%s", value,
				    size > 4 ? (is_signed ? "ll" : "ull") :
					       (is_signed || size < 4 ? "" : "u"));
	return arena_printf(v->arena, "0x%llx:%s", value, integer_type(size, is_signed));
}

/* The other operand has the type, so a small constant needs none. */
static const char *second_operand(const struct viewpoint *v, struct term term)
{
	if (term.kind == TERM_CONSTANT && term.offset <= INT32_MAX)
		return arena_printf(v->arena, "%llu", term.offset);
	return term_text(v, term);
}

static const char *base_text(const struct viewpoint *v, struct term term)
{
	if (term.kind == TERM_FETCH && (term.size != word(v) || term.is_signed))
		return arena_printf(v->arena, "%s:%s", term.text,
				    integer_type(term.size, term.is_signed));
	return term.text;
}

static const char *fetch_at(const struct viewpoint *v, struct term address)
{
	s64 offset = sign_extend(address.offset, word(v) * 8);

	if (address.kind == TERM_CONSTANT)
		return arena_printf(v->arena, "@0x%llx", fit(address.offset, word(v), false));
	if (address.kind != TERM_ADDRESS)
		return arena_printf(v->arena, "%+lld(%s)", offset, base_text(v, address));
	if (!address.text[1])
		return arena_printf(v->arena, "@+0x%llx", fit(address.offset, word(v), false));
	return arena_printf(v->arena, "%s%+lld", address.text, offset);
}

const char *term_text(const struct viewpoint *v, struct term term)
{
	s64 offset = sign_extend(term.offset, term.size * 8);
	struct term amount = { TERM_CONSTANT, NULL, offset < 0 ? -term.offset : term.offset,
			       term.size, term.is_signed };

	switch (term.kind) {
	case TERM_ABSENT:
		return ABSENT_TEXT;
	case TERM_CONSTANT:
		return literal(v, term.offset, term.size, term.is_signed);
	case TERM_ADDRESS:
		return arena_printf(v->arena, "&%s", fetch_at(v, term));
	default:
		amount.offset = fit(amount.offset, term.size, false);
		if (!offset)
			return base_text(v, term);
		return arena_printf(v->arena, "(%s %c %s)", base_text(v, term),
				    offset < 0 ? '-' : '+', second_operand(v, amount));
	}
}

const char *term_typed(const struct viewpoint *v, struct term term, const char *type,
		       unsigned int size)
{
	bool is_bare_fetch = term.kind == TERM_FETCH && !term.offset;

	if (term.kind == TERM_CONSTANT && size <= word(v))
		return arena_printf(v->arena, "\\%llu:%s", fit(term.offset, size, false), type);
	if (term.kind == TERM_CONSTANT)
		return arena_printf(v->arena, "0x%llx:%s", term.offset, type);
	/* A type on a fetch says how much to read, which is not always a conversion. */
	if (is_bare_fetch && (size == term.size || (size < term.size && !v->target->big_endian)))
		return arena_printf(v->arena, "%s:%s", term.text, type);
	if (is_bare_fetch)
		return arena_printf(v->arena, "%s:%s:%s", term.text,
				    integer_type(term.size, term.is_signed), type);
	return arena_printf(v->arena, "%s:%s", term_text(v, term), type);
}

const char *term_memory(const struct viewpoint *v, struct term address, const char *type)
{
	return arena_printf(v->arena, "%s:%s",
			    address.kind == TERM_ABSENT ? ABSENT_TEXT : fetch_at(v, address), type);
}

static struct term made_of(const char *text, struct term like, unsigned int depth)
{
	if (depth > MOST_DEPTH || strlen(text) > MOST_TEXT)
		return absent;
	return (struct term){ TERM_VALUE, text, 0, like.size, like.is_signed, .depth = depth };
}

struct term term_add(const struct viewpoint *v, struct term term, u64 offset)
{
	struct term amount = term;

	if (term.size >= 4 || !offset || term.kind == TERM_ABSENT) {
		term.offset += offset;
		return term;
	}
	amount.kind = TERM_CONSTANT;
	amount.offset = fit(offset, term.size, false);
	return term_binary(v, term, "+", amount);
}

struct term term_load(const struct viewpoint *v, struct term address, unsigned int size)
{
	struct term term;

	address = term_convert(v, address, word(v), false);
	if (address.kind == TERM_ABSENT || size > 8 || !size || (size & (size - 1)))
		return absent;
	term = made_of(fetch_at(v, address), (struct term){ .size = size }, address.depth + 2);
	if (term.kind != TERM_ABSENT)
		term.kind = TERM_FETCH;
	return term;
}

struct term term_convert(const struct viewpoint *v, struct term term, unsigned int size,
			 bool is_signed)
{
	struct term like = { .size = size, .is_signed = is_signed };

	if (term.kind == TERM_ABSENT || (term.size == size && term.is_signed == is_signed))
		return term;
	if (size > 8 || !size || (size & (size - 1)))
		return absent;
	if (term.kind == TERM_CONSTANT) {
		like.kind = TERM_CONSTANT;
		like.offset = fit(fit(term.offset, term.size, term.is_signed), size, is_signed);
		return like;
	}
	if (term.kind == TERM_FETCH && term.size == size && !term.offset) {
		term.is_signed = is_signed;
		return term;
	}
	return made_of(term_typed(v, term, integer_type(size, is_signed), size), like,
		       term.depth + 2);
}

static bool fold(struct term a, const char *op, struct term b, u64 *result)
{
	u64 x = fit(a.offset, a.size, a.is_signed), y = b.offset;

	if (a.kind != TERM_CONSTANT || b.kind != TERM_CONSTANT)
		return false;
	if (!strcmp(op, "*"))
		*result = x * y;
	else if (!strcmp(op, "+"))
		*result = x + y;
	else if (!strcmp(op, "|"))
		*result = x | y;
	else if (!strcmp(op, "&"))
		*result = x & y;
	else if (!strcmp(op, "<<") && y < 64)
		*result = x << y;
	else if (!strcmp(op, ">>") && y < 64)
		*result = a.is_signed ? (u64)((s64)x >> y) : x >> y;
	else
		return false;
	*result = fit(*result, a.size, a.is_signed);
	return true;
}

static bool is_comparison(const char *op)
{
	return strchr(op, '=') || !strcmp(op, "<") || !strcmp(op, ">");
}

struct term term_binary(const struct viewpoint *v, struct term a, const char *op, struct term b)
{
	bool adds = !strcmp(op, "+") && a.size >= 4, subtracts = !strcmp(op, "-") && a.size >= 4;
	const char *text;
	u64 offset = 0;

	if (a.kind == TERM_ABSENT || b.kind == TERM_ABSENT)
		return absent;
	if (b.kind == TERM_CONSTANT && (adds || subtracts))
		return term_add(v, a, adds ? b.offset : -b.offset);
	if (a.kind == TERM_CONSTANT && adds && a.size == b.size)
		return term_add(v, b, a.offset);
	if (fold(a, op, b, &a.offset))
		return a;
	if (adds && a.kind != TERM_ADDRESS) {
		offset = a.offset;
		a.offset = 0;
	}
	text = arena_printf(v->arena, "(%s %s %s)", term_text(v, a), op, second_operand(v, b));
	/* C makes an int of both of these. */
	if (a.size < 4 || is_comparison(op))
		text = arena_printf(v->arena, "%s:%s", text, integer_type(a.size, a.is_signed));
	return term_add(v, made_of(text, a, MAX(a.depth, b.depth) + 2), offset);
}

struct term term_choose(const struct viewpoint *v, struct term test, struct term a, struct term b)
{
	b = term_convert(v, b, a.size, a.is_signed);
	if (test.kind == TERM_ABSENT || a.kind == TERM_ABSENT || b.kind == TERM_ABSENT)
		return absent;
	return made_of(arena_printf(v->arena, "(%s ? %s : %s)", term_text(v, test), term_text(v, a),
				    term_text(v, b)),
		       a, MAX(test.depth, MAX(a.depth, b.depth)) + 2);
}

struct term term_wrap(const struct viewpoint *v, const char *before, struct term term,
		      const char *after)
{
	if (term.kind == TERM_ABSENT)
		return term;
	return made_of(arena_printf(v->arena, "%s%s%s", before, term_text(v, term), after), term,
		       term.depth + 2);
}
