// SPDX-License-Identifier: GPL-2.0
/* Types. An id is an entry's handle; its top byte picks an array's dimension. */
#include "import/dwarf.h"
#include "model/operation.h"

#define DIMENSION_SHIFT 56

bool attribute_constant(Dwarf_Attribute *attribute, u64 *out)
{
	Dwarf_Word value;

	/* For DW_FORM_sdata this gives the signed value's bits. */
	if (attribute->form == DW_FORM_data16 || dwarf_formudata(attribute, &value))
		return false;
	*out = value;
	return true;
}

static bool is_signed_encoding(u64 encoding)
{
	return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

/* False if it is not a constant, as for a virtual base class. */
static bool member_offset(Dwarf_Die *die, u64 *offset)
{
	Dwarf_Attribute attribute;
	struct operation op;
	Dwarf_Block block;
	struct cursor c;

	*offset = 0;
	if (!dwarf_attr(die, DW_AT_data_member_location, &attribute) ||
	    attribute_constant(&attribute, offset))
		return true;
	if (dwarf_formblock(&attribute, &block))
		return false;
	c = cursor_in((struct bytes){ block.data, block.length }, false);
	if (!operation_read(&c, 0, &op) || cursor_left(&c) || op.code != DW_OP_plus_uconst)
		return false;
	*offset = op.number;
	return true;
}

static bool read_member(struct dwarf *dw, Dwarf_Die *die, struct member *member)
{
	u64 offset, from_top, unit_bits;

	if (dwarf_hasattr(die, DW_AT_declaration) || !member_offset(die, &offset))
		return false;
	member->bit_size = die_number(die, DW_AT_bit_size, 0);
	member->bit_offset = offset * 8 + die_number(die, DW_AT_data_bit_offset, 0);
	if (!dwarf_hasattr(die, DW_AT_bit_offset))
		return true;
	/* Before DWARF 5: from the top bit of a storage unit. */
	from_top = die_number(die, DW_AT_bit_offset, 0);
	unit_bits = 8 * die_number(die, DW_AT_byte_size, 0);
	member->bit_offset += dw->file->big_endian ? from_top :
						     unit_bits - from_top - member->bit_size;
	return unit_bits;
}

static void read_members(struct dwarf *dw, Dwarf_Die *parent, struct ctype *type)
{
	VECTOR(struct member) members = {};
	Dwarf_Die die;

	die_for_each_child(&die, parent) {
		struct member member = { dwarf_diename(&die), die_type(&die) };
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_enumerator)
			member.value = die_number(&die, DW_AT_const_value, 0);
		else if (tag == DW_TAG_member || tag == DW_TAG_inheritance ?
				 !read_member(dw, &die, &member) :
				 tag != DW_TAG_formal_parameter)
			continue;
		vector_add(&members, member);
	}
	type->member_count = members.count;
	type->members = vector_settle(&members, &dw->info.arena);
}

static void read_enum(struct dwarf *dw, Dwarf_Die *die, struct ctype *type)
{
	Dwarf_Die base;

	type->kind = CTYPE_ENUM;
	read_members(dw, die, type);
	if (die_follow(die, DW_AT_type, &base) && !dwarf_peel_type(&base, &base))
		die = &base;
	type->is_signed = is_signed_encoding(die_number(die, DW_AT_encoding, DW_ATE_signed));
	type->target = 0;
}

static void read_array(Dwarf_Die *array, type_id id, struct ctype *type)
{
	u64 wanted = id >> DIMENSION_SHIFT, dimension = 0;
	Dwarf_Die die;

	type->kind = CTYPE_ARRAY;
	die_for_each_child(&die, array) {
		if (dimension > wanted) {
			type->target = id + (1ULL << DIMENSION_SHIFT);
			break;
		}
		if (dimension++ == wanted)
			type->count = die_number(&die, DW_AT_count,
						 die_number(&die, DW_AT_upper_bound, ~0ULL) + 1);
	}
}

static void read_base(Dwarf_Die *die, struct ctype *type)
{
	u64 encoding = die_number(die, DW_AT_encoding, 0);

	type->is_signed = is_signed_encoding(encoding);
	type->kind = encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
				     encoding == DW_ATE_decimal_float ?
			     CTYPE_FLOAT :
			     CTYPE_INTEGER;
}

static const char *qualifier_name(int tag)
{
	switch (tag) {
	case DW_TAG_const_type:
		return "const";
	case DW_TAG_volatile_type:
		return "volatile";
	case DW_TAG_restrict_type:
		return "restrict";
	case DW_TAG_atomic_type:
		return "_Atomic";
	default:
		return NULL;
	}
}

bool dwarf_type(struct debuginfo *info, type_id id, struct ctype *type)
{
	struct dwarf *dw = dwarf_of(info);
	Dwarf_Die die;
	int tag;

	if (!die_from_handle(dw, id & ((1ULL << DIMENSION_SHIFT) - 1), &die))
		return false;
	die_follow(&die, DW_AT_signature, &die);
	tag = dwarf_tag(&die);
	type->name = dwarf_diename(&die);
	type->size = die_number(&die, DW_AT_byte_size, 0);
	type->target = die_type(&die);
	switch (tag) {
	case DW_TAG_base_type:
		read_base(&die, type);
		return true;
	case DW_TAG_enumeration_type:
		read_enum(dw, &die, type);
		return true;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		type->kind = CTYPE_POINTER;
		type->size = dw->target->arch->word;
		return true;
	case DW_TAG_array_type:
		read_array(&die, id, type);
		return true;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		type->kind = tag == DW_TAG_union_type ? CTYPE_UNION : CTYPE_STRUCT;
		type->is_incomplete = dwarf_hasattr(&die, DW_AT_declaration);
		read_members(dw, &die, type);
		return true;
	case DW_TAG_subroutine_type:
		type->kind = CTYPE_FUNCTION;
		read_members(dw, &die, type);
		return true;
	case DW_TAG_typedef:
		type->kind = CTYPE_TYPEDEF;
		return true;
	default:
		type->kind = CTYPE_QUALIFIER;
		type->name = qualifier_name(tag);
		return type->name;
	}
}
