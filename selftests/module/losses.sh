#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A count is whole, or the loss is reported where the result is read.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

LATE=$SELFTESTS/target/fx_late.ko
defer unload_module fx_late

# check_trace_losses WHAT GLOB: for the comment lines of trace.
check_trace_losses() {
	check_glob "$1" "$2" "$(grep '^#' $PROBES_D/trace)"
}

add 'p:a fx_a v=$arg1:s32 do print count'
fx 'repeat 3 a'
check_trace_losses "trace has no comment while nothing is lost" ''
check_eq "nor have the tables" '' "$(grep '^#' $PROBES_D/tables)"
control 'pause a'
fx a
check_trace_losses "a pause shows in trace" '# lost: kprobes/a paused=1 (*)'
control 'resume a'
table a
check_eq "and beside the table, also when it is over" '3 paused=1' "$got $losses"
control 'reset a'
table a
check_eq "until the table is reset" '' "$losses"
start_afresh

control 'buffer_kb 32'
add 'p:a fx_a v=$arg1:s32'
fx 'cpu 0 repeat 5000 a'
kept=$(grep -vc '^#' $PROBES_D/trace)
check_trace_losses "trace counts the records that were overwritten" \
	"# lost: overwritten=$((5000 - kept)) (*)"
empty_trace
check_trace_losses "emptying it ends the report" ''
control 'overwrite off'
fx 'cpu 0 repeat 5000 a'
kept=$(grep -c ' a: ' $PROBES_D/trace)
check_trace_losses "and those that were dropped" "# lost: kprobes/a dropped=$((5000 - kept)) (*)"
add -:a
check_trace_losses "also when their event is gone" "# lost: dropped=$((5000 - kept)) (*)"
control 'overwrite on' 'buffer_kb 256'
start_afresh

add 'p:s fx_a k=$arg1 do count' 'p:end fx_b k=$arg1 do hist($since(s,k))'
fx 'repeat 60000 step 1 a 0' 'repeat 60000 step 1 b 0'
table end
timed=$(echo "$got" | tr ';' '\n' | awk '{ total += $NF } END { print total }')
check_eq "each of 60,000 open keys is timed, or counted beside the histogram" 60000 \
	$((timed + $(echo "$losses" | sed 's/[a-z]*=/+/g') + 0))
control 'reset end'
fx 'repeat 1000000 step 1 a 100000' 'repeat 100 step 1 b 100000'
table end
check_eq "a time that had to be evicted is reported as that" evicted=100 "$losses"
start_afresh

add 'p:a fx_a do sum(+0($arg1):u8)'
fx 'a 8'
table a
check_eq "a sum says how many values faulted" 'unread=1' "$losses"
start_afresh

if given returns "return probes"; then
	add 'r:many fx_many_0* do count' 'r:wait fx_wait do count'
	fx 'sleepers 100' wake
	check_table "a glob of returns leaves another probe room for 100 calls" wait 100
	start_afresh
	add 'r4:wait fx_wait do count'
	fx 'sleepers 100' wake
	table wait
	lost=${losses#missed=}
	check_eq "calls past a probe's own limit are counted beside its table" 100 $((got + ${lost:-0}))
	start_afresh
fi

add 'p:typo fx_late:fx_misspelt'
insmod "$LATE"
check_trace_losses "a site that is skipped as its module loads shows in trace" \
	'# lost: kprobes/typo skipped=1 (*fx_misspelt*no such symbol*)'
check_match "and in the kernel's log" 'probes: .*typo.*no such symbol' "$(dmesg | tail -n 5)"
check_match "and in trace_pipe" '^# lost: kprobes/typo skipped=1' "$($FXDO drain $PROBES_D/trace_pipe)"
rmmod fx_late
start_afresh

# The kernel itself has no need of a CPU that a real-time task holds for this long.
if [ "$fx_cpus" -gt 1 ] && ! has_config PROVE_LOCKING && ! has_config KCSAN; then
	slurp /proc/sys/kernel/sched_rt_runtime_us
	defer "echo $text >/proc/sys/kernel/sched_rt_runtime_us"
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	add 'p:a fx_a do count'
	taskset 2 "$FXDO" realtime 16000
	check_table "a real-time task that never sleeps does not pause a probe" a 16000
	start_afresh
else
	skip "a real-time task that never sleeps" "needs two CPUs, and no sanitizer"
fi

rmmod probes
insmod "$LATE" wait_in_init=1 &
wait_for 60 test -e /sys/module/fx_late/parameters/wait_in_init
load_module probes
add 'p:send fx_late:fx_send len=+0($arg1):s32'
echo 0 >/sys/module/fx_late/parameters/wait_in_init
wait $!
echo 5 >/sys/module/fx_late/parameters/send
check_records "a module that was in its init function when probes.ko loaded is probed" 'send len=5'
finish
