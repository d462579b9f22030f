# SPDX-License-Identifier: GPL-2.0
SUMMARY = "See the values at any line of a running kernel (helper)"
require probes.inc

DEPENDS = "binutils elfutils xz zlib zstd zydis"

do_compile() {
    oe_runmake helper
}

do_install() {
    install -D -m 755 userspace/probectl ${D}${sbindir}/probectl
}
