// SPDX-License-Identifier: GPL-2.0
/* Which event a spec is for: a new one, one of that name, or the one that it made before. */
#include "define.h"

#define MOST_NAMESAKES 9999

int naming_start(struct definer *d, struct naming *naming, struct spec *spec)
{
	struct text text = text_in(d->room, sizeof(d->room));
	struct span group = spec->group, event = spec->event;

	spec->group = span_of("");
	spec->event = span_of("");
	spec_print(&text, spec);
	spec->group = group;
	spec->event = event;
	if (text_overflowed(&text))
		return refuse(d->why, ERR_LINE_TOO_LONG, NULL);
	*naming = (struct naming){ hash_more(0, text.buf, text.len), .is_given = event.len };
	return 0;
}

void naming_set(struct naming *naming, const struct spec *spec, struct span function)
{
	struct text group = text_in(naming->group, sizeof(naming->group));
	struct text name = text_in(naming->name, sizeof(naming->name));

	spec_group_name(spec, &group);
	spec_event_name(spec, function, &name);
	naming->event = NULL;
}

static struct event *create_unnamed(struct definer *d, const struct naming *naming)
{
	struct span group = span_of(naming->group);
	char name[SPEC_MAX_NAME + 1];
	unsigned int number = 0;

	strscpy(name, naming->name, sizeof(name));
	while (event_find(d->change.owner, group, span_of(name))) {
		if (++number > MOST_NAMESAKES) {
			refusef(d->why, ERR_TOO_MANY, NULL, "%d events named after %s",
				MOST_NAMESAKES, naming->name);
			return NULL;
		}
		snprintf(name, sizeof(name), "%.*s_%u", SPEC_MAX_NAME - 5, naming->name, number);
	}
	return event_create(&d->change, group, span_of(name), d->why);
}

/* The same spec now means other code: a rebuilt module, or a replaced file. */
static struct event *renew(struct definer *d, const struct mark *stale)
{
	struct event *event = stale->event;
	const struct mark *mark;

	list_for_each_entry(mark, &event->marks, link) {
		if (mark->is_spec && mark != stale) {
			refusef(d->why, ERR_EVENT_EXISTS, NULL,
				"%s/%s has this spec for other code", event->group, event->name);
			return NULL;
		}
	}
	change_doom(event, &d->change);
	return event_create(&d->change, span_of(event->group), span_of(event->name), d->why);
}

static u64 hash_string(u64 hash, const char *string)
{
	return hash_more(hash, string, strlen(string));
}

int naming_choose(struct definer *d, struct naming *naming, const struct user_file *file)
{
	struct span group = span_of(naming->group), name = span_of(naming->name);
	struct owner *owner = d->change.owner;
	u64 key, version = naming->version;
	struct event *event;
	struct mark *mark;

	if (naming->event)
		return 0;
	key = hash_more(naming->origin, &owner, sizeof(owner));
	key = hash_string(hash_string(key, naming->group), naming->name);
	if (file) {
		key = hash_string(key, file->name);
		version = hash_more(version, &file->inode, sizeof(file->inode));
	}
	mark = mark_find(key);
	/* That one may have got a number, which a given name must not. */
	if (mark && naming->is_given && strcmp(mark->event->name, naming->name))
		mark = NULL;
	if (mark && mark->version == version &&
	    !(IS_ENABLED(CONFIG_UPROBES) && file && event_is_outdated(mark->event))) {
		naming->event = mark->event;
		return 0;
	}
	if (mark)
		event = renew(d, mark);
	else if (naming->is_given)
		event = event_find(owner, group, name) ?:
				event_create(&d->change, group, name, d->why);
	else
		event = create_unnamed(d, naming);
	if (!event)
		return refusal_errno(d->why);
	mark = mark_add(&d->change, event, key);
	if (!mark)
		return out_of_memory(d->why);
	mark->is_spec = true;
	mark->version = version;
	naming->event = event;
	return 0;
}
