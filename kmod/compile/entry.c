// SPDX-License-Identifier: GPL-2.0
/* Values that are read at a call's entry and used later in the call. */
#include "compiler.h"

static struct draft_kept *find_kept(struct compiler *c, const struct instruction *code,
				    unsigned int length)
{
	struct draft_kept *kept;

	for (kept = c->kept; kept < c->kept + c->facts.kept_count; kept++)
		if (kept->length == length &&
		    !memcmp(c->entry_code + kept->value.code, code, length * sizeof(*code)))
			return kept;
	return NULL;
}

/* Moves the code of operand r to the entry's side, unless the same is there already. */
static struct draft_kept *keep(struct compiler *c, unsigned int r)
{
	const struct operand *operand = &c->operands[r];
	const struct instruction *code = c->code + operand->start;
	struct draft_kept *kept, draft = { .is_bytes = !is_number(operand) };

	finish_value(c, r, &draft.value);
	if (c->overflowed)
		return NULL;
	draft.length = c->code_count - operand->start;
	c->code_count = operand->start;
	kept = find_kept(c, code, draft.length);
	if (kept)
		return kept;
	if (c->facts.kept_count == MOST_KEPT ||
	    draft.length > ARRAY_SIZE(c->entry_code) - c->entry_code_count)
		return NULL;
	memcpy(c->entry_code + c->entry_code_count, code, draft.length * sizeof(*code));
	draft.value.code = c->entry_code_count;
	c->entry_code_count += draft.length;
	draft.word = max(c->facts.entry_words, ENTRY_TIME + 1U);
	c->facts.entry_words = draft.word + 2;
	if (draft.is_bytes)
		c->facts.entry_words += DIV_ROUND_UP(operand->most_bytes, RAW_WORD) - 1;
	kept = &c->kept[c->facts.kept_count++];
	*kept = draft;
	return c->facts.entry_words <= MOST_ENTRY_WORDS ? kept : NULL;
}

int compile_kept(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	struct operand *operand = &c->operands[r];
	unsigned int base = c->base;
	struct draft_kept *kept;
	int err;

	c->in_entry = true;
	c->base = r;
	err = compile_value(c, node, r);
	if (!err && !is_number(operand))
		operand->most_bytes = min_not_zero((u16)ENTRY_BYTES_MOST, operand->most_bytes);
	kept = err ? NULL : keep(c, r);
	c->in_entry = false;
	c->base = base;
	if (!kept)
		return err   ?:
			       refusef(c->why, ERR_TOO_COMPLEX, node->at,
				       "too much is kept from the entry");
	emit(c, kept->is_bytes ? DO_ENTRY_BYTES : DO_ENTRY, r, kept->word);
	operand->is_constant = false;
	return 0;
}

int compile_entry(struct compiler *c, const struct spec_node *node, unsigned int r)
{
	int err;

	if (c->in_entry || (node->b && !node->value && !c->spec->is_return))
		return compile_value(c, node->a, r);
	if (c->spec->is_return)
		return compile_kept(c, node->a, r);
	if (!node->b)
		return refuse(c->why, ERR_NOT_AT_RETURN, node->at);
	if (c->facts.entry_back && c->facts.entry_back != (unsigned long)node->value)
		return refusef(c->why, ERR_NOT_HERE, node->at, "a site has only one entry");
	c->facts.entry_back = node->value;
	c->facts.entry_registers |= REGISTER_BIT(ARCH_STACK_POINTER);
	err = compile_number(c, node->b, r);
	if (err)
		return err;
	emit(c, DO_FRAME, r, 0);
	return compile_kept(c, node->a, r);
}
