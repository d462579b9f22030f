#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The module comes and goes under hits, blocked readers and calls that have not returned.
# shellcheck shell=dash disable=SC2016,SC2086,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

calls() {
	printf '%s\n' 'load 300' 'irq outer' 'sleepers 3' 'sleep 20' wake >/proc/fx
}

blocking() {
	cat $PROBES_D/trace_pipe $PROBES_D/session &
	sleep 0.05
	kill -KILL $!
	wait $!
	sleep 0.2
}

reloading() {
	insmod "$(module_path probes)"
	printf '%s\n' 'p:tick fx_tick $arg2 do print count($arg1)' 'p:once fx_a do log limit(1)' >$PROBES
	echo 'r:wait fx_wait $duration' >$PROBES
	sleep 0.1
	rmmod probes && echo >>"$TMP/removals"
}

start_workers calls blocking reloading
sleep "$(scale 2 120)"
wait_for 120 test -s "$TMP/removals"
stop_workers
check_range "the module was removed" 1 100000 "$(wc -l <"$TMP/removals")"
load_module probes
check_alive "and works when it is loaded again"

finish
