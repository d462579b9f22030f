# SPDX-License-Identifier: GPL-2.0
# Stable and vendor trees backport interfaces, so ask the headers, not the version.
# $(call probes-has,FEATURE,header,pattern)
probes-has = $(shell grep -qsE '$(3)' $(srctree)/include/linux/$(2) && echo -DHAVE_$(1))

probes-features := \
	$(call probes-has,FTRACE_REGS,ftrace.h,struct ftrace_regs) \
	$(call probes-has,FTRACE_FILTER_IPS,ftrace.h,ftrace_set_filter_ips) \
	$(call probes-has,FTRACE_RECURSION_SAFE,ftrace.h,FTRACE_OPS_FL_RECURSION_SAFE) \
	$(call probes-has,GET_KRETPROBE,kprobes.h,get_kretprobe\b) \
	$(call probes-has,KRETPROBE_RETADDR,kprobes.h,get_kretprobe_retaddr) \
	$(call probes-has,KRETPROBE_UNWIND,kprobes.h,kretprobe_find_ret_addr) \
	$(call probes-has,ARM_WALK_BY_ADDRESS,../../arch/arm/include/asm/stacktrace.h,bool ..fn.) \
	$(call probes-has,FPROBE_DATA,fprobe.h,entry_data_size) \
	$(call probes-has,FPROBE_RET_IP,fprobe.h,ret_ip) \
	$(call probes-has,FPROBE_FTRACE_REGS,fprobe.h,struct ftrace_regs) \
	$(call probes-has,UPROBE_HANDLE,uprobes.h,uprobe_unregister_nosync) \
	$(call probes-has,UPROBE_DATA,uprobes.h,__u64 .data) \
	$(call probes-has,MODULE_MEMORY,module.h,struct module_memory) \
	$(call probes-has,OPEN_ROOT_PATH,fs.h,file_open_root_mnt) \
	$(call probes-has,HEX_HEADER,hex.h,hex2bin) \
	$(call probes-has,PANIC_HEADER,panic_notifier.h,panic_notifier_list) \
	$(call probes-has,PDE_DATA,proc_fs.h,pde_data) \
	$(call probes-has,INODE_CTIME,fs.h,inode_get_ctime) \
	$(call probes-has,INODE_MTIME,fs.h,inode_get_mtime) \
	$(call probes-has,INIT_FS_SCOPE,fs_struct.h,scoped_with_init_fs)
