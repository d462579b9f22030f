# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034,SC2154
# What the tests of boot specs and of the flight recorder share.

. "$(dirname "$0")/../module/common.sh"

PROBES_KO=$(module_path probes)
BOOT_ID=/proc/sys/kernel/random/boot_id
boots=0

# reload [PARAMETER...]: the kernel's log starts afresh with it.
reload() {
	unload_module probes
	dmesg -c >/dev/null
	insmod "$PROBES_KO" "$@" || bail_out "probes.ko loads with $*" "$(dmesg)"
}

# check_not_loaded WHAT REGEX PARAMETER: the load fails, and the kernel's log says why.
check_not_loaded() {
	unload_module probes
	dmesg -c >/dev/null
	if insmod "$PROBES_KO" "$3" 2>/dev/null; then
		not_ok "$1" "it loaded with $3"
	else
		check_match "$1" "$2" "$(dmesg)"
	fi
}

# Sets $START, and makes the region a file and the boot's id ours to choose.
require_region() {
	[ -n "${REGION:-}" ] || skip_all "needs REGION=2M@ADDRESS, which the kernel must not use"
	START=${REGION#*@}
	load_module fx_region "start=$START" size=$((2 << 20))
	cat $BOOT_ID >"$TMP/boot_id"
	mount --bind "$TMP/boot_id" $BOOT_ID || bail_out "the boot's id is replaced"
	defer umount $BOOT_ID
}

# next_boot [SIZE]: loads the module as another boot would.
next_boot() {
	printf '00000000-0000-4000-8000-%012d\n' $((boots += 1)) >"$TMP/boot_id"
	reload "region=${1:-1M}@$START"
}

# check_last WHAT WANTED
check_last() {
	records $PROBES_D/last
	check_eq "$1" "$2" "$got"
}

# poke OFFSET: writes standard input there.
poke() {
	dd of=/proc/fx_region bs=4096 seek="$1" oflag=seek_bytes conv=notrunc 2>"$TMP/dd" ||
		not_ok "the region is written" "$(cat "$TMP/dd")"
}
