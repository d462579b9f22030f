/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROBES_ARCH_X86_64_H
#define PROBES_ARCH_X86_64_H

#include <asm/e820/api.h>
#include <asm/tsc.h>
#include <asm/unwind.h>

/* clang-format off */
#define NAMED(member) { #member, REGISTER(member) }
#define ARCH_REGISTERS \
	NAMED(ax), NAMED(bx), NAMED(cx), NAMED(dx), NAMED(si), NAMED(di), NAMED(bp), NAMED(sp), \
	NAMED(r8), NAMED(r9), NAMED(r10), NAMED(r11), NAMED(r12), NAMED(r13), NAMED(r14), \
	NAMED(r15), NAMED(ip), NAMED(flags), NAMED(cs), NAMED(ss), NAMED(orig_ax)
/* clang-format on */

#define ARCH_ARGUMENTS \
	REGISTER(di), REGISTER(si), REGISTER(dx), REGISTER(cx), REGISTER(r8), REGISTER(r9)
#define ARCH_STACK_ARGUMENTS 8
#define ARCH_RETURN_VALUE REGISTER(ax)
#define ARCH_STACK_POINTER REGISTER(sp)
#define ARCH_FRAME_POINTER REGISTER(bp)
#define ARCH_PROGRAM_COUNTER REGISTER(ip)
#define ARCH_RETURN_REGISTERS ALL_REGISTERS
#define ARCH_USER_FRAMES true
#define ARCH_USER_END TASK_SIZE_MAX

#ifdef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
#define ARCH_FTRACE_FLAGS 0
#define ARCH_FTRACE_REGISTERS                                                                   \
	(REGISTER_BIT(REGISTER(di)) | REGISTER_BIT(REGISTER(si)) | REGISTER_BIT(REGISTER(dx)) | \
	 REGISTER_BIT(REGISTER(cx)) | REGISTER_BIT(REGISTER(r8)) | REGISTER_BIT(REGISTER(r9)) | \
	 REGISTER_BIT(REGISTER(ax)) | REGISTER_BIT(REGISTER(bp)) | REGISTER_BIT(REGISTER(sp)))
#else
#define ARCH_FTRACE_FLAGS FTRACE_OPS_FL_SAVE_REGS
#define ARCH_FTRACE_REGISTERS ALL_REGISTERS
#endif

/* The ftrace site is first, or after an ENDBR. */
#define ARCH_FTRACE_STEP 4
#define ARCH_FTRACE_REACH 4
#define ARCH_CHECKS_BOUNDARIES true
#define ARCH_DECODES_WHOLE_SYMBOL IS_ENABLED(CONFIG_OPTPROBES)
#define ARCH_KERNEL_FAULTS_NEVER_SLEEP true
#define ARCH_INSTRUCTION_ALIGN 1
#define ARCH_USER_INSTRUCTION_ALIGN 1
#define ARCH_UNSAFE_FUNCTIONS
#ifdef CONFIG_PREFIX_SYMBOLS
#define ARCH_FUNCTION_PREFIX CONFIG_FUNCTION_PADDING_BYTES
#else
#define ARCH_FUNCTION_PREFIX 0
#endif
#define ARCH_UNWINDS_EXACTLY IS_ENABLED(CONFIG_UNWINDER_ORC)

/* The linear map starts with the ISA hole, which holds devices. */
#define ARCH_LINEAR_START (PAGE_OFFSET + SZ_1M)

/* An int3, the jump of an optimized kprobe, or the call to ftrace. */
#define arch_may_be_probe(code) ((u8)(code) == 0xcc || (u8)(code) == 0xe9 || (u8)(code) == 0xe8)
/* Kernels emulate a call with a CS prefix as if it had none, and it returns one byte short. */
#define arch_kprobe_breaks(code) ((code) == 0xe82e)
#define arch_cpu_write(variable, member, value) raw_cpu_write((variable).member, value)
#define arch_code_address(address) (address)
#define arch_user_code_address(address) (address)
#define arch_emulates(code) false
#define arch_emulate(code, regs) ((void)0)
#define arch_untagged(address) (address)
#define arch_suspend_tag_checks() 0UL
#define arch_restore_tag_checks(state) ((void)(state))
#define arch_check_cpu() 0

#define X86_CALL_SIZE 5

/* Whether the bytes at code would be a direct jump to target, if an instruction starts there. */
static inline bool x86_may_jump_to(const u8 *code, const u8 *target)
{
	s32 displacement;

	if (code[0] == 0xeb || (code[0] & 0xf0) == 0x70)
		return code + 2 + (s8)code[1] == target;
	if (code[0] != 0xe9 && (code[-1] != 0x0f || (code[0] & 0xf0) != 0x80))
		return false;
	return !copy_from_kernel_nofault(&displacement, code + 1, sizeof(displacement)) &&
	       code + 5 + displacement == target;
}

/*
 * The kernel places a kprobe on the ftrace call through ftrace. The next instruction sees the same
 * registers and stack, and runs once for each call unless a loop starts there.
 */
static inline unsigned long arch_skip_ftrace_call(unsigned long function, unsigned long site,
						  unsigned long end)
{
	const u8 *next = (const u8 *)site + X86_CALL_SIZE, *code;

	for (code = next; code + 1 < (const u8 *)end; code++)
		if (x86_may_jump_to(code, next))
			return 0;
	return (unsigned long)next;
}

static __always_inline unsigned long arch_entry_frame(const void *regs)
{
	return register_at(regs, ARCH_STACK_POINTER) + sizeof(long);
}

/* At a function's entry: where its return address is kept. */
static __always_inline bool arch_caller_is_on_stack(const struct pt_regs *regs,
						    unsigned long *where)
{
	*where = regs->sp;
	return true;
}

static __always_inline unsigned long arch_load_word(unsigned long address, int *faulted)
{
	unsigned long word = address;

#ifdef _ASM_EXTABLE_TYPE_REG
	/* clang-format off */
	asm volatile("1:	movq (%0), %0\n"
		     "2:\n" _ASM_EXTABLE_TYPE_REG(1b, 2b, EX_TYPE_EFAULT_REG,
					   %1)
		     : "+r"(word), "+r"(*faulted));
	/* clang-format on */
	return word;
#else
	__get_kernel_nofault(&word, address, unsigned long, fault);
	return word;
fault:
	*faulted = 1;
	return 0;
#endif
}

/* Only a Xen PV guest's entries need translating. */
static __always_inline unsigned long x86_entry(const pte_t *table, unsigned long address,
					       unsigned int shift, bool native)
{
	pte_t entry = READ_ONCE(table[(address >> shift) % PTRS_PER_PTE]);

	return native ? native_pte_val(entry) : pte_val(entry);
}

/* Gives the leaf, or what stands in its place, with its present bit flipped: one test tells both. */
static __always_inline unsigned long x86_walk(const pte_t *table, unsigned long address,
					      bool native)
{
	const unsigned long stop = _PAGE_PRESENT | _PAGE_PSE, mask = PTE_PFN_MASK;
	unsigned long entry;

#define DESCEND(shift)                                                     \
	(entry = x86_entry(table, address, shift, native) ^ _PAGE_PRESENT, \
	 table = __va(entry & mask), !(entry & stop))
	if ((!pgtable_l5_enabled() || DESCEND(PGDIR_SHIFT)) && DESCEND(P4D_SHIFT) &&
	    DESCEND(PUD_SHIFT) && DESCEND(PMD_SHIFT))
		entry = x86_entry(table, address, PAGE_SHIFT, native) ^ _PAGE_PRESENT;
#undef DESCEND
	return entry;
}

/* Interrupts are off, which keeps the page tables from being freed. */
static __always_inline bool x86_maps_ram(unsigned long address, bool user, bool native)
{
	const pte_t *top = __va((native ? __native_read_cr3() : __read_cr3()) & PTE_PFN_MASK);

	/* The middle of a switch to another address space; not canonical; the ISA hole's devices. */
	if (user ? top != (void *)current->mm->pgd :
		   (long)address >> (PGDIR_SHIFT + 8) != -1 ||
			    address - PAGE_OFFSET - ISA_START_ADDRESS < SZ_1M - ISA_START_ADDRESS)
		return false;
	/* No other device is mapped write-back. */
	return !(x86_walk(top, address, native) & (_PAGE_PRESENT | _PAGE_PCD | _PAGE_PWT));
}

#define arch_maps_ram(address, user) x86_maps_ram(address, user, false)
#define arch_surely_maps_user_ram(address) \
	(!cpu_feature_enabled(X86_FEATURE_XENPV) && x86_maps_ram(address, true, true))
/* Between user_access_begin() and its end. */
#define arch_load_user_word(address, faulted) arch_load_word(address, faulted)

/*
 * Reading the kernel's clock costs a third of a hit. So hits that follow one
 * closely count cycles from it, a little slow so that time never steps back.
 */
#define CLOCK_WINDOW_US 250
#define ARCH_CLOCK_IS_IN_LINE true

struct arch_clock {
	u64 cycles, window, scale, ns;
};

static inline u64 arch_clock_anchor(struct arch_clock *clock)
{
	clock->ns = ktime_get_mono_fast_ns();
	clock->cycles = rdtsc_ordered();
	if (!tsc_khz || check_tsc_unstable()) {
		clock->window = 0;
	} else if (!clock->window) {
		clock->window = (u64)tsc_khz * CLOCK_WINDOW_US / 1000;
		clock->scale = ((u64)(NSEC_PER_MSEC - NSEC_PER_MSEC / 1000) << 32) / tsc_khz;
	}
	return clock->ns;
}

/* With rdtsc(), gcc joins the halves in %rdx and then spends an instruction on moving them. */
static __always_inline u64 read_cycle_counter(void)
{
	u64 cycles;

	asm volatile("rdtsc; shl $32, %%rdx; or %%rdx, %%rax" : "=a"(cycles) : : "rdx", "cc");
	return cycles;
}

static __always_inline bool arch_clock_quick(struct arch_clock __percpu *clock, u64 *ns)
{
	u64 cycles = read_cycle_counter() - raw_cpu_read(clock->cycles);

	if (unlikely(cycles >= raw_cpu_read(clock->window)))
		return false;
	*ns = raw_cpu_read(clock->ns) + (cycles * raw_cpu_read(clock->scale) >> 32);
	return true;
}

static __always_inline bool arch_irqs_were_off(const struct pt_regs *regs)
{
	return !(regs->flags & X86_EFLAGS_IF);
}

/* An int3 enters as an NMI, and leaves a gap under the probed stack; a jump does neither. */
static __always_inline u32 arch_kprobe_context(const struct pt_regs *regs)
{
	u32 count = preempt_count();

	if (in_nmi() && regs->sp - (unsigned long)(regs + 1) >= 6 * sizeof(long))
		return count - NMI_OFFSET - HARDIRQ_OFFSET;
	return count & PREEMPT_MASK ? count - PREEMPT_DISABLE_OFFSET : count;
}

/* stack_trace_save() cannot unwind through an optimized kprobe's detour. */
static inline bool arch_unwind(struct unwinding *u)
{
	struct pt_regs from = { .ip = u->ip, .cs = __KERNEL_CS };
	struct unwind_state state;

	from.sp = register_at(u->regs, ARCH_STACK_POINTER);
	from.bp = register_at(u->regs, ARCH_FRAME_POINTER);
	for (unwind_start(&state, current, &from, NULL); !unwind_done(&state) && u->count < u->most;
	     unwind_next_frame(&state)) {
		u->frames[u->count] = unwind_get_return_address(&state);
		if (!u->frames[u->count])
			break;
		u->count++;
	}
	return true;
}

#endif
