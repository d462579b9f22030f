#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --tracefs defines events that the kernel, perf and trace-cmd can use.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154
. "$(dirname "$0")/common.sh"

[ -e $TRACING/kprobe_events ] || skip_all "needs CONFIG_KPROBE_EVENTS"
defer ": >$TRACING/dynamic_events"

debian() {
	chroot /opt/debian "$@"
}

echo 'p:theirs/kept vfs_read' >$TRACING/kprobe_events
check_ctl "it adds" 0 'Added new events:*probe:fx_use *perf record -e probe:*' --tracefs -m "$FX_KO" \
	-a 'fx_use count item->half item->name item->tag item->state' -a 'fx_open%return $retval' \
	-a 'fx_clamp v' -a 'fx_cfg c->mode'
echo 1 >$TRACING/events/probe/enable
fx 'use &item 3' open 'clamp 1' cfg
echo 0 >$TRACING/events/probe/enable
records $TRACING/trace
theirs=$got
ctl trace -m "$FX_KO" 'fx_use count item->half item->name item->tag item->state:s32' \
	'fx_open%return $retval' 'fx_clamp v' 'fx_cfg c->mode' -- \
	sh -c 'printf "%s\n" "use &item 3" open "clamp 1" cfg >/proc/fx'
records "$TMP/out"
check_eq "the kernel records what the module does" "$got" "$theirs"
check_glob "which is right" 'fx_use count=3 *retval=-19; fx_clamp v=1; fx_clamp v=2; fx_clamp v=3; fx_cfg mode=5' "$theirs"

check_ctl "-l lists them" 0 '  probe:fx_open__return (on fx_open%return@*functions.c in fx with retval) at *' \
	--tracefs -l '*return' -m "$FX_KO"
check_ctl "a name that exists is refused" 1 '*add another with -f' --tracefs -m "$FX_KO" -a 'fx_cfg c->on'
check_ctl "a condition is refused in words" 1 '*tracefs cannot express: a condition*--filter' \
	--tracefs -m "$FX_KO" -a 'fx_a value if value > 1'
check_ctl "so is a signed bitfield" 1 '*tracefs cannot express*' --tracefs -m "$FX_KO" -a 'trim=fx_cfg c->trim'
check_ctl "the kernel's refusal is shown" 1 '*kprobe_events refused*' \
	--tracefs -m "$FX_KO" -a 'fx_b value' -a 'fx_forbidden value'
check_fails "and takes the others with it" grep -q fx_b $TRACING/kprobe_events

if on_one_kernel && [ -x /opt/debian/usr/bin/perf ]; then
	ctl --tracefs -a 'vfs_read count' -a 'vfs_read%return $retval'
	debian perf record -q --no-buildid --synth=no -o /tmp/perf.data -e probe:vfs_read -- \
		/bin/busybox dd if=/dev/zero of=/dev/null bs=4321 count=3 2>/dev/null
	check_eq "perf records them" 3 \
		"$(debian perf script -i /tmp/perf.data -F trace:event,trace | grep -c 'probe:vfs_read.*count=4321')"
	# trace-cmd loses the records if its command ends before its readers have started.
	debian trace-cmd record -q -o /tmp/trace.dat -e probe:vfs_read__return /bin/busybox sh -c \
		'busybox sleep 2; busybox dd if=/dev/zero of=/dev/null bs=4321 count=3' >/dev/null 2>&1
	check_eq "and so does trace-cmd" 3 "$(debian trace-cmd report /tmp/trace.dat | grep -c 'retval=4321')"
	rm -f /tmp/perf.data /tmp/trace.dat
	check_ctl "a program's function goes to uprobe_events" 0 '*probe_libc:getpid *' \
		--tracefs -x /lib/*/libc.so.6 getpid
	check "where the kernel has it" grep -q '^p:probe_libc/getpid /.*libc.so.6:0x' $TRACING/uprobe_events
fi

check_ctl "-d removes them" 0 '*Removed event: probe:fx_use*' --tracefs -d 'probe*:*'
check_eq "and leaves other people's" 'p:theirs/kept vfs_read' "$(cat $TRACING/dynamic_events)"
finish
