#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The memory budget, in guests as small as a board.
# timeout: 900
. "$(dirname "$0")/../../lib.sh"

# check_guest KERNEL MEGABYTES: a guest's files take its RAM, so it gets only those that it needs.
check_guest() {
	rm -rf "$TMP/root"
	mkdir "$TMP/root"
	tar -c -C "$SELFTESTS/../build/$1/root" usr/sbin/probectl selftests/probes.ko selftests/lib.sh \
		selftests/run_kselftest.sh selftests/module selftests/target/fx.ko selftests/target/fxdo |
		tar -x -C "$TMP/root"
	check "$1 with $2 MB survives" "$SELFTESTS/vm/run" -k "$1" --memory "$2" --bare --no-debuginfo \
		-f "$TMP/root/selftests:/selftests" -f "$TMP/root/usr/sbin/probectl:/usr/sbin/probectl" \
		-c 'sh /selftests/module/memory_pressure.sh'
}

check_guest "${KERNELS%% *}" 256
for kernel in $KERNELS; do
	case $kernel in
	arm64-5.10) check_guest "$kernel" 128 ;;
	arm64-5.10-vendor | arm-7.3-tiny) check_guest "$kernel" 64 ;;
	esac
done
finish
