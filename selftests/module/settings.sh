#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Probes work under the system's other settings, and take in no more than was asked for.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

# set_sysctl NAME VALUE: until restore_sysctl.
set_sysctl() {
	sysctl_file=/proc/sys/kernel/$1
	slurp "$sysctl_file"
	sysctl_value=$text
	echo "$2" >"$sysctl_file"
}

restore_sysctl() {
	echo "$sysctl_value" >"$sysctl_file"
}

{ $FXDO killed $PROBES 'p:cut fx_a if $arg1 > 40'; } >/dev/null 2>&1
check_events "the unterminated line of a writer that is killed is not armed" ''
$FXDO write $PROBES 'p:whole fx_a if $arg1 > 4096' >/dev/null
check_events "that of a writer that exits is" kprobes/whole
start_afresh

add 'p:byte fx_text c=+0($arg1):char n=+1($arg1):u8' 'p:half fx_a v=$arg1:u8'
fx 'text "AB#######"' 'a 0x23232341'
$FXDO drain $PROBES_D/trace_raw >"$TMP/raw"
check_eq "trace_raw has none of the bytes beside a value" 0 "$(grep -c '###' "$TMP/raw")"
check_match "and has the values" 'c=.A. n=66' "$("$PROBECTL" report "$TMP/raw")"
start_afresh

prefix=$(sed -n 's/.* \(\(__[a-z0-9]*_\)\?sys_\)getppid$/\1/p' /proc/kallsyms | grep -v 'ia32\|__do_\|__se_\|__pfx\|__cfi' | head -n 1)
add "p ${prefix}getp*id do count"
check_match "a glob finds a function by any of its names" "/p_${prefix}getpid_0 " "$(cat $PROBES_D/stats)"
start_afresh

set_sysctl kptr_restrict 2
if can data_symbols; then
	add 'p:a fx_a v=@fx:fx_global+0:s32'
	check_records "a module's symbol is read under kptr_restrict=2" 'a v=7' 'global 7' a
	start_afresh
fi
use_debuginfo
add 'fx:fx_a fx_global'
check_records "a module's variable is read under kptr_restrict=2" 'fx_a fx_global=8' 'global 8' a
restore_sysctl
start_afresh

if [ -e /proc/sys/kernel/ftrace_enabled ]; then
	set_sysctl ftrace_enabled 0
	if can kprobes; then
		add 'p:a fx_a v=$arg1:s32'
		check_records "an entry is probed while ftrace is switched off" 'a v=3' 'a 3'
	else
		check_refused "with only ftrace, the refusal names its switch" any ftrace_enabled 'p fx_a'
	fi
	restore_sysctl
fi
finish
