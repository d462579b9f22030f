#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Whichever registration the kernel refuses, the write changes nothing.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

require_config KPROBES
! has_config THUMB2_KERNEL || skip_all "the kernel crashes under the plain kprobe that this needs"

COUNTDOWN=/sys/module/fx_refuse/parameters/countdown
SPECS="-:old${NL}p:new/a fx_b${NL}p:new/a fx_tail${NL}r:new/b fx_middle${NL}r:new/b fx_outer
p:new/c fx_use+$fx_inside"

# refuse_each FUNCTION ERROR: fails its first call, then its second, until the write makes no more.
refuse_each() {
	local n=0 before outcome wrong=''

	grep -q " $1\$" /proc/kallsyms || return 0
	load_module fx_refuse "function=$1" "error=$2"
	before=$(cat $PROBES $PROBES_D/sites)
	while echo $((n += 1)) >$COUNTDOWN; do
		outcome=$($FXDO write $PROBES "$SPECS$NL")
		slurp $COUNTDOWN
		[ "$text" = 0 ] || break
		if [ "$outcome" = ok ]; then
			# The call was one that takes a probe out, which is tried again.
			add '-:new/*' "$OLD"
		fi
		[ "$(cat $PROBES $PROBES_D/sites)" = "$before" ] || wrong="$wrong $n:$outcome"
		fx 'a 1' b outer use
		take
		[ "$got" = 'old v=1; old v=0' ] || wrong="$wrong $n:$got"
	done
	unload_module fx_refuse
	check_eq "$1: each of $((n - 1)) failures leaves the old probe, and no other" '' "$wrong"
	check_records "$1: then the write works" 'a; c' b use
	add '-:new/*' "$OLD"
	failures=$((failures + n - 1))
}

if can uprobes; then
	cp "$FXDO" "$TMP/program"
	SPECS="$SPECS${NL}p:new/d $TMP/program:0${NL}r:new/e $TMP/program:16"
	echo /nowhere >$PARAMETERS/helper
fi
OLD='p:old fx_a v=$arg1:u8'
failures=0
add "$OLD"
refuse_each register_kprobe -16
refuse_each register_kretprobe -12
refuse_each ftrace_set_filter_ip -12
refuse_each ftrace_set_filter_ips -12
refuse_each uprobe_register -12
refuse_each uprobe_register_refctr -12
# The shared ftrace_ops is registered only for the first entry probe.
if can ftrace; then
	start_afresh
	load_module fx_refuse function=register_ftrace_function error=-16 countdown=1
	check_refused "register_ftrace_function: the write fails" any 'refused the probe: ftrace' "$OLD"
	check_events "and leaves no event" ''
fi
check_range "registrations were refused" 3 1000 $failures
check_alive "the module still works"

finish
