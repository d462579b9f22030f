#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# probectl trace and report.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

RAW="p:a fx:fx_a v=$R1:s32"

check_traced() {
	records "$TMP/out"
	check_eq "$1" "$2" "$status: $got"
}

ctl trace -m "$FX_KO" 'fx_a value' 'fx_b value if value > 1' -- \
	sh -c 'echo "a -7" >/proc/fx; (echo b 1; echo b 2) >/proc/fx; exit 3'
check_traced "it follows a command and its children, and gives its status" '3: fx_a value=-7; fx_b value=2'
check_events "and leaves nothing" ''
check_ctl "a command that is not there" 127 '*cannot run nosuch*' trace "$RAW" -- nosuch
check_ctl "a refusal" 1 '*error: no such symbol*' trace 'p fx:fx_misspelt' -- touch "$TMP/ran"
check_fails "does not run the command" test -e "$TMP/ran"

# The other process calls fx_a(9) when the command asks it to.
mkfifo "$TMP/ask" "$TMP/done"
other() {
	read -r _ <"$TMP/ask"
	fx 'a 9'
	echo >"$TMP/done"
}
ASK="echo >$TMP/ask; read x <$TMP/done; echo a 1 >/proc/fx"
other &
ctl trace "$RAW" -- sh -c "$ASK"
check_traced "other processes are left out" '0: a v=1'
other &
ctl trace --all "$RAW" -- sh -c "$ASK"
check_traced "but not with --all" '0: a v=9; a v=1'

add "p:shared fx:fx_a do count"
ctl trace "$RAW do count(v)" -- sh -c 'echo repeat 3 a 4 >/proc/fx'
check_glob "its own tables come at the end" 'a count*overflow=0*3 v=4' "$out"
check_no_match "and no others" shared "$out"
start_afresh

$PROBECTL trace "$RAW" >"$TMP/one" 2>/dev/null &
one=$!
$PROBECTL trace "$RAW" "p:n fx:fx_a do count" >"$TMP/two" 2>/dev/null &
two=$!
wait_for 20 has_session $one && wait_for 20 has_session $two
fx 'a 1' 'a 2'
check "records are printed as they come" wait_for 10 grep -q v=2 "$TMP/one"
kill -KILL $one
wait $one 2>/dev/null
check_fails "the probes of one that is killed go" has_session $one
fx 'a 3'
kill -INT $two
wait $two
check_eq "Ctrl-C is a success" 0 $?
records "$TMP/one"
check_eq "of two at once, one has all its records" 'a v=1; a v=2' "$got"
check_eq "and so has the other, with its table" 'v=1 v=2 v=3 3' \
	"$(grep -oE 'v=[0-9]$|^ *[0-9]+$' "$TMP/two" | xargs)"
check_events "neither leaves a thing" ''

$PROBECTL trace 'p:w vfs_write' >"$TMP/self" 2>/dev/null &
wait_for 20 has_session $!
echo >/dev/null
wait_for 10 test -s "$TMP/self"
kill $!
wait $!
check_no_match "it does not trace its own output" "probectl-$! " "$(cat "$TMP/self")"

ctl trace -o "$TMP/saved.raw" "$RAW" -- sh -c 'echo repeat 2000 step 1 a 1 >/proc/fx'
check_glob "-o says how many records it saved" '0: probectl: 2000 records, in *' "$status: $out$err"
ctl trace -o "$TMP/saved.raw" 'p fx:fx_misspelt' -- true
check_eq "report prints them, and a refusal has not emptied the file" '2000 2001000' \
	"$($PROBECTL report "$TMP/saved.raw" | awk -F v= '{ sum += $2 } END { print NR, sum }')"
check_ctl "a full disk is an error" 1 '*cannot write*' trace -o /dev/full "$RAW" -- sh -c 'echo a 1 >/proc/fx'

if given kprobes "--lines shows a call"; then
	load_module fx_why
	ctl trace --lines -m "$WHY_KO" -s "$HERE/src" 'why_sum if limit == 4' -- \
		sh -c 'cd /sys/module/fx_why/parameters; echo 2 >sum; echo 4 >sum; echo 4 >sum'
	check_glob "--lines shows the one call that the condition picks" \
		'0: why_sum() of *fx_why.c, in sh-*limit=4*returned retval=4' "$status: $out"
	check_eq "with each pass of a loop" 4 "$(grep -c 'sum loops' "$TMP/out")"
	check_eq "and each change of a variable" 'total=0 total=1 total=4' \
		"$(grep -o 'total=[0-9]*' "$TMP/out" | xargs)"
	check_ctl "a function that is not called" 1 '*why_sum was not called' \
		trace -q --lines -m "$WHY_KO" why_sum -- true
	ctl trace -q --lines -m "$FX_KO" fx_recurse -- sh -c 'echo recurse 3 >/proc/fx'
	check_eq "the calls inside a recursion are left out" 'depth=3 retval=30' \
		"$(grep -oE '(depth|retval)=[0-9]*' "$TMP/out" | xargs)"
fi
finish
