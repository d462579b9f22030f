// SPDX-License-Identifier: GPL-2.0
/* The lines that /proc/probes shows. Written back, they make the same events. */
#include "define.h"

static void print_binding(struct text *out, const struct directives *directives,
			  struct span written, const char *scope, bool undo)
{
	const struct build_id *build = directives_binding(directives, written) ?:
					       directives_binding(directives, span_of(scope));

	if (!build)
		return;
	text_string(out, "# build-id: ");
	if (undo)
		text_string(out, "none");
	else
		text_printf(out, "%*phN", build->len, build->bytes);
	text_printf(out, "%s%s\n", *scope ? " " : "", scope);
}

static bool is_first_of_scope(const struct site *site, unsigned int index)
{
	const struct reference *references = site->program->references;
	struct span scope = references[index].scope;

	if (references[index].is_event ||
	    spec_module_names_equal(scope, span_of(site->place.module_name)))
		return false;
	while (index--)
		if (!references[index].is_event && span_equal(references[index].scope, scope))
			return false;
	return true;
}

/* Those of the site's place, and of the symbols that it reads. */
static void print_bindings(struct text *out, const struct spec *spec, const struct site *site,
			   const struct directives *directives, bool undo)
{
	const struct place *place = &site->place;
	const char *scope = place->file ? place->file->name : place->module_name;
	unsigned int i;

	print_binding(out, directives, spec->point.path.len ? spec->point.path : span_of(scope),
		      scope, undo);
	for (i = 0; site->program && i < site->program->reference_count; i++) {
		struct span other = site->program->references[i].scope;

		if (is_first_of_scope(site, i))
			print_binding(out, directives, other, other.p, undo);
	}
	text_char(out, '\0');
}

static void print_named(struct text *out, struct spec *spec, const struct site *site)
{
	struct span group = spec->group, event = spec->event, path = spec->point.path;

	spec->group = span_of(site->event->group);
	spec->event = span_of(site->event->name);
	/* It may be written back from another folder. */
	if (path.len && site->place.file && !strpbrk(site->place.file->name, "\"\\\n"))
		spec->point.path = span_of(site->place.file->name);
	spec_print(out, spec);
	spec->group = group;
	spec->event = event;
	spec->point.path = path;
}

static int add_listed(struct definer *d, const struct site *site, const struct text *text)
{
	struct listed *listed;

	if (text_overflowed(text))
		return refuse(d->why, ERR_LINE_TOO_LONG, NULL);
	listed = kmalloc(struct_size(listed, text, text->len), GFP_KERNEL | __GFP_NOWARN);
	if (!listed)
		return out_of_memory(d->why);
	memcpy(listed->text, text->buf, text->len);
	listed->binding = listed->text + strlen(listed->text) + 1;
	listed->unbinding = listed->binding + strlen(listed->binding) + 1;
	list_add_tail(&listed->link, &site->event->listing);
	list_add(&listed->added, &d->change.listing);
	return 0;
}

int list_spec(struct definer *d, struct spec *spec, const struct site *site,
	      const struct directives *directives)
{
	struct text text = text_in(d->room, sizeof(d->room));

	if (directives->exits)
		text_printf(&text, "# function-exits: %s\n", directives->exits);
	if (directives->site_number)
		text_printf(&text, "# site: %u/%u %s%s%s\n", directives->site_number,
			    directives->site_total, directives->source,
			    *directives->remark ? " " : "", directives->remark);
	print_named(&text, spec, site);
	text_printf(&text, "\n%c", '\0');
	print_bindings(&text, spec, site, directives, false);
	print_bindings(&text, spec, site, directives, true);
	return add_listed(d, site, &text);
}

int list_skipped(struct definer *d, const struct site *site)
{
	struct text text = text_in(d->room, sizeof(d->room));

	text_printf(&text, "# skipped: %s/%s ", site->event->group, site->event->name);
	site_print_place(&text, site);
	text_printf(&text, " %s\n%c%c%c", site->reason, '\0', '\0', '\0');
	return add_listed(d, site, &text);
}

void listing_print(struct text *out)
{
	const struct listed *listed, *last = NULL;
	const struct event *event;

	lockdep_assert_held(&registry_lock);
	list_for_each_entry(event, &shared_owner.events, link) {
		list_for_each_entry(listed, &event->listing, link) {
			if (!last || strcmp(last->binding, listed->binding))
				text_printf(out, "%s%s", last ? last->unbinding : "",
					    listed->binding);
			text_string(out, listed->text);
			last = listed;
		}
		cond_resched();
	}
}
