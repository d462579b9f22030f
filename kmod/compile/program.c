// SPDX-License-Identifier: GPL-2.0
/* Compiles a spec in the compiler's arrays, then packs it into one allocation. */
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "../hit/memory.h"
#include "compiler.h"

struct compiler *compiler_create(void)
{
	return __vmalloc(sizeof(struct compiler), GFP_KERNEL | __GFP_NOWARN);
}

void compiler_destroy(struct compiler *c)
{
	vfree(c);
}

const struct layout *compiled_layout(const struct compiler *c)
{
	return (const void *)c->layout_room;
}

/* Where each array goes. With no memory yet, it only measures. */
struct parts {
	struct step *steps;
	struct value *values;
	struct row_text *texts; /* the next free one */
	struct table_feed *feeds;
	struct kept_value *kept;
	struct instruction *code;
	struct reference *references;
	char *literals;
};

static size_t lay_out(const struct compiler *c, unsigned long start, struct parts *parts)
{
	unsigned long at = start + sizeof(struct program);
	unsigned int i, texts = 0;

	for (i = 0; i < c->value_count; i++)
		texts += !!c->values[i].value.text;
#define PLACE(array, count)                            \
	do {                                           \
		at = ALIGN(at, sizeof(u64));           \
		parts->array = (void *)at;             \
		at += (count) * sizeof(*parts->array); \
	} while (0)
	PLACE(steps, c->step_count);
	PLACE(values, c->value_count);
	PLACE(texts, texts);
	PLACE(feeds, c->facts.feed_count);
	PLACE(kept, c->facts.kept_count);
	PLACE(code, c->code_count + c->entry_code_count);
	PLACE(references, c->facts.reference_count);
	PLACE(literals, c->literals.len);
#undef PLACE
	return at - start;
}

static struct value packed_value(const struct draft_value *draft, const struct instruction *code)
{
	struct value value = draft->value;

	value.code = code + draft->code;
	return value;
}

static struct row_text packed_text(const struct value *value, unsigned int slot)
{
	const struct instruction *text = value->code + value->text;
	unsigned int most = min_t(u64, text->imm, QUICK_TEXT_MOST);

	return (struct row_text){
		.offset = text[-1].op == DO_OFFSET ? text[-1].imm : 0,
		.slot = slot,
		.most = most,
		.flags = copy_flags(text),
		.too_long = most + (most == text->imm && (text->flags & INSN_BOUNDED)),
	};
}

static struct row packed_row(const struct draft_row *draft, struct parts *parts)
{
	struct row row = {
		.values = parts->values + draft->first,
		.end = parts->values + draft->first + draft->slots,
		.texts = parts->texts,
		.back = -(long)(draft->slots * RAW_WORD),
		.slots = draft->slots,
		.size = draft->size,
		.least = draft->size + raw_padded(draft->slots) + COPY_SLACK,
		.most = draft->most,
	};
	const struct value *value;

	row.quick_most = row.least;
	for (value = row.values; value != row.end; value++) {
		if (!value->text)
			continue;
		*parts->texts = packed_text(value, row.size - (row.end - value) * RAW_WORD);
		row.quick_most += raw_padded(parts->texts++->most);
	}
	row.texts_end = parts->texts;
	return row;
}

static enum step_kind kind_of_test(const struct value *value)
{
	if (!value->loads)
		return STEP_TEST_REGISTER;
	if (value->loads == 1)
		return STEP_TEST_MEMBER;
	return value->start != FROM_NOWHERE ? STEP_TEST_QUICK : STEP_TEST;
}

static void pack_steps(const struct compiler *c, const struct parts *parts, struct program *program)
{
	struct step *steps = parts->steps;
	unsigned int i;

	for (i = FIRST_TEST; i < c->step_count; i++) {
		const struct draft_step *draft = &c->steps[i];

		steps[i] = (struct step){
			.kind = kind_of_test(&draft->value.value),
			.value = packed_value(&draft->value, parts->code),
			.low = draft->low,
			.mask = draft->mask,
			.span = draft->span,
			.yes = steps + draft->yes,
			.no = steps + draft->no,
			.failed = steps + draft->failed,
		};
	}
	program->first = steps + c->first_step;
	program->accept = steps + TO_ACCEPT;
	program->reject = steps + TO_REJECT;
	program->follow = steps + TO_FOLLOW;
	program->follow->kind = STEP_TEST_TASK;
	program->follow->yes = program->first;
}

static void pack_references(const struct compiler *c, const struct parts *parts)
{
	unsigned int i;

	for (i = 0; i < c->facts.reference_count; i++) {
		struct reference *reference = &parts->references[i];

		*reference = c->references[i];
		reference->scope.p = parts->literals + (reference->scope.p - c->literal_room);
		reference->name.p = parts->literals + (reference->name.p - c->literal_room);
		reference->section.p = parts->literals + (reference->section.p - c->literal_room);
		reference->key_name.p = parts->literals + (reference->key_name.p - c->literal_room);
	}
}

static void pack_values(const struct compiler *c, struct parts *parts)
{
	unsigned int i;

	memcpy(parts->code, c->code, c->code_count * sizeof(*c->code));
	memcpy(parts->code + c->code_count, c->entry_code, c->entry_code_count * sizeof(*c->code));
	memcpy(parts->literals, c->literal_room, c->literals.len);
	for (i = 0; i < c->value_count; i++)
		parts->values[i] = packed_value(&c->values[i], parts->code);
	for (i = 0; i < c->facts.kept_count; i++)
		parts->kept[i] = (struct kept_value){
			.value = packed_value(&c->kept[i].value, parts->code + c->code_count),
			.word = c->kept[i].word,
			.is_bytes = c->kept[i].is_bytes,
		};
	for (i = 0; i < c->facts.feed_count; i++)
		parts->feeds[i] = (struct table_feed){
			.kind = c->feeds[i].kind,
			.is_signed = c->feeds[i].is_signed,
			.value = packed_value(&c->feeds[i].value, parts->code),
			.keys = packed_row(&c->feeds[i].keys, parts),
		};
}

static struct program *pack(const struct compiler *c)
{
	struct program *program;
	struct parts parts;
	size_t size = lay_out(c, 0, &parts);

	program = kvzalloc(size, GFP_KERNEL);
	if (!program)
		return NULL;
	lay_out(c, (unsigned long)program, &parts);
	*program = c->facts;
	program->size = size;
	pack_values(c, &parts);
	pack_steps(c, &parts, program);
	pack_references(c, &parts);
	program->record = packed_row(&c->record, &parts);
	program->feeds = parts.feeds;
	program->kept = parts.kept;
	program->code = parts.code;
	program->code_count = c->code_count + c->entry_code_count;
	program->references = parts.references;
	program->literals = parts.literals;
	return program;
}

int compile(struct compiler *c, const struct spec *spec, const struct site_traits *site,
	    struct program **program, struct refusal *why)
{
	int err;

	memset(c, 0, offsetof(struct compiler, code));
	c->spec = spec;
	c->site = site;
	c->why = why;
	/* A program's wild pointer must show as a fault, not as the kernel's memory. */
	c->user_memory_only = site->is_user && !spec_mentions(spec, OP_CURRENT);
	c->literals = text_in(c->literal_room, sizeof(c->literal_room));
	err = compile_condition(c) ?: compile_rows(c);
	if (err)
		return err;
	if (c->overflowed)
		return refuse(why, ERR_TOO_COMPLEX, spec->point.whole.p);
	*program = pack(c);
	return *program ? 0 : refuse(why, ERR_NO_MEMORY, NULL);
}
