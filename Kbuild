# SPDX-License-Identifier: GPL-2.0
probes-root := $(if $(wildcard $(src)/Kbuild),$(src),$(srctree)/$(src))
include $(probes-root)/kmod/compat/features.mk

obj-m := probes.o

probes-spec := bind bracket errno errors expr glob lex names note operand parse point print query \
	text tree type
probes-record := check line value
probes-hit := budget cpus hit memo memory quick ring run runaway stack table
probes-attach-y := attach
probes-attach-$(CONFIG_DYNAMIC_FTRACE) += ftrace
probes-attach-$(CONFIG_KPROBES) += kprobe padding
probes-attach-$(CONFIG_KRETPROBES) += kretprobe
probes-attach-$(CONFIG_UPROBES) += uprobe user-content user-hook
ifndef CONFIG_KRETPROBES
probes-attach-$(CONFIG_FPROBE) += fprobe
endif
probes-symbols := build-id kernel modules procfs sysfs
probes-trace := buffer labels log oops render snapshot
probes-compile := action code condition entry fetch operator program row type value
probes-probe := answer change define event follow glob helper link listing loss naming notifier \
	place directives refusals registry site steer user-file writer
probes-proc := control files lines records specs status tables
probes-board := bank boot label-notes last module-notes notes recorder region

ifdef CONFIG_UPROBES
probes-hit += user-call
probes-probe += user-site
endif
ifeq ($(CONFIG_THUMB2_KERNEL)$(CONFIG_KPROBES),yy)
probes-arch := step-handler
endif

probes-y := kmod/main.o $(probes-attach-y:%=kmod/attach/%.o) \
	$(foreach dir,spec record arch hit symbols trace compile probe proc board, \
		$(probes-$(dir):%=kmod/$(dir)/%.o))

ccflags-y += -fno-ident $(probes-features) -include $(probes-root)/kmod/compat/compat.h
# Only hits and the reading of records have to be fast. The rest is better small.
$(foreach dir,spec symbols compile probe proc board, \
	$(foreach file,$(probes-$(dir)),$(eval CFLAGS_kmod/$(dir)/$(file).o := -Os)))
$(foreach file,attach/attach attach/user-content attach/user-hook hit/budget hit/cpus record/check \
	trace/labels trace/log trace/oops,$(eval CFLAGS_kmod/$(file).o := -Os))
CFLAGS_kmod/spec/glob.o :=
CFLAGS_kmod/spec/text.o :=
# No array is on a hit's stack, and the checks would be a twentieth of its cost.
$(foreach file,hit/quick attach/kprobe attach/kretprobe attach/uprobe,$(eval CFLAGS_kmod/$(file).o := -fno-stack-protector))
# These fill their buffers before they use them, once for each field of each record.
$(foreach file,line value,$(eval CFLAGS_kmod/record/$(file).o := \
	$(if $(CONFIG_INIT_STACK_NONE),,$(call cc-option,-ftrivial-auto-var-init=uninitialized))))
# A probe must never fire inside this module.
ccflags-remove-y += $(CC_FLAGS_FTRACE)
