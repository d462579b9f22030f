#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Everything at once, while one probe that nobody touches must lose nothing.
# shellcheck shell=dash disable=SC2016,SC2086,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

LATE=$SELFTESTS/target/fx_late.ko
ALARM=/sys/class/rtc/rtc0/wakealarm
defer unload_module fx_late

calls() {
	printf '%s\n' 'load 300' 'repeat 20 use &item' 'irq outer' 'softirq outer' 'text "text"' 'many 100' \
		'sleepers 3' 'sleep 5' wake >/proc/fx
	read_fx
	echo "$fx_ticks" >>"$TMP/ticks"
}

adding() {
	printf '%s\n' 'p:race/a fx_a s=+0($arg1):string do print count(s)' 'p:race/tick fx_tick $arg2' \
		'p:race/a fx_many_002 s=+0($arg1):string do print count(s)' \
		'p:race/since fx_middle t=$since(race/a,$cpu)' >$PROBES
	printf '%s\n' 'r:race/wait fx_wait $arg1 $duration' 'r:race/tock fx_tick do hist($duration)' \
		'r:race/shared fx_many_002' >$PROBES
	echo "p:race/inside fx_use+$fx_inside do stack limit(30)" >$PROBES
	echo '-:race/*' >$PROBES
}

waiting() {
	printf '%s\n' 'p:late/setup fx_late:fx_setup' 'p:late/init fx_late:fx_late_init' \
		'p:late/data fx_tick @fx_late:fx_late_value+0' >$PROBES
	echo 'r:late/bye fx_late:fx_teardown' >$PROBES
	sleep 0.1
	echo '-:late/*' >$PROBES
}

loading() {
	insmod "$LATE" fail=$((round % 2)) && rmmod fx_late
}

reading() {
	cat $PROBES $PROBES_D/trace $PROBES_D/sites $PROBES_D/stats $PROBES_D/tables $PROBES_D/errors
	$FXDO drain $PROBES_D/trace_raw
	timeout 1 cat $PROBES_D/trace_pipe
}

controlling() {
	for command in 'pause race/*' "buffer_kb $((32 << round % 3))" 'resume' 'reset race/*' \
		'overwrite off' 'overwrite on'; do
		echo "$command" >$PROBES_D/control
		sleep 0.02
	done
	empty_trace
}

# A session that ends by a kill, perhaps while the helper runs.
dying() {
	$FXDO write $PROBES_D/session "follow $$${NL}p:own fx_tick$NL" "fx:fx_use count$NL" &
	sleep "0.0$((round % 10))"
	kill -KILL $!
	wait $!
}

other_tracers() {
	echo 'r:theirs fx_tick' >>"$TRACING/kprobe_events"
	echo "p:inside fx_use+$fx_inside" >>"$TRACING/kprobe_events"
	echo 1 >"$TRACING/events/kprobes/enable"
	echo fx_tick fx_a >"$TRACING/set_ftrace_filter" && echo function >"$TRACING/current_tracer"
	sleep 0.2
	echo nop >"$TRACING/current_tracer"
	echo >"$TRACING/set_ftrace_filter"
	echo 0 >"$TRACING/events/kprobes/enable"
	printf '%s\n' -:theirs -:inside >>"$TRACING/kprobe_events"
}

hotplug() {
	cycle_cpu
	sleep 1
}

# To RAM, until the clock's alarm.
suspending() {
	sleep "$(scale 1 20)"
	echo 0 >$ALARM
	echo +2 >$ALARM
	echo mem >/sys/power/state
}

bpf_is_counting() {
	grep -q started "$TMP/bpf"
}

use_debuginfo
add 'p:steady/tick fx_tick do count'
WORKERS='calls adding waiting loading reading controlling dying hotplug'
if [ -e "$TRACING/kprobe_events" ]; then
	WORKERS="$WORKERS other_tracers"
	echo 'p:steady/their_count fx_many_002' >>"$TRACING/kprobe_events"
	echo 1 >"$TRACING/events/steady/enable"
	defer "echo 0 >$TRACING/events/steady/enable; echo >$TRACING/kprobe_events"
fi
if [ -e /opt/peers/usr/bin/bpftrace ] && has_config BPF_EVENTS; then
	chroot /opt/peers bpftrace -q -B none -e 'kprobe:fx_many_002 { @calls = count(); }
		interval:s:1 /!@up/ { @up = 1; printf("started\n"); }' >"$TMP/bpf" 2>&1 &
	bpf=$!
	wait_for 120 bpf_is_counting || bail_out "bpftrace starts" "$(cat "$TMP/bpf")"
fi
# Only an emulator's clock is sure to wake it.
[ ! -e $ALARM ] || ! grep -qsF '[deep]' /sys/power/mem_sleep || ! grep -qs QEMU /sys/class/dmi/id/sys_vendor ||
	WORKERS="$WORKERS suspending"
start_workers $WORKERS
sleep "$(scale 5 "${RACE_SECONDS:-1800}")"
stop_workers

slurp "$TMP/calls"
[ ! -e "$TRACING/kprobe_events" ] || check_eq "kprobe_events saw each call of a function that we share" \
	"$text" "$(awk '$1 == "their_count" { print $2 }' "$TRACING/kprobe_profile")"
if [ -n "$bpf" ]; then
	kill -INT "$bpf"
	wait "$bpf"
	check_match "so did BPF" "^@calls: $text\$" "$(cat "$TMP/bpf")"
fi
[ ! -e "$TMP/suspending" ] ||
	check_range "it slept" 1 100000 "$(cat /sys/power/suspend_stats/success)"
read_stats steady/tick
check_eq "the steady probe accounts for every call" "$(awk '{ n += $1 } END { print n }' "$TMP/ticks")" \
	$((hits + missed))
check_eq "every CPU is back" "$(cat /sys/devices/system/cpu/present)" "$(cat /sys/devices/system/cpu/online)"
check_events "all other events are gone" steady/tick
check_alive "the module still works"

finish
