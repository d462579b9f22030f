// SPDX-License-Identifier: GPL-2.0
/* Plain functions to probe. Those that take a value return it. */
#include <linux/delay.h>
#include <linux/errno.h>
#include <linux/kprobes.h>
#include <linux/ktime.h>

#include "fx.h"

fx_target long fx_a(long value)
{
	fx_keep(value);
	return value;
}

fx_target long fx_b(long value)
{
	fx_keep(value);
	return value;
}

fx_target long fx_args(long a, long b, long c, long d, long e, long f, long g, long h)
{
	long sum = a + b + c + d + e + f + g + h;

	fx_keep(sum);
	return sum;
}

fx_target long fx_middle(long value)
{
	long result = fx_a(value);

	fx_keep(result);
	return result;
}

fx_target long fx_outer(long value)
{
	long result = fx_middle(value);

	fx_keep(result);
	return result;
}

/* Leaves by a jump, where the kernel's flags allow it. */
fx_target long fx_tail(long value)
{
	return fx_b(value + 1);
}

/* Runs depth + 1 times, and returns ten times its depth. */
fx_target long fx_recurse(long depth)
{
	long below = depth > 0 ? fx_recurse(depth - 1) : -10;

	fx_keep(below);
	return below + 10;
}

fx_target int fx_open(void)
{
	barrier();
	return -ENODEV;
}

fx_target unsigned int fx_open_unsigned(void)
{
	barrier();
	return -ENODEV;
}

fx_target s64 fx_wide(s64 value)
{
	barrier();
	return value;
}

fx_target void fx_text(const char *text, const char *other)
{
	fx_keep(text);
	fx_keep(other);
}

fx_target void fx_name(const char __user *uname)
{
	fx_keep(uname);
}

fx_target void fx_use(struct fx_item *item, int count)
{
	/* A place past the entry, with room for a jump, whose offset is known. */
	asm volatile("nop\n1: nop; nop; nop; nop; nop; nop\n"
		     ".pushsection .data\n"
		     ".balign 8\n"
		     ".globl fx_use_inside\n"
		     "fx_use_inside: .dc.a 1b - " __stringify(fx_use) "\n"
								      ".popsection"
		     :
		     : "r"(item), "r"(count)
		     : "memory");
}

fx_target void fx_fill(int *slot, int value)
{
	*slot = value;
}

fx_target void fx_objects(struct device *dev, struct file *file, struct dentry *dentry)
{
	fx_keep(dev);
	fx_keep(file);
	fx_keep(dentry);
}

fx_target void fx_cfg(struct fx_config *c)
{
	fx_keep(c);
}

/* By the clock, since udelay() is only as good as its calibration. */
fx_target long fx_spin(long microseconds)
{
	ktime_t end = ktime_add_us(ktime_get(), microseconds);

	while (ktime_before(ktime_get(), end))
		cpu_relax();
	return microseconds;
}

fx_target long fx_sleep(long milliseconds)
{
	/* Not by jiffies, which lag on a busy host and then make a sleep short. */
	usleep_range(milliseconds * USEC_PER_MSEC, (milliseconds + 1) * USEC_PER_MSEC);
	return milliseconds;
}

/* check is source + sequence, so that a torn record shows. */
fx_target void fx_tick(long source, long sequence, long check)
{
	fx_keep(source);
	fx_keep(sequence);
	fx_keep(check);
}

fx_target notrace long fx_untraced(long value)
{
	fx_keep(value);
	return value;
}

/* In a section of its own: on Thumb-2 the kernel also refuses the function that follows it. */
fx_target notrace __section(".text.forbidden") long fx_forbidden(long value)
{
	fx_keep(value);
	return value;
}
NOKPROBE_SYMBOL(fx_forbidden);

#ifdef CONFIG_X86_64
/* As a retpoline through r8 to r15 is called. It is only there to be refused. */
static __used noinline void fx_prefixed_call(void)
{
	asm volatile(".byte 0x2e\n\tcall fx_b" : ASM_CALL_CONSTRAINT : : "memory");
}
#endif
