#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The sanitizers' silence means something: a planted fault fails the run.
# timeout: 600
. "$(dirname "$0")/../../lib.sh"

# check_found KERNEL FAULT REPORT
check_found() {
	check_match "$1 reports a planted $2" "^Bail out! .*$3" \
		"$("$SELFTESTS/vm/run" -n -k "$1" --console "$TMP/console" \
			-c "insmod /selftests/stress/fx_faulty.ko fault=$2" 2>/dev/null)"
}

[[ ${KERNELS:-} =~ debug|kcsan ]] || skip_all "no kernel of this run has sanitizers"
for kernel in $KERNELS; do
	case $kernel in
	*debug)
		check_found "$kernel" overrun 'BUG: KASAN'
		check_found "$kernel" leak 'unreferenced object'
		;;
	*kcsan) check_found "$kernel" race 'BUG: KCSAN' ;;
	esac
done
finish
