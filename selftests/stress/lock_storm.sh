#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Probes come and go on the kernel's hottest lock function while every CPU takes locks.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

echo 'p:lock _raw_spin_lock_irqsave do count' 2>/dev/null >$PROBES ||
	skip_all "_raw_spin_lock_irqsave cannot be probed in this kernel"
start_afresh

write_files() {
	dd if=/dev/zero of="$TMP/load" bs=512 count=200
}

use_pipes() {
	dd if=/dev/zero bs=512 count=200 | cat
}

start_workers write_files use_pipes
rounds=$(scale 10 500) counted=0
for _ in $(seq "$rounds"); do
	add 'p:lock _raw_spin_lock_irqsave do count'
	! can returns || add 'r:unlock _raw_spin_lock_irqsave do count'
	sleep 0.05
	read_stats lock
	[ "$hits" = 0 ] || counted=$((counted + 1))
	add '-:*'
done
stop_workers
check_eq "the probe counted in every round" "$rounds" $counted
check_alive "the module still works"
finish
