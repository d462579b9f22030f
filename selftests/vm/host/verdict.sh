#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Whatever goes wrong in a guest fails the run.
# timeout: 300

# shellcheck shell=dash disable=SC2016
. "$(dirname "$0")/../../lib.sh"

# expect WHAT STATUS REGEX OPTION...
expect() {
	local what="$1" status="$2" regex="$3" output

	shift 3
	output=$("$HERE/../run" --bare --cpus 1 "$@" 2>&1)
	check_match "$what" "^$status .*$regex" "$? $(echo "$output" | tail -n 1)"
}

expect "the job's status is the run's, whatever it prints" 3 'exit 0' -c 'echo exit 0; exit 3'
expect "a kernel warning fails" 125 'WARNING: staged' -c 'echo "<4>WARNING: staged" >/dev/kmsg'
expect "a panic fails" 125 'Kernel panic' -c 'echo c >/proc/sysrq-trigger'
expect "a silent guest fails" 125 'without a verdict' -c 'poweroff -f'
expect "a hung guest fails" 125 'timed out' --timeout 1 -c 'sleep 99'
check_match "a failed run shows the end of its log, not the crash that was allowed" 'last words' \
	"$("$HERE/../run" --bare --cpus 1 --allow 'Oops: staged' -c '
		echo on >/proc/sys/kernel/printk_devkmsg
		for line in "Oops: staged" $(seq 70) "last words"; do echo "<4>$line" >/dev/kmsg; done
		poweroff -f' 2>&1)"
finish
