# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034,SC2154
# What probectl's tests share, on top of the module's: probes.ko and fx.ko are loaded.

. "$(dirname "$0")/../module/common.sh"

FX_KO=$(module_path fx)
WHY_KO=$(module_path fx_why)

# ctl ARG...: sets $status, $out and $err.
ctl() {
	$PROBECTL "$@" >"$TMP/out" 2>"$TMP/err"
	status=$?
	slurp "$TMP/err"
	err=$text
	slurp "$TMP/out"
	out=$text
}

# check_ctl WHAT STATUS GLOB ARG...: the glob is for both of its outputs.
check_ctl() {
	local what="$1" wanted="$2: $3"

	shift 3
	ctl "$@"
	check_glob "$what" "$wanted" "$status: $out$err"
}

# marked MARK: sets $line to the number of the line of fx_why.c with that comment.
marked() {
	line=$(grep -n -F "/* $1 */" "$HERE/src/fx_why.c" | cut -d : -f 1)
}

# has_session: some probectl has its probes in place.
has_session() {
	grep -q "^trace_$1/" $PROBES_D/sites
}

# on_one_kernel: what is slow, and the same everywhere, runs only on the newest stock kernel.
on_one_kernel() {
	case $(uname -r) in
	6.12.*-amd64) ;;
	*) return 1 ;;
	esac
}

# switch_off FILE: until the test ends.
switch_off() {
	[ ! -e "$1" ] || [ "$(cat "$1")" = 0 ] || { echo 0 >"$1" && defer "echo 1 >$1"; }
}

# For tests that arm kprobes by the hundred. An emulator is so slow at it that each would wait for
# a round of the kernel's optimizer.
spare_the_emulator() {
	switch_off /proc/sys/debug/kprobes-optimization
}
