// SPDX-License-Identifier: GPL-2.0
/* What a function's code says of where its errors can come from. */
#include "import/module-calls.h"
#include "resolve/flow.h"
#include "why/plan.h"

#define MOST_ERRNO 4095
#define X86_CALL_SIZE 5

/* These make no errno, or only hand back the one they are given. */
static const char *const never_at_fault[] = {
	"__fentry__",	 "_mcount",	   "__gnu_mcount*", "__x86_*",
	"__SCT__*",	 "__stack_chk_*",  "__[au]*san_*",  "_printk*",
	"printk",	 "_dev_*",	   "dev_*_probe",   "__dynamic_*",
	"*snprintf",	 "*scnprintf",	   "sprintf",	    "*kmalloc*",
	"kmem_cache_*",	 "*v[mz]alloc*",   "*alloc_pages*", "*free",
	"memcpy",	 "memset",	   "memmove",	    "memcmp",
	"str*cmp",	 "str*len",	   "*_raw_*lock*",  "mutex_lock",
	"mutex_unlock",	 "*cond_resched*", "*preempt_*",    "*rcu_read_*",
	"__get_user_*",	 "__put_user_*",   "lock_*",	    "__might_*",
	"*wake_up*",	 "schedule*",	   "io_schedule*",  "msleep*",
	"*queue_*work*", "*_timer",	   "*_ratelimit",   "*vprintk*",
	"netdev_err",	 "netdev_warn",	   "netdev_info",   "__warn_printk",
	"__traceiter_*", "_copy_*_user",   "rep_movs_*",    "__arch_copy_*_user",
};

struct function *function_of(struct plan *plan, struct target *target, const struct symbol *symbol)
{
	struct function *function;

	/* Aliases are one function. */
	symbol = symbols_code_at(&target->symbols, symbol->address) ?: symbol;
	function = map_get(&plan->functions, (uintptr_t)symbol);
	if (!function) {
		function = arena_new(&plan->arena, struct function, 1);
		*function = (struct function){ target, symbol };
		map_put(&plan->functions, (uintptr_t)symbol, function);
	}
	return function;
}

static void add_named(struct plan *plan, struct target *target, const char *name,
		      struct function_list *out)
{
	const struct symbol *symbol = NULL;

	while (target && (symbol = symbols_named(&target->symbols, name, symbol)))
		if (symbol->kind == SYMBOL_FUNCTION)
			vector_add(out, function_of(plan, target, symbol));
}

void functions_named(struct plan *plan, const char *name, const char *module,
		     struct function_list *out)
{
	struct refusal unused;
	size_t before = out->count;

	if (!module)
		add_named(plan, finder_kernel(plan->finder, &unused), name, out);
	if (!module && out->count == before)
		module = finder_module_of(plan->finder, span_of(name));
	if (module)
		add_named(plan, finder_module(plan->finder, module, &unused), name, out);
}

static unsigned int size_of_errors(struct target *target, type_id result)
{
	const struct ctype *type = type_bare(target->info, result);

	if (type->kind == CTYPE_POINTER)
		return target->arch->word;
	if (type->kind != CTYPE_INTEGER || type->size < sizeof(s32))
		return 0;
	return type->size < target->arch->word ? type->size : target->arch->word;
}

struct function *function_examine(struct function *function)
{
	struct target *target = function->target;
	struct definition found;
	struct site site;

	if (function->is_examined)
		return function;
	function->is_examined = true;
	site = site_at(target, function->symbol->address);
	function->scope = site.outer;
	function->unit = site.outer ? site.unit : NULL;
	if (site.outer)
		function->result_size = size_of_errors(target, site.outer->routine->result);
	else if (target->info && !target->info->unit_count &&
		 debuginfo_lookup(target->info, NULL, NAME_FUNCTION, function->symbol->name,
				  &found))
		function->result_size =
			size_of_errors(target,
				       type_bare(target->info, found.variable.type)->target);
	else
		function->result_size = sizeof(s32);
	return function;
}

const char *function_name(const struct function *function)
{
	return function->scope ? function->scope->routine->name : function->symbol->name;
}

int function_error(const struct function *function, u64 result)
{
	unsigned int size = function ? function->result_size : sizeof(s32);
	s64 value = size == sizeof(s32) ? (s32)result : (s64)result;

	return size && value < 0 && value >= -MOST_ERRNO ? (int)-value : 0;
}

static bool is_never_at_fault(const char *name)
{
	array_for_each(glob, never_at_fault, ARRAY_SIZE(never_at_fault))
		if (glob_matches(span_of(*glob), symbol_stem(name)))
			return true;
	return false;
}

/* Against Spectre, "call *%rax" is a call of __x86_indirect_thunk_rax, which lies in an array of them. */
static const char *thunk_register(struct target *target, const char *name, u64 address)
{
	char thunk[48];

	if (!strstr(name, "indirect_thunk"))
		return NULL;
	array_for_each(known, target->arch->registers, target->arch->register_count) {
		const struct symbol *symbol;

		snprintf(thunk, sizeof(thunk), "__x86_indirect_thunk_r%s",
			 *known + (**known == 'r'));
		symbol = symbols_named(&target->symbols, thunk, NULL);
		if (symbol ? symbol->address == address : !strcmp(name, thunk))
			return *known;
	}
	return NULL;
}

static void find_callee(struct plan *plan, struct step *step, const struct instruction *in)
{
	struct function *caller = step->function;
	struct target *target = caller->target;
	u64 address = in->target;
	const char *name = module_call_at(target, step->address, in, &address);
	const struct symbol *symbol = name ? NULL : symbols_code_at(&target->symbols, address);
	struct function_list found = {};

	if (name || symbol)
		step->through = thunk_register(target, name ?: symbol->name, address);
	if (symbol && symbol->address == address && !strstr(symbol->name, ".cold") &&
	    (in->is_call || symbol != caller->symbol))
		name = symbol->name;
	if (!name || step->through || is_never_at_fault(name))
		return;
	step->callee = name;
	if (symbol) {
		step->called = function_of(plan, target, symbol);
		return;
	}
	functions_named(plan, name, NULL, &found);
	vector_for_each(each, &found)
		if ((*each)->symbol->is_global || !step->called)
			step->called = *each;
	free(found.items);
}

/* The lines of inline functions in headers are many, and seldom decide anything. */
static void find_line(struct step *step)
{
	struct unit *unit = step->function->unit;

	if (!step->function->scope)
		return;
	for (size_t i = unit_row_from(unit, step->address);
	     i < unit->row_count && unit->rows[i].address == step->address; i++) {
		const struct row *row = &unit->rows[i];

		if (unit_same_file(unit, row->file, step->function->scope->routine->file) ||
		    span_ends(span_of(unit_path(unit, row->file)), ".c")) {
			step->file = row->file;
			step->line = row->line;
		}
	}
}

/* With an index there is no code to decode, but there are lines. */
static u64 next_row(const struct function *function, u64 address)
{
	struct unit *unit = function->unit;
	size_t i = unit ? unit_row_from(unit, address + 1) : 0;

	return unit && i < unit->row_count ? unit->rows[i].address : ADDRESS_MAX;
}

static bool ends_stretch(struct target *target, u64 address, const struct instruction *in)
{
	/* There any instruction may have a condition, and a probe on it fires only if that holds. */
	if (target->arch == &arch_arm || in->is_call || in->flow != FLOW_NEXT)
		return true;
	/* Jump labels, and loads that may fault. */
	vector_for_each(obstacle, &target->obstacles)
		if (obstacle->address == address)
			return true;
	return false;
}

static bool starts_stretch(const struct function *function, u64 address)
{
	return !function->scope || function_jumps_to(function->unit, function->scope, address);
}

/*
 * Before Linux 7.3, a kprobe on an x86 call that has a prefix returns into the middle of it.
 * The thunks of r8 to r15 are called so, and the instruction before has to note the pointer.
 */
static void spare_call(struct step *call, struct step before, const struct instruction *previous)
{
	struct function *function = call->function;
	const struct arch *arch = function->target->arch;

	call->is_untouchable = true;
	call->pointer = NULL;
	if (before.stretch != call->stretch || !previous->is_plain || !call->through)
		return;
	for (unsigned int i = 0; i < arch->register_count; i++)
		if (arch->registers[i] == call->through && (previous->writes & 1U << i))
			return;
	if (!function->steps.count ||
	    function->steps.items[function->steps.count - 1].address != before.address)
		vector_add(&function->steps, before);
	function->steps.items[function->steps.count - 1].pointer = call->through;
}

static void describe_step(struct plan *plan, struct step *step, const struct instruction *in)
{
	step->error = in->error;
	step->is_tail_call = !in->is_call;
	if (in->is_indirect)
		step->through = step->function->target->arch->registers[in->through];
	else if (in->is_call || in->flow == FLOW_JUMP)
		find_callee(plan, step, in);
	step->pointer = step->through;
}

static void decode_range(struct plan *plan, struct function *function, struct range range)
{
	struct target *target = function->target;
	struct instruction previous = {};
	struct step last = {};
	bool is_joined = false;

	if (function->scope)
		function_branches(function->unit, function->scope);
	target_obstacles(target, range);
	for (u64 address = range.start; address < range.end;) {
		struct step step = { function, address };
		struct instruction in = {};

		step.follows_call = (last.callee || last.through) && !last.is_tail_call;
		step.stretch = is_joined && !starts_stretch(function, address) ? last.stretch :
										 address + 1;
		find_line(&step);
		if (target_decode(target, address, function->symbol->is_thumb, &in)) {
			describe_step(plan, &step, &in);
			is_joined = !ends_stretch(target, address, &in);
			address += in.size;
		} else {
			is_joined = false;
			address = next_row(function, address);
		}
		if (target->arch == &arch_x86_64 && in.is_call && !in.is_indirect && in.target &&
		    in.size > X86_CALL_SIZE)
			spare_call(&step, last, &previous);
		if (step.line || step.error || step.callee || step.through || step.follows_call)
			vector_add(&function->steps, step);
		last = step;
		previous = in;
	}
}

struct function *function_decode(struct plan *plan, struct function *function)
{
	const struct symbol *symbol = function->symbol;

	if (function_examine(function)->has_steps)
		return function;
	function->has_steps = true;
	if (function->scope)
		array_for_each(range, function->scope->ranges, function->scope->range_count)
			decode_range(plan, function, *range);
	else
		decode_range(plan, function,
			     (struct range){ symbol->address, symbol->address + symbol->size });
	return function;
}
