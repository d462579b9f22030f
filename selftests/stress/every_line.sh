#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Any line of the kernel, with all its variables, is armed or refused in words.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

require_config DEBUG_INFO KPROBES

{
	printf '%s\n' vfs_write do_sys_openat2
	awk '$2 == "T" && NF == 3 && $3 ~ /^(vfs|tcp|ip|do|sock|skb|hrtimer|kernfs|shmem|generic|mm|sched)_[a-z_]*$/ {
		print $3 }' /proc/kallsyms | sample "$(scale 3 5000)"
} | in_batches 20

lines=0
for batch in "$TMP"/batch*; do
	while read -r name; do
		echo >$PROBES_D/errors
		echo "$name:* \$vars do print limit(200)" 2>/dev/null >$PROBES && continue
		slurp $PROBES_D/errors
		case $text in
		*'error: no such function'* | *'error: this place is not safe'* | *'error: more than 128'*) ;;
		*'error: several symbols have this name'*) ;;
		*) not_ok "every line of $name is armed, or refused for a fair reason" "$text" ;;
		esac
	done <"$batch"
	exercise
	lines=$((lines + $(grep -vc ' skipped ' $PROBES_D/sites)))
	start_afresh
	[ -z "$LONG" ] || diag "$lines lines so far"
	[ $lines -lt 10000 ] || break
done
diag "$lines lines armed"
check_range "lines are armed" "$(scale 10 10000)" 1000000 $lines
check_alive "the module still works"

finish
