// SPDX-License-Identifier: GPL-2.0
/* Variables, and their location lists with views. */
#include "import/dwarf.h"
#include "model/operation.h"

#define MOST_PATCHED_BYTES 32

struct reader {
	struct dwarf *dw;
	struct arena *arena;
	Dwarf_Die root;
	Dwarf_Half version;
	u8 word, offset_size;
	VECTOR(struct location) found;
};

static struct cursor cursor_at(struct reader *r, struct bytes section, u64 offset)
{
	struct cursor c = cursor_in(section, r->dw->file->big_endian);

	cursor_bytes(&c, offset);
	return c;
}

/* libdw has checked that the attribute is inside its unit. */
static struct cursor value_of(struct reader *r, const Dwarf_Attribute *attribute)
{
	return cursor_at(r, (struct bytes){ attribute->valp, 10 }, 0);
}

static u64 root_offset(struct reader *r, unsigned int name)
{
	Dwarf_Attribute attribute;
	struct cursor c;

	if (!dwarf_attr(&r->root, name, &attribute))
		return 0;
	c = value_of(r, &attribute);
	return cursor_number(&c, r->offset_size);
}

static u64 indexed_address(struct reader *r, u64 index)
{
	struct cursor c = cursor_at(r, r->dw->addresses,
				    root_offset(r, DW_AT_addr_base) + index * r->word);

	return cursor_number(&c, r->word);
}

static void put_number(struct reader *r, struct buffer *out, u8 code, u64 value, unsigned int size)
{
	bool big_endian = r->dw->file->big_endian;

	vector_add(out, code);
	for (unsigned int i = 0; i < size; i++)
		vector_add(out, value >> 8 * (big_endian ? size - 1 - i : i));
}

/* In exactly size bytes, so that branches over it keep their distance. */
static void write_uleb(u8 *field, size_t size, u64 value)
{
	for (size_t i = 0; i < size; i++, value >>= 7)
		field[i] = (value & 0x7f) | (i + 1 < size ? 0x80 : 0);
}

static u8 base_type(struct reader *r, u64 offset)
{
	u64 unit_start = die_handle(&r->root) - dwarf_cuoffset(&r->root);
	u64 encoding, size;
	Dwarf_Die die;

	if (!die_from_handle(r->dw, unit_start + offset, &die))
		return BASE_TYPE_FLOAT;
	encoding = die_number(&die, DW_AT_encoding, DW_ATE_float);
	size = die_number(&die, DW_AT_byte_size, 0);
	if (encoding == DW_ATE_float || !size || size > BASE_TYPE_SIZE)
		return BASE_TYPE_FLOAT;
	if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
		return size | BASE_TYPE_SIGNED;
	return size;
}

/* An entry value's type is that of the operation inside it. */
static bool read_operation(struct reader *r, struct cursor *c, struct operation *op)
{
	struct operation inner;
	struct cursor block;

	if (!operation_read(c, r->word, op))
		return false;
	block = cursor_at(r, op->block, 0);
	if (op->code == DW_OP_entry_value && operation_read(&block, r->word, &inner)) {
		op->type = inner.type;
		op->type_field = inner.type_field;
	}
	return true;
}

/* See struct location. Most need no change, and stay where they are. */
static struct bytes stand_alone(struct reader *r, struct bytes expression)
{
	struct cursor c = cursor_at(r, expression, 0);
	bool moved = false, typed = false, branches = false;
	struct buffer out = {};
	struct operation op;

	while (cursor_left(&c) && read_operation(r, &c, &op)) {
		moved |= op.code == DW_OP_addrx || op.code == DW_OP_constx;
		typed |= op.type != 0;
		branches |= op.code == DW_OP_bra || op.code == DW_OP_skip;
	}
	if (!moved && !typed)
		return expression;
	if (cursor_left(&c) || (moved && branches))
		return (struct bytes){};
	for (c = cursor_at(r, expression, 0); cursor_left(&c);) {
		const u8 *start = c.at;

		read_operation(r, &c, &op);
		if (op.code == DW_OP_addrx || op.code == DW_OP_constx) {
			put_number(r, &out, op.code == DW_OP_addrx ? DW_OP_addr : DW_OP_const8u,
				   indexed_address(r, op.number),
				   op.code == DW_OP_addrx ? r->word : 8);
			continue;
		}
		put_bytes(&out, start, c.at - start);
		if (op.type)
			write_uleb(out.items + out.count - (c.at - op.type_field.data),
				   op.type_field.size, base_type(r, op.type));
	}
	return (struct bytes){ vector_settle(&out, r->arena), out.count };
}

static void add(struct reader *r, struct position start, struct position end,
		struct bytes expression)
{
	if (position_compare(start, end) >= 0)
		return;
	expression = stand_alone(r, expression);
	if (expression.size)
		vector_add(&r->found, (struct location){ start, end, expression });
}

static void add_everywhere(struct reader *r, struct bytes expression)
{
	add(r, (struct position){}, (struct position){ ADDRESS_MAX }, expression);
}

static void add_viewed(struct reader *r, struct range range, struct cursor *views,
		       struct bytes expression)
{
	struct position start = { range.start, cursor_uleb(views) };
	struct position end = { range.end, cursor_uleb(views) };

	add(r, start, end, expression);
}

static void read_old_list(struct reader *r, struct cursor *c, struct cursor *views, u64 base)
{
	for (;;) {
		u64 start = cursor_number(c, r->word);
		u64 end = cursor_number(c, r->word);

		if (!start && !end)
			return;
		if (sign_extend(start, r->word * 8) == -1)
			base = end;
		else
			add_viewed(r, (struct range){ base + start, base + end }, views,
				   cursor_bytes(c, cursor_number(c, 2)));
	}
}

static u64 read_address(struct reader *r, struct cursor *c, bool indexed)
{
	return indexed ? indexed_address(r, cursor_uleb(c)) : cursor_number(c, r->word);
}

static void read_list(struct reader *r, struct cursor *c, struct cursor *views, u64 base)
{
	for (;;) {
		u8 kind = cursor_u8(c);
		bool indexed = kind <= DW_LLE_startx_length;
		struct range range;

		switch (kind) {
		case DW_LLE_base_addressx:
		case DW_LLE_base_address:
			base = read_address(r, c, indexed);
			continue;
		case DW_LLE_offset_pair:
			range.start = base + cursor_uleb(c);
			range.end = base + cursor_uleb(c);
			break;
		case DW_LLE_startx_endx:
		case DW_LLE_start_end:
			range.start = read_address(r, c, indexed);
			range.end = read_address(r, c, indexed);
			break;
		case DW_LLE_startx_length:
		case DW_LLE_start_length:
			range.start = read_address(r, c, indexed);
			range.end = range.start + cursor_uleb(c);
			break;
		default:
			return;
		}
		add_viewed(r, range, views, cursor_bytes(c, cursor_uleb(c)));
	}
}

static u64 list_offset(struct reader *r, const Dwarf_Attribute *attribute)
{
	struct cursor c = value_of(r, attribute);
	u64 table;

	if (attribute->form != DW_FORM_loclistx)
		return cursor_number(&c, r->offset_size);
	table = root_offset(r, DW_AT_loclists_base);
	c = cursor_at(r, r->dw->locations, table + cursor_uleb(&c) * r->offset_size);
	return table + cursor_number(&c, r->offset_size);
}

static void read_locations(struct reader *r, Dwarf_Die *die, Dwarf_Attribute *attribute)
{
	struct bytes section = r->version >= 5 ? r->dw->locations : r->dw->old_locations;
	struct cursor list, views = {};
	Dwarf_Attribute view_list;
	Dwarf_Addr base = 0;
	Dwarf_Block block;

	if (!dwarf_formblock(attribute, &block)) {
		add_everywhere(r, (struct bytes){ block.data, block.length });
		return;
	}
	list = cursor_at(r, section, list_offset(r, attribute));
	if (dwarf_attr(die, DW_AT_GNU_locviews, &view_list))
		views = cursor_at(r, section, list_offset(r, &view_list));
	dwarf_lowpc(&r->root, &base);
	if (r->version >= 5)
		read_list(r, &list, &views, base);
	else
		read_old_list(r, &list, &views, base);
}

static void read_constant(struct reader *r, Dwarf_Attribute *attribute)
{
	struct buffer out = {};
	const char *string;
	Dwarf_Block block;
	u64 value;

	if (attribute_constant(attribute, &value)) {
		put_number(r, &out, DW_OP_const8u, value, 8);
		vector_add(&out, DW_OP_stack_value);
	} else {
		string = dwarf_formstring(attribute);
		if (string)
			block = (Dwarf_Block){ strlen(string) + 1, (u8 *)string };
		else if (dwarf_formblock(attribute, &block))
			return;
		put_number(r, &out, DW_OP_implicit_value, 0, 4);
		write_uleb(out.items + 1, 4, block.length);
		put_bytes(&out, block.data, block.length);
	}
	add_everywhere(r, (struct bytes){ vector_settle(&out, r->arena), out.count });
}

static bool locate(struct dwarf *dw, struct arena *arena, Dwarf_Die *die, unsigned int name,
		   struct variable *variable)
{
	struct reader r = { dw, arena };
	Dwarf_Attribute attribute;

	if (!dwarf_attr(die, name, &attribute) ||
	    !dwarf_cu_die(die->cu, &r.root, &r.version, NULL, &r.word, &r.offset_size, NULL, NULL))
		return false;
	if (name == DW_AT_const_value)
		read_constant(&r, &attribute);
	else
		read_locations(&r, die, &attribute);
	variable->location_count = r.found.count;
	variable->locations = vector_settle(&r.found, arena);
	return true;
}

struct variable dwarf_variable(struct dwarf *dw, struct arena *arena, Dwarf_Die *die)
{
	Dwarf_Die origin = die_origin(die), *holders[] = { die, &origin };
	struct variable variable = {
		.name = dwarf_diename(die),
		.type = die_type(die),
		.line = die_number(die, DW_AT_decl_line, 0),
		.is_parameter = dwarf_tag(die) == DW_TAG_formal_parameter,
	};

	/* A static or a constant is described once, for all copies. */
	array_for_each(holder, holders, origin.addr == die->addr ? 1 : 2)
		if (locate(dw, arena, *holder, DW_AT_location, &variable) ||
		    locate(dw, arena, *holder, DW_AT_const_value, &variable))
			return variable;
	variable.is_external = dwarf_hasattr(&origin, DW_AT_declaration);
	return variable;
}

struct declared {
	Dwarf_Die die;
	const void *origin;
};

struct declared_list {
	struct declared *items;
	size_t count, room;
};

/* An entry replaces the one that it is a copy of. */
static void gather(Dwarf_Die *scope, struct declared_list *list)
{
	size_t abstract_count = list->count;
	Dwarf_Die die;

	die_for_each_child(&die, scope) {
		int tag = dwarf_tag(&die);
		const void *origin;
		size_t i = 0;

		if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter)
			continue;
		origin = die_origin(&die).addr;
		while (i < abstract_count && list->items[i].origin != origin)
			i++;
		if (i == abstract_count)
			vector_add(list, (struct declared){ die, origin });
		else if (list->items[i].die.addr == origin || dwarf_hasattr(&die, DW_AT_location) ||
			 dwarf_hasattr(&die, DW_AT_const_value))
			list->items[i].die = die;
	}
}

/* clang on arm64 starts a parameter's locations after the no-ops that ftrace patches. */
static void reach_over_nops(struct dwarf *dw, const struct scope *function,
			    struct variable *variable)
{
	struct location *first = variable->locations;
	u64 at = function->entry.address;
	struct instruction in;

	if (!variable->location_count || first->start.address - at > MOST_PATCHED_BYTES)
		return;
	while (at < first->start.address && target_decode(dw->target, at, false, &in) && in.is_nop)
		at += in.size;
	if (at == first->start.address)
		first->start = function->entry;
}

void dwarf_load_variables(struct unit *unit, struct scope *scope)
{
	struct dwarf *dw = dwarf_of(unit->info);
	struct declared_list list = {};
	Dwarf_Die die, origin;

	if (!die_from_handle(dw, scope->handle, &die))
		return;
	/* The origin has them all, in order, even those that a copy lost. */
	origin = die_origin(&die);
	if (origin.addr != die.addr)
		gather(&origin, &list);
	gather(&die, &list);
	scope->variables = arena_new(&unit->arena, struct variable, list.count);
	for (int parameters = 1; parameters >= 0; parameters--) {
		vector_for_each(each, &list) {
			struct variable variable;

			if ((dwarf_tag(&each->die) != DW_TAG_variable) != parameters)
				continue;
			variable = dwarf_variable(dw, &unit->arena, &each->die);
			if (parameters && scope->kind == SCOPE_FUNCTION &&
			    dw->target->arch == &arch_arm64 && !unit->marks_statements)
				reach_over_nops(dw, scope, &variable);
			/* A nameless parameter still takes up a register. */
			variable.name = variable.name ?: "";
			if (parameters || *variable.name)
				scope->variables[scope->variable_count++] = variable;
		}
	}
	free(list.items);
	locate(dw, &unit->arena, &die, DW_AT_frame_base, &scope->frame_base);
}
