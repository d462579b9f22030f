# SPDX-License-Identifier: GPL-2.0
# Builds probes.ko and the tests for one kernel, out of tree, and installs them
# in a folder that runs on a board with only busybox:
#
#	make -C selftests install KDIR=... INSTALL_PATH=... [ARCH=... CROSS_COMPILE=...]
#
# An area is a folder here. Its Kbuild, if any, makes modules, and its Makefile,
# if any, makes programs and other fixtures in $(O).

TOP := $(abspath ..)
KDIR ?= /lib/modules/$(shell uname -r)/build
O ?= $(TOP)/build/selftests
INSTALL_PATH ?= $(O)/kselftest_install
override INSTALL_PATH := $(abspath $(INSTALL_PATH))
AREAS ?= $(filter-out vm bench,$(patsubst %/,%,$(wildcard */)))

OUT := $(abspath $(O))
MODULE_AREAS := $(patsubst %/Kbuild,%,$(wildcard $(AREAS:%=%/Kbuild)))
PROGRAM_AREAS := $(patsubst %/Makefile,%,$(wildcard $(AREAS:%=%/Makefile)))

# Kbuild gives O a meaning of its own.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
unexport O

# Before 6.13 Kbuild writes beside a module's sources, so it is given links to them.
define build_modules
	@mkdir -p $(1) && cp -rsf $(2) $(1) && find $(1) -xtype l -delete
	+$(MAKE) -C $(KDIR) M=$(1) modules
endef

all: probes.ko $(MODULE_AREAS:%=modules-%) $(PROGRAM_AREAS:%=programs-%)

probes.ko: export GCOV_PROFILE = $(COUNT_LINES)
probes.ko:
ifneq ($(wildcard $(TOP)/Kbuild),)
	$(call build_modules,$(OUT)/probes,$(TOP)/Kbuild $(TOP)/kmod)
endif

modules-%:
	$(call build_modules,$(OUT)/modules/$*,$(CURDIR)/$*/*)

programs-%:
	@mkdir -p $(OUT)/programs/$*
	$(MAKE) -C $* O=$(OUT)/programs/$* KDIR=$(KDIR) CC=$(CROSS_COMPILE)gcc

copy = tar -c $(1) | tar -x -C $(INSTALL_PATH)

install: all
	mkdir -p $(INSTALL_PATH)
	$(call copy,--exclude=host --exclude='*.[ch]' lib.sh run_kselftest.sh $(AREAS))
	$(if $(PROGRAM_AREAS),$(call copy,-C $(OUT)/programs --exclude='*.[od]' $(PROGRAM_AREAS)))
	$(foreach area,$(MODULE_AREAS),cd $(OUT)/modules && \
		find $(area) -name '*.ko' | $(call copy,-T -) &&) true
	$(if $(wildcard $(TOP)/Kbuild),$(CROSS_COMPILE)strip -g -o $(INSTALL_PATH)/probes.ko $(OUT)/probes/probes.ko)
	$(INSTALL_PATH)/run_kselftest.sh -l | sed -n 's|/|:|p' >$(INSTALL_PATH)/kselftest-list.txt

run_tests: install
	$(INSTALL_PATH)/run_kselftest.sh

clean:
	rm -rf $(OUT)

.PHONY: all probes.ko install run_tests clean
