// SPDX-License-Identifier: GPL-2.0
/* The record and the tables' keys: their values, and the schemas that describe them. */
#include "../hit/memory.h"
#include "compiler.h"

/* Shared by all values of unknown length, besides a little for each. */
#define ROOM_FOR_TEXT 3072
#define ROOM_FOR_EACH_TEXT 64

struct row_builder {
	struct compiler *c;
	struct draft_row *row;
	unsigned int sure_bytes, likely_bytes, open_ended;
	const struct spec_node *entry; /* the $entry() that a struct's members stand in */
};

static u32 add_string(struct compiler *c, struct span string)
{
	u32 offset = c->strings.len;

	if (!string.len)
		return 0;
	text_span(&c->strings, string);
	text_char(&c->strings, '\0');
	return offset;
}

static struct raw_field *add_field(struct compiler *c, struct span name, enum field_format format)
{
	struct raw_field *field;

	if (c->field_count == MOST_FIELDS) {
		c->overflowed = true;
		c->field_count--;
	}
	field = &c->fields[c->field_count++];
	*field = (struct raw_field){ .name = add_string(c, name), .name_len = name.len };
	field->format = format;
	return field;
}

static void count_bytes(struct row_builder *b, const struct operand *operand)
{
	unsigned int bytes = raw_padded(operand->most_bytes);

	if (!bytes)
		b->open_ended++;
	else if (operand->format == FIELD_TEXT)
		b->likely_bytes += bytes;
	else
		b->sure_bytes += bytes;
}

static noinline int add_slot(struct row_builder *b, struct span name, const struct spec_node *node)
{
	struct compiler *c = b->c;
	const struct operand *operand = &c->operands[0];
	struct spec_node wrapped;
	struct raw_field *field;
	int err;

	if (b->row->slots == MOST_SLOTS || c->value_count == MOST_VALUES)
		return refuse(c->why, ERR_RECORD_TOO_BIG, node->at);
	if (b->entry) {
		wrapped = *b->entry;
		wrapped.a = (struct spec_node *)node;
		node = &wrapped;
	}
	err = compile_value(c, node, 0);
	if (err)
		return err;
	finish_value(c, 0, &c->values[c->value_count++]);
	field = add_field(c, name, operand->format);
	field->enumerators = add_string(c, operand->enumerators);
	field->slot = b->row->slots++;
	field->size = operand->bits / 8;
	field->flags = operand->array_flags | (operand->is_signed ? FIELD_IS_SIGNED : 0);
	if (!is_number(operand))
		count_bytes(b, operand);
	return 0;
}

/* Strings and bitfields are not read as one block: element i is +I(&ARRAY):TYPE. */
static noinline int add_elements(struct row_builder *b, const struct spec_node *array)
{
	struct spec_node typed = *array, address = { .op = OP_ADDRESS_OF, .a = array->a };
	struct spec_node element = { .op = OP_FETCH, .at = array->at, .user = array->a->user };
	struct spec_node text = { .op = OP_FETCH, .at = array->at, .a = &element };
	unsigned int i;
	int err = 0;

	element.a = node_is_memory(array->a) ? &address : array->a;
	typed.a = array->type.bit_width ? &element : &text;
	typed.type.count = 0;
	for (i = 0; i < array->type.count && !err; i++) {
		err = add_slot(b, span_of(""), &typed);
		element.value += array->type.size ?: sizeof(long);
	}
	return err;
}

static bool has_members(const struct spec_node *node)
{
	return node->op == OP_GROUP || (node->op == OP_TYPED && node->type.count &&
					(node->type.kind >= TYPE_STRING || node->type.bit_width));
}

static int add_value(struct row_builder *b, struct span name, const struct spec_node *node)
{
	const struct spec_node *member, *outer_entry = b->entry;
	int err;

	node = past_references(b->c, node);
	if (node->op == OP_ENTRY && has_members(node->a)) {
		b->entry = node;
		node = node->a;
	}
	if (!has_members(node))
		return add_slot(b, name, node);
	err = descend(b->c, node);
	if (err)
		return err;
	add_field(b->c, name, FIELD_OPEN);
	if (node->op != OP_GROUP)
		err = add_elements(b, node);
	else
		for (member = node->a; member && !err; member = member->next)
			err = add_value(b, member->label, member);
	b->c->depth--;
	add_field(b->c, span_of(""), FIELD_CLOSE);
	b->entry = outer_entry;
	return err;
}

static void start_row(struct row_builder *b, struct compiler *c, struct draft_row *row)
{
	*b = (struct row_builder){ .c = c, .row = row };
	*row = (struct draft_row){ .first = c->value_count };
	c->field_count = 0;
	c->text_comparisons = 0;
	c->strings = text_in(c->string_room, sizeof(c->string_room));
	text_char(&c->strings, '\0');
}

static int add_values(struct row_builder *b, const struct spec_node *node)
{
	int err = 0;

	for (; node && !err; node = node->next)
		err = add_value(b, node->known_as, node);
	return err;
}

static int size_row(struct row_builder *b, size_t header, size_t limit, const char *at)
{
	struct draft_row *row = b->row;
	size_t least;

	row->size = header + row->slots * RAW_WORD;
	least = row->size + b->sure_bytes + raw_padded(row->slots) + COPY_SLACK;
	if (least > limit)
		return refusef(b->c->why, ERR_RECORD_TOO_BIG, at, "%zu bytes of %zu", least, limit);
	/* Text is compared at the end of the row. */
	b->open_ended += b->c->text_comparisons;
	if (b->open_ended)
		b->likely_bytes += ROOM_FOR_TEXT + b->open_ended * ROOM_FOR_EACH_TEXT;
	row->most = min(least + b->likely_bytes, limit);
	return 0;
}

static void put(struct compiler *c, const void *bytes, size_t len)
{
	text_span(&c->layout, span_between(bytes, bytes + len));
}

static void put_schema(struct compiler *c, const struct draft_row *row, u32 heading)
{
	size_t strings = sizeof(struct raw_schema) + c->field_count * sizeof(*c->fields);
	size_t size = raw_padded(strings + c->strings.len);
	struct raw_schema schema = {
		.chunk = { .words = size / RAW_WORD, .kind = RAW_SCHEMA },
		.group = strings,
		.event = strings + heading,
		.field_count = c->field_count,
		.slot_count = row->slots,
		.flags = c->site->is_user ? SCHEMA_IS_USER : 0,
	};
	unsigned int i;

	c->overflowed |= text_overflowed(&c->strings);
	if (c->overflowed)
		return;
	if (c->spec->is_return && row == &c->record)
		schema.flags |= SCHEMA_IS_RETURN;
	for (i = 0; i < c->field_count; i++) {
		c->fields[i].name += strings;
		c->fields[i].enumerators += strings;
	}
	put(c, &schema, sizeof(schema));
	put(c, c->fields, c->field_count * sizeof(*c->fields));
	put(c, c->strings.buf, c->strings.len);
	while (c->layout.len % RAW_WORD)
		text_char(&c->layout, '\0');
}

static int compile_record(struct compiler *c)
{
	const struct spec *spec = c->spec;
	struct row_builder b;
	unsigned int i;
	int err;

	start_row(&b, c, &c->record);
	if (spec->is_return)
		c->values[c->value_count + c->record.slots++] = (struct draft_value){
			.value = { .loads = ~0, .mask = ~0ULL, .start = FROM_CALLER },
		};
	c->value_count += c->record.slots;
	err = add_values(&b, spec->args);
	for (i = 0; i < spec->action_count && !err; i++) {
		enum spec_action_kind kind = spec->actions[i].kind;
		struct spec_node stack = { .at = spec->actions[i].at };

		stack.op = kind == ACTION_STACK ? OP_KERNEL_STACK : OP_USER_STACK;
		if (kind == ACTION_STACK || kind == ACTION_USTACK)
			err = add_slot(&b, span_of(""), &stack);
	}
	err = err ?: size_row(&b, sizeof(struct raw_record), RECORD_MOST, spec->point.whole.p);
	if (!err)
		put_schema(c, &c->record, 0);
	return err;
}

/* "hist(duration,comm)" */
static u32 add_heading(struct compiler *c, const struct spec_action *action)
{
	const struct spec_node *key;
	u32 offset = c->strings.len;
	char separator = '(';

	text_string(&c->strings, spec_action_name(action->kind));
	if (action->value) {
		text_printf(&c->strings, "(%.*s", SPAN_ARGS(action->value->known_as));
		separator = ',';
	}
	for (key = action->keys; key; key = key->next, separator = ',')
		text_printf(&c->strings, "%c%.*s", separator, SPAN_ARGS(key->known_as));
	if (separator == ',')
		text_char(&c->strings, ')');
	text_char(&c->strings, '\0');
	return offset;
}

static int compile_table(struct compiler *c, const struct spec_action *action)
{
	struct draft_feed *feed = &c->feeds[c->facts.feed_count];
	struct table_layout table;
	struct row_builder b;
	int err = 0;

	*feed = (struct draft_feed){ .kind = TABLE_COUNT + (action->kind - ACTION_COUNT) };
	if (action->value) {
		err = compile_number(c, action->value, 0);
		if (err)
			return err;
		finish_value(c, 0, &feed->value);
		feed->is_signed = c->operands[0].is_signed;
	}
	start_row(&b, c, &feed->keys);
	err = add_values(&b, action->keys) ?: size_row(&b, sizeof(u64), KEY_MOST, action->at);
	if (err)
		return err;
	table = (struct table_layout){ feed->kind, feed->is_signed };
	put(c, &table, offsetof(struct table_layout, keys));
	put_schema(c, &feed->keys, add_heading(c, action));
	c->facts.feed_count += action->value || action->keys;
	return 0;
}

int compile_rows(struct compiler *c)
{
	struct layout *layout = (void *)c->layout_room, head = {};
	const struct spec_action *action = c->spec->actions;
	int err;

	c->layout = text_in((char *)c->layout_room, sizeof(c->layout_room));
	put(c, &head, offsetof(struct layout, record));
	err = compile_record(c);
	for (; action < c->spec->actions + c->spec->action_count && !err; action++) {
		layout->actions |= BIT(action->kind);
		if (action->kind == ACTION_LIMIT)
			layout->limit = min_not_zero(layout->limit, (u32)action->limit);
		if (action->kind < ACTION_COUNT || action->kind > ACTION_HIST)
			continue;
		layout->table_count++;
		err = compile_table(c, action);
	}
	if (spec_makes_records(c->spec))
		layout->actions |= BIT(ACTION_PRINT);
	layout->size = c->layout.len;
	c->overflowed |= text_overflowed(&c->layout);
	return err;
}
