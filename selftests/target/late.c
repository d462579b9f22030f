// SPDX-License-Identifier: GPL-2.0
/* A module to load after its probes. */
#include <linux/delay.h>
#include <linux/module.h>

#include "fx.h"

struct fx_packet {
#ifdef FX_STALE
	int flags;
#endif
	int len;
	int port;
};

static int fx_late_value = 77;
module_param_named(value, fx_late_value, int, 0400);
MODULE_PARM_DESC(value, "What the init function passes on");

static bool fail;
module_param(fail, bool, 0400);
MODULE_PARM_DESC(fail, "Make the init function fail");

static bool wait_in_init;
module_param(wait_in_init, bool, 0600);
MODULE_PARM_DESC(wait_in_init, "Stay in the init function until this is cleared");

static fx_target int fx_setup(int value)
{
	fx_keep(value);
	return fail ? -ENODEV : 0;
}

static fx_target void fx_teardown(int value)
{
	fx_keep(value);
}

static fx_target void fx_send(struct fx_packet *d)
{
	fx_keep(d);
}

static int set_send(const char *text, const struct kernel_param *param)
{
	struct fx_packet packet = { .port = 9 };
	int err = kstrtoint(text, 0, &packet.len);

	if (!err)
		fx_send(&packet);
	return err;
}

static const struct kernel_param_ops send_ops = { .set = set_send };
module_param_cb(send, &send_ops, NULL, 0200);
MODULE_PARM_DESC(send, "Call fx_send() with a packet of this length");

static fx_target int __init fx_late_init(void)
{
	int err = fx_setup(fx_late_value);

	while (READ_ONCE(wait_in_init))
		msleep(20);
	fx_keep(err);
	return err;
}

static void __exit fx_late_exit(void)
{
	fx_teardown(fx_late_value);
}

module_init(fx_late_init);
module_exit(fx_late_exit);
MODULE_DESCRIPTION("A module that the tests of probes load late");
MODULE_VERSION("1.0");
MODULE_LICENSE("GPL");
