#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# One budget covers all that the module holds; past it a write fails and changes nothing.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

get_setting() {
	sed -n "s/^$1 //p" $PROBES_D/control
}

is_used() {
	[ "$(get_setting memory_used_kb)" = "$1" ]
}

third=$(awk '/^(Mem|Low)Total:/ { total = $2 } END { print int(total / 3) }' /proc/meminfo)
check_range "the budget is a third of RAM" $((third - 8)) $((third + 8)) "$(get_setting memory_kb)"
add 'p:kept fx_a v=$arg1:s32'
used=$(get_setting memory_used_kb)
control "memory_kb $((used + 16))"
check_eq "it can be set" $((used + 16)) "$(get_setting memory_kb)"
check_refused "but not below what is in use" any '*' 'memory_kb 1' $PROBES_D/control
check_refused "a table past it is refused" ENOMEM memory_kb 'p:table fx_b do count($comm)'
check_refused "so are many sites" ENOMEM memory_kb 'p fx_many_*'
if can returns; then
	check_refused "and return instances" ENOMEM memory_kb 'r4096:calls fx_b $arg1 $duration'
fi
check_refused "and a larger buffer" ENOMEM '*' 'buffer_kb 8192' $PROBES_D/control
check_match "and a session" ENOMEM "$($FXDO write $PROBES_D/session "p:own fx_b$NL")"
check_events "none of those left an event" kprobes/kept
check "or a charge" wait_for 10 is_used "$used"
check_records "and the event that was there still records" 'kept v=1' 'a 1'
control "memory_kb $third"
add 'p:table fx_b do count($comm)'
check_range "with room, the table is made and charged" $((used + 17)) "$third" "$(get_setting memory_used_kb)"
add -:table
check "removing it returns the charge" wait_for 10 is_used "$used"
add 'p:timed fx_b $since(kept,$tid)' 'p:frames fx_b do stack'
add -:timed -:frames
check "so does removing the last event that keeps times or callers" wait_for 10 is_used "$used"
finish
