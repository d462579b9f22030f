// SPDX-License-Identifier: GPL-2.0
/* Runs the code of a value that cannot be fetched in line. */
#include <linux/kallsyms.h>
#include <linux/kprobes.h>
#include <linux/sched.h>

#include "../spec/text.h"
#include "quick.h"

static __always_inline bool fail(struct hit *hit, enum slot_mark mark)
{
	hit->mark = mark;
	return false;
}

static __always_inline bool fault_at(struct hit *hit, unsigned long address)
{
	if (hit->rehearsing && !hit->wanted_page && address >= PAGE_SIZE && address < ARCH_USER_END)
		hit->wanted_page = address & PAGE_MASK;
	return fail(hit, MARK_FAULT);
}

static __always_inline bool copy(struct hit *hit, void *to, u64 from, size_t most,
				 unsigned int flags, long *len)
{
	unsigned long fault;

	*len = copy_memory(to, from, most, flags, &fault);
	return *len >= 0 || fault_at(hit, fault);
}

static bool load(struct hit *hit, const struct instruction *insn, u64 *r)
{
	u64 words[1 + COPY_SLACK / sizeof(u64)];
	unsigned long word = *r;
	int faulted = 0;
	long len;

	if (insn->size <= sizeof(long) && !(insn->flags & INSN_USER) &&
	    follow(&word, insn->imm - linear_map.start, &faulted) && !faulted) {
		*r = extend(word, 8 * insn->size, false);
		return true;
	}
	if (!copy(hit, words, *r + insn->imm, insn->size, copy_flags(insn), &len))
		return false;
	*r = words[0];
	return true;
}
NOKPROBE_SYMBOL(load);

/* Takes len bytes at the end of the row, which are followed by zeros. */
static __always_inline u64 claim(struct hit *hit, size_t len, bool cut)
{
	u64 slot = hit->used | len << 16 | (cut ? SLOT_CUT : 0);

	hit->used += raw_padded(len);
	hit->was_cut |= cut;
	return slot;
}

static __always_inline size_t room_for(const struct hit *hit, u64 wanted)
{
	return min_t(u64, wanted, hit->room - hit->used);
}

static u64 add_bytes(struct hit *hit, const void *bytes, size_t len, bool cut)
{
	size_t kept = room_for(hit, len);
	char *to = hit->base + hit->used;

	*(u64 *)(to + round_down(kept, RAW_WORD)) = 0;
	memcpy(to, bytes, kept);
	return claim(hit, kept, cut || kept < len);
}
NOKPROBE_SYMBOL(add_bytes);

static __always_inline bool add_text(struct hit *hit, const struct instruction *insn, u64 *r)
{
	size_t most = room_for(hit, insn->imm);
	bool whole = (insn->flags & INSN_BOUNDED) && most == insn->imm;
	char *to = hit->base + hit->used;
	long len;

	/* One byte more tells text that just fits from text that does not. */
	if (!copy(hit, to, *r, most + !whole, copy_flags(insn) | COPY_TEXT, &len))
		return false;
	if (unlikely((size_t)len > most)) {
		to[most] = '\0';
		*r = claim(hit, most, true);
	} else {
		*r = claim(hit, len, false);
	}
	return true;
}

static bool add_block(struct hit *hit, const struct instruction *insn, u64 *r)
{
	u64 wanted = r[1];
	size_t most = room_for(hit, min(wanted, insn->imm));
	long len;

	/* A negative length is an error number, with no bytes behind it. */
	if ((s64)wanted < 0)
		return fail(hit, MARK_FAULT);
	if (!copy(hit, hit->base + hit->used, *r, most, copy_flags(insn), &len))
		return false;
	*r = claim(hit, len, most < wanted);
	return true;
}
NOKPROBE_SYMBOL(add_block);

static u64 add_symbol_name(struct hit *hit, const struct instruction *insn, unsigned long address)
{
	char *name = (char *)hit->scratch->name;

	if (insn->flags & INSN_OFFSET)
		return add_bytes(hit, name, sprint_symbol(name, address), false);
	sprint_symbol_no_offset(name, address);
	return add_bytes(hit, name, strcspn(name, " "), false);
}
NOKPROBE_SYMBOL(add_symbol_name);

static bool add_stack(struct hit *hit, bool user, u64 *r)
{
	bool cut = false;
	unsigned int count = user ? user_stack(hit, &cut) : kernel_stack(hit, &cut);

	*r = add_bytes(hit, hit->scratch->frames, count * sizeof(long), cut);
	return true;
}
NOKPROBE_SYMBOL(add_stack);

static __always_inline bool entry_word(struct hit *hit, unsigned int word, u64 *value)
{
	if (hit->from.entry) {
		*value = hit->from.entry[word];
		return true;
	}
	return read_memo(hit, get_call_key(hit, word), value) || fail(hit, MARK_ABSENT);
}

static __always_inline bool entry_status(struct hit *hit, unsigned int word, u64 *status)
{
	if (!entry_word(hit, word, status))
		return false;
	return !(*status >> ENTRY_MARK_SHIFT) || fail(hit, *status >> ENTRY_MARK_SHIFT);
}

static bool add_entry_bytes(struct hit *hit, const struct instruction *insn, u64 *r)
{
	u64 *words = hit->scratch->name, slot;
	unsigned int i;

	if (!entry_status(hit, insn->imm, &slot))
		return false;
	for (i = 0; i * RAW_WORD < SLOT_LENGTH(slot); i++)
		if (!entry_word(hit, insn->imm + 1 + i, &words[i]))
			return false;
	*r = add_bytes(hit, words, SLOT_LENGTH(slot), slot & SLOT_CUT);
	return true;
}
NOKPROBE_SYMBOL(add_entry_bytes);

static __always_inline u64 elapsed(struct hit *hit, u64 since)
{
	return time_between(since, hit_now(hit));
}

static bool compare_text(struct hit *hit, const struct instruction *insn, u64 *r)
{
	struct span a = { hit->base + SLOT_OFFSET(r[0]), SLOT_LENGTH(r[0]) };
	struct span b = { hit->base + SLOT_OFFSET(r[1]), SLOT_LENGTH(r[1]) };
	bool cut = (r[0] | r[1]) & SLOT_CUT;

	hit->used = min(SLOT_OFFSET(r[0]), SLOT_OFFSET(r[1]));
	/* The answer may lie in the part that was not read. */
	if (cut && (insn->op == DO_TEXT_MATCH || !memcmp(a.p, b.p, min(a.len, b.len))))
		return fail(hit, MARK_FAULT);
	*r = insn->op == DO_TEXT_MATCH ? glob_matches(b, a) : span_equal(a, b);
	return true;
}
NOKPROBE_SYMBOL(compare_text);

static enum hit_context context_of(u32 context)
{
	if (context & (CONTEXT_HARDIRQ | CONTEXT_NMI))
		return IN_IRQ;
	/* On PREEMPT_RT the task keeps the count of softirqs. */
	return in_serving_softirq() ? IN_SOFTIRQ : IN_TASK;
}
NOKPROBE_SYMBOL(context_of);

static noinline bool run_rare(struct hit *hit, const struct instruction *insn, u64 *r)
{
	switch (insn->op) {
	case DO_BYTES:
		return add_block(hit, insn, r);
	case DO_LITERAL:
		*r = add_bytes(hit, hit->site->literals + insn->imm, insn->size, false);
		return true;
	case DO_SYMBOL_NAME:
		*r = add_symbol_name(hit, insn, *r);
		return true;
	case DO_ENTRY_BYTES:
		return add_entry_bytes(hit, insn, r);
	case DO_KERNEL_STACK:
	case DO_USER_STACK:
		return add_stack(hit, insn->op == DO_USER_STACK, r);
	case DO_TEXT_EQUAL:
	case DO_TEXT_MATCH:
		return compare_text(hit, insn, r);
	case DO_SYMBOL:
		*r = READ_ONCE(insn->address);
		return *r || fail(hit, MARK_FAULT);
	case DO_SITE_ADDRESS:
		*r = (hit->site->is_user ? hit->from.address : hit->site->address) + insn->imm;
		return true;
	case DO_THIS_CPU:
		*r = (unsigned long)raw_cpu_ptr((void __percpu *)(unsigned long)*r);
		return true;
	case DO_SWAP:
		*r = swab64(*r) >> (64 - 8 * insn->size);
		return true;
	case DO_ERRNO:
		if (*r - (u32)-MAX_ERRNO < MAX_ERRNO)
			*r = (s32)*r;
		return true;
	case DO_CALLER:
		*r = hit_caller(hit);
		return *r || fail(hit, MARK_FAULT);
	case DO_CURRENT:
		*r = (unsigned long)current;
		return true;
	case DO_CPU:
		*r = raw_smp_processor_id();
		return true;
	case DO_CONTEXT:
		*r = context_of(hit->from.context);
		return true;
	case DO_FRAME:
		hit->frame = *r;
		return true;
	case DO_SINCE:
		if (!read_memo(hit, (struct memo_key){ insn->imm, 0, *r }, r))
			return fail(hit, MARK_ABSENT);
		*r = elapsed(hit, *r);
		return true;
	default:
		return fail(hit, MARK_ABSENT);
	}
}
NOKPROBE_SYMBOL(run_rare);

static noinline bool run_arithmetic(struct hit *hit, const struct instruction *insn, u64 *r)
{
	if (!r[1] && (insn->op == DO_DIV || insn->op == DO_MOD))
		return fail(hit, MARK_FAULT);
	*r = arithmetic(insn->op, r[0], r[1], insn->flags & INSN_SIGNED);
	return true;
}
NOKPROBE_SYMBOL(run_arithmetic);

static __always_inline bool run_one(struct hit *hit, const struct instruction *insn, u64 *r)
{
	switch (insn->op) {
	case DO_REGISTER:
		*r = register_at(hit->from.regs, insn->imm);
		return true;
	case DO_LOAD:
		return load(hit, insn, r);
	case DO_EXTEND:
		*r = extend(*r, insn->size, insn->flags & INSN_SIGNED);
		return true;
	case DO_CONSTANT:
		*r = insn->imm;
		return true;
	case DO_OFFSET:
		*r += insn->imm;
		return true;
	case DO_ENTRY:
		return entry_status(hit, insn->imm, r) && entry_word(hit, insn->imm + 1, r);
	case DO_DURATION:
		if (!entry_word(hit, ENTRY_TIME, r))
			return false;
		*r = elapsed(hit, *r);
		return true;
	case DO_TEXT:
		return add_text(hit, insn, r);
	default:
		return insn->op <= DO_OR ? run_arithmetic(hit, insn, r) : run_rare(hit, insn, r);
	}
}

static bool run(struct hit *hit, const struct instruction *insn)
{
	u64 *registers = hit->scratch->registers;

	for (; insn->op != DO_END; insn++) {
		u64 *r = registers + insn->to;

		if (insn->op == DO_JUMP || insn->op == DO_JUMP_IF_ZERO) {
			if (insn->op == DO_JUMP || !*r)
				insn += insn->imm;
		} else if (!run_one(hit, insn, r)) {
			return false;
		}
	}
	return true;
}
NOKPROBE_SYMBOL(run);

static __always_inline void count_fault(struct hit *hit)
{
	if (!hit->rehearsing)
		this_cpu_inc(hit->site->counters->faults);
}

static __always_inline void use_spare(struct hit *hit, unsigned int room)
{
	hit->base = (char *)hit->scratch->spare;
	hit->used = 0;
	hit->room = room;
}

bool run_number(struct hit *hit, const struct instruction *code)
{
	use_spare(hit, 2 * TEXT_MOST);
	if (run(hit, code))
		return true;
	count_fault(hit);
	return false;
}
NOKPROBE_SYMBOL(run_number);

static noinline unsigned int append_marks(struct hit *hit, const struct row *row, bool is_kept)
{
	size_t i, len = raw_padded(row->slots);
	u8 *marks = hit->scratch->marks;

	for (i = 0; i < len; i++) {
		if (marks[i] == MARK_FAULT && is_kept)
			count_fault(hit);
		hit->base[hit->used + i] = marks[i];
		marks[i] = MARK_NONE;
	}
	return is_kept ? (hit->used + len) | ROW_MARKED : 0;
}
NOKPROBE_SYMBOL(append_marks);

static __always_inline bool fill_slot(struct hit *hit, const struct value *value, u64 *slot)
{
	unsigned long word;

	if (likely(!value->text && fetch_quick(value, hit->from.regs, REACH_ALL, &word)))
		*slot = word & value->mask;
	else if (run(hit, value->code))
		*slot = hit->scratch->registers[0] & value->mask;
	else
		return false;
	return true;
}

unsigned int fill_row(struct hit *hit, const struct row *row, void *base, u64 *slot,
		      unsigned int room)
{
	const struct value *value;
	bool marked = false, is_kept;

	hit->base = base;
	hit->used = row->size;
	hit->room = room - (row->least - row->size);
	hit->was_cut = false;
	for (value = row->values; value != row->end; value++, slot++) {
		if (unlikely(!fill_slot(hit, value, slot))) {
			*slot = 0;
			hit->scratch->marks[value - row->values] = hit->mark;
			marked = true;
		}
	}
	is_kept = !hit->was_cut || room == row->most;
	if (unlikely(marked))
		return append_marks(hit, row, is_kept);
	return is_kept ? hit->used : 0;
}
NOKPROBE_SYMBOL(fill_row);

/* A fault is counted later, if the value is used. */
void keep_entry_values(struct hit *hit, u64 *entry)
{
	const struct kept_value *kept = hit->site->kept, *end = kept + hit->site->kept_count;
	unsigned long word;

	hit->entering = true;
	for (; kept < end; kept++) {
		u64 *to = entry + kept->word;

		to[0] = 0;
		if (!kept->is_bytes &&
		    fetch_quick(&kept->value, hit->from.regs, REACH_ALL, &word)) {
			to[1] = with_sign(&kept->value, word);
			continue;
		}
		use_spare(hit, kept->is_bytes ? ENTRY_BYTES_MOST : 2 * TEXT_MOST);
		if (!run(hit, kept->value.code)) {
			to[0] = (u64)hit->mark << ENTRY_MARK_SHIFT;
		} else if (kept->is_bytes) {
			to[0] = hit->scratch->registers[0];
			memcpy(to + 1, hit->base + SLOT_OFFSET(to[0]), SLOT_LENGTH(to[0]));
		} else {
			to[1] = hit->scratch->registers[0];
		}
	}
	hit->entering = false;
	/* Last, so that fetching is no part of the duration. */
	if (hit->site->keeps_time)
		entry[ENTRY_TIME] = hit_now(hit);
}
NOKPROBE_SYMBOL(keep_entry_values);
