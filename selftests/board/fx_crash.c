// SPDX-License-Identifier: GPL-2.0
/* Ends the kernel as it loads: with an oops, or with hang=1 by spinning for ever. */
#include <linux/module.h>

static bool hang;
module_param(hang, bool, 0400);
MODULE_PARM_DESC(hang, "Spin instead of faulting");

static int __init fx_crash_init(void)
{
	int *nowhere = NULL;

	preempt_disable();
	while (READ_ONCE(hang))
		cpu_relax();
	OPTIMIZER_HIDE_VAR(nowhere);
	WRITE_ONCE(*nowhere, 0);
	preempt_enable();
	return -EIO;
}

module_init(fx_crash_init);
MODULE_DESCRIPTION("A crash, for the tests of probes");
MODULE_LICENSE("GPL");
