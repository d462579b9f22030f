// SPDX-License-Identifier: GPL-2.0
/* probectl: reads the options, and runs one command. */
#include <err.h>
#include <getopt.h>
#include <limits.h>

#include "cmd/commands.h"
#include "cmd/define.h"
#include "util/log.h"
#include "util/memory-limit.h"

enum {
	ANSWER = 256,
	WRITER,
	NO_INLINES,
	MAX_PROBES,
	EXTERNS,
	RANGE,
	FILTER,
	CACHE,
	TARGET_NS,
	TRACEFS,
	ONLY,
	LINES,
	EVERYTHING,
	ONCE,
	RERUN,
	IGNORED,
};

/* What a command makes of the arguments that are not options. */
enum words {
	WORDS_NONE,
	WORDS_JOINED, /* they are one spec, or the rest of the last */
	WORDS_EACH, /* each stands alone */
	WORDS_AND_COMMAND, /* the same, and those after "--" are a command to run */
};

static const struct command {
	const char *name;
	int option; /* 0 if its name is the first word */
	enum words words;
	const char *needs; /* if it cannot do without an argument */
	int (*run)(struct options *options);
} commands[] = {
	{ "--add", 'a', WORDS_JOINED, "a SPEC", command_add },
	{ "--del", 'd', WORDS_EACH, "a FILTER", command_delete },
	{ "--list", 'l', WORDS_EACH, NULL, command_list },
	{ "--definition", 'D', WORDS_JOINED, "a SPEC", command_define },
	{ "--line", 'L', WORDS_EACH, "a function or a file", command_source },
	{ "--vars", 'V', WORDS_JOINED, "a POINT", command_variables },
	{ "--funcs", 'F', WORDS_EACH, NULL, command_functions },
	{ "--answer", ANSWER, WORDS_NONE, NULL, command_answer },
	{ "trace", 0, WORDS_AND_COMMAND, "a SPEC", command_trace },
	{ "report", 0, WORDS_EACH, "a FILE", command_report },
	{ "why", 0, WORDS_AND_COMMAND, "a function", command_why },
	{ "doctor", 0, WORDS_EACH, NULL, command_doctor },
	{ "index", 0, WORDS_NONE, NULL, command_index },
};

static const char short_options[] = "a:P:d:l::D:L:V:F::k:m:x:s:o:p:nfvqh";

static const struct option long_options[] = {
	{ "add", required_argument, NULL, 'a' },
	{ "del", required_argument, NULL, 'd' },
	{ "list", optional_argument, NULL, 'l' },
	{ "definition", required_argument, NULL, 'D' },
	{ "line", required_argument, NULL, 'L' },
	{ "vars", required_argument, NULL, 'V' },
	{ "funcs", optional_argument, NULL, 'F' },
	{ "answer", no_argument, NULL, ANSWER },
	{ "writer", no_argument, NULL, WRITER },
	{ "vmlinux", required_argument, NULL, 'k' },
	{ "module", required_argument, NULL, 'm' },
	{ "exec", required_argument, NULL, 'x' },
	{ "source", required_argument, NULL, 's' },
	{ "output", required_argument, NULL, 'o' },
	{ "pid", required_argument, NULL, 'p' },
	{ "dry-run", no_argument, NULL, 'n' },
	{ "force", no_argument, NULL, 'f' },
	{ "verbose", no_argument, NULL, 'v' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{ "no-inlines", no_argument, NULL, NO_INLINES },
	{ "max-probes", required_argument, NULL, MAX_PROBES },
	{ "externs", no_argument, NULL, EXTERNS },
	{ "range", no_argument, NULL, RANGE },
	{ "filter", required_argument, NULL, FILTER },
	{ "cache", no_argument, NULL, CACHE },
	{ "target-ns", required_argument, NULL, TARGET_NS },
	{ "tracefs", no_argument, NULL, TRACEFS },
	{ "only", required_argument, NULL, ONLY },
	{ "lines", no_argument, NULL, LINES },
	{ "all", no_argument, NULL, EVERYTHING },
	{ "once", no_argument, NULL, ONCE },
	{ "rerun", no_argument, NULL, RERUN },
	/* Both spellings of a C++ name are always understood. */
	{ "demangle", no_argument, NULL, IGNORED },
	{ "no-demangle", no_argument, NULL, IGNORED },
	{},
};

static const struct command *chosen;
static struct arena arena;

[[noreturn]] __printf(1, 2) static void misuse(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	if (*fmt)
		vwarnx(fmt, ap);
	va_end(ap);
	fputs("try: probectl --help\n", stderr);
	exit(EXIT_USAGE);
}

static unsigned int positive_number(const char *option, const char *text)
{
	char *end;
	u64 number = strtoull(text, &end, 10);

	if (!isdigit(*text) || *end || !number || number > INT_MAX)
		misuse("%s needs a number from 1, not \"%s\"", option, text);
	return number;
}

static void add_spec(struct options *options, const char *spec)
{
	vector_add(&options->specs, spec);
	vector_add(&options->containers, (struct container){ options->module, options->program });
}

static bool take_command(struct options *options, int option)
{
	array_for_each(command, commands, ARRAY_SIZE(commands)) {
		if (command->option != (option == 'P' ? 'a' : option))
			continue;
		if (chosen && chosen != command)
			misuse("%s and %s cannot be used together", chosen->name, command->name);
		chosen = command;
		if (optarg)
			add_spec(options, optarg);
		return true;
	}
	return false;
}

static bool take_flag(struct options *options, int option)
{
	const struct {
		int option;
		bool *flag;
	} flags[] = {
		{ 'n', &options->dry_run },
		{ 'f', &options->force },
		{ 'q', &options->quiet },
		{ WRITER, &options->writer },
		{ NO_INLINES, &options->sites.no_inlines },
		{ EXTERNS, &options->externs },
		{ RANGE, &options->range },
		{ CACHE, &options->cache },
		{ TRACEFS, &options->tracefs },
		{ LINES, &options->lines },
		{ EVERYTHING, &options->everything },
		{ ONCE, &options->once },
		{ RERUN, &options->rerun },
	};

	array_for_each(row, flags, ARRAY_SIZE(flags)) {
		if (row->option == option) {
			*row->flag = true;
			return true;
		}
	}
	return false;
}

static void take_setting(struct options *options, int option)
{
	switch (option) {
	case 'k':
		options->finder.debuginfo = optarg;
		break;
	case 'm':
		options->module = *vector_add(&options->modules, optarg);
		options->program = NULL;
		break;
	case 'x':
		options->program = optarg;
		options->module = NULL;
		break;
	case 's':
		options->sites.source_folder = optarg;
		break;
	case 'o':
		options->output = optarg;
		break;
	case 'p':
		options->pid = positive_number("--pid", optarg);
		break;
	case 'v':
		log_verbosity = ++options->verbose;
		break;
	case MAX_PROBES:
		options->sites.max_probes = positive_number("--max-probes", optarg);
		break;
	case TARGET_NS:
		options->target_ns = positive_number("--target-ns", optarg);
		break;
	case FILTER:
		options->filter = optarg;
		break;
	case ONLY:
		vector_add(&options->only, optarg);
		break;
	case 'h':
		exit(command_help(options));
	case IGNORED:
		break;
	default:
		misuse("%s", "");
	}
}

/* With no option for one, the first word names the command or starts a spec to add. */
static char **choose_by_word(char **words)
{
	array_for_each(command, commands, ARRAY_SIZE(commands)) {
		if (*words && !command->option && !strcmp(*words, command->name)) {
			chosen = command;
			return words + 1;
		}
	}
	chosen = commands;
	return words;
}

static void take_words(struct options *options, char **words)
{
	for (; *words; words++) {
		struct name_list *specs = &options->specs;

		if (chosen->words == WORDS_NONE)
			misuse("%s does not take \"%s\"", chosen->name, *words);
		if (chosen->words != WORDS_JOINED || !specs->count)
			add_spec(options, *words);
		else
			specs->items[specs->count - 1] =
				arena_printf(&arena, "%s %s", specs->items[specs->count - 1],
					     *words);
	}
}

/* Ends argv at its "--", and returns what followed that. */
static char **split_arguments(int *argc, char **argv)
{
	for (int i = 1; i < *argc; i++) {
		if (!strcmp(argv[i], "--")) {
			argv[i] = NULL;
			*argc = i;
			return argv + i + 1;
		}
	}
	return argv + *argc;
}

static void require(bool given, bool fits, const char *option, const char *commands_of_it)
{
	if (given && !fits)
		misuse("%s goes with %s", option, commands_of_it);
}

/* An option that does nothing would leave its user believing that it had. */
static void check_options(const struct options *o)
{
	bool watches = chosen->words == WORDS_AND_COMMAND;
	int letter = chosen->option ?: ' ';

	require(o->tracefs, strchr("adlD", letter), "--tracefs", "-a, -d, -l and -D");
	require(o->externs || o->range, letter == 'V', o->range ? "--range" : "--externs", "-V");
	require(o->filter, strchr("VFl", letter), "--filter", "-V, -F and -l");
	require(o->cache, strchr("adlD", letter), "--cache", "-a, -d, -l and -D");
	require(o->only.count, chosen->run == command_index, "--only", "index");
	require(o->lines, chosen->run == command_trace, "--lines", "trace");
	require(o->once, chosen->run == command_why, "--once", "why");
	require(o->rerun, chosen->run == command_why && o->command, "--rerun", "why and a command");
	require(o->everything || o->pid, watches, o->pid ? "--pid" : "--all", "trace and why");
	require(o->dry_run, !watches, "--dry-run", "-a and -d");
	require(o->output,
		!chosen->option && chosen->run != command_doctor && chosen->run != command_why &&
			!o->lines,
		"--output", "trace, report and index");
	if (o->everything && o->pid)
		misuse("--all and --pid cannot be used together");
	if (o->once && o->rerun)
		misuse("--once and --rerun cannot be used together");
	if (chosen->needs && !o->specs.count && !(o->cache && o->program && letter == 'a'))
		misuse("%s needs %s", chosen->name, chosen->needs);
}

static void read_arguments(struct options *options, int argc, char **argv)
{
	char **rest = split_arguments(&argc, argv);
	int option;

	while ((option = getopt_long(argc, argv, short_options, long_options, NULL)) != -1)
		if (!take_command(options, option) && !take_flag(options, option))
			take_setting(options, option);
	if (!chosen && !argv[optind] && !*rest && !(options->cache && options->program))
		misuse("no command is given");
	take_words(options, chosen ? argv + optind : choose_by_word(argv + optind));
	if (chosen->words != WORDS_AND_COMMAND)
		take_words(options, rest);
	else if (*rest)
		options->command = rest;
	/* The last -m or -x is also for the specs that came before any. */
	vector_for_each(container, &options->containers)
		if (!container->module && !container->program)
			*container = (struct container){ options->module, options->program };
	check_options(options);
}

static int run(struct options *options)
{
	/* The module passes its own setting, and index is for another machine. */
	if (chosen->option != ANSWER && chosen->run != command_index)
		options_default_debuginfo(options);
	/* Those that write a file or run a command do that in this namespace, first. */
	if (chosen->option && !options->tracefs)
		options_enter_namespace(options);
	if (options->cache && chosen->option == 'l')
		return command_cache_list(options);
	if (options->cache && chosen->option == 'd')
		return command_cache_delete(options);
	if (options->cache)
		return command_cache_store(options, chosen->run);
	if (options->tracefs && chosen->option == 'D')
		return command_define_tracefs(options);
	return options->lines ? command_lines(options) : chosen->run(options);
}

int main(int argc, char **argv)
{
	static struct options options;
	int status;

	read_arguments(&options, argc, argv);
	memory_limit_apply();
	status = run(&options);
	if (fflush(stdout) || ferror(stdout))
		errx(EXIT_FAILURE, "cannot write to standard output");
	return status;
}
