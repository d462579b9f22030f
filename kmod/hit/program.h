/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a spec is compiled to. Everything is decided here, so that a hit only
 * loads, compares and stores. Jumps and tests lead only forward.
 */
#ifndef PROBES_HIT_PROGRAM_H
#define PROBES_HIT_PROGRAM_H

#include <linux/math64.h>
#include <linux/types.h>

#include "../record/format.h"

#define PROGRAM_REGISTERS 64
#define TEXT_MOST 4096
#define QUICK_TEXT_MOST 128 /* longer text takes the full path */
#define STACK_MOST 64

/* An instruction works on r[to], and takes a second operand from r[to + 1]. */
enum opcode {
	DO_END,
	DO_REGISTER, /* the machine's, at offset imm */
	DO_LOAD, /* size bytes at r + imm */
	DO_EXTEND, /* from size bits */
	DO_CONSTANT,
	DO_OFFSET, /* adds imm */
	DO_ENTRY, /* the value kept at word imm of the entry state */
	DO_DURATION,
	DO_JUMP, /* to imm instructions further on */
	DO_JUMP_IF_ZERO,
	/* Two numbers to one. */
	DO_MUL,
	DO_DIV,
	DO_MOD,
	DO_ADD,
	DO_SUB,
	DO_SHL,
	DO_SHR,
	DO_LT,
	DO_LE,
	DO_GT,
	DO_GE,
	DO_EQ,
	DO_NE,
	DO_AND,
	DO_XOR,
	DO_OR,
	/* These give a slot, and leave their bytes at the end of the row. */
	DO_TEXT, /* at r, of at most imm bytes */
	DO_BYTES, /* r[to + 1] of them at r, or at most imm */
	DO_LITERAL, /* size bytes at the site's literals + imm */
	DO_SYMBOL_NAME,
	DO_ENTRY_BYTES,
	DO_KERNEL_STACK,
	DO_USER_STACK,
	/* Two slots to a number. */
	DO_TEXT_EQUAL,
	DO_TEXT_MATCH,
	/* The rest. */
	DO_SYMBOL, /* address, or a fault while its module is away */
	DO_SITE_ADDRESS,
	DO_THIS_CPU,
	DO_SWAP, /* size bytes */
	DO_ERRNO, /* an int's error number, though the upper half is clear */
	DO_CALLER,
	DO_CURRENT,
	DO_CPU,
	DO_CONTEXT,
	DO_FRAME, /* r is the frame whose entry state is wanted */
	DO_SINCE, /* r is the key, and imm the memo's id */
	DO_ABSENT,
};

#define INSN_SIGNED 1
#define INSN_USER 2 /* the address must be a user's */
#define INSN_BOUNDED 4 /* text that fills imm bytes is whole */
#define INSN_OFFSET 8 /* a symbol's name with its offset */

struct instruction {
	u8 op;
	u8 to;
	u16 flags;
	u32 size;
	union {
		u64 imm;
		unsigned long address;
	};
};

enum hit_context {
	IN_TASK,
	IN_SOFTIRQ,
	IN_IRQ
};

/*
 * Most values are a register, or a short chain of loads from one. Those are
 * fetched in line; code gives the same value, and takes over at any trouble.
 */
#define VALUE_MOST_LOADS 3

enum value_start {
	FROM_REGISTER,
	FROM_NOWHERE,
	FROM_TASK,
	FROM_CALLER,
	FROM_CURRENT,
	FROM_ENTRY,
	FROM_DURATION
};

struct value {
	int loads; /* its complement unless it starts from a register: one test tells both */
	unsigned int reg;
	long offsets[VALUE_MOST_LOADS]; /* the last first, and less the start of the linear map */
	u64 mask; /* the bits that count */
	u64 sign; /* the one among them that is the sign, or 0 */
	const struct instruction *code;
	u8 start;
	u8 text; /* if not 0 the chain gives an address, for the DO_TEXT at this index in code */
	u16 word; /* of the entry state; or the offset of one in the task */
} __aligned(8);

/* A value of a row whose chain gives the address of text, less offset. */
struct row_text {
	unsigned long offset;
	unsigned int slot; /* where that is in the row, in bytes */
	unsigned int most, too_long; /* text that fills a string(N) is whole */
	unsigned int flags; /* for copying */
};

/* The values that fill the slots of a record or a key. */
struct row {
	const struct value *values, *end;
	const struct row_text *texts, *texts_end;
	long back; /* from the end of its slots to that of its first value, in bytes */
	unsigned int slots;
	unsigned int size; /* with its header, and with neither bytes nor marks */
	unsigned int least; /* with marks, and the slack that a copy needs */
	unsigned int quick_most; /* with short texts too */
	unsigned int most; /* with all bytes */
};

/* A hit walks from the site's first step until one is not a test. */
enum step_kind {
	STEP_TEST_REGISTER,
	STEP_REJECT,
	STEP_COUNT, /* nothing but count the hit */
	/* From here on they need the guard. The quick ones have only values that are. */
	STEP_RECORD_QUICK,
	STEP_RECORD_ROW_QUICK, /* with text, entry values, none, or a copy for the flight recorder */
	STEP_TOTAL_QUICK, /* one table with no keys, and nothing else */
	STEP_KEYED_QUICK, /* a count by one number or two */
	STEP_KEY_ROW_QUICK, /* any other keyed table */
	STEP_TEST_MEMBER, /* one load from a register, as most are */
	STEP_TEST_QUICK,
	STEP_IDLE, /* paused, or not yet committed */
	STEP_TEST,
	STEP_TEST_TASK, /* is it one that the session follows? */
	STEP_RECORD,
	STEP_TABLE,
	STEP_ACT, /* anything */
	STEP_KEEP_ENTRY, /* for a site further into the function */
	STEP_NOTE_CHILD, /* of a task that may be followed */
	STEP_REJECT_STAMPED, /* its condition asks when it was last hit */
};

static __always_inline bool is_quick_test(unsigned int kind)
{
	return kind == STEP_TEST_REGISTER || kind == STEP_TEST_MEMBER || kind == STEP_TEST_QUICK;
}

/* Any comparison with a constant is: (value - low) & mask <= span. */
struct step {
	unsigned int kind;
	struct value value;
	u64 low, mask, span;
	const struct step *yes, *no;
	const struct step *failed; /* where a value that cannot be read leads */
};

/*
 * The entry state of a call is its time, and then for each kept value a word
 * with its mark (or its slot, for bytes) and the words of the value.
 */
#define ENTRY_TIME 0
#define ENTRY_MARK_SHIFT 56
#define ENTRY_BYTES_MOST 256

struct kept_value {
	struct value value;
	unsigned int word;
	bool is_bytes;
};

static inline u64 quotient(u64 a, u64 b, bool is_signed)
{
	if (!is_signed)
		return div64_u64(a, b);
	/* The lowest number over -1 would trap. */
	return b == -1ULL ? -a : (u64)div64_s64(a, b);
}

/* b is not 0 for DO_DIV and DO_MOD. The compiler folds constants with this too. */
static inline u64 arithmetic(unsigned int op, u64 a, u64 b, bool is_signed)
{
	u64 bias = is_signed ? 1ULL << 63 : 0;

	switch (op) {
	case DO_MUL:
		return a * b;
	case DO_DIV:
		return quotient(a, b, is_signed);
	case DO_MOD:
		return a - quotient(a, b, is_signed) * b;
	case DO_ADD:
		return a + b;
	case DO_SUB:
		return a - b;
	case DO_SHL:
		return b < 64 ? a << b : 0;
	case DO_SHR:
		if (is_signed)
			return (s64)a >> (b < 64 ? b : 63);
		return b < 64 ? a >> b : 0;
	case DO_LT:
		return (a ^ bias) < (b ^ bias);
	case DO_LE:
		return (a ^ bias) <= (b ^ bias);
	case DO_GT:
		return (a ^ bias) > (b ^ bias);
	case DO_GE:
		return (a ^ bias) >= (b ^ bias);
	case DO_EQ:
		return a == b;
	case DO_NE:
		return a != b;
	case DO_AND:
		return a & b;
	case DO_XOR:
		return a ^ b;
	default:
		return a | b;
	}
}

#endif
