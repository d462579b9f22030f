// SPDX-License-Identifier: GPL-2.0
/* Whether a target has a function or file, and what to say when it has not. */
#include "resolve/place.h"

struct span point_name(const struct spec_point *point)
{
	struct span name = point->source;

	if (point->function.len)
		return point->function;
	for (unsigned int i = 0; i < point->source.len; i++)
		if (point->source.p[i] == '/')
			name = span_between(point->source.p + i + 1,
					    point->source.p + point->source.len);
	return name;
}

void target_offer_names(struct target *target, const struct spec_point *point,
			struct nearest *nearest)
{
	struct debuginfo *info = target->info;

	if (!point->function.len) {
		if (info && info->ops->each_file_name)
			info->ops->each_file_name(info, nearest_offer, nearest);
		return;
	}
	vector_for_each(symbol, &target->symbols)
		if (symbol->kind <= SYMBOL_IFUNC && !strchr(symbol->name, '.'))
			nearest_offer(nearest, symbol->name);
	/* Listing the inlined ones is slow, so one typo away is near enough. */
	if (info && info->ops->each_routine_name &&
	    (!nearest->count || nearest->best[0].distance > 1))
		info->ops->each_routine_name(info, nearest_offer, nearest);
}

bool target_has_point(struct target *target, const struct spec_point *point)
{
	struct routine_list routines = {};

	if (!point->function.len)
		return source_exists(target, point->source);
	if (!point->source.len)
		vector_for_each(symbol, &target->symbols)
			if (symbol_matches(symbol, point->function))
				return true;
	routines_named(target, point, &routines);
	free(routines.items);
	return routines.count;
}

int refuse_no_debuginfo(struct target *target, const char *at, struct refusal *why)
{
	if (target->is_stale)
		return refusef(why, ERR_WRONG_BUILD, at, "%s", target->missing);
	if (target->info)
		return refusef(why, ERR_NO_DEBUGINFO, at, "the %s of %s has no source lines%s%s",
			       target->info->format, target->name, target->missing ? "; " : "",
			       target->missing ?: "");
	return refusef(why, ERR_NO_DEBUGINFO, at, "%s: %s", target->name,
		       target->missing ?: "it has only symbols");
}

int refuse_unknown(struct target *target, const struct spec_point *point, struct refusal *why)
{
	struct nearest nearest = { point_name(point) };
	struct spec_point anywhere = *point;

	anywhere.source.len = 0;
	if (point->function.len && point->source.len && target_has_point(target, &anywhere)) {
		refusef(why, ERR_NO_FUNCTION, point->source.p, "%.*s is not defined in %.*s",
			SPAN_ARGS(point->function), SPAN_ARGS(point->source));
		return refusal_advise(why, "leave out the file");
	}
	if (point->function.len)
		refuse_span(why, ERR_NO_FUNCTION, point->function);
	else
		refuse_span(why, ERR_NO_SOURCE, point->source);
	if (!span_is_glob(nearest.wanted))
		target_offer_names(target, point, &nearest);
	nearest_advise(&nearest, why);
	return refusal_errno(why);
}
