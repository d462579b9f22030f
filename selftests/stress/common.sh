# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2016,SC2034,SC2154
# What the stress tests share. They are short unless LONG is set, and SEED picks
# their samples. Most of what they look for is a warning, an oops or a hang,
# any of which fails the run.

. "$(dirname "$0")/../module/common.sh"

: "${SEED:=1}"

# scale SHORT LONG
scale() {
	if [ -n "$LONG" ]; then echo "$2"; else echo "$1"; fi
}

# sample COUNT: that many lines of standard input, in a seeded order.
sample() {
	awk -v seed="$SEED" -v count="$1" 'BEGIN { srand(seed) } { line[NR] = $0 }
		END { for (left = NR; left && count--; left--) {
			n = int(rand() * left) + 1; print line[n]; line[n] = line[left] } }'
}

# in_batches SIZE: standard input, as the files $TMP/batch*.
in_batches() {
	awk -v size="$1" -v stem="$TMP/batch" '(NR - 1) % size == 0 {
		close(file); file = sprintf("%s%05d", stem, NR / size) } { print >file }'
}

# cycle_cpu: takes the last CPU down and brings it back.
cycle_cpu() {
	local online="/sys/devices/system/cpu/cpu$((fx_cpus - 1))/online"

	if [ "$fx_cpus" -gt 1 ] && [ -e "$online" ]; then
		echo 0 >"$online"
		# That is refused during a suspend, after which a CPU that is down spins in the firmware.
		wait_for 60 sh -c "echo 1 >$online"
	fi
}

# A little of all that a kernel does: files, faults, the network, interrupts, hotplug.
exercise() {
	dd if=/dev/zero of="$TMP/load" bs=4096 count=8 2>/dev/null
	ifconfig lo up 2>/dev/null && ping -q -c 1 127.0.0.1 >/dev/null
	fx 'irq outer' 'softirq outer' 'sleep 1'
	# On x86 this interrupts the other CPUs with an NMI.
	[ -z "$LONG" ] || [ ! -e /proc/sysrq-trigger ] || echo l >/proc/sysrq-trigger
	cycle_cpu 2>/dev/null
	$FXDO drain $PROBES_D/trace_pipe >/dev/null
}

# A worker's own commands may fail, since the others pull things from under it.
work() {
	local round=0

	until [ -e "$TMP/stop" ]; do
		round=$((round + 1))
		"$1" >/dev/null 2>&1
	done
	echo $round >"$TMP/$1"
}

# start_workers FUNCTION...: runs each over and over, all at once.
start_workers() {
	local worker

	workers=$* worker_pids=
	for worker; do
		work "$worker" &
		worker_pids="$worker_pids $!"
	done
}

stop_workers() {
	local worker

	: >"$TMP/stop"
	# shellcheck disable=SC2086
	wait $worker_pids
	for worker in $workers; do
		slurp "$TMP/$worker"
		check_range "$worker ran $text times" 1 100000000 "$text"
	done
}

check_alive() {
	start_afresh
	add 'p:alive fx_args v=$arg1:s32'
	check_records "$1" 'alive v=-42' 'args -42'
	add -:alive
}
