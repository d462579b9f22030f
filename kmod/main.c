// SPDX-License-Identifier: GPL-2.0
/* Starts the parts, and stops them in reverse. */
#include <linux/module.h>

#include "board/board.h"
#include "compat/module.h"
#include "hit/budget.h"
#include "proc/proc.h"

static void free_traces(void)
{
	oops_dump_enable(false);
	log_exit();
	buffer_destroy(shared_buffer);
	labels_exit();
}

static int __init probes_init(void)
{
	int err = arch_check_cpu() ?: kernel_build_id_init() ?: procfs_mount();

	if (err)
		return err;
	budget_init();
	err = kernel_symbols_init();
	if (err)
		goto no_buffer;
	err = -ENOMEM;
	shared_buffer = buffer_create(BUFFER_USUAL_KB);
	if (!shared_buffer)
		goto no_buffer;
	err = registry_init();
	if (err)
		goto no_registry;
	err = recorder_init();
	if (err)
		goto no_recorder;
	err = proc_files_init();
	if (err)
		goto no_files;
	err = boot_init();
	if (!err)
		return 0;
	proc_files_exit();
no_files:
	registry_exit();
	recorder_exit();
	goto no_registry;
no_recorder:
	registry_exit();
no_registry:
	free_traces();
no_buffer:
	kernel_symbols_exit();
	procfs_unmount();
	return err;
}

static void __exit probes_exit(void)
{
	boot_exit();
	proc_files_exit();
	registry_exit();
	recorder_exit();
	free_traces();
	kernel_symbols_exit();
	procfs_unmount();
	budget_exit();
}

module_init(probes_init);
module_exit(probes_exit);

MODULE_DESCRIPTION("Live probes on source lines and variables, through /proc/probes");
MODULE_LICENSE("GPL");
/* Trees that derive from Android's export file I/O in one of these. Others ignore the imports. */
MODULE_IMPORT_NAMESPACE("VFS_internal_I_am_really_a_filesystem_and_am_NOT_a_driver");
MODULE_IMPORT_NAMESPACE("ANDROID_GKI_VFS_EXPORT_ONLY");
