# SPDX-License-Identifier: GPL-2.0
SUMMARY = "The x86 instruction decoder that probectl links with"
LICENSE = "MIT"
LIC_FILES_CHKSUM = "file://LICENSE;md5=44d5e07414592795c80dcf2f1d9cedc9"
SRC_URI = "gitsm://github.com/zyantific/zydis.git;protocol=https;nobranch=1"
SRCREV = "1ba75aeefae37094c7be8eba07ff81d4fe0f1f20"
S = "${WORKDIR}/git"

inherit cmake

EXTRA_OECMAKE = "-DZYDIS_BUILD_SHARED_LIB=ON -DZYDIS_BUILD_DOXYGEN=OFF \
                 -DZYDIS_BUILD_EXAMPLES=OFF -DZYDIS_BUILD_TOOLS=OFF"

# Zydis's headers include those of its submodule.
do_install:append() {
    cp -r ${S}/dependencies/zycore/include/Zycore ${D}${includedir}/
}
