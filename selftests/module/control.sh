#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# log, limit, freeze, and the commands of the control file.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

check_setting() {
	slurp $PROBES_D/control
	check_glob "$1" "*$NL$2$NL*" "$NL$text$NL"
}

check_setting "overwrite starts on" 'overwrite on'
check_setting "dump_on_oops starts off" 'dump_on_oops off'
for pair in kprobes:KPROBES ftrace:DYNAMIC_FTRACE uprobes:UPROBES stacks:STACKTRACE; do
	if has_config "${pair#*:}"; then answer=yes; else answer=no; fi
	check_setting "control knows whether the kernel has ${pair#*:}" "${pair%:*} $answer"
done

add 'p:one/a fx_a v=$arg1:u32' 'p:two/b fx_b v=$arg1:u32'
control 'pause one:*'
check_records "pause stops the events that it names" 'b v=2' 'a 1' 'b 2'
check_sites "sites says so" a 'paused fx_a+0x0 *'
check_stats "a paused event counts nothing" a 'hits=0 filtered=0 missed=0 dropped=0 faults=0'
control pause
check_records "with no name it stops all" '' 'a 1' 'b 2'
printf '\357\273\277# saved\r\n\r\n\tresume \t a\r\n' >$PROBES_D/control
check_records "resume starts them again, also from a saved file" 'a v=1' 'a 1' 'b 2'
printf resume >$PROBES_D/control
check_records "a command needs no newline" 'a v=1; b v=2' 'a 1' 'b 2'

add 'p:few fx_args v=$arg1:u8 if v > 1 do limit(2)' 'p:counted fx_args do count limit(3)'
check_records "limit records that many hits that pass" 'few v=2; few v=3' 'repeat 6 step 1 args 0'
check_table "and bounds a table" counted 3
check_sites "then the event is paused, and sites says why" few 'paused *limit*'
control 'resume few'
check_records "resume gives it as many again" 'few v=7; few v=8' 'repeat 6 step 1 args 7'
add 'p:racing fx_tick do count limit(1000)'
fx 'load 5000'
check_table "a limit is exact across CPUs" racing 1000

add 'p:stop fx_tail if $arg1 == 1 do freeze'
check_records "freeze keeps what led up to it" 'a v=1; b v=1; stop' 'a 1' 'tail 0' 'tail 1' 'a 2'
check_stats "what comes after is counted as dropped" a 'hits=4 filtered=0 missed=0 dropped=1 faults=0'
control resume
check_records "resume thaws" 'a v=3' 'a 3'

logged() {
	dmesg | grep -q "$1"
}

add 'p:noisy fx_text s=+0($arg1):string do log'
fx "irq text \"log$$\\n\\x1b\""
check "log prints to the kernel log, escaped" wait_for 5 logged "noisy: .* s=\"log$$\\\\n\\\\x1b\""
check_records "and records nothing" ''
fx "repeat 2000 text \"flood$$\""
wait_for 5 logged "flood$$"
check_range "log is rate-limited" 1 200 "$(dmesg | grep -c "flood$$")"
start_afresh

# Sets $kept, $first and $final from the records of event a.
survey() {
	eval "$(awk -F 'v=' '/: a: / { if (!kept++) first = $2; final = $2 }
		END { print "kept=" kept + 0, "first=" first, "final=" final }' $PROBES_D/trace)"
	read_stats a
}

control 'buffer_kb 32'
check_setting "buffer_kb is set" 'buffer_kb 32'
add 'p:a fx_a v=$arg1:u32'
fx 'cpu 0 repeat 5000 step 1 a 1'
survey
check_range "the buffer has about that size" 200 4096 "$kept"
check_eq "a full buffer keeps the newest records, with no gap" "$((5001 - kept)) 5000" "$first $final"
check_eq "and counts those it overwrote" "5000 0" "$((kept + overwritten)) $dropped"

control 'overwrite off'
empty_trace
fx 'cpu 0 repeat 5000 step 1 a 1'
survey
check_eq "with overwrite off it keeps the oldest" "1 $kept" "$first $final"
check_eq "and counts those it dropped" 5000 $((kept + dropped))
$FXDO drain $PROBES_D/trace_pipe >/dev/null
check_records "reading makes room again" 'a v=7' 'cpu 0 a 7'

control 'buffer_kb 1024'
fx 'cpu 0 repeat 5000 step 1 a 1'
survey
check_eq "a larger buffer holds them all" 5000 "$kept"

finish
