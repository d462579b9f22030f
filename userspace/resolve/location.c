// SPDX-License-Identifier: GPL-2.0
/*
 * Runs a DWARF expression on terms, in place of numbers. Whatever cannot be
 * said exactly makes its piece absent.
 */
#include "resolve/location.h"

#include "model/operation.h"

#define STACK_SIZE 32
#define MOST_FORKS 16 /* in one expression */
#define MOST_PIECES 128

struct machine {
	struct viewpoint *v;
	struct target *owner;
	struct cursor code;
	unsigned int *forks;
	bool in_frame_base;
	struct term stack[STACK_SIZE];
	unsigned int height;
	bool failed;
};

static struct piece run_piece(struct machine *m, struct operation *last);

struct pieces pieces_of(const struct viewpoint *v, enum piece_kind kind, struct term term, u64 bits)
{
	struct piece piece = { kind, bits, term };

	return (struct pieces){ arena_copy(v->arena, &piece, sizeof(piece)), 1 };
}

static void push(struct machine *m, struct term term)
{
	if (m->height < STACK_SIZE)
		m->stack[m->height++] = term;
	else
		m->failed = true;
}

static struct term peek(struct machine *m, u64 below)
{
	m->failed |= below >= m->height;
	return below < m->height ? m->stack[m->height - 1 - below] : absent;
}

static struct term pop(struct machine *m)
{
	struct term term = peek(m, 0);

	m->height -= m->height > 0;
	return term;
}

struct term location_frame(const struct viewpoint *v)
{
	const struct arch *arch = v->target->arch;
	const struct site *site = v->site;
	struct frame_rule rule = { arch->stack_pointer, arch->entry_frame };

	if (!site->is_entry &&
	    (!site->unit || !site->unit->info->ops->frame_rule ||
	     !site->unit->info->ops->frame_rule(site->unit, site->at.address, &rule)))
		return absent;
	return term_add(v, term_register(v, rule.reg), rule.offset);
}

static struct term frame_base(struct machine *m)
{
	const struct site *site = m->v->site;
	struct machine inner = { m->v, m->owner, .forks = m->forks, .in_frame_base = true };
	const struct location *location;
	struct operation last;

	if (!site->outer || m->in_frame_base)
		return absent;
	location = variable_location(&scope_variables(site->unit, site->outer)->frame_base,
				     site->at);
	/* A frame pointer is the caller's until the prologue has run. */
	if (!location || (site->is_entry && location->end.address == ADDRESS_MAX &&
			  *location->expression.data != DW_OP_call_frame_cfa))
		return absent;
	inner.code = cursor_in(location->expression, m->code.big_endian);
	return run_piece(&inner, &last).term;
}

struct term location_at_entry(const struct viewpoint *v, struct term value)
{
	const struct site *site = v->site;
	const struct symbol *function = site->symbol;
	struct term frame;

	if (site->is_entry)
		return value;
	if (site->outer)
		function = symbols_code_at(&v->target->symbols, site->outer->entry.address);
	frame = location_frame(v);
	/* The distance between two sections of a module is not known before it loads. */
	if (!function || frame.kind == TERM_ABSENT ||
	    target_segment(v->target, function->address) !=
		    target_segment(v->target, site->address))
		return absent;
	return term_wrap(v, "$entry(", value,
			 arena_printf(v->arena, ",%s,%lld)", term_text(v, frame),
				      (s64)(site->address - function->address)));
}

static struct term to_base_type(struct machine *m, struct term term, u64 type)
{
	if (type & BASE_TYPE_FLOAT)
		return absent;
	return term_convert(m->v, term, (type & BASE_TYPE_SIZE) ?: m->v->target->arch->word,
			    type & BASE_TYPE_SIGNED);
}

/* Not term_register(), which is about the register as it is at the site. */
static struct term register_at_entry(struct machine *m, u64 number)
{
	const struct arch *arch = m->v->target->arch;

	if (number >= arch->register_count)
		return absent;
	return location_at_entry(m->v, term_value(m->v, arena_printf(m->v->arena, "%%%s",
								     arch->registers[number])));
}

static struct term entry_value(struct machine *m, struct bytes block)
{
	struct cursor c = cursor_in(block, m->code.big_endian);
	unsigned int word = m->v->target->arch->word;
	struct term low, high;
	struct operation op;

	if (!operation_read(&c, word, &op) || cursor_left(&c))
		return absent;
	if (op.code == DW_OP_regx)
		return register_at_entry(m, op.number);
	if (op.code != DW_OP_regval_type || op.type & BASE_TYPE_FLOAT)
		return absent;
	low = register_at_entry(m, op.number + ((op.type & BASE_TYPE_SIZE) > word && c.big_endian));
	if ((op.type & BASE_TYPE_SIZE) > word) {
		high = term_convert(m->v, register_at_entry(m, op.number + !c.big_endian), 2 * word,
				    false);
		high = term_binary(m->v, high, "<<", term_constant(m->v, 8ULL * word));
		low = term_binary(m->v, term_convert(m->v, low, 2 * word, false), "|", high);
	}
	low = to_base_type(m, low, op.type);
	low.is_typed = true;
	return low;
}

static struct term typed_constant(struct machine *m, const struct operation *op)
{
	struct cursor c = cursor_in(op->block, m->code.big_endian);
	struct term term = { TERM_CONSTANT, .size = 8 };

	if (op->block.size > 8)
		return absent;
	term.offset = cursor_number(&c, op->block.size);
	return to_base_type(m, term, op->type);
}

/* Operations that take nothing from the stack. */
static bool make_operand(struct machine *m, const struct operation *op, struct term *out)
{
	struct viewpoint *v = m->v;

	switch (op->code) {
	case DW_OP_constu:
		*out = term_constant(v, op->number);
		break;
	case DW_OP_const_type:
		*out = typed_constant(m, op);
		break;
	case DW_OP_addr:
		*out = term_address(v, m->owner, op->number);
		break;
	case DW_OP_bregx:
		*out = term_add(v, term_register(v, op->number), op->offset);
		break;
	case DW_OP_regval_type:
		*out = (op->type & BASE_TYPE_SIZE) > v->target->arch->word ?
			       absent :
			       to_base_type(m, term_register(v, op->number), op->type);
		break;
	case DW_OP_fbreg:
		*out = term_add(v, frame_base(m), op->offset);
		break;
	case DW_OP_call_frame_cfa:
		*out = location_frame(v);
		break;
	case DW_OP_entry_value:
		*out = entry_value(m, op->block);
		break;
	case DW_OP_dup:
	case DW_OP_over:
	case DW_OP_pick:
		*out = peek(m, op->code == DW_OP_over ? 1 : op->number);
		break;
	default:
		return false;
	}
	return true;
}

/* DWARF's untyped numbers are signed for some operations, and not for others. */
static struct term as_signed(struct machine *m, struct term term)
{
	return term.size == m->v->target->arch->word && !term.is_typed ?
		       term_convert(m->v, term, term.size, true) :
		       term;
}

static struct term negated(struct machine *m, struct term term)
{
	struct term zero = { TERM_CONSTANT, .size = term.size, .is_signed = term.is_signed };

	return term_binary(m->v, zero, "-", term);
}

static struct term absolute(struct machine *m, struct term term)
{
	struct term test = term_binary(m->v, as_signed(m, term), "<", term_constant(m->v, 0));

	return term_choose(m->v, test, negated(m, term), term);
}

static bool run_unary(struct machine *m, const struct operation *op)
{
	struct term a = m->height ? peek(m, 0) : absent, ones = a;
	struct viewpoint *v = m->v;
	bool is_typed = a.is_typed;

	switch (op->code) {
	case DW_OP_plus_uconst:
		a = term_add(v, a, op->number);
		break;
	case DW_OP_deref:
	case DW_OP_deref_size:
	case DW_OP_deref_type:
		a = to_base_type(m, term_load(v, a, op->number ?: v->target->arch->word), op->type);
		is_typed = op->type;
		break;
	case DW_OP_convert:
	case DW_OP_reinterpret:
		a = to_base_type(m, a, op->type);
		is_typed = op->type;
		break;
	case DW_OP_neg:
		a = negated(m, a);
		break;
	case DW_OP_abs:
		a = absolute(m, a);
		break;
	case DW_OP_not:
		ones.kind = TERM_CONSTANT;
		ones.offset = ~0ULL;
		a = term_binary(v, a, "^", ones);
		break;
	default:
		return false;
	}
	pop(m);
	a.is_typed = is_typed;
	push(m, a);
	return true;
}

static bool run_binary(struct machine *m, u8 code)
{
	static const char *const signs[256] = {
		[DW_OP_and] = "&",   [DW_OP_or] = "|",	 [DW_OP_xor] = "^",   [DW_OP_plus] = "+",
		[DW_OP_minus] = "-", [DW_OP_mul] = "*",	 [DW_OP_div] = "/",   [DW_OP_mod] = "%",
		[DW_OP_shl] = "<<",  [DW_OP_shr] = ">>", [DW_OP_shra] = ">>", [DW_OP_eq] = "==",
		[DW_OP_ne] = "!=",   [DW_OP_lt] = "<",	 [DW_OP_le] = "<=",   [DW_OP_gt] = ">",
		[DW_OP_ge] = ">=",
	};
	bool compares = code >= DW_OP_eq && code <= DW_OP_ne;
	struct term a, b, result;

	if (!signs[code])
		return false;
	b = pop(m);
	a = pop(m);
	if (code == DW_OP_shr || code == DW_OP_shra)
		result = term_binary(m->v, term_convert(m->v, a, a.size, code == DW_OP_shra), ">>",
				     b);
	else if (code == DW_OP_div || (compares && code != DW_OP_eq && code != DW_OP_ne))
		result = term_binary(m->v, as_signed(m, a), signs[code], as_signed(m, b));
	else
		result = term_binary(m->v, a, signs[code], b);
	result = compares ? to_base_type(m, result, 0) :
			    term_convert(m->v, result, a.size, a.is_signed);
	result.is_typed = a.is_typed && !compares;
	push(m, result);
	return true;
}

static bool run_shuffle(struct machine *m, u8 code)
{
	struct term top, second, third;

	if (code != DW_OP_drop && code != DW_OP_swap && code != DW_OP_rot)
		return code == DW_OP_nop;
	top = pop(m);
	if (code == DW_OP_drop)
		return true;
	second = pop(m);
	third = code == DW_OP_rot ? pop(m) : absent;
	push(m, top);
	if (code == DW_OP_rot)
		push(m, third);
	push(m, second);
	return true;
}

/* A branch backwards is a loop, which a probe cannot run. */
static void jump(struct machine *m, s64 distance)
{
	m->failed |= distance < 0;
	if (distance > 0)
		cursor_bytes(&m->code, distance);
}

static struct piece run_both_ways(struct machine *m, s64 distance, struct operation *last)
{
	struct term test = pop(m);
	struct machine taken = *m;
	struct piece a, b;

	jump(&taken, distance);
	a = run_piece(&taken, last);
	b = run_piece(m, last);
	if (a.kind != b.kind || a.kind == PIECE_BYTES || taken.code.at != m->code.at)
		return (struct piece){};
	a.term = term_choose(m->v, test, a.term, b.term);
	return a;
}

static void run_operation(struct machine *m, const struct operation *op, struct piece *piece)
{
	struct term operand;

	if (op->code == DW_OP_regx) {
		piece->kind = PIECE_VALUE;
		push(m, term_register(m->v, op->number));
	} else if (op->code == DW_OP_stack_value) {
		piece->kind = PIECE_VALUE;
	} else if (op->code == DW_OP_implicit_value) {
		piece->kind = PIECE_BYTES;
		piece->bytes = op->block;
	} else if (op->code == DW_OP_skip) {
		jump(m, op->offset);
	} else if (make_operand(m, op, &operand)) {
		operand.is_typed |= op->type != 0;
		push(m, operand);
	} else if (!run_unary(m, op) && !run_binary(m, op->code) && !run_shuffle(m, op->code)) {
		m->failed = true;
	}
}

/* Runs to the end, or to the operation that ends a piece, which is left in last. */
static struct piece run_piece(struct machine *m, struct operation *last)
{
	struct piece piece = { PIECE_MEMORY };

	for (last->code = 0; cursor_left(&m->code); last->code = 0) {
		if (!operation_read(&m->code, m->v->target->arch->word, last)) {
			cursor_bytes(&m->code, ~0ULL);
			last->code = 0;
			break;
		}
		if (last->code == DW_OP_piece || last->code == DW_OP_bit_piece)
			break;
		if (last->code == DW_OP_bra && !m->failed && ++*m->forks <= MOST_FORKS)
			return run_both_ways(m, last->offset, last);
		run_operation(m, last, &piece);
	}
	if (piece.kind != PIECE_BYTES)
		piece.term = pop(m);
	return m->failed || m->code.failed ? (struct piece){} : piece;
}

static struct piece sized(struct machine *m, struct piece piece, const struct operation *op)
{
	piece.bits = op->code == DW_OP_piece ? op->number * 8 : op->number;
	if (op->code == DW_OP_piece || !op->offset)
		return piece;
	if (piece.kind == PIECE_VALUE && op->offset < piece.term.size * 8)
		piece.term = term_binary(m->v, piece.term, ">>", term_constant(m->v, op->offset));
	else
		piece = (struct piece){ .bits = piece.bits };
	return piece;
}

struct pieces location_evaluate(struct viewpoint *v, struct target *owner, struct bytes expression,
				u64 size)
{
	unsigned int forks = 0;
	struct machine m = { v, owner, cursor_in(expression, owner->big_endian), &forks };
	VECTOR(struct piece) found = {};
	struct operation last;

	while (cursor_left(&m.code) && found.count < MOST_PIECES) {
		struct piece piece;

		m.height = 0;
		m.failed = false;
		piece = run_piece(&m, &last);
		piece.bits = piece.kind == PIECE_MEMORY ? ALL_BITS : size * 8;
		if (last.code)
			vector_add(&found, sized(&m, piece, &last));
		else if (!found.count)
			vector_add(&found, piece);
	}
	return (struct pieces){ vector_settle(&found, v->arena), found.count };
}
