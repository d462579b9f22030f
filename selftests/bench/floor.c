// SPDX-License-Identifier: GPL-2.0
/*
 * An empty handler on each of the kernel's mechanisms: what no tracer that uses
 * the mechanism can get under. It counts hits, which is one or two instructions.
 */
#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/namei.h>
#include <linux/uprobes.h>
#ifdef CONFIG_FPROBE
#include <linux/fprobe.h>
#endif

#define TARGET "vfs_write"

static char *mechanism = "none";
module_param(mechanism, charp, 0);
static char *program;
module_param(program, charp, 0);
static unsigned int offset;
module_param(offset, uint, 0);
static unsigned long hits;
module_param(hits, ulong, 0444);

/* For the tracers that know no types. */
static int f_flags = offsetof(struct file, f_flags);
module_param(f_flags, int, 0444);
static int f_mode = offsetof(struct file, f_mode);
module_param(f_mode, int, 0444);
static int f_inode = offsetof(struct file, f_inode);
module_param(f_inode, int, 0444);
static int i_ino = offsetof(struct inode, i_ino);
module_param(i_ino, int, 0444);
static int i_mode = offsetof(struct inode, i_mode);
module_param(i_mode, int, 0444);
static int i_sb = offsetof(struct inode, i_sb);
module_param(i_sb, int, 0444);
static int s_id = offsetof(struct super_block, s_id);
module_param(s_id, int, 0444);

/* Each mechanism, in each kernel, passes its own arguments; none is read. */
static notrace int count_hit(void)
{
	hits++;
	return 0;
}

static struct kprobe kprobe = { .symbol_name = TARGET, .pre_handler = (void *)count_hit };
static struct kretprobe kretprobe = { .kp.symbol_name = TARGET, .handler = (void *)count_hit };
static struct ftrace_ops ops = { .func = (void *)count_hit };

static int attach_kprobe(void)
{
	kprobe.offset = offset;
	return register_kprobe(&kprobe);
}

static void detach_kprobe(void)
{
	unregister_kprobe(&kprobe);
}

static int attach_kretprobe(void)
{
	return register_kretprobe(&kretprobe);
}

static void detach_kretprobe(void)
{
	unregister_kretprobe(&kretprobe);
}

static int attach_ftrace(void)
{
	return ftrace_set_filter(&ops, TARGET, strlen(TARGET), 1) ?: register_ftrace_function(&ops);
}

static void detach_ftrace(void)
{
	unregister_ftrace_function(&ops);
	ftrace_set_filter(&ops, NULL, 0, 1);
}

/* Only the newer of the benchmark's two kernels has fprobe, direct calls and this uprobe interface. */
#ifdef CONFIG_FPROBE
static struct fprobe fprobe = { .exit_handler = (void *)count_hit };
static struct uprobe_consumer consumer = { .handler = (void *)count_hit };
static struct uprobe *uprobe;
static struct path path;

/*
 * ftrace's site calls this in place of a trampoline. It calls the rest of the function
 * itself, as BPF's fexit does, which is right only if no argument is on the stack.
 */
/* clang-format off */
asm(".pushsection .text, \"ax\"\n"
    ".type floor_wrapper, @function\n"
    "floor_wrapper:\n"
    ASM_ENDBR
    ANNOTATE_RETPOLINE_SAFE
    "call *(%rsp)\n"
    "incq hits(%rip)\n"
    UNWIND_HINT_SAVE
    "lea 8(%rsp), %rsp\n"
    UNWIND_HINT_RESTORE
    ASM_RET
    ".size floor_wrapper, . - floor_wrapper\n"
    ".popsection\n");
/* clang-format on */

static struct ftrace_ops direct_ops;

static unsigned long wrapper(void)
{
	unsigned long address;

	asm("lea floor_wrapper(%%rip), %0" : "=r"(address));
	return address;
}

static int attach_direct(void)
{
	return ftrace_set_filter(&direct_ops, TARGET, strlen(TARGET), 1) ?:
		       register_ftrace_direct(&direct_ops, wrapper());
}

static void detach_direct(void)
{
	unregister_ftrace_direct(&direct_ops, wrapper(), true);
}

static int attach_fprobe(void)
{
	return register_fprobe(&fprobe, TARGET, NULL);
}

static void detach_fprobe(void)
{
	unregister_fprobe(&fprobe);
}

static int attach_uprobe(void)
{
	int err = kern_path(program, LOOKUP_FOLLOW, &path);

	if (err)
		return err;
	uprobe = uprobe_register(d_real_inode(path.dentry), offset, 0, &consumer);
	if (IS_ERR(uprobe))
		path_put(&path);
	return PTR_ERR_OR_ZERO(uprobe);
}

static void detach_uprobe(void)
{
	uprobe_unregister_nosync(uprobe, &consumer);
	uprobe_unregister_sync();
	path_put(&path);
}
#endif

static const struct floor {
	const char *name;
	int (*attach)(void);
	void (*detach)(void);
} floors[] = {
	{ "kprobe", attach_kprobe, detach_kprobe },
	{ "kretprobe", attach_kretprobe, detach_kretprobe },
	{ "ftrace", attach_ftrace, detach_ftrace },
#ifdef CONFIG_FPROBE
	{ "direct", attach_direct, detach_direct },
	{ "fprobe", attach_fprobe, detach_fprobe },
	{ "uprobe", attach_uprobe, detach_uprobe },
#endif
};

static const struct floor *attached;

static int __init floor_init(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(floors); i++) {
		if (!strcmp(mechanism, floors[i].name)) {
			attached = &floors[i];
			return attached->attach();
		}
	}
	return strcmp(mechanism, "none") ? -EINVAL : 0;
}

static void __exit floor_exit(void)
{
	if (attached)
		attached->detach();
}

module_init(floor_init);
module_exit(floor_exit);
MODULE_DESCRIPTION("Empty probe handlers, for the benchmark");
MODULE_LICENSE("GPL");
