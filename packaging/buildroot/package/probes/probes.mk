# SPDX-License-Identifier: GPL-2.0

PROBES_SITE = $(BR2_EXTERNAL_PROBES_PATH)/../..
PROBES_SITE_METHOD = local
PROBES_OVERRIDE_SRCDIR_RSYNC_EXCLUSIONS = --exclude=/build --exclude=.build
PROBES_LICENSE = GPL-2.0
PROBES_LICENSE_FILES = LICENSE
PROBES_DEPENDENCIES = binutils elfutils xz zlib zstd zydis

define PROBES_LINUX_CONFIG_FIXUPS
	$(call KCONFIG_ENABLE_OPT,CONFIG_KPROBES)
	$(call KCONFIG_ENABLE_OPT,CONFIG_PROC_FS)
endef

define PROBES_BUILD_CMDS
	$(TARGET_MAKE_ENV) $(TARGET_CONFIGURE_OPTS) $(MAKE) -C $(@D) helper
endef

define PROBES_INSTALL_TARGET_CMDS
	$(INSTALL) -D -m 755 $(@D)/userspace/probectl $(TARGET_DIR)/usr/sbin/probectl
endef

$(eval $(kernel-module))
$(eval $(generic-package))
