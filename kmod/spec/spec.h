/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A parsed line of the spec language. Nothing here allocates: a spec points
 * into its line, which must outlive it.
 */
#ifndef PROBES_SPEC_H
#define PROBES_SPEC_H

#include "errors.h"
#include "text.h"

#define SPEC_MAX_LINE 65536
#define SPEC_MAX_ARGS 128
#define SPEC_MAX_NODES 4096
#define SPEC_MAX_DEPTH 40
#define SPEC_MAX_PENDING (2 * SPEC_MAX_DEPTH + 1) /* each level may have brackets */
#define SPEC_MAX_ACTIONS 16
#define SPEC_MAX_KEYS 8
#define SPEC_MAX_NAMED (SPEC_MAX_ARGS + SPEC_MAX_ACTIONS * (SPEC_MAX_KEYS + 1))
#define SPEC_MAX_NAME 64 /* of a group or an event */
#define SPEC_MAX_ARG_NAME 64
#define SPEC_MAX_ARRAY 64
#define SPEC_MAX_BYTES 1024 /* of hex[LEN] */
#define SPEC_MAX_ACTIVE 4096
#define SPEC_MAX_BUILD_ID 32 /* bytes */
#define SPEC_MAX_GLOB_FUNCTIONS 8192 /* in the kernel and its modules */
#define SPEC_MAX_EXITS 1024 /* of a function in a program */

enum spec_type_kind {
	TYPE_NONE,
	TYPE_UNSIGNED, /* uN, bW@OFF/SIZE */
	TYPE_SIGNED, /* sN, sbW@OFF/SIZE */
	TYPE_HEX,
	TYPE_CHAR,
	TYPE_POINTER,
	TYPE_ENUM,
	TYPE_ERRNO,
	TYPE_BIG_ENDIAN,
	TYPE_IPV4,
	TYPE_SYMBOL,
	TYPE_SYMSTR,
	TYPE_STRING,
	TYPE_USTRING,
	TYPE_DENTRY,
	TYPE_FILE,
	TYPE_DEVICE,
	TYPE_IPV6,
	TYPE_MAC,
	TYPE_BYTES,
};

struct spec_type {
	u8 kind;
	u8 size; /* in bytes; 0 is the target's word, or not a number */
	bool is_signed;
	u8 bit_width; /* 0 unless it is a bitfield */
	u8 bit_offset;
	u8 count; /* of TYPE[N]; else 0 */
	u16 limit; /* of string(N) and hex[N]; else 0 */
	struct span extra; /* "A=0,B=1" of an enum; NAME of hex[NAME] */
	struct span source; /* the type as it was written */
};

enum spec_op {
	/* Leaves. */
	OP_NUMBER, /* a C constant: value, typed by type.size and is_signed */
	OP_TEXT, /* "text" or \"text": name, still escaped */
	OP_ARG_REF, /* the ARG numbered value, by its name */
	OP_VARIABLE, /* name: a C variable or enumerator */
	OP_PARAMS,
	OP_VARS,
	OP_IMMEDIATE, /* \value */
	OP_REGISTER, /* %name */
	OP_ARGUMENT, /* $arg<value> */
	OP_STACK_POINTER,
	OP_STACK_SLOT, /* $stack<value> */
	OP_AT_ADDRESS, /* @value */
	OP_AT_FILE_OFFSET, /* @+value */
	OP_AT_SYMBOL, /* @[module:]name[#nth][(section+in_section)]+value */
	OP_RETVAL,
	OP_DURATION,
	OP_COMM,
	OP_PID,
	OP_TID,
	OP_CPU,
	OP_CURRENT,
	OP_FUNC,
	OP_CALLER,
	OP_CONTEXT,
	OP_ABSENT, /* $optimized_out */
	OP_KERNEL_STACK, /* the KEY stack */
	OP_USER_STACK,
	/* With operands a, b, c. */
	OP_FETCH, /* +[u]value(a) */
	OP_TYPED, /* a:type */
	OP_ENTRY, /* $entry(a) or $entry(a,b,value) */
	OP_SINCE, /* $since([module/]name[,a]): module is the group */
	OP_THIS_CPU, /* this_cpu_ptr(a) */
	OP_GROUP, /* {a, a->next, ...} */
	OP_MEMBER, /* a.name, or with value 1 a->name */
	OP_INDEX, /* a[b] */
	OP_INDIRECT, /* *a */
	OP_CAST, /* (name)a */
	OP_USER, /* a@user */
	OP_ADDRESS_OF,
	OP_NEGATE,
	OP_NOT,
	OP_COMPLEMENT,
	OP_CHOOSE, /* a ? b : c */
	/* Binary. */
	OP_MUL,
	OP_DIV,
	OP_MOD,
	OP_ADD,
	OP_SUB,
	OP_SHL,
	OP_SHR,
	OP_LT,
	OP_LE,
	OP_GT,
	OP_GE,
	OP_EQ,
	OP_NE,
	OP_MATCH,
	OP_AND,
	OP_XOR,
	OP_OR,
	OP_BOTH,
	OP_EITHER,
};

struct spec_node {
	u8 op;
	u8 height;
	bool user; /* +u8(a) */
	u16 nth;
	const char *at; /* where it starts in the line, for the caret */
	u64 value;
	struct span name;
	struct span module;
	struct span section; /* of a module's symbol, for a kernel that keeps no names of data */
	unsigned int in_section;
	struct spec_node *a, *b, *c;
	struct spec_type type;
	/* As an ARG, a KEY or a member: its given name, and the next one. */
	struct span label;
	struct span known_as; /* an ARG's or KEY's name, given or default */
	struct spec_node *next;
};

enum spec_action_kind {
	ACTION_PRINT,
	ACTION_STACK,
	ACTION_USTACK,
	ACTION_COUNT,
	ACTION_SUM,
	ACTION_HIST,
	ACTION_LIMIT,
	ACTION_LOG,
	ACTION_FREEZE,
};

struct spec_action {
	enum spec_action_kind kind;
	const char *at;
	u64 limit;
	struct spec_node *value; /* of sum and hist */
	struct spec_node *keys;
};

enum spec_point_kind {
	POINT_FUNCTION, /* function, with offset if has_offset */
	POINT_RELATIVE_LINES, /* function:line[-last_line]; '*' is 0-~0 */
	POINT_LINES, /* source:line[-last_line] */
	POINT_PATTERN, /* function;pattern or source;pattern */
	POINT_ADDRESS, /* offset: an address, or with a path a file offset */
	POINT_MARKER, /* [provider:]function; provider has no "sdt_" */
	POINT_CACHED, /* %[provider:]function, with no path */
};

/* Quoted parts have lost their quotes; they have no escapes. */
struct spec_point {
	enum spec_point_kind kind;
	struct span whole; /* as it was written */
	struct span path; /* of a user program */
	struct span module; /* without folder and ".ko" */
	struct span module_file; /* PATH.ko, if it was given so */
	struct span function;
	struct span source; /* after '@': also a symbol's version */
	struct span pattern;
	struct span provider;
	unsigned int nth; /* function#nth; else 0 */
	unsigned int line, last_line;
	bool has_offset;
	u64 offset;
	u64 semaphore;
};

enum spec_kind {
	SPEC_BLANK,
	SPEC_PROBE,
	SPEC_REMOVE, /* group and event are globs */
	SPEC_BUILD_ID, /* note.word is HEX, note.rest MODULE or PATH */
	SPEC_SITE, /* note.number/total, word SRC:LINE, rest NOTE */
	SPEC_SKIPPED, /* group, event, note.word PLACE, rest REASON */
	SPEC_ANSWER, /* note.number */
	SPEC_REFUSED, /* note.word ID, number COLUMN, rest DETAIL */
	SPEC_ADVICE, /* note.rest */
	SPEC_EXITS, /* note.rest, for spec_next_exit(); note.total counts them */
};

struct spec_note {
	unsigned int number, total;
	struct span word, rest;
};

/* The parser's own: an operator or an open bracket, whose operand is being read. */
struct spec_pending {
	struct spec_node *node;
	u8 binding;
	/* Of a bracket. */
	bool blanks_ended_value, was_in_choice;
	struct span label;
	struct spec_node *previous; /* member of a group */
};

/* About 700 KB: allocate one and reuse it. It needs no initialising. */
struct spec {
	enum spec_kind kind;
	struct span line;
	struct spec_note note;
	bool kprobe_form; /* it has a p or r header */
	bool is_return;
	unsigned int maxactive;
	struct span group, event;
	struct spec_point point;
	struct spec_node *args; /* linked by next */
	unsigned int arg_count;
	struct spec_node *condition;
	unsigned int action_count;
	unsigned int node_count;
	unsigned int default_names_used;
	/* What follows is valid only up to the counts above. */
	struct spec_action actions[SPEC_MAX_ACTIONS];
	struct spec_node nodes[SPEC_MAX_NODES];
	char default_names[SPEC_MAX_NAMED * (SPEC_MAX_ARG_NAME + 1)];
	struct spec_pending pending[SPEC_MAX_PENDING];
};

/* parse.c. line has no newline. Returns 0, or -errno with why filled in. */
int spec_parse(struct spec *spec, struct span line, struct refusal *why);
/* Takes the next "NAME=NUMBER" off an enum's list. */
bool spec_next_enumerator(struct span *list, struct span *name, u64 *value);

/* note.c. An instruction by which a call can leave a program's function. */
struct spec_exit {
	u64 offset; /* in the file */
	bool is_jump; /* else it is a return */
};

/* Takes the next "OFFSET" or "jump=OFFSET" off the list. False at its end, or if it is neither. */
bool spec_next_exit(struct span *list, struct spec_exit *exit);

/* query.c */
const struct spec_node *spec_arg(const struct spec *spec, unsigned int index);
bool spec_needs_debuginfo(const struct spec *spec);
bool spec_mentions(const struct spec *spec, enum spec_op op);
bool spec_has_action(const struct spec *spec, enum spec_action_kind kind);
/* Whether a hit is recorded, rather than only counted or logged. */
bool spec_makes_records(const struct spec *spec);
/* Whether it is a raw fetch from memory. */
bool node_is_memory(const struct spec_node *node);
bool spec_module_names_equal(struct span a, struct span b);
/* Splits "[GROUP/]EVENT" or "[GROUP:]EVENT"; an absent group is "*". */
void spec_split_glob(struct span glob, struct span *group, struct span *event);

/* names.c */
void spec_group_name(const struct spec *spec, struct text *out);
/* function: the one that holds the site, if the point names none. */
void spec_event_name(const struct spec *spec, struct span function, struct text *out);

/* print.c: canonical text, which parses back the same. */
struct spec_printer {
	struct text *out;
	/*
	 * Optional, and offered every node from the top down. It returns true
	 * if it has printed something in the node's place: a fetch, or
	 * anything in brackets, with or without a type.
	 */
	bool (*replace)(struct spec_printer *p, const struct spec_node *node);
	/* Print the default names of actions' KEYs and VALUEs too. */
	bool naming;
};

const char *spec_action_name(enum spec_action_kind kind);
void spec_print_value(struct spec_printer *p, const struct spec_node *node);
/* " if EXPR do ACTION...", as far as the spec has them. */
void spec_print_clauses(struct spec_printer *p, const struct spec *spec);
void spec_print_point(struct text *out, const struct spec_point *point);
/* A line of kind SPEC_PROBE. */
void spec_print(struct text *out, const struct spec *spec);

/* errno.c: "ENOENT" for 2, or NULL; 2 for "ENOENT", or 0. */
const char *errno_name(u64 number);
int errno_number(struct span name);

#endif
