# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Shared by the tests of the ways to install.

TOP=$(realpath "$(dirname "$0")/../..")
. "$TOP/selftests/lib.sh"

VM=$TOP/selftests/vm
PATH=$PATH:/usr/sbin:/sbin
KERNEL=$("$VM/fetch" kernel x86_64-6.12) || bail_out "the kernel is fetched"
RELEASE=$(<"$KERNEL/release")

# run_main_job ROOT: boots a guest that has only busybox and what ROOT installed.
run_main_job() {
	mke2fs -q -t ext4 -O ^has_journal -d "$1" "$TMP/system.img" 2G &&
		"$VM/run" --bare --disk "system=$TMP/system.img" --file "$VM/demo" -c '
			mount --bind /opt/system/usr/sbin /usr/sbin &&
			mount --bind /opt/system/usr/lib /lib &&
			sh /demo'
}
