// SPDX-License-Identifier: GPL-2.0
/* Says why a value is at no site, and where it can be had. */
#include "resolve/copies.h"
#include "resolve/value.h"
#include "resolve/variables.h"

struct nearest_lines {
	unsigned int before, after;
};

static struct nearest_lines lines_with(struct target *target, const struct site *from,
				       const struct variable *variable)
{
	struct flow flow = { from->unit, from->outer };
	struct copies copies = copies_of(&flow, scope_copy(from->scope)->routine);
	struct nearest_lines lines = {};

	function_for_each_row(row, from->unit, from->outer) {
		struct site site = { row_position(row), row->address, .unit = from->unit,
				     .outer = from->outer, .scope = from->scope };

		if (!copies_have_row(&copies, row) || row->line == from->line ||
		    row->line < variable->line || !site_can_read(target, &site, variable))
			continue;
		if (row->line < from->line && row->line > lines.before)
			lines.before = row->line;
		else if (row->line > from->line && (!lines.after || row->line < lines.after))
			lines.after = row->line;
	}
	copies_free(&copies);
	flow_free(&flow);
	return lines;
}

static void print_line(struct text *out, const struct site *site, unsigned int line)
{
	const struct routine *routine = scope_copy(site->scope)->routine;

	if (line)
		text_printf(out, "%s%s:%u (%s:%u)", out->len ? " and " : "",
			    unit_path(site->unit, routine->file), line, routine->name,
			    line - routine->line);
}

static int advise_lines(struct evaluation *e)
{
	const struct site *site = e->v.site;
	struct nearest_lines lines = lines_with(e->v.target, site, e->missing);
	char buffer[sizeof(e->why->advice)];
	struct text list = text_in(buffer, sizeof(buffer));

	print_line(&list, site, lines.before);
	print_line(&list, site, lines.after);
	if (list.len)
		return refusal_advise(e->why, "%s can be read at %s", e->missing->name, buffer);
	return refusal_advise(e->why, "no other line has it: read what it is made from");
}

int refuse_absent(struct evaluation *e, const struct spec_node *node)
{
	const struct site *site = e->v.site;

	if (e->reason || !e->missing) {
		refusef(e->why, ERR_UNREADABLE, node->at, "%s",
			e->reason ?: "it is not in the registers or memory that a probe sees");
		return refusal_advise(e->why, "leave it out, or record a raw fetch in its place");
	}
	if (site_can_read(e->v.target, site, e->missing) &&
	    site_local(e->v.target, site, span_of(e->missing->name)))
		return refusef(e->why, ERR_OPTIMIZED_OUT, node->at, "this part of %s",
			       e->missing->name);
	refusef(e->why, ERR_OPTIMIZED_OUT, node->at, "%s", e->missing->name);
	return site->scope ? advise_lines(e) : refusal_errno(e->why);
}
