// SPDX-License-Identifier: GPL-2.0
/* One line of raw terms becomes one site. */
#include <linux/sched/signal.h>

#include "define.h"

/* Whether the fault is that of one place, which need not hold up an event's others. */
static bool is_about_place(const struct refusal *why)
{
	switch (why->cause) {
	case ERR_NO_SYMBOL:
	case ERR_AMBIGUOUS_SYMBOL:
	case ERR_UNSAFE_PLACE:
	case ERR_NOT_BOUNDARY:
	case ERR_KERNEL_LACKS:
	case ERR_KERNEL_REFUSED:
	case ERR_BAD_POINT:
	case ERR_RETURN_NOT_ENTRY:
		return true;
	default:
		return false;
	}
}

/* The helper's word for a scope's build must be the writer's too, if that gave one. */
static int find_binding(struct definer *d, const struct request *request, struct span scope,
			struct build_id *build)
{
	const struct build_id *own = directives_binding(request->directives, scope);
	const struct build_id *typed = directives_binding(d->typed, scope);

	if (own && typed && !build_ids_equal(own, typed))
		return refusef(d->why, ERR_WRONG_BUILD, NULL,
			       "the spec is bound to %*phN, not %*phN", typed->len, typed->bytes,
			       own->len, own->bytes);
	if (own || typed)
		*build = *(own ?: typed);
	return 0;
}

static int find_in_file(struct definer *d, const struct request *request, struct place *place)
{
	const struct spec_point *point = &request->spec->point;
	int err;

	if (!IS_ENABLED(CONFIG_UPROBES))
		return refusef(d->why, ERR_KERNEL_LACKS, NULL, "CONFIG_UPROBE_EVENTS");
	err = place_in_file(place, &d->files, d->folders, point, d->why);
	err = err ?: find_binding(d, request, point->path, &place->build);
	err = err ?: find_binding(d, request, span_of(place->file->name), &place->build);
	if (!err && place->build.len && !build_ids_equal(&place->build, &place->file->build))
		return refusef(d->why, ERR_WRONG_BUILD, NULL, "it is for %*phN, and %s is %*phN",
			       place->build.len, place->build.bytes, place->file->name,
			       place->file->build.len, place->file->build.bytes);
	return err;
}

static int find_place(struct definer *d, const struct request *request, struct place *place)
{
	const struct spec_point *point = &request->spec->point;
	struct build_id kernel = {};
	int err;

	if (point->path.len)
		return find_in_file(d, request, place);
	if (request->address)
		err = place_at_address(place, request->address, d->why);
	else
		err = place_at_point(place, point, d->why);
	if (!err)
		return find_binding(d, request, span_of(place->module_name), &place->build);
	/* That a name is missing from another build is not the news. */
	return find_binding(d, request, span_of(""), &kernel) ?:
		       check_build(&kernel, NULL, d->why)     ?:
								err;
}

/* Says whether the event has had this key, and notes it. */
static int is_repeat(struct definer *d, const struct request *request, struct span text,
		     bool *repeat)
{
	struct event *event = request->naming->event;
	u64 key = hash_more(event->serial, text.p, text.len);
	struct mark *mark;

	/* Two lines of one spec may start at one address, and each is owed its record. */
	while ((mark = mark_find(key)) && request->directives->site_number &&
	       mark->version == request->directives->run)
		key = hash_more(key, "", 0);
	*repeat = mark;
	if (!mark)
		mark = mark_add(&d->change, event, key);
	if (!mark)
		return out_of_memory(d->why);
	mark->version = request->directives->site_number ? request->directives->run : 0;
	return 0;
}

/* The same however the place was written. The layout has the names. */
static struct span identity(struct definer *d, const struct spec *spec, const struct place *place)
{
	struct text text = text_in(d->room, sizeof(d->room));
	struct spec_printer printer = { &text };
	const struct spec_node *arg;

	if (place->file)
		text_printf(&text, "%lx", (unsigned long)place->file->inode);
	else if (place->module_name[0])
		text_printf(&text, "%s:%s#%u", place->module_name, place->symbol, place->nth);
	else
		text_printf(&text, "%lx", place->address);
	text_printf(&text, "+%lx %*phN", place->offset, place->build.len, place->build.bytes);
	for (arg = spec->args; arg; arg = arg->next) {
		text_char(&text, ' ');
		spec_print_value(&printer, arg);
	}
	spec_print_clauses(&printer, spec);
	return span_between(text.buf, text.buf + min(text.len, text.size - 1));
}

static struct site *create_site(struct definer *d, struct request *request)
{
	const struct directives *directives = request->directives;
	const char *remark = request->remark ?: directives->remark;
	struct site *site = site_create(&d->change, request->naming->event, d->why);

	if (!site)
		return NULL;
	request->site = site;
	site->source = kstrdup(directives->source, GFP_KERNEL);
	site->note = kstrdup(remark, GFP_KERNEL);
	if ((directives->source && !site->source) || (remark && !site->note)) {
		out_of_memory(d->why);
		return NULL;
	}
	if (site->source && !strcmp(site->source, "-"))
		*site->source = '\0';
	return site;
}

int define_skipped(struct definer *d, struct request *request, struct span place,
		   struct span reason)
{
	struct site *site;
	bool repeat;
	int err = naming_choose(d, request->naming, NULL) ?: is_repeat(d, request, place, &repeat);

	request->site = NULL;
	if (err || repeat)
		return err;
	site = create_site(d, request);
	if (!site)
		return refusal_errno(d->why);
	site->state = SITE_SKIPPED;
	event_announce_loss(site->event);
	site->shown_place = printable_copy(place);
	site->reason = printable_copy(reason);
	return site->shown_place && site->reason ? 0 : out_of_memory(d->why);
}

static int define_unplaced(struct definer *d, struct request *request)
{
	struct text text = text_in(d->room, sizeof(d->room));
	struct span place;

	if (request->address)
		text_printf(&text, "0x%lx", request->address);
	else
		spec_print_point(&text, &request->spec->point);
	text.len = min_t(size_t, text.len, PATH_MAX);
	place = span_between(text.buf, text.buf + text.len);
	refusal_words(&text, d->why);
	return define_skipped(d, request, place, span_of(place.p + place.len));
}

/* In a program only the helper knows. For a bare offset, $argN is the writer's word for it. */
static bool is_entry(const struct request *request, const struct place *place)
{
	const struct spec *spec = request->spec;

	if (!place->file)
		return spec->is_return || place_is_entry(place);
	if (request->directives->site_number)
		return spec->is_return ||
		       span_starts(span_of(request->directives->remark), "entry");
	return spec->is_return || spec_mentions(spec, OP_ARGUMENT) ||
	       spec_mentions(spec, OP_CALLER);
}

static int bind_references(struct definer *d, const struct request *request)
{
	struct site *site = request->site;
	const struct program *program = site->program;
	unsigned int i;
	int err = 0;

	if (!program->reference_count)
		return 0;
	site->links = kcalloc(program->reference_count, sizeof(*site->links), GFP_KERNEL);
	if (!site->links)
		return out_of_memory(d->why);
	for (i = 0; i < program->reference_count && !err; i++) {
		const struct reference *reference = &program->references[i];
		struct link *link = &site->links[i];

		link->site = site;
		if (reference->is_event)
			continue;
		strscpy(link->module_name, reference->scope.p, sizeof(link->module_name));
		err = find_binding(d, request, reference->scope, &link->build);
	}
	return err ?: link_events(site, d->why);
}

/* The site takes over the place and the program. */
static int start_site(struct definer *d, struct request *request, struct place *place,
		      struct program **program, bool at_entry)
{
	struct site *site = create_site(d, request);
	int err;

	if (!site)
		return refusal_errno(d->why);
	swap(site->place, *place);
	swap(site->program, *program);
	site->is_unchecked = !request->directives->site_number &&
			     (site->place.file || (site->place.offset && !ARCH_CHECKS_BOUNDARIES));
	site->maxactive = request->spec->maxactive;
	site->attachment.hit.at_entry = at_entry;
	site->attachment.hit.is_return = request->spec->is_return;
	site->attachment.hit.is_user = site->place.file;
	err = bind_references(d, request) ?: site_charge(site, d->return_count, d->why);
	if (IS_ENABLED(CONFIG_UPROBES) && !err && site->place.file)
		err = user_site_create(&d->change, site, request->directives->exits, d->why);
	if (err || d->change.lacks_hooks)
		return err;
	err = site_start(site, d->why);
	if (!err || !request->may_skip || !is_about_place(d->why))
		return err;
	site_skip(site, d->why);
	return site->reason ? 0 : out_of_memory(d->why);
}

static int define_placed(struct definer *d, struct request *request, struct place *place)
{
	struct site_traits traits = {
		.function = span_of(place->symbol ?: ""),
		.file_offset = place->offset,
		.is_user = place->file,
		.at_entry = is_entry(request, place),
	};
	struct program *program = NULL;
	bool repeat;
	int err = compile(d->compiler, request->spec, &traits, &program, d->why);

	err = err ?: naming_choose(d, request->naming, place->file);
	err = err ?: event_agree(request->naming->event, compiled_layout(d->compiler), d->why);
	err = err ?: is_repeat(d, request, identity(d, request->spec, place), &repeat);
	if (!err && !repeat)
		err = start_site(d, request, place, &program, traits.at_entry);
	kvfree(program);
	return err;
}

int define_site(struct definer *d, struct request *request)
{
	struct place place = {};
	int err;

	request->site = NULL;
	cond_resched();
	if (fatal_signal_pending(current))
		return refuse(d->why, ERR_INTERRUPTED, NULL);
	err = find_place(d, request, &place);
	if (!err)
		err = define_placed(d, request, &place);
	else if (request->may_skip && is_about_place(d->why))
		err = define_unplaced(d, request);
	place_release(&place);
	return err;
}

/* One that the event had already was accepted then. */
bool request_is_viable(const struct request *request)
{
	return !request->site || request->site->state != SITE_SKIPPED;
}

static bool has_viable_site(const struct event *event)
{
	const struct site *site;

	list_for_each_entry(site, &event->sites, link)
		if (site->state != SITE_SKIPPED)
			return true;
	return false;
}

int define_typed(struct definer *d, struct spec *spec, const char *remark)
{
	struct naming naming = { .is_given = true };
	struct request request = { spec, d->typed, &naming, .remark = remark };
	const struct directives *directives = d->typed;
	int err = spec->kind == SPEC_PROBE ? naming_start(d, &naming, spec) : 0;

	if (err)
		return err;
	naming_set(&naming, spec, span_of(""));
	if (spec->kind == SPEC_SKIPPED) {
		err = define_skipped(d, &request, spec->note.word, spec->note.rest);
		return err || !request.site ? err : list_skipped(d, request.site);
	}
	if (span_is_glob(spec->point.function))
		return define_glob(d, &request);
	request.may_skip = directives->site_number;
	err = define_site(d, &request);
	if (err || !request.site)
		return err;
	/* The sites of one event may come in many writes, so the last one decides. */
	if (!request_is_viable(&request) && directives->site_number == directives->site_total &&
	    !has_viable_site(naming.event))
		return refusal_errno(d->why);
	return list_spec(d, spec, request.site, directives);
}
