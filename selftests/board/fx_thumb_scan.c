// SPDX-License-Identifier: GPL-2.0
/* Asks probes' scan for a misused r7 about emulators that keep their assembly in a helper. */
#include "arch/thumb.h"

extern const u16 calls_back[], calls_forward[], calls_sound[];

/* None of this runs. The gaps are too wide for a scan to cross, or for a BL's low half. */
asm(".pushsection .text\n"
    ".thumb_func\n"
    "earlier: blx r7\n"
    ".thumb_func\n"
    "sound: blx r8\n"
    ".space 0x1234\n"
    "calls_back: bl earlier\n"
    "blx r3\n"
    "calls_forward: bl later\n"
    "blx r3\n"
    "calls_sound: bl sound\n"
    "blx r3\n"
    ".space 0x2346\n"
    ".thumb_func\n"
    "later: ldm r7, {r0-r7}\n"
    ".popsection");

static int get_verdicts(char *to, const struct kernel_param *unused)
{
	return sprintf(to, "back=%d forward=%d sound=%d\n", thumb_misuses_r7(calls_back, true),
		       thumb_misuses_r7(calls_forward, true), thumb_misuses_r7(calls_sound, true));
}

static const struct kernel_param_ops verdicts_ops = { .get = get_verdicts };

module_param_cb(verdicts, &verdicts_ops, NULL, 0400);
MODULE_DESCRIPTION("Stand-ins for the kernel's Thumb emulators, for the tests of probes");
MODULE_LICENSE("GPL");
