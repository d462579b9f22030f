#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What an arm64 board may have and the usual guest lacks: memory tags, and a 32-bit userland.
# shellcheck disable=SC2016
# timeout: 600
. "$(dirname "$0")/../../lib.sh"

case " $KERNELS " in
*' arm64-5.10 '*) ;;
*) skip_all "needs arm64-5.10" ;;
esac
"$SELFTESTS/vm/build" helper arm || bail_out "the arm helper builds"

cat >"$TMP/guest" <<'END'
insmod /probes.ko
insmod /selftests/target/fx.ko
echo 'p:name fx_name s=+0($arg1):ustring c=+u1($arg1):char' >/proc/probes
/selftests/target/fxdo tagged tagged
echo /probectl-arm >/sys/module/probes/parameters/helper
echo 'read=vfs_read count if count == 4321' >/proc/probes
dd if=/dev/zero of=/dev/null bs=4321 count=1
echo 'vfs_read count' | /probectl-arm --answer
cat /proc/probes.d/trace /proc/probes.d/errors
END
output=$("$SELFTESTS/vm/run" -n -k arm64-5.10 --no-debuginfo --qemu -cpu --qemu max,pauth=off \
	--qemu -machine --qemu mte=on -f "$SELFTESTS/../build/arm/probectl:/probectl-arm" -s "$TMP/guest" 2>&1)
check_match "a tagged pointer is read under synchronous MTE" "name: .* s=\"tagged\" c='a'" "$output"
check_match "an arm helper names the kernel's registers" 'vfs_read\+0 count=%x2' "$output"
check_match "and its probe records" 'read: .* count=4321' "$output"
finish
