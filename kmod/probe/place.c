// SPDX-License-Identifier: GPL-2.0
/* Places in the kernel and its modules, and the guards that the kernel leaves to us. */
#include "../compat/module.h"
#include "private.h"

static const char *const unsafe_functions[] = { ARCH_UNSAFE_FUNCTIONS NULL };

void place_release(struct place *place)
{
	kfree(place->symbol);
	place->symbol = NULL;
	user_file_put(place->file);
	place->file = NULL;
}

static int name_place(struct place *place, struct span module, struct span symbol,
		      struct refusal *why)
{
	if (module.len >= sizeof(place->module_name))
		return refuse_span(why, ERR_NAME_TOO_LONG, module);
	snprintf(place->module_name, sizeof(place->module_name), "%.*s", SPAN_ARGS(module));
	strreplace(place->module_name, '-', '_');
	place->symbol = span_duplicate(symbol);
	return place->symbol ? 0 : out_of_memory(why);
}

/* Which of a module's symbols of that name is at the address; 0 if it is the only one. */
static unsigned int nth_of(struct module *module, struct span name, unsigned long address)
{
	struct symbol_matches all = {}, one;
	unsigned int nth;

	modules_find_symbol(module, name, 0, &all);
	for (nth = 1; all.count > 1 && nth <= all.count; nth++) {
		one = (struct symbol_matches){};
		modules_find_symbol(module, name, nth, &one);
		if (one.addresses[0] == address)
			return nth;
	}
	return 0;
}

int place_at_address(struct place *place, unsigned long address, struct refusal *why)
{
	struct module *module;
	struct symbol symbol;

	if (!symbol_at(address, &symbol))
		return refusef(why, ERR_NO_SYMBOL, NULL, "the address is in no function");
	module = symbol.module.len ? modules_find(symbol.module) : NULL;
	if (symbol.module.len && !module)
		return refusef(why, ERR_UNSAFE_PLACE, NULL, "the code is generated, or going away");
	place->offset = symbol.offset;
	if (module) {
		place->nth = nth_of(module, symbol.name, address - symbol.offset);
	} else {
		place->address = address - symbol.offset;
		place->size = symbol.size;
	}
	return name_place(place, symbol.module, symbol.name, why);
}

static int refuse_matches(const struct symbol_matches *matches, struct span name,
			  const char *module, struct refusal *why)
{
	if (!matches->count)
		return refusef(why, ERR_NO_SYMBOL, name.p, "%.*s%s%s", SPAN_ARGS(name),
			       *module ? " in " : "", module);
	refusef(why, ERR_AMBIGUOUS_SYMBOL, name.p, "%.*s, %u times", SPAN_ARGS(name),
		matches->count);
	if (*module)
		refusal_advise(why, "pick one with FUNC@SRC, %s:%.*s#N or its address", module,
			       SPAN_ARGS(name));
	return refusal_errno(why);
}

static int place_at_name(struct place *place, const struct spec_point *point, struct refusal *why)
{
	struct symbol_matches matches = { .functions_only = true };
	struct symbol symbol;

	if (!point->nth)
		kernel_find_function(point->function, &matches);
	modules_find_symbol(NULL, point->function, point->nth, &matches);
	if (!matches.count && !point->nth)
		kernel_find_alias(point->function, &matches);
	if (matches.count != 1)
		return refuse_matches(&matches, point->function, "", why);
	if (matches.module)
		return name_place(place, span_of(matches.module->name), point->function, why);
	if (span_is(point->function, "_stext"))
		return place_at_address(place, matches.addresses[0] + point->offset, why);
	place->address = matches.addresses[0];
	place->size = symbol_at(place->address, &symbol) ? symbol.size : 0;
	return name_place(place, span_of(""), point->function, why);
}

int place_at_point(struct place *place, const struct spec_point *point, struct refusal *why)
{
	if (point->offset > ULONG_MAX)
		return refuse(why, ERR_BAD_NUMBER, point->whole.p);
	if (point->kind == POINT_ADDRESS)
		return place_at_address(place, arch_code_address(point->offset), why);
	place->nth = point->nth;
	place->offset = point->offset;
	if (point->module.len)
		return name_place(place, point->module, point->function, why);
	return place_at_name(place, point, why);
}

/* With no module it is the kernel's. */
int check_build(const struct build_id *wanted, const struct module *module, struct refusal *why)
{
	struct build_id found;

	if (!wanted->len)
		return 0;
	if (module)
		module_build_id(module, wanted, &found);
	else
		found = *kernel_build_id();
	if (build_ids_equal(wanted, &found))
		return 0;
	return refusef(why, ERR_WRONG_BUILD, NULL, "it is for %*phN, and %s is %*phN", wanted->len,
		       wanted->bytes, module ? module->name : "the running kernel", found.len,
		       found.bytes);
}

int place_find(struct place *place, struct refusal *why)
{
	struct symbol_matches matches = { .functions_only = true };
	struct span name = span_of(place->symbol);
	struct symbol symbol;
	int err;

	if (!place->module_name[0])
		return check_build(&place->build, NULL, why);
	place->address = 0;
	place->module = modules_find(span_of(place->module_name));
	if (!place->module)
		return 0;
	if (place->module == THIS_MODULE)
		return refusef(why, ERR_UNSAFE_PLACE, NULL, "it is part of probes");
	err = check_build(&place->build, place->module, why);
	if (err)
		return err;
	modules_find_symbol(place->module, name, place->nth, &matches);
	if (matches.count != 1)
		return refuse_matches(&matches, name, place->module_name, why);
	place->address = matches.addresses[0];
	place->size = symbol_at(place->address, &symbol) ? symbol.size : 0;
	return 0;
}

bool place_is_entry(const struct place *place)
{
	return !place->offset && !strstr(place->symbol, ".cold");
}

static bool is_code(const struct place *place)
{
	struct memory_range text;

	if (!place->module)
		return kernel_has_code_at(place->address);
	text = module_text(place->module);
	return place->address - text.start < text.size ||
	       (place->module->state == MODULE_STATE_COMING &&
		within_module_init(place->address, place->module));
}

/* The function that a cold part is of, or 0. */
static unsigned long owner_of_cold_part(const struct place *place)
{
	const char *cold = strstr(place->symbol, ".cold");
	struct symbol_matches matches = {};
	struct span owner;

	if (!cold)
		return 0;
	owner = span_between(place->symbol, cold);
	if (place->module)
		modules_find_symbol(place->module, owner, 0, &matches);
	else
		kernel_find_function(owner, &matches);
	return matches.count ? matches.addresses[0] : 0;
}

/* A cold part has no ftrace site of its own, and is as safe as its function. */
static int check_traceable(const struct place *place, unsigned long *site, struct refusal *why)
{
	unsigned long owner = owner_of_cold_part(place), owners_site = 0;

	if (ftrace_site_of(place->address, place->size, site) ||
	    (owner && ftrace_site_of(owner, ULONG_MAX, &owners_site)))
		return out_of_memory(why);
	if (IS_ENABLED(CONFIG_DYNAMIC_FTRACE) && !*site && !owners_site)
		return refusef(why, ERR_UNSAFE_PLACE, NULL, "the kernel keeps tracers out of %s",
			       place->symbol);
	return 0;
}

static bool is_listed_as_unsafe(const struct place *place)
{
	const char *const *glob;

	for (glob = unsafe_functions; *glob && !place->module; glob++)
		if (glob_matches(span_of(*glob), span_of(place->symbol)))
			return true;
	return false;
}

int place_check(const struct place *place, unsigned long *ftrace_site, struct refusal *why)
{
	u16 code;

	if (!is_code(place))
		return refusef(why, ERR_UNSAFE_PLACE, NULL,
			       "%s is not code, or was only for booting", place->symbol);
	if (place->offset >= place->size)
		return refusef(why, ERR_BAD_POINT, NULL, "%s is only 0x%lx bytes long",
			       place->symbol, place->size);
	if (place->offset % ARCH_INSTRUCTION_ALIGN)
		return refuse(why, ERR_NOT_BOUNDARY, NULL);
	if (is_listed_as_unsafe(place))
		return refusef(why, ERR_UNSAFE_PLACE, NULL, "a probe's own trap runs through %s",
			       place->symbol);
	if (!copy_from_kernel_nofault(&code, (void *)place->address + place->offset,
				      sizeof(code)) &&
	    arch_kprobe_breaks(code))
		return refusef(why, ERR_UNSAFE_PLACE, NULL,
			       "a kprobe would run this instruction wrongly");
	return check_traceable(place, ftrace_site, why);
}
