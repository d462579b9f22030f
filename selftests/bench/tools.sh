# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# Measures one row with one tool, in the guest. Each checks that the probe really
# did the work, then prints "result ROW TOOL COST" or "error ROW TOOL WHY".

TRACEFS=/sys/kernel/tracing
CALLS=5000

result() {
	echo "result $row $1 $2"
}

error() {
	echo "error $row $*"
}

# report TOOL TOTAL SEEN: what the tool adds, if it saw all that it should have.
report() {
	if [ -n "$2" ] && [ "${3:-0}" -ge "$passing" ]; then
		result "$1" $(($2 - baseline))
	else
		error "$1" "saw ${3:-0} of $passing hits"
	fi
}

wants() {
	case " $TOOLS " in
	*" $1 "*) ;;
	*) false ;;
	esac
}

run_load() {
	/tmp/load "$workload" 1 $CALLS
}

# floor MECHANISM [PARAMETER...]
floor() {
	wants probes || return 0
	insmod floor.ko "mechanism=$*"
	report probes "$(run_load)" "$(cat /sys/module/floor/parameters/hits)"
	rmmod floor
}

# load_probes [SPEC]. The guest's clock races ahead while the helper waits for the disk.
load_probes() {
	# shellcheck disable=SC2086
	insmod /probes.ko helper_timeout=86400 $parameters || return
	[ -z "$1" ] || echo "$1" >/proc/probes || cat /proc/probes.d/errors
}

# How many hits of the event "bench" were acted on; none if any went wrong.
probes_acted() {
	awk -F '[ =]' -v calls=$CALLS '$1 ~ /\/bench$/ && $3 >= calls && !($7 + $9 + $11) {
		print $3 - $5 }' /proc/probes.d/stats
}

# probes SPEC: a spec that names its event "bench".
probes() {
	wants probes || return 0
	load_probes "$1"
	[ -z "$crowd" ] || add_crowd_to_probes
	report probes "$(run_load)" "$(probes_acted)"
	rmmod probes
}

# define_event DEFINITION [FILTER] [TRIGGER]
define_event() {
	echo "$1" >>$TRACEFS/dynamic_events
	event=$(echo $TRACEFS/events/*probes/bench)
	[ -z "$2" ] || echo "$2" >"$event/filter"
	if [ -n "$3" ]; then
		echo "$3" >"$event/trigger"
	else
		echo 1 >"$event/enable"
	fi
}

# remove_event [TRIGGER]
remove_event() {
	[ -z "$1" ] || echo "!$1" >"$event/trigger"
	echo 0 >"$event/enable"
	: >$TRACEFS/dynamic_events
	: >$TRACEFS/trace
}

# events DEFINITION [FILTER] [TRIGGER]: kprobe_events or uprobe_events.
events() {
	local total seen

	wants events || return 0
	define_event "$@"
	total=$(run_load)
	if [ -n "$3" ]; then
		seen=$(awk '/Hits:/ { print $2 }' "$event/hist")
	else
		seen=$(awk '/^entries:/ { print $2 }' $TRACEFS/per_cpu/cpu0/stats)
	fi
	report events "$total" "$seen"
	remove_event "$3"
}

# The hits that a script's output accounts for: its "hit" lines and its tables' counts.
script_seen() {
	sed -E 's/^[[:blank:]]*[[(].*[])][[:blank:]]+([0-9]+).*/: \1/' /tmp/output |
		awk '/^hit/ { seen++; next } /: +[0-9]+$/ { seen += $NF } END { print seen }'
}

# script TOOL BURSTS COMMAND...: runs a tracer that starts the workload itself.
script() {
	local tool="$1" bursts="$2"

	shift 2
	wants "$tool" || return 0
	echo "exec /tmp/load $workload $bursts $((CALLS / bursts)) >/tmp/total" >/tmp/workload
	: >/tmp/total
	BPFTRACE_PERF_RB_PAGES=4096 chroot /opt/peers "$@" >/tmp/output 2>/tmp/errors
	[ -s /tmp/total ] || cat /tmp/errors
	report "$tool" "$(cat /tmp/total)" "$(script_seen)"
}

# bpftrace kprobe|fentry PROGRAM
bpftrace() {
	script "$1" 1 bpftrace -q -B full -c '/bin/busybox sh /tmp/workload' -e "$2"
}

# ply's buffer is one page, so its reader gets a turn every few calls.
ply() {
	script ply 250 ply -c 'sh /tmp/workload' "$1"
}

# Functions that have one definition and that the workload does not call.
list_crowd() {
	[ -s /tmp/crowd ] ||
		awk '/^(ext4|tcp|acpi)_[a-z0-9_]*$/' $TRACEFS/available_filter_functions |
		sort | uniq -u | head -n 1000 | awk '{ print "p:crowd/c" NR, $1 }' >/tmp/crowd
}

add_crowd_to_probes() {
	list_crowd
	/tmp/load time 'dd if=/tmp/crowd of=/proc/probes bs=1M status=none' >/tmp/elapsed
	[ "$(grep -c '^crowd/.* armed ' /proc/probes.d/sites)" = 1000 ] ||
		error probes "did not arm 1000 probes"
}

# drain TOOL FILE text|raw: the cost of reading one of the workload's records.
drain() {
	local elapsed bytes records

	run_load >/dev/null
	/tmp/load drain "$2" >/tmp/drained
	read -r elapsed bytes records </tmp/drained
	[ "$3" = text ] || records=$((bytes / 20 < CALLS ? 0 : CALLS))
	baseline=0
	report "$1" $((elapsed / CALLS)) "$records"
}

# Free pages, with those on the CPU's own lists, in KB.
free_memory() {
	echo 3 >/proc/sys/vm/drop_caches
	sleep 5
	awk '$1 == "count:" || $2 == "free" { pages += $NF } END { print pages * 4 }' /proc/zoneinfo
}
