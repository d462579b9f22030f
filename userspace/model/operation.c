// SPDX-License-Identifier: GPL-2.0
#include "model/operation.h"

/* The 64-bit DWARF format, which kernels do not use, would make this 8. */
#define REFERENCE_SIZE 4

static u8 standard_code(u8 code)
{
	static const u8 names[256] = {
		[DW_OP_GNU_push_tls_address] = DW_OP_form_tls_address,
		[DW_OP_GNU_implicit_pointer] = DW_OP_implicit_pointer,
		[DW_OP_GNU_entry_value] = DW_OP_entry_value,
		[DW_OP_GNU_const_type] = DW_OP_const_type,
		[DW_OP_GNU_regval_type] = DW_OP_regval_type,
		[DW_OP_GNU_deref_type] = DW_OP_deref_type,
		[DW_OP_GNU_convert] = DW_OP_convert,
		[DW_OP_GNU_reinterpret] = DW_OP_reinterpret,
		[DW_OP_GNU_addr_index] = DW_OP_addrx,
		[DW_OP_GNU_const_index] = DW_OP_constx,
		/* gcc adds it where it did not see the store, as when it reloads a parameter. */
		[DW_OP_GNU_uninit] = DW_OP_nop,
	};

	return names[code] ?: code;
}

static void read_type(struct cursor *c, struct operation *op)
{
	const u8 *start = c->at;

	op->type = cursor_uleb(c);
	op->type_field = (struct bytes){ start, c->at - start };
}

/* Those whose operand is in the code, or whose code gives its size. */
static bool read_family(struct cursor *c, struct operation *op)
{
	u8 code = op->code;

	if (code >= DW_OP_const1u && code <= DW_OP_const8s) {
		unsigned int size = 1 << (code - DW_OP_const1u) / 2;

		op->code = DW_OP_constu;
		op->number = cursor_number(c, size);
		if ((code - DW_OP_const1u) % 2)
			op->number = sign_extend(op->number, size * 8);
	} else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
		op->code = DW_OP_constu;
		op->number = code - DW_OP_lit0;
	} else if (code >= DW_OP_reg0 && code <= DW_OP_reg31) {
		op->code = DW_OP_regx;
		op->number = code - DW_OP_reg0;
	} else if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
		op->code = DW_OP_bregx;
		op->number = code - DW_OP_breg0;
		op->offset = cursor_sleb(c);
	} else {
		return false;
	}
	return true;
}

static bool has_no_operands(u8 code)
{
	return (code >= DW_OP_dup && code <= DW_OP_ne) || code == DW_OP_deref ||
	       code == DW_OP_nop || code == DW_OP_form_tls_address ||
	       code == DW_OP_call_frame_cfa || code == DW_OP_stack_value;
}

static bool read_operands(struct cursor *c, unsigned int word, struct operation *op)
{
	switch (op->code) {
	case DW_OP_addr:
		op->number = cursor_number(c, word);
		break;
	case DW_OP_consts:
		op->code = DW_OP_constu;
		op->number = cursor_sleb(c);
		break;
	case DW_OP_constu:
	case DW_OP_plus_uconst:
	case DW_OP_regx:
	case DW_OP_piece:
	case DW_OP_addrx:
	case DW_OP_constx:
		op->number = cursor_uleb(c);
		break;
	case DW_OP_pick:
	case DW_OP_deref_size:
		op->number = cursor_u8(c);
		break;
	case DW_OP_bra:
	case DW_OP_skip:
		op->offset = sign_extend(cursor_number(c, 2), 16);
		break;
	case DW_OP_bregx:
	case DW_OP_bit_piece:
		op->number = cursor_uleb(c);
		op->offset = cursor_leb(c, op->code == DW_OP_bregx);
		break;
	case DW_OP_implicit_pointer:
		op->number = cursor_number(c, REFERENCE_SIZE);
		[[fallthrough]];
	case DW_OP_fbreg:
		op->offset = cursor_sleb(c);
		break;
	case DW_OP_GNU_parameter_ref:
	case DW_OP_GNU_variable_value:
		op->number = cursor_number(c, REFERENCE_SIZE);
		break;
	case DW_OP_implicit_value:
	case DW_OP_entry_value:
		op->block = cursor_bytes(c, cursor_uleb(c));
		break;
	case DW_OP_const_type:
		read_type(c, op);
		op->block = cursor_bytes(c, cursor_u8(c));
		break;
	case DW_OP_regval_type:
	case DW_OP_deref_type:
		op->number = op->code == DW_OP_deref_type ? cursor_u8(c) : cursor_uleb(c);
		[[fallthrough]];
	case DW_OP_convert:
	case DW_OP_reinterpret:
		read_type(c, op);
		break;
	default:
		return has_no_operands(op->code);
	}
	return true;
}

bool operation_read(struct cursor *c, unsigned int word, struct operation *op)
{
	*op = (struct operation){ .code = standard_code(cursor_u8(c)) };
	return (read_family(c, op) || read_operands(c, word, op)) && !c->failed;
}
