#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# -a, -l, -d and doctor.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154
. "$(dirname "$0")/common.sh"

check_ctl "-n reports" 0 'Would add new event:*probe:fx_a *(on fx_a in * with value)' \
	-n -m "$FX_KO" -a 'fx_a value'
check_events "and adds nothing" ''
check_ctl "two specs get one report, and how to read them" 0 \
	'Added new events:*probe:fx_a *with value)*probe:fx_b *cat /proc/probes.d/trace_pipe*' \
	-m "$FX_KO" -a 'fx_a value' -P 'fx_b twice=value'
check_records "both record" 'fx_a value=-5; fx_b twice=6' 'a -5' 'b 6'
check_ctl "the same spec again changes nothing" 0 'Kept unchanged event:*' -m "$FX_KO" fx_a value
check_records "so it records once" 'fx_a value=1' 'a 1'
check_ctl "another spec of that name gets _1" 0 '*probe:fx_a_1 *' -m "$FX_KO" -a 'fx_a other=value'
check_ctl "-f adds even the same spec" 0 '*probe:fx_a_2 *' -f -m "$FX_KO" -a 'fx_a value'
check_ctl "-q is quiet" 0 '' -q -m "$FX_KO" --add 'mine:sum=fx_args h do count'
check_ctl "a given name with other fields is refused" 1 '*error: an event of this name*' \
	-m "$FX_KO" -a 'mine:sum=fx_b value'

check_ctl "a refusal has its caret" 1 "fx_wide valeu$NL        ^${NL}error: no such variable*value*" \
	-m "$FX_KO" -a 'fx_open' -a 'fx_wide valeu'
check_ctl "the module's refusal is shown too" 1 '*^*error: no such register*' \
	-a 'p:good fx:fx_open' -a 'p:bad fx:fx_wide %nope'
check_events "and neither added a thing" 'probe/fx_a probe/fx_b probe/fx_a_1 probe/fx_a_2 mine/sum'

check_ctl "-l maps a site to its source" 0 \
	'  probe:fx_b *(on fx_b@*functions.c in fx with twice) at *functions.c:[0-9]*' \
	-l fx_b -m "$FX_KO"
check_ctl "-d takes a filter" 0 "Removed event: probe:fx_a_1${NL}Removed event: mine:sum" \
	-d '(fx_a_* & !*2) | mine:*'
check_ctl "-d with no match fails" 1 '*error: no such event*' -d fx_a -d nothing
check_ctl "-n -d only reports" 0 'Would remove event: probe:fx_a' -n --del probe/fx_a
check_events "the others stay" 'probe/fx_a probe/fx_b probe/fx_a_2'
check_ctl "-d '*' removes all" 0 '' -q -d '*'
check_ctl "even if there are none" 0 '' -d '*'

if given kprobes "-l maps a raw address back"; then
	address=$(awk '$3 == "fx_use" { print $1 }' /proc/kallsyms)
	add "p:raw 0x$(printf %x $((0x$address + fx_inside)))"
	check_ctl "-l maps a raw address back" 0 '  kprobes:raw *(on fx_use:[1-9]@*functions.c in fx) at *' \
		--list -k "$FX_KO"
	start_afresh
fi

load_module fx_why
add 'p:namesake fx_why:param_attr_store'
check_ctl "-l takes a site's module from its spec" 0 '*(on param_attr_store@*fx_why.c in fx_why) at *' \
	-l -m "$WHY_KO" -m "$FX_KO"
start_afresh

check_ctl "a probe that waits is told of" 0 '*Added new event*fx_late is not loaded; its probes arm*' \
	-m "$(module_path fx_late)" -a 'fx_setup value'
load_module fx_late value=31
check_records "and fires when its module loads" 'fx_setup value=31'
start_afresh

use_debuginfo
check_ctl "the module's debuginfo setting stands for -k" 0 '*probe:fx_b *with value)*' -n 'fx_b value'
control debuginfo

$PROBECTL -m "$FX_KO" -D 'fx_a value' >"$TMP/resolved"
check_ctl "-a - takes what -D printed" 0 '*probe:fx_a *' -a - <"$TMP/resolved"
check_records "which records" 'fx_a value=8' 'a 8'
start_afresh

if given uprobes "--target-ns finds the other namespace's file"; then
	mkdir "$TMP/private"
	unshare -m sh -c "mount -t tmpfs none $TMP/private && cp $FXDO $TMP/private/app &&
		touch $TMP/ready && exec sleep 60" &
	defer kill -KILL $!
	wait_for 20 test -e "$TMP/ready"
	entry=$(od -An -j 24 -N 4 -t u4 "$FXDO")
	spec="p:start $TMP/private/app:$((entry & 0xfffe))"
	check_ctl "a file of another namespace is not found" 1 '*error: *' -a "$spec"
	ctl --target-ns $! -a "$spec"
	# An odd entry is Thumb code, which is refused once the file has been read.
	[ $((entry & 1)) = 0 ] && wanted='0: *uprobes:start *' || wanted='1: *Thumb code*'
	check_glob "--target-ns finds the other namespace's file" "$wanted" "$status: $out$err"
	start_afresh
fi

if can kprobes; then
	check_ctl "doctor passes a kernel with kprobes" 0 '*yes  probes on source lines*yes  probes.ko is loaded*' doctor
else
	check_ctl "doctor names the missing option" 1 '*no   probes on source lines*CONFIG_KPROBES=y*' doctor
fi
rmmod probes
check_ctl "with no module, it says how to load it" 1 '*not loaded*insmod probes.ko' -l
finish
