#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# trace and trace_pipe: format, order, blocking and lost records.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

PIPE=$PROBES_D/trace_pipe
last=$((fx_cpus - 1))

drain() {
	$FXDO drain $PIPE "$@" >"$TMP/lines"
	records "$TMP/lines"
}

add 'p:a fx_a v=$arg1:u32' 'p:text fx_text s=+0($arg1):string'
read -r before _ </proc/uptime
fx 'a 1'
read -r after _ </proc/uptime
line=$(grep -v '^#' $PROBES_D/trace)
check_match "a line has ftrace's format" \
	"^ *readers.sh-$$ +\\[00[0-9]\\] [.a-zA-Z0-9]{4,5} +[0-9]+\\.[0-9]{6}: a: \\(fx_a\\+0x0/0x[0-9a-f]+( \\[fx\\])?\\) v=1\$" "$line"
time=${line%%.[0-9][0-9][0-9][0-9][0-9][0-9]:*}
check_range "its time is the time since boot" $((${before%.*} - 2)) $((${after%.*} + 2)) "${time##* }"
check_records "trace does not consume" 'a v=1'
check_records "a write empties it" ''

fx "cpu $last irq a 1"
check_match "a line shows its CPU and that it is from an interrupt" "\\[00$last\\] d.[hH]" "$(cat $PROBES_D/trace)"
empty_trace

fx 'cpu 0 a 1' "cpu $last a 2" 'cpu 0 a 3' "cpu $last a 4"
exec 3<$PROBES_D/trace
fx 'a 5'
cat <&3 >"$TMP/lines"
exec 3<&-
records "$TMP/lines"
check_eq "trace has what was there at open, in time order" 'a v=1; a v=2; a v=3; a v=4' "$got"
drain 7
check_eq "trace_pipe gives the same, in reads of any size" 'a v=1; a v=2; a v=3; a v=4; a v=5' "$got"
check_records "and consumes it" ''

check_eq "poll waits while it is empty" quiet "$($FXDO poll $PIPE 50)"
$FXDO poll $PIPE 20000 >"$TMP/polled" &
fx 'sleep 200' 'irq a 6'
wait $!
slurp "$TMP/polled"
check_eq "and wakes for a single record" ready "$text"
empty_trace
head -n 1 $PIPE >"$TMP/lines" &
fx 'sleep 200' 'a 7'
wait $!
records "$TMP/lines"
check_eq "a read blocks until there is one" 'a v=7' "$got"

printf 'a\nb\033' >/proc/$$/comm
fx 'text "x\n\x20\x20cat-1\x20[000]\x20forged"'
printf readers.sh >/proc/$$/comm
check_eq "traced text and task names cannot forge a line" 1 "$(grep -vc '^#' $PROBES_D/trace)"
check_fails "nor send an escape" grep -q "$(printf '\033')" $PROBES_D/trace
empty_trace

$FXDO thread 'a 1' >/dev/null
check_match "a task that has ended keeps its name" '^ *fxdo-[0-9]+ ' "$(cat $PROBES_D/trace)"

# Prints the records, the lost ones, and the gaps that no LOST line explains.
audit() {
	awk '/LOST/ { lost += $3; next_v += $3; next }
		{ sub(/.*v=/, ""); kept++; wrong += $0 != next_v + 0; next_v = $0 + 1 }
		END { print kept + lost, (lost > 0), wrong }' "$TMP/lines"
}

control 'buffer_kb 32'
for mode in on off; do
	control "overwrite $mode"
	empty_trace
	fx 'cpu 0 repeat 5000 step 1 a 0'
	$FXDO drain $PIPE >"$TMP/lines"
	fx 'cpu 0 a 5000'
	$FXDO drain $PIPE >>"$TMP/lines"
	check_eq "with overwrite $mode, lost records are reported in place" '5001 1 0' "$(audit)"
done
check_match "with their CPU" '^CPU:0 \[LOST [0-9]+ EVENTS\]$' "$(grep LOST "$TMP/lines")"

cat $PIPE >"$TMP/lines" &
reader=$!
fx 'sleep 200'
control 'buffer_kb 64'
fx 'a 8'
check "a blocked reader outlives a change of size" wait_for 5 grep -q v=8 "$TMP/lines"
if rmmod probes 2>/dev/null; then
	check "removing the module ends a blocked read" wait_for 5 test ! -e /proc/$reader/fd/1
else
	check "a blocked reader holds the module" kill $reader
fi
wait $reader 2>/dev/null

finish
