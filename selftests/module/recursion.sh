#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A probe on what the probes themselves use records or is refused; it never hangs.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

# A function that is not there, or is unsafe, is refused with a reason.
try() {
	echo >$PROBES_D/errors
	echo "$1" 2>/dev/null >$PROBES && return
	slurp $PROBES_D/errors
	case $text in
	*'error: this place is not safe'* | *'error: no such symbol'* | *'built without'*) ;;
	*) not_ok "$1 is armed or refused with a reason" "$text" ;;
	esac
	return 1
}

file_load() {
	cat $PROBES_D/trace_pipe >/dev/null &
	reader=$!
	dd if=/dev/zero of="$TMP/load" bs=512 count=200 2>/dev/null
	fx 'text "text"'
	# A shell that has forked and not yet run its command swallows any other signal.
	kill -KILL $reader
	wait $reader 2>/dev/null
}

if try 'r:lk _raw_spin_lock_irqsave'; then
	file_load
	read_stats lk
	check_range "a return probe on a lock counts its hits" 1 1000000000 $((hits + missed))
	check "and can be removed" add -:lk
fi

n=0
for name in copy_from_kernel_nofault copy_from_user_nofault ktime_get_mono_fast_ns \
	irq_work_queue stack_trace_save sched_clock_cpu fixup_exception search_exception_tables \
	search_module_extables is_vmalloc_addr vmalloc_to_page __wake_up memcpy sprint_symbol; do
	try "p:helpers/e$((n += 1)) $name s=+0(\$arg1):string f=+0(\\8):u8 do stack limit(200)" ||
		try "p:helpers/e$n $name f=+0(\\8):u8 do print limit(200)"
done
add 'p:text fx_text s=+0($arg1):string f=+0(\8):u8 do count(s,f)'
file_load
start=$(grep -c armed $PROBES_D/sites)
check_range "probes are armed on what a hit calls" 2 20 "$start"
check_table "and a hit that calls them is still right" text '1 s="text" f=(fault)'

start_afresh
awk '$2 ~ /[tT]/ && $4 == "[probes]" && $3 ~ /hit|ring|handler|callback/ && $3 !~ /^__pfx/ {
	print "p:own/e" NR " probes:" $3 }' /proc/kallsyms >"$TMP/own"
check "the module has functions that run at a hit" test -s "$TMP/own"
while read -r spec; do
	try "$spec do count"
done <"$TMP/own"
add 'p:a fx_a v=$arg1:u8'
check_records "probing those does the others no harm" 'a v=1' 'a 1'

finish
