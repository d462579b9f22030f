#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Debian packages install on a new Debian system, where DKMS builds the
# module, and that system runs the main job.
# timeout: 1200

# shellcheck source=packaging/tests/common.sh
. "$(dirname "$0")/common.sh"

# apt reads the packages as a user of its own.
chmod 755 "$TMP"
check "the packages build" "$TOP/packaging/build-deb" "$TMP/deb" || finish
check_eq "DKMS and Debian agree on the version" \
	"$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/packaging/dkms.conf")" \
	"$(dpkg-deb --field "$TMP"/deb/probes-dkms_*.deb Version)"

# The headers depend on the kernel's package, which needs no initramfs here. The archive is a file:
# tar stops reading at the end marker, and mmdebstrap fails if it then writes padding to a pipe.
install_system() {
	"$VM/fetch" sources bookworm |
		mmdebstrap --variant=apt --format=tar --hook-dir=/usr/share/mmdebstrap/hooks/merged-usr \
			--hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount \
			--include="tiny-initramfs,linux-headers-$RELEASE" \
			--include="$(echo "$TMP"/deb/probes-dkms_*.deb)" \
			--include="$(echo "$TMP"/deb/probectl_*.deb)" bookworm "$TMP/system.tar" - &&
		tar -x -f "$TMP/system.tar" -C "$TMP/root" ./usr/sbin ./usr/lib/modules ./usr/lib/x86_64-linux-gnu
}

mkdir "$TMP/root"
set -o pipefail
check "they install" install_system || finish
check "DKMS built the module" ls "$TMP/root/usr/lib/modules/$RELEASE"/updates/dkms/probes.ko*
check "the main job runs in a clean guest" run_main_job "$TMP/root"
finish
