// SPDX-License-Identifier: GPL-2.0
/* Runs the subject at each write to /sys/module/subject/parameters/run. */
#include <linux/jump_label.h>
#include <linux/module.h>
#include <linux/percpu.h>

#include "subject.h"

static DEFINE_PER_CPU(int, ticket);
static DEFINE_STATIC_KEY_FALSE(chatty);

static noinline void in_kernel(int __percpu *slot, int n)
{
	if (static_branch_unlikely(&chatty)) /* @jump_label */
		put(get(n));
	else
		put_address((void *)(__force unsigned long)slot);
	put(n);
}

static int run(const char *text, const struct kernel_param *parameter)
{
	if (*text == '1')
		static_branch_enable(&chatty);
	else
		static_branch_disable(&chatty);
	run_places();
	run_values();
	preempt_disable();
	this_cpu_write(ticket, 61);
	in_kernel(&ticket + get(0), get(4));
	this_cpu_write(ticket, 0);
	preempt_enable();
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = run };
module_param_cb(run, &run_ops, NULL, 0200);

MODULE_DESCRIPTION("Optimized code with known values, for the resolver's tests");
MODULE_LICENSE("GPL");
