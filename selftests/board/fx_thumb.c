// SPDX-License-Identifier: GPL-2.0
/* A function of 16-bit Thumb instructions, whose result depends on each, and on the flags. */
#include <linux/kprobes.h>
#include <linux/module.h>

u32 thumb_mix(u32 seed, u32 *scratch);

asm(".pushsection .text\n"
    ".thumb_func\n"
    "thumb_mix:\n"
    "push {r4-r7, lr}\n"
    "movs r7, #200\n"
    "lsls r2, r0, #3\n"
    "adds r3, r2, r7\n"
    "muls r7, r3\n"
    "str r7, [r1]\n"
    "strh r3, [r1, #4]\n"
    "ldrb r4, [r1, #1]\n"
    "sxtb r5, r3\n"
    "rev r6, r7\n"
    "ldm r1!, {r2, r3}\n"
    "stm r1!, {r4, r5}\n"
    "subs r1, #8\n"
    "ldr r4, [r1]\n"
    /* The carry passes over an instruction that leaves it alone. */
    "cmp r7, r4\n"
    "uxth r5, r5\n"
    "adcs r6, r5\n"
    /* Inside a block, the subtraction must not set the flags, and the comparison must. */
    "cmp r0, #0\n"
    "itt ne\n"
    "subne r5, r2, r2\n"
    "cmpne r3, r3\n"
    "ite ne\n"
    "mvnne r6, r6\n"
    "addeq r6, r6, r3\n"
    "tst r7, r7\n"
    "sbcs r6, r4\n"
    "eors r6, r7\n"
    "rors r6, r3\n"
    "adds r0, r6, r2\n"
    "eors r0, r3\n"
    "pop {r4-r7, pc}\n"
    ".size thumb_mix, . - thumb_mix\n"
    ".popsection");

static int get_mixed(char *to, const struct kernel_param *unused)
{
	u32 scratch[4] = {};

	return sprintf(to, "%x\n", thumb_mix(0x1234567, scratch));
}

static const struct kernel_param_ops mixed_ops = { .get = get_mixed };

module_param_cb(mixed, &mixed_ops, NULL, 0400);

static struct kprobe other_tracer = { .symbol_name = "thumb_mix", .offset = 4 };
static bool is_sharing;

static int set_sharing(const char *text, const struct kernel_param *unused)
{
	int err = is_sharing ? -EBUSY : register_kprobe(&other_tracer);

	is_sharing |= !err;
	return err;
}

/* Prints the name of the function that steps over the shared instruction. */
static int get_step_handler(char *to, const struct kernel_param *unused)
{
	return sprintf(to, "%ps\n", other_tracer.ainsn.insn_handler);
}

static const struct kernel_param_ops sharing_ops = { .set = set_sharing, .get = get_step_handler };

module_param_cb(share, &sharing_ops, NULL, 0600);

static void __exit fx_thumb_exit(void)
{
	if (is_sharing)
		unregister_kprobe(&other_tracer);
}

module_exit(fx_thumb_exit);
MODULE_DESCRIPTION("16-bit Thumb instructions, for the tests of probes");
MODULE_LICENSE("GPL");
