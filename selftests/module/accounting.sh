#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Under load every hit is accounted for, and only a runaway probe is paused.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

# With LONG, over 100 million hits on four CPUs.
LOAD=20000
[ -z "$LONG" ] || LOAD=12500000

# Prints how many records there are, how many were lost, and how many are torn,
# repeated or out of order.
audit() {
	awk '/LOST/ { lost += $3; next }
		{
			source = substr($(NF - 2), 3); n = substr($(NF - 1), 3) + 0
			if (substr($NF, 3) + 0 != source + n || (source in seen && n <= seen[source]))
				wrong++
			seen[source] = n
			kept++
		}
		END { print "kept=" kept + 0, "lost=" lost + 0, "wrong=" wrong + 0 }' "$TMP/lines"
}

control 'buffer_kb 32'
for mode in on off; do
	control "overwrite $mode"
	start_afresh
	read_stats tick
	before=$overwritten
	add 'p:tick fx_tick s=$arg1:u32 n=$arg2:u32 c=$arg3:u32 if n % 8 != 7'
	# A reader that takes a little, and so falls behind.
	exec 3<$PROBES_D/trace_pipe
	dd bs=512 count=200 <&3 >"$TMP/lines" 2>/dev/null &
	fx "load $LOAD"
	wait_for 1 test ! -e /proc/$!/fd/0 || kill $!
	wait $! 2>/dev/null
	$FXDO drain 3 >>"$TMP/lines"
	exec 3<&-
	read_fx
	read_stats tick
	eval "$(audit)"
	check_eq "overwrite $mode: every call is a hit or a miss" "$fx_ticks" $((hits + missed))
	check_eq "overwrite $mode: an interrupted hit does not make the next one miss" 0 "$missed"
	check_eq "overwrite $mode: every hit is read, filtered, dropped or overwritten" "$hits" \
		$((kept + filtered + dropped + overwritten - before))
	check_eq "overwrite $mode: the reader is told of each loss" $((dropped + overwritten - before)) "$lost"
	check_eq "overwrite $mode: no record is torn, repeated or out of order" 0 "$wrong"
done

start_afresh
control 'overwrite on'
costly='p:costly fx_use'
for _ in $(seq 32); do
	costly="$costly +0(\\8):u8 +0(\\8):u8 +0(\\8):string +0(\\$fx_long):string(200)"
done
add "$costly"
started=$(date +%s) calls=0
while [ $(($(date +%s) - started)) -lt 4 ]; do
	fx 'repeat 300 use &item'
	calls=$((calls + 300))
done
cost_ns=$((($(date +%s) - started) * 1000000000 / calls))
check_sites "a task that does nothing but hit a costly probe is not throttled" costly 'armed *'

# Too often for the probe, but not for the bare trap that stays until a worker takes it out.
diag "a hit costs about $cost_ns ns"
fx "flood $((cost_ns / 8)) 15000"
read_fx
check_sites "a probe that keeps a CPU in an interrupt is paused, and sites says why" costly \
	'paused *progress*'
check_range "and the machine goes on" 0 10000 "$fx_stuck_ms"
control resume
check_sites "resume arms it again" costly 'armed *'

finish
