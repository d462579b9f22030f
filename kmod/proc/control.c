// SPDX-License-Identifier: GPL-2.0
/* The control file: settings and commands, and what this kernel can do. */
#include <linux/slab.h>

#include "../hit/budget.h"
#include "proc.h"

#define SESSION_PREFIX "control"

static const struct {
	const char *name;
	bool is_there;
} features[] = {
	{ "kprobes", IS_ENABLED(CONFIG_KPROBES) },
	{ "returns", CAN_RETURN },
	{ "ftrace", CAN_FTRACE },
	{ "uprobes", IS_ENABLED(CONFIG_UPROBES) },
	{ "stacks", IS_ENABLED(CONFIG_STACKTRACE) },
	{ "data_symbols", IS_ENABLED(CONFIG_KALLSYMS_ALL) },
};

static const char *on_or_off(bool on)
{
	return on ? "on" : "off";
}

static int show_control(struct text *out)
{
	struct budget_status budget = budget_get_status();
	unsigned int i;

	text_printf(out, "buffer_kb %u\noverwrite %s\ndump_on_oops %s\n", shared_buffer->kb,
		    on_or_off(shared_buffer->set.overwrite), on_or_off(oops_dump_is_on()));
	helper_print_settings(out);
	text_printf(out, "memory_kb %lu\nmemory_used_kb %lu\n", budget.limit_kb, budget.used_kb);
	text_printf(out, "frozen %s\n", READ_ONCE(shared_buffer->set.frozen) ? "yes" : "no");
	for (i = 0; i < ARRAY_SIZE(features); i++)
		text_printf(out, "%s %s\n", features[i].name, features[i].is_there ? "yes" : "no");
	text_string(out, "registers");
	print_register_names(out);
	text_char(out, '\n');
	return 0;
}

static bool parse_kilobytes(struct span value, unsigned int *kb, unsigned long max_kb)
{
	char digits[16];

	snprintf(digits, sizeof(digits), "%.*s", SPAN_ARGS(value));
	return !kstrtouint(digits, 10, kb) && *kb && *kb <= max_kb;
}

static int parse_size(struct span value, unsigned int *kb, struct refusal *why)
{
	if (parse_kilobytes(value, kb, BUFFER_MOST_KB))
		return 0;
	refuse_span(why, ERR_BAD_SETTING, value);
	return refusal_advise(why, "the kilobytes for each CPU, from 1 to %d", BUFFER_MOST_KB);
}

static int parse_budget(struct span value, unsigned int *kb, struct refusal *why)
{
	if (parse_kilobytes(value, kb, UINT_MAX))
		return 0;
	refuse_span(why, ERR_BAD_SETTING, value);
	return refusal_advise(why, "the kilobytes that all events and buffers may use");
}

static int parse_switch(struct span value, unsigned int *on, struct refusal *why)
{
	*on = span_is(value, "on");
	if (*on || span_is(value, "off"))
		return 0;
	refuse_span(why, ERR_BAD_SETTING, value);
	return refusal_advise(why, "on or off");
}

static int set_size(unsigned int kb)
{
	return buffer_resize(shared_buffer, kb);
}

static int set_budget(unsigned int kb)
{
	return budget_set_limit(kb) ? 0 : -ENOMEM;
}

static int set_overwrite(unsigned int on)
{
	WRITE_ONCE(shared_buffer->set.overwrite, on);
	return 0;
}

static int set_dump(unsigned int on)
{
	return oops_dump_enable(on);
}

/* A command steers events, takes a path, or parses a number and sets it. */
static const struct command {
	const char *name;
	int (*steer)(struct owner *owner, struct span glob, struct refusal *why);
	int (*parse)(struct span value, unsigned int *number, struct refusal *why);
	int (*set)(unsigned int number);
	int (*set_path)(struct span path, struct refusal *why); /* without the registry's lock */
} commands[] = {
	{ "pause", events_pause },
	{ "resume", events_resume },
	{ "reset", events_reset },
	{ "buffer_kb", NULL, parse_size, set_size },
	{ "memory_kb", NULL, parse_budget, set_budget },
	{ "overwrite", NULL, parse_switch, set_overwrite },
	{ "dump_on_oops", NULL, parse_switch, set_dump },
	{ "debuginfo", .set_path = helper_set_debuginfo },
};

/* What follows the command, less blanks, a comment and quotes. */
static struct span operand_of(struct span rest)
{
	struct span first = span_next_word(&rest), last = first, word;

	if (span_starts(first, "#"))
		return span_between(first.p, first.p);
	while ((word = span_next_word(&rest)).len && *word.p != '#')
		last = word;
	word = span_between(first.p, last.p + last.len);
	if (word.len > 1 && span_starts(word, "\"") && span_ends(word, "\""))
		return span_between(word.p + 1, word.p + word.len - 1);
	return word;
}

static int run(struct owner *owner, const struct command *command, struct span operand,
	       unsigned int number, struct refusal *why)
{
	int err = 0;

	if (command->set_path)
		return command->set_path(operand, why);
	if (mutex_lock_killable(&registry_lock))
		return refuse(why, ERR_INTERRUPTED, NULL);
	if (command->steer) {
		err = command->steer(owner, operand, why);
	} else if (command->set(number)) {
		err = out_of_memory(why);
		why->at = operand.p;
	}
	registry_unlock();
	return err;
}

static int obey(struct owner *owner, struct span line, bool only_check, struct refusal *why)
{
	const struct command *command = commands;
	bool is_session = owner != &shared_owner;
	unsigned int number = 0;
	struct span name;
	int err;

	if (span_starts(line, "\xef\xbb\xbf"))
		line = span_between(line.p + 3, line.p + line.len);
	name = span_next_word(&line);
	if (!name.len || *name.p == '#')
		return 0;
	if (is_session && !span_is(name, SESSION_PREFIX))
		return refusef(why, ERR_EXPECTED, name.p, "only commands in this write");
	if (is_session)
		name = span_next_word(&line);
	while (!span_is(name, command->name))
		if (++command == commands + ARRAY_SIZE(commands))
			return refuse_span(why, ERR_BAD_COMMAND, name);
	if (is_session && !command->steer)
		return refusef(why, ERR_EXPECTED, name.p, "pause, resume or reset, in a session");
	line = operand_of(line);
	err = command->parse ? command->parse(line, &number, why) : 0;
	return err || only_check ? err : run(owner, command, line, number, why);
}

static int obey_all(struct owner *owner, struct span lines, bool only_check, struct refusal *why)
{
	struct span line;

	while (span_next_line(&lines, &line))
		if (obey(owner, line, only_check, why))
			return refusals_report(why, line);
	return 0;
}

int apply_commands_to(struct owner *owner, struct span lines)
{
	struct refusal *why = kmalloc(sizeof(*why), GFP_KERNEL);
	int err;

	if (!why)
		return -ENOMEM;
	err = obey_all(owner, lines, true, why) ?: obey_all(owner, lines, false, why);
	kfree(why);
	return err;
}

static int apply_commands(struct handle *handle, struct span lines)
{
	return apply_commands_to(&shared_owner, lines);
}

bool is_session_command(struct span lines)
{
	struct span line;

	return span_next_line(&lines, &line) && span_is(span_next_word(&line), SESSION_PREFIX);
}

const struct file_kind control_file = {
	.name = "control",
	.show = show_control,
	.shows_registry = true,
	.apply = apply_commands,
};
