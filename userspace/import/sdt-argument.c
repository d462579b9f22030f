// SPDX-License-Identifier: GPL-2.0
/*
 * A marker's argument is an operand as the compiler printed it for the
 * assembler. Each syntax comes down to a register, a constant, or memory at a
 * symbol plus a number plus scaled registers.
 */
#include "import/sdt.h"

#define MOST_WORD 256
#define MOST_TERMS 2
#define LOWEST_ADDRESS 65536

struct reg {
	int number; /* DWARF's, or one of these */
	u8 size;
	u8 shift; /* in bits: 8 for %ah */
};

enum {
	REG_NONE = -1,
	REG_PC = -2,
	REG_ZERO = -3
};

struct term {
	struct reg reg;
	bool is_signed; /* how a register narrower than an address is widened */
	s64 scale;
};

struct operand {
	struct target *target;
	const char *p, *end;
	bool is_memory, is_relative, is_bad;
	const struct symbol *symbol;
	u64 number;
	struct term terms[MOST_TERMS], ignored;
	unsigned int term_count;
};

struct syntax {
	const struct arch *arch;
	struct reg (*named)(const char *name);
	void (*parse)(struct operand *o);
};

static const struct syntax *syntax_of(const struct target *target);

static bool take(struct operand *o, const char *token)
{
	while (o->p < o->end && *o->p == ' ')
		o->p++;
	if (!span_starts(span_between(o->p, o->end), token))
		return false;
	o->p += strlen(token);
	return true;
}

static void expect(struct operand *o, const char *token)
{
	o->is_bad |= !take(o, token);
}

static bool take_word(struct operand *o, char word[MOST_WORD])
{
	size_t len = 0;

	take(o, "");
	while (o->p < o->end && len + 1 < MOST_WORD &&
	       (isalnum((u8)*o->p) || *o->p == '_' || *o->p == '.'))
		word[len++] = *o->p++;
	word[len] = '\0';
	return len;
}

static int register_number(const struct arch *arch, const char *name)
{
	for (int i = 0; i < arch->register_count; i++)
		if (!strcmp(arch->registers[i], name))
			return i;
	return REG_NONE;
}

static struct reg x86_register(const char *name)
{
	static const struct {
		const char *format;
		u8 size;
	} spellings[] = { { "r%s", 8 }, { "e%s", 4 }, { "%s", 2 },  { "%sl", 1 }, { "%.1sl", 1 },
			  { "%s", 8 },	{ "%sd", 4 }, { "%sw", 2 }, { "%sb", 1 }, { "%sl", 1 } };
	char spelt[8];

	for (int number = 0; number < arch_x86_64.register_count; number++) {
		const char *own = arch_x86_64.registers[number];

		array_for_each(spelling, spellings + (number < 8 ? 0 : 5), 5) {
			snprintf(spelt, sizeof(spelt), spelling->format, own);
			if (!strcmp(name, spelt))
				return (struct reg){ number, spelling->size };
		}
		if (own[1] == 'x' && name[0] == own[0] && !strcmp(name + 1, "h"))
			return (struct reg){ number, 1, 8 };
	}
	return (struct reg){ strcmp(name, "rip") ? REG_NONE : REG_PC };
}

static struct reg arm64_register(const char *name)
{
	char wide[8];

	if (!strcmp(name, "xzr") || !strcmp(name, "wzr"))
		return (struct reg){ REG_ZERO };
	snprintf(wide, sizeof(wide), "x%.4s", name + 1);
	return (struct reg){ register_number(&arch_arm64, *name == 'w' ? wide : name),
			     *name == 'w' ? 4 : 8 };
}

static struct reg arm_register(const char *name)
{
	static const char *const other_names[][2] = { { "sb", "r9" },  { "sl", "r10" },
						      { "r11", "fp" }, { "r12", "ip" },
						      { "r13", "sp" }, { "r14", "lr" } };

	array_for_each(other, other_names, ARRAY_SIZE(other_names))
		if (!strcmp(name, (*other)[0]))
			name = (*other)[1];
	return (struct reg){ strcmp(name, "pc") ? register_number(&arch_arm, name) : REG_NONE, 4 };
}

/* NULL, with nothing taken, if no register follows. */
static struct term *take_register(struct operand *o, s64 scale)
{
	const char *start = o->p;
	char word[MOST_WORD];
	struct reg reg = { REG_NONE };

	if (take_word(o, word))
		reg = syntax_of(o->target)->named(word);
	if (reg.number == REG_NONE) {
		o->p = start;
		return NULL;
	}
	o->is_relative |= reg.number == REG_PC;
	o->is_bad |= o->term_count == MOST_TERMS;
	if (reg.number < 0 || o->is_bad) {
		o->ignored = (struct term){};
		return &o->ignored;
	}
	o->terms[o->term_count] = (struct term){ reg, .scale = scale };
	return &o->terms[o->term_count++];
}

static u64 number_in(struct operand *o, const char *word)
{
	char *end;
	u64 number = strtoull(word, &end, 0);

	o->is_bad |= *end || !*word;
	return number;
}

static u64 take_number(struct operand *o)
{
	char word[MOST_WORD];

	take_word(o, word);
	return number_in(o, word);
}

/* A label such as .LC0 is in no symbol table, and a static's name may repeat. */
static void use_symbol(struct operand *o, const char *name, bool is_negative)
{
	struct symbols *symbols = &o->target->symbols;
	const struct symbol *symbol = symbols_named(symbols, name, NULL);

	o->is_bad |= o->symbol || is_negative || !symbol || symbol->kind == SYMBOL_THREAD_LOCAL ||
		     symbols_nth(symbols, symbol);
	o->symbol = symbol;
}

/* Numbers and a symbol, added up; with registers, as Intel's syntax has them. */
static void take_sum(struct operand *o, bool registers)
{
	bool is_negative = take(o, "-");
	char word[MOST_WORD];

	do {
		struct term *term = registers ? take_register(o, 1) : NULL;
		const char *start = o->p;
		u64 number;

		if (term) {
			term->scale = take(o, "*") ? (s64)take_number(o) : 1;
		} else if (!take_word(o, word)) {
			o->is_bad |= is_negative;
			o->p = start;
		} else if (!isdigit((u8)*word)) {
			use_symbol(o, word, is_negative);
		} else {
			number = number_in(o, word);
			if (registers && take(o, "*"))
				o->is_bad |= !take_register(o, (s64)number);
			else
				o->number += is_negative ? -number : number;
		}
		is_negative = take(o, "-");
	} while (!o->is_bad && (is_negative || take(o, "+")));
}

static void parse_intel_memory(struct operand *o, const char *rest)
{
	o->p = rest;
	o->is_memory = true;
	take_sum(o, false);
	while (!o->is_bad && take(o, "[")) {
		take_sum(o, true);
		expect(o, "]");
	}
}

static void parse_att_memory(struct operand *o)
{
	const char *start = o->p;
	struct term *index;

	take_sum(o, false);
	o->is_memory = o->symbol;
	if (!take(o, "(")) {
		/* A bare number is Intel's constant, or AT&T's address if it can be one. */
		o->is_bad |= o->p == start || (!o->symbol && (s64)o->number >= LOWEST_ADDRESS);
		return;
	}
	o->is_memory = true;
	if (take(o, "%"))
		o->is_bad |= !take_register(o, 1);
	if (take(o, ",")) {
		expect(o, "%");
		index = take_register(o, 1);
		o->is_bad |= !index;
		if (index && take(o, ","))
			index->scale = (s64)take_number(o);
	}
	expect(o, ")");
}

static void parse_x86(struct operand *o)
{
	const char *pointer = memmem(o->p, o->end - o->p, " PTR ", strlen(" PTR ")) ?:
				      memmem(o->p, o->end - o->p, " ptr ", strlen(" ptr "));

	if (take(o, "%"))
		o->is_bad |= !take_register(o, 1);
	else if (take(o, "$") || take(o, "OFFSET FLAT:") || take(o, "offset "))
		take_sum(o, false);
	else if (pointer || memchr(o->p, '[', o->end - o->p))
		parse_intel_memory(o, pointer ? pointer + strlen(" PTR ") : o->p);
	else if (!take_register(o, 1))
		parse_att_memory(o);
	/* The note does not say where the instruction after it would be. */
	o->is_bad |= o->is_relative && !o->symbol;
}

/* ", lsl #2" or ", sxtw 3" */
static void take_extension(struct operand *o, struct term *index)
{
	u64 shift = 0;

	index->is_signed = take(o, "sxtw") || take(o, "sxtx");
	o->is_bad |= !index->is_signed && !take(o, "uxtw") && !take(o, "lsl") && !take(o, "asl");
	take(o, "#");
	if (o->p < o->end && isdigit((u8)*o->p))
		shift = take_number(o);
	o->is_bad |= shift > 31;
	index->scale *= 1LL << shift % 32;
}

static void take_arm_offset(struct operand *o)
{
	const char *start = o->p;
	struct term *index = take_register(o, take(o, "-") ? -1 : 1);

	if (index) {
		if (take(o, ","))
			take_extension(o, index);
		return;
	}
	o->p = start;
	take(o, "#");
	/* The base has the symbol's page, so together they are the symbol. */
	if (take(o, ":lo12:"))
		o->term_count = 0;
	take_sum(o, false);
	o->is_bad |= !o->symbol == !o->term_count;
}

static void parse_arm(struct operand *o)
{
	if (take_register(o, 1))
		return;
	if (!take(o, "[")) {
		take(o, "#");
		take_sum(o, false);
		return;
	}
	o->is_memory = true;
	o->is_bad |= !take_register(o, 1);
	if (take(o, ","))
		take_arm_offset(o);
	expect(o, "]");
	/* What an instruction would write back to the base, a nop does not. */
	if (take(o, "!") || take(o, ","))
		o->p = o->end;
}

static const struct syntax syntaxes[] = {
	{ &arch_x86_64, x86_register, parse_x86 },
	{ &arch_arm64, arm64_register, parse_arm },
	{ &arch_arm, arm_register, parse_arm },
};

static const struct syntax *syntax_of(const struct target *target)
{
	const struct syntax *syntax = syntaxes;

	while (syntax->arch != target->arch)
		syntax++;
	return syntax;
}

/* The length of a "-4@" or "8f@" at the start, or 0. */
static unsigned int size_prefix(struct span s, struct sdt_argument *out)
{
	unsigned int len = span_starts(s, "-"), size = 0;

	out->is_signed = len;
	for (; len < s.len && len < 4 && isdigit((u8)s.p[len]); len++)
		size = size * 10 + s.p[len] - '0';
	out->size = size <= 8 ? size : 0;
	out->is_float = len < s.len && s.p[len] == 'f';
	len += out->is_float;
	return size && len < s.len && s.p[len] == '@' ? len + 1 : 0;
}

bool sdt_next_argument(const struct target *target, struct span *list, struct sdt_argument *out)
{
	const char *p = list->p, *end = p + list->len, *start;
	struct sdt_argument next;
	unsigned int prefix, depth = 0;

	while (p < end && *p == ' ')
		p++;
	if (p == end)
		return false;
	prefix = size_prefix(span_between(p, end), out);
	/* The first versions of the note had no sizes. */
	if (!prefix)
		*out = (struct sdt_argument){ .size = target->arch->word, .is_signed = true };
	for (start = p += prefix; p < end; p++) {
		depth += (*p == '[') - (depth && *p == ']');
		if (*p == ' ' && (prefix ? size_prefix(span_between(p + 1, end), &next) : !depth))
			break;
	}
	out->operand = span_between(start, p);
	*list = span_between(p, end);
	return true;
}

void sdt_print_type(struct text *out, const struct sdt_argument *argument)
{
	text_printf(out, "%c%d",
		    argument->is_float	? 'x' :
		    argument->is_signed ? 's' :
					  'u',
		    argument->size * 8);
}

static void print_register(struct text *out, const struct arch *arch, const struct term *term,
			   unsigned int wanted_size)
{
	const char *name = arch->registers[term->reg.number];

	if (term->reg.shift)
		text_printf(out, "(%%%s >> %u)", name, term->reg.shift);
	else
		text_printf(out, "%%%s", name);
	if (term->reg.size < wanted_size)
		text_printf(out, ":%c%d", term->is_signed ? 's' : 'u', term->reg.size * 8);
}

/* "@+N" counts from where the probe's address would be, were its file offset 0. */
static void print_at_symbol(struct text *out, const struct operand *o, u64 probe)
{
	const struct segment *code = target_segment(o->target, probe);

	text_printf(out, "@+0x%llx",
		    o->symbol->address + o->number -
			    (code ? code->address - code->file_offset : 0));
}

static void print_memory(struct text *out, const struct operand *o, u64 probe)
{
	const struct arch *arch = o->target->arch;

	if (o->symbol && !o->term_count) {
		print_at_symbol(out, o, probe);
		return;
	}
	text_printf(out, "%+lld(", o->symbol ? 0 : (s64)o->number);
	if (o->symbol) {
		text_char(out, '&');
		print_at_symbol(out, o, probe);
	}
	array_for_each(term, o->terms, o->term_count) {
		if (o->symbol || term != o->terms)
			text_string(out, term->scale < 0 ? " - " : " + ");
		print_register(out, arch, term, arch->word);
		if (term->is_signed && term->reg.size < arch->word)
			text_string(out, ":s64");
		if (llabs(term->scale) != 1)
			text_printf(out, " * %lld", llabs(term->scale));
	}
	text_char(out, ')');
}

/* On arm a 64-bit value is in the named register and the next. */
static bool print_pair(struct text *out, const struct target *target, int first)
{
	const char *const *names = target->arch->registers;

	if (first + 1 >= target->arch->stack_pointer)
		return false;
	text_printf(out, "(%%%s:u32:u64 | %%%s:u32:u64 << 32)", names[first + target->big_endian],
		    names[first + !target->big_endian]);
	return true;
}

static bool print_operand(struct text *out, struct operand *o, u64 probe,
			  const struct sdt_argument *argument)
{
	if (o->is_memory) {
		array_for_each(term, o->terms, o->term_count)
			if (term->scale <= -(1LL << 32) || term->scale >= 1LL << 32)
				return false;
		print_memory(out, o, probe);
		return o->symbol || o->term_count;
	}
	if (!o->symbol && o->term_count && argument->size > o->target->arch->word)
		return print_pair(out, o->target, o->terms->reg.number);
	if (o->symbol) {
		text_string(out, "(&");
		print_at_symbol(out, o, probe);
		text_char(out, ')');
	} else if (!o->term_count) {
		text_printf(out, "\\%lld", sign_extend(o->number, argument->size * 8));
	} else {
		o->terms->is_signed = argument->is_signed;
		print_register(out, o->target->arch, o->terms, argument->size);
	}
	return true;
}

bool sdt_print_fetch(struct text *out, struct target *target, u64 address,
		     const struct sdt_argument *argument)
{
	struct span text = argument->operand;
	struct operand o = { target, text.p, text.p + text.len };

	if (__builtin_popcount(argument->size) != 1 || !text.len)
		return false;
	syntax_of(target)->parse(&o);
	take(&o, "");
	if (o.is_bad || o.p < o.end || !print_operand(out, &o, address, argument))
		return false;
	text_char(out, ':');
	sdt_print_type(out, argument);
	return true;
}
