#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Call stacks start at the probed function and hold nothing of ours.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

if ! can stacks; then
	check_refused "stack is refused with the option it needs" EOPNOTSUPP STACKTRACE 'p fx_a do stack'
	finish
fi

# frames FILE: sets $got to the functions of its frames.
frames() {
	local arrow frame

	got=
	while read -r arrow frame; do
		[ "$arrow" != '=>' ] || got=$got${got:+ }${frame%%+*}
	done <"$PROBES_D/$1"
	empty_trace
}

check_frames() {
	fx "$3"
	frames trace
	check_glob "$1" "$2" "$got"
	check_no_match "$1: no frame of the tracer" 'probe|ftrace|trampoline|hook|int3|brk|0x' "$got"
}

add 'p:entry fx_a v=$arg1:u8 do stack'
fx 'outer 1'
slurp $PROBES_D/trace
check_glob "frames follow their record" "*entry: (*) v=1$NL => fx_a+0x*/0x*$NL => fx_middle+0x*" "$text"
empty_trace
check_frames "at entry" 'fx_a fx_middle fx_outer *vfs_write*' outer
check_frames "in an interrupt" 'fx_a fx_middle fx_outer *hrtimer*' 'irq outer'

if given kprobes "inside a function"; then
	add "p:inside fx_use+$fx_inside do stack"
	check_frames "inside a function" 'fx_use *vfs_write*' use
fi

if given returns "under return probes"; then
	add 'r:middle fx_middle do count' 'r:outer fx_outer do count'
	check_frames "under return probes" 'fx_a fx_middle fx_outer *vfs_write*' outer
	add -:entry 'r:result fx_a do stack'
	check_frames "at a return" '*fx_middle fx_outer *vfs_write*' outer
fi

start_afresh
add 'p:keyed fx_a do count(stack)'
fx 'repeat 3 outer' 'repeat 2 mix'
table keyed
check_glob "a stack is a key" '3 *fx_a*fx_middle*fx_outer*; 2 *fx_a*fx_mix*' "$got"

add 'p:deep fx_recurse if $arg1 == 0 do stack'
fx 'recurse 60'
frames trace
check_glob "a deep stack keeps its innermost frames" 'fx_recurse fx_recurse fx_recurse *' "$got"

add 'p:user fx_b do ustack'
fx b
check_match "ustack starts in the program" '^ => .*(0x)?[0-9a-f]{4,}' "$(cat $PROBES_D/trace)"
empty_trace
check_records "a kernel thread has a record all the same" user 'cpu 0 b'

finish
