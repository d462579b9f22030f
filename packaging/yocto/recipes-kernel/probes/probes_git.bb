# SPDX-License-Identifier: GPL-2.0
SUMMARY = "See the values at any line of a running kernel (module)"
require probes.inc

inherit module

EXTRA_OEMAKE += "-C ${STAGING_KERNEL_DIR} M=${S}"
MAKE_TARGETS = "modules"
RRECOMMENDS:${PN} += "probectl"
