# SPDX-License-Identifier: GPL-2.0
# No spec makes the kernel kill an application that holds 40% of RAM. host/small-memory.sh runs this.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

total=$(awk '/^MemTotal:/ { print $2 }' /proc/meminfo)
$FXDO hold $((total * 40 / 100)) >"$TMP/held" &
application=$!
defer kill $application
wait_for 60 test -s "$TMP/held" || bail_out "the application starts"

for spec in 'p *lock* do count($comm)' 'r4096 *lock* $retval' '*' '*%return' 'p *'; do
	check_match "$total kB: $spec is refused" '^(ENOMEM|E2BIG)$' "$($FXDO write $PROBES "$spec$NL")"
	check_events "and leaves nothing" ''
done

# Each level of this keeps one more session open.
open_sessions() {
	[ "$1" -gt 0 ] || return 0
	{
		echo "p:own$1 fx_a" 2>>"$TMP/refusals" >&3
		open_sessions $(($1 - 1))
	} 3<>$PROBES_D/session
}

open_sessions 60 2>>"$TMP/refusals"
check_match "sessions past the budget are refused" 'Cannot allocate memory' "$(cat "$TMP/refusals")"

size=$((total / 5 / fx_cpus))
until echo "buffer_kb $size" 2>/dev/null >$PROBES_D/control || [ $size -lt 64 ]; do
	size=$((size / 2))
done
add 'p:text fx_text s=+0($arg1):u64[60] do limit(1000000)'
count=$((size * 2))
for cpu in $(seq 0 $((fx_cpus - 1))); do
	fx "cpu $cpu repeat $count text &item"
done
check_eq "a full buffer of $size kB can be read" 2 "$(head -n 3 $PROBES_D/trace | grep -c -m 2 ' text: ')"
start_afresh
control 'buffer_kb 64'

add 'p:a fx_a v=$arg1:s32 do count(v)'
fx 'a 5'
check_table "an ordinary probe still works" a '1 v=5'
check "the application is alive" kill -0 $application
finish
