// SPDX-License-Identifier: GPL-2.0
/* Makes the Nth call of a kernel function return an error without running. */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/ptrace.h>

static char *function;
module_param(function, charp, 0);
static long error = -ENOMEM;
module_param(error, long, 0);
static int countdown;
module_param(countdown, int, 0600);
MODULE_PARM_DESC(countdown, "Which call fails; 0 once it has");

static notrace long refuse(void)
{
	return error;
}

static int divert(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (!countdown || --countdown)
		return 0;
	instruction_pointer_set(regs, (unsigned long)refuse & ~1UL);
	return 1;
}

/* With this it is not turned into a jump, which could not divert. */
static void after(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe kprobe = { .pre_handler = divert, .post_handler = after };

static int __init fx_refuse_init(void)
{
	kprobe.symbol_name = function;
	return register_kprobe(&kprobe);
}

static void __exit fx_refuse_exit(void)
{
	unregister_kprobe(&kprobe);
}

module_init(fx_refuse_init);
module_exit(fx_refuse_exit);
MODULE_DESCRIPTION("Fails a registration, for the tests");
MODULE_LICENSE("GPL");
