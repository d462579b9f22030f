// SPDX-License-Identifier: GPL-2.0
/* The "# build-id:", "# site:" and "# function-exits:" lines that are in force. */
#include "../compat/hex.h"
#include "define.h"

#define MOST_BINDINGS 4096
#define NOTE_MOST 512

struct binding {
	struct list_head link;
	struct build_id build;
	char scope[];
};

static u64 last_run; /* under the registry's lock */

void directives_init(struct directives *directives)
{
	*directives = (struct directives){};
	INIT_LIST_HEAD(&directives->bindings);
}

static struct binding *find(const struct directives *directives, struct span scope)
{
	bool is_path = span_starts(scope, "/") || span_starts(scope, ".");
	struct binding *binding;

	list_for_each_entry(binding, &directives->bindings, link)
		if (is_path ? span_is(scope, binding->scope) :
			      spec_module_names_equal(scope, span_of(binding->scope)))
			return binding;
	return NULL;
}

const struct build_id *directives_binding(const struct directives *directives, struct span scope)
{
	const struct binding *binding = find(directives, scope);

	return binding && binding->build.len ? &binding->build : NULL;
}

static int bind(struct directives *directives, const struct spec_note *note, struct refusal *why)
{
	struct binding *binding = find(directives, note->rest);

	if (!binding) {
		if (directives->binding_count == MOST_BINDINGS || note->rest.len >= PATH_MAX)
			return refusef(why, ERR_TOO_MANY, note->rest.p,
				       "%d build ids, with names of %d bytes", MOST_BINDINGS,
				       PATH_MAX);
		binding = kzalloc(struct_size(binding, scope, note->rest.len + 1), GFP_KERNEL);
		if (!binding)
			return out_of_memory(why);
		memcpy(binding->scope, note->rest.p, note->rest.len);
		list_add(&binding->link, &directives->bindings);
		directives->binding_count++;
	}
	binding->build.len = span_is(note->word, "none") ? 0 : note->word.len / 2;
	if (hex2bin(binding->build.bytes, note->word.p, binding->build.len))
		return refuse_span(why, ERR_BAD_BUILD_ID, note->word);
	return 0;
}

char *printable_copy(struct span s)
{
	char *copy;
	struct text text;

	s.len = min_t(unsigned int, s.len, NOTE_MOST);
	copy = kmalloc(s.len + 1, GFP_KERNEL);
	if (copy) {
		text = text_in(copy, s.len + 1);
		text_printable(&text, s);
	}
	return copy;
}

static void forget_site_line(struct directives *directives)
{
	kfree(directives->source);
	kfree(directives->remark);
	directives->source = NULL;
	directives->remark = NULL;
	directives->site_number = 0;
	directives->site_total = 0;
}

void directives_forget_site(struct directives *directives)
{
	forget_site_line(directives);
	kfree(directives->exits);
	directives->exits = NULL;
}

int directives_take(struct directives *directives, const struct spec *spec, struct refusal *why)
{
	const struct spec_note *note = &spec->note;

	if (spec->kind == SPEC_BUILD_ID)
		return bind(directives, note, why);
	if (spec->kind == SPEC_EXITS) {
		kfree(directives->exits);
		directives->exits = kmemdup_nul(note->rest.p, note->rest.len, GFP_KERNEL);
		return directives->exits ? 0 : out_of_memory(why);
	}
	forget_site_line(directives);
	directives->source = printable_copy(note->word.len ? note->word : span_of("-"));
	directives->remark = printable_copy(note->rest);
	if (!directives->source || !directives->remark)
		return out_of_memory(why);
	/* It is one column of sites. */
	strreplace(directives->source, ' ', '?');
	if (!directives->run || note->number <= directives->last_number)
		directives->run = ++last_run;
	directives->last_number = note->number;
	directives->site_number = note->number;
	directives->site_total = note->total;
	return 0;
}

int directives_copy(struct directives *copy, const struct directives *directives)
{
	const struct binding *binding;

	*copy = *directives;
	INIT_LIST_HEAD(&copy->bindings);
	copy->source = kstrdup(directives->source, GFP_KERNEL);
	copy->remark = kstrdup(directives->remark, GFP_KERNEL);
	copy->exits = kstrdup(directives->exits, GFP_KERNEL);
	if (!copy->source != !directives->source || !copy->remark != !directives->remark ||
	    !copy->exits != !directives->exits)
		return -ENOMEM;
	list_for_each_entry(binding, &directives->bindings, link) {
		struct binding *clone =
			kmemdup(binding, struct_size(binding, scope, strlen(binding->scope) + 1),
				GFP_KERNEL);

		if (!clone)
			return -ENOMEM;
		list_add_tail(&clone->link, &copy->bindings);
	}
	return 0;
}

/* It leaves from empty. */
void directives_move(struct directives *to, struct directives *from)
{
	directives_release(to);
	*to = *from;
	INIT_LIST_HEAD(&to->bindings);
	list_splice(&from->bindings, &to->bindings);
	directives_init(from);
}

void directives_release(struct directives *directives)
{
	struct binding *binding, *next;

	directives_forget_site(directives);
	list_for_each_entry_safe(binding, next, &directives->bindings, link)
		kfree(binding);
}
