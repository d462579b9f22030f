// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/fx calls the functions of fx.h, one command a line, and returns when
 * they have:
 *
 *	[cpu N] [irq|softirq] [repeat N] [step N] COMMAND [ARG...]
 *
 * COMMAND is a case of call() or of drive(). An ARG is a number, "text" with C
 * escapes and no blanks, or &NAME of an object. step is added to the first ARG
 * at each repeat. Reading the file gives the objects' addresses and results.
 */
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>
#include <linux/workqueue.h>

#include "fx.h"

#define MAX_ARGS 8

struct command {
	const char *name;
	s64 args[MAX_ARGS];
	s64 cpu, repeat, step;
	void (*context)(void (*call)(void *), void *data);
	struct file *file;
	int error;
};

static bool is(const struct command *c, const char *name)
{
	return !strcmp(c->name, name);
}

static void *pointer(const struct command *c, int n)
{
	return (void *)(unsigned long)c->args[n];
}

/* Commands that can run in any context. Each is fx_NAME() or leads to it. */
static bool call(const struct command *c)
{
	const s64 *a = c->args;
	int slot = a[0];

	if (is(c, "a"))
		fx_a(a[0]);
	else if (is(c, "b"))
		fx_b(a[0]);
	else if (is(c, "args"))
		fx_args(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
	else if (is(c, "outer"))
		fx_outer(a[0]);
	else if (is(c, "tail"))
		fx_tail(a[0]);
	else if (is(c, "recurse"))
		fx_recurse(min_t(s64, a[0], 100));
	else if (is(c, "open"))
		fx_open();
	else if (is(c, "open_unsigned"))
		fx_open_unsigned();
	else if (is(c, "wide"))
		fx_wide(a[0]);
	else if (is(c, "text"))
		fx_text(pointer(c, 0), pointer(c, 1));
	else if (is(c, "name"))
		fx_name((const char __user __force *)pointer(c, 0));
	else if (is(c, "use"))
		fx_use(pointer(c, 0), a[1]);
	else if (is(c, "fill")) /* BEFORE AFTER */
		fx_fill(&slot, a[1]);
	else if (is(c, "objects"))
		fx_objects(fx_object("device"), c->file, c->file->f_path.dentry);
	else if (is(c, "cfg"))
		fx_cfg(&fx_settings);
	else if (is(c, "spin"))
		fx_spin(a[0]);
	else if (is(c, "untraced"))
		fx_untraced(a[0]);
	else if (is(c, "forbidden"))
		fx_forbidden(a[0]);
	else if (is(c, "clamp")) /* with N, N + 1 and N + 2 */
		fx_clamp_thrice(a[0]);
	else if (is(c, "mix"))
		fx_mix(a[0]);
	else if (is(c, "uart"))
		fx_uart_start();
	else if (is(c, "spi"))
		fx_spi_start();
	else if (is(c, "many")) /* the first N */
		fx_call_many(a[0]);
	else if (is(c, "global")) /* sets fx_global */
		WRITE_ONCE(fx_global, a[0]);
	else
		return false;
	return true;
}

/* Commands that sleep. */
static int drive(const struct command *c)
{
	if (c->context)
		return -EINVAL;
	if (is(c, "sleep"))
		fx_sleep(c->args[0]);
	else if (is(c, "sleepers"))
		return fx_start_sleepers(c->args[0]);
	else if (is(c, "wake"))
		fx_wake_sleepers();
	else if (is(c, "load"))
		return fx_load(c->args[0]);
	else if (is(c, "flood"))
		fx_flood(c->args[0], c->args[1]);
	else
		return -EINVAL;
	return 0;
}

static void repeat(void *data)
{
	struct command *c = data;

	for (; c->repeat > 0 && !c->error; c->repeat--) {
		if (!call(c))
			c->error = drive(c);
		c->args[0] += c->step;
		if (!c->context && !(c->repeat & 1023))
			cond_resched();
	}
}

static long run(void *data)
{
	struct command *c = data;

	if (c->context)
		c->context(repeat, c);
	else
		repeat(c);
	return c->error;
}

static int parse_arg(char *word, s64 *value)
{
	size_t len = word ? strlen(word) : 0;

	if (!len)
		return -EINVAL;
	if (word[0] == '&') {
		*value = (unsigned long)fx_object(word + 1);
		return *value ? 0 : -ENOENT;
	}
	if (len >= 2 && word[0] == '"' && word[len - 1] == '"') {
		word[len - 1] = '\0';
		string_unescape_any_inplace(word + 1);
		*value = (unsigned long)(word + 1);
		return 0;
	}
	if (word[0] == '-')
		return kstrtos64(word, 0, value);
	return kstrtou64(word, 0, (u64 *)value);
}

static int parse(char *line, struct command *c)
{
	int err = 0, n;

	while (!err && (c->name = strsep(&line, " "))) {
		if (is(c, "irq"))
			c->context = fx_in_irq;
		else if (is(c, "softirq"))
			c->context = fx_in_softirq;
		else if (is(c, "cpu"))
			err = parse_arg(strsep(&line, " "), &c->cpu);
		else if (is(c, "repeat"))
			err = parse_arg(strsep(&line, " "), &c->repeat);
		else if (is(c, "step"))
			err = parse_arg(strsep(&line, " "), &c->step);
		else
			break;
	}
	for (n = 0; !err && line && n < MAX_ARGS; n++)
		err = parse_arg(strsep(&line, " "), &c->args[n]);
	return err ?: line || !c->name ? -EINVAL : 0;
}

static int run_line(struct file *file, char *line)
{
	struct command c = { .cpu = -1, .repeat = 1, .file = file };
	int err = parse(line, &c);

	if (err)
		return err;
	if (c.cpu < 0)
		return run(&c);
	if (c.cpu >= nr_cpu_ids || !cpu_online(c.cpu))
		return -ENODEV;
	return work_on_cpu(c.cpu, run, &c);
}

static ssize_t fx_proc_write(struct file *file, const char __user *from, size_t count, loff_t *pos)
{
	char *text = memdup_user_nul(from, count), *rest = text, *line;
	int err = 0;

	if (IS_ERR(text))
		return PTR_ERR(text);
	while (!err && (line = strsep(&rest, "\n")))
		if (*line)
			err = run_line(file, line);
	kfree(text);
	return err ? (ssize_t)err : (ssize_t)count;
}

static int fx_proc_show(struct seq_file *out, void *unused)
{
	const struct fx_object *object;

	for (object = fx_named; object->name; object++)
		seq_printf(out, "%s 0x%lx\n", object->name, (unsigned long)object->address);
	seq_printf(out, "percpu 0x%lx\n", (__force unsigned long)&fx_percpu);
	seq_printf(out, "inside %lu\n", fx_use_inside);
	seq_printf(out, "word_bits %d\n", BITS_PER_LONG);
	seq_printf(out, "cpus %u\n", num_online_cpus());
	seq_printf(out, "ticks %ld\n", atomic_long_read(&fx_ticks));
	seq_printf(out, "stuck_ms %u\n", fx_stuck_ms);
	return 0;
}

static int fx_proc_open(struct inode *inode, struct file *file)
{
	return single_open(file, fx_proc_show, NULL);
}

static const struct proc_ops fx_proc_ops = {
	.proc_open = fx_proc_open,
	.proc_read = seq_read,
	.proc_write = fx_proc_write,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};

static int __init fx_init(void)
{
	int err = fx_objects_init();

	if (err)
		return err;
	if (!proc_create("fx", 0600, NULL, &fx_proc_ops)) {
		fx_objects_exit();
		return -ENOMEM;
	}
	return 0;
}

static void __exit fx_exit(void)
{
	remove_proc_entry("fx", NULL);
	fx_wake_sleepers();
	fx_objects_exit();
}

module_init(fx_init);
module_exit(fx_exit);
MODULE_DESCRIPTION("Functions of known values, for the tests of probes");
MODULE_LICENSE("GPL");
