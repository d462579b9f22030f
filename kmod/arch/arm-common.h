/* SPDX-License-Identifier: GPL-2.0 */
/* What arm64 and arm have in common. */
#ifndef PROBES_ARCH_ARM_COMMON_H
#define PROBES_ARCH_ARM_COMMON_H

#define ARCH_STACK_ARGUMENTS 0
#define ARCH_FUNCTION_PREFIX 0
#define ARCH_USER_INSTRUCTION_ALIGN 4
#define ARCH_CHECKS_BOUNDARIES false
#define ARCH_DECODES_WHOLE_SYMBOL false
#define ARCH_KERNEL_FAULTS_NEVER_SLEEP IS_ENABLED(CONFIG_ARM64)
#define ARCH_UNWINDS_EXACTLY false
#define ARCH_LINEAR_START PAGE_OFFSET
/* Through the whole variable, whose address several writes can share. */
#define arch_cpu_write(variable, member, value) (raw_cpu_ptr(&(variable))->member = (value))
#define arch_kprobe_breaks(code) false
/* A kprobe on the first instruction does not depend on ftrace. */
#define arch_skip_ftrace_call(function, site, end) (function)

#define arch_surely_maps_user_ram(address) arch_maps_ram(address, true)

static __always_inline unsigned long arch_load_user_word(unsigned long address, int *faulted)
{
	unsigned long word;

	unsafe_get_user(word, (unsigned long __user *)address, fault);
	return word;
fault:
	*faulted = 1;
	return 0;
}

static __always_inline unsigned long arch_entry_frame(const void *regs)
{
	return register_at(regs, ARCH_STACK_POINTER);
}

/* At a function's entry: false, and the return address itself. */
static __always_inline bool arch_caller_is_on_stack(const struct pt_regs *regs,
						    unsigned long *where)
{
	*where = register_at(regs, ARCH_LINK_REGISTER);
	return false;
}

#define ARCH_CLOCK_IS_IN_LINE false

struct arch_clock {
};

static inline u64 arch_clock_anchor(struct arch_clock *clock)
{
	return ktime_get_mono_fast_ns();
}

static __always_inline bool arch_clock_quick(struct arch_clock __percpu *clock, u64 *ns)
{
	*ns = ktime_get_mono_fast_ns();
	return true;
}

static __always_inline bool arch_irqs_were_off(const struct pt_regs *regs)
{
	return register_at(regs, ARCH_STATUS_REGISTER) & PSR_I_BIT;
}

static __always_inline u32 arch_kprobe_context(const struct pt_regs *regs)
{
	u32 count = preempt_count();

	return count & PREEMPT_MASK ? count - PREEMPT_DISABLE_OFFSET : count;
}

#endif
