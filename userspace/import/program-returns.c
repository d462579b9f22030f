// SPDX-License-Identifier: GPL-2.0
/* The functions of a program whose returns cannot be probed. */
#include "import/program.h"

struct refused_functions {
	const char *reason;
	const char *names[8];
};

static const struct refused_functions multiple_returns = {
	"it returns twice, or in another context, and such a return would not be recorded",
	{ "setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "getcontext", "swapcontext" }
};

static const struct refused_functions return_address_users[] = {
	{ "it finds its caller by the return address, which a uretprobe replaces",
	  { "dlopen", "dlmopen", "dlsym", "dlvsym", "backtrace", "mcount", "_mcount" } },
	{ "it unwinds the stack, which cannot be done through a uretprobe",
	  { "_Unwind_RaiseException", "_Unwind_Resume", "_Unwind_ForcedUnwind", "_Unwind_Backtrace",
	    "pthread_exit" } },
};

static const struct refused_functions stack_switches = {
	"the program switches stacks, which is fatal under a uretprobe",
	{ "swapcontext", "setcontext", "sigaltstack", "jump_fcontext" }
};

static const struct refused_functions exceptions = {
	"the program uses exceptions, and one that meets a uretprobe ends it",
	{ "__cxa_throw", "__gxx_personality_v0", "rust_eh_personality" }
};

/* With an address of ADDRESS_MAX, whether any of the functions is defined. */
static bool is_defined_at(struct target *target, const struct refused_functions *functions,
			  u64 address)
{
	for (const char *const *name = functions->names; *name; name++) {
		const struct symbol *symbol = NULL;

		while ((symbol = symbols_named(&target->symbols, *name, symbol)))
			if (address == ADDRESS_MAX || symbol->address == address)
				return true;
	}
	return false;
}

static const char *check_runtime(struct target *target)
{
	static const char *const go_sections[] = { ".go.buildinfo", ".gopclntab",
						   ".note.go.buildid" };

	array_for_each(name, go_sections, ARRAY_SIZE(go_sections))
		if (elf_file_section(program_of(target)->code, *name, NULL))
			return "Go moves its stacks, so a return cannot be matched with its call";
	if (symbols_named(&target->symbols, "caml_try_realloc_stack", NULL))
		return "OCaml moves its stacks, so a return cannot be matched with its call";
	return NULL;
}

const char *program_check_return(struct target *target, u64 entry)
{
	struct program *program = program_of(target);

	if (!program->is_runtime_checked)
		program->runtime_refusal = check_runtime(target);
	program->is_runtime_checked = true;
	if (program->runtime_refusal)
		return program->runtime_refusal;
	if (entry == program->code->header.e_entry)
		return "the program starts here, with no caller to return to";
	return is_defined_at(target, &multiple_returns, entry) ? multiple_returns.reason : NULL;
}

static void check_import(void *reason, u64 slot, const char *import)
{
	static const struct refused_functions *const kinds[] = { &stack_switches, &exceptions };

	array_for_each(kind, kinds, ARRAY_SIZE(kinds))
		for (const char *const *name = (*kind)->names; *name; name++)
			if (!strcmp(*name, import))
				*(const char **)reason = (*kind)->reason;
}

const char *program_check_uretprobe(struct target *target, u64 entry)
{
	/* The C library has these for its users. A static program has them to call them. */
	bool is_static = !elf_file_section(program_of(target)->code, ".gnu.version_d", NULL);
	const char *reason = NULL;

	array_for_each(functions, return_address_users, ARRAY_SIZE(return_address_users))
		if (is_defined_at(target, functions, entry))
			return functions->reason;
	if (is_defined_at(target, &exceptions, ADDRESS_MAX))
		return exceptions.reason;
	if (is_static && is_defined_at(target, &stack_switches, ADDRESS_MAX))
		return stack_switches.reason;
	program_each_import(target, check_import, (void *)&reason);
	return reason;
}
