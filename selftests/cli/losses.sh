#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# probectl trace is its own user's, and tells of every loss in each kind of output.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154
. "$(dirname "$0")/common.sh"

LATE=$(module_path fx_late)
defer unload_module fx_late

for command in pause reset 'pause trace_*/*'; do
	ctl trace -q 'p:a fx_a do count' -- sh -c "echo repeat 100 a >/proc/fx
		echo '$command' 2>/dev/null >$PROBES_D/control; echo repeat 100 a >/proc/fx"
	check_glob "'$command' in control leaves a session alone" "a count overflow=0$NL*200" "$out$err"
done

# trace_late_module OPTION...: its one site is skipped as the module loads.
trace_late_module() {
	ctl trace -q "$@" 'p:typo fx_late:fx_misspelt' -- sh -c "insmod $LATE; rmmod fx_late"
}

trace_late_module
check_glob "a skipped site shows among the records" '# lost: */typo skipped=1 (*no such symbol*)' "$out"
check_glob "and on standard error" '*incomplete: skipped=1 (*fx_misspelt*' "$err"
trace_late_module -o "$TMP/trace.raw"
while read -r format expected; do
	ctl report "$TMP/trace.raw" -o "$TMP/trace.$format"
	check_match "and in .$format" "$expected" "$(cat "$TMP/trace.$format")"
done <<'END'
txt ^# lost: .*/typo skipped=1
jsonl ^\{"lost":1,"cause":"skipped","group":"trace_[0-9]+","event":"typo","reason":".*"\}$
json "name":"lost","args":\{"lost":1,"cause":"skipped",
folded ^\[lost\];skipped 1$
END
check_glob "report repeats it on standard error" '*incomplete: skipped=1 *' "$err"

ctl trace -q 'p:a fx_a do sum(+0($arg1):u8)' -- sh -c 'echo a 8 >/proc/fx'
check_glob "a table has its losses under its heading" "*a sum(* overflow=0$NL# lost: unread=1 *" "$out"
ctl trace -q 'p:a fx_a do limit(2)' -- sh -c 'echo repeat 5 a >/proc/fx'
check_no_match "a limit is no loss" 'lost|incomplete' "$out$err"

ctl trace -q 'p:a fx_a' -- sh -c 'cat /proc/self/oom_score_adj; ulimit -d'
check_eq "the command inherits none of probectl's memory limits" "0${NL}unlimited" "$out"
finish
