#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs the installed tests on this machine, which needs only busybox, and prints TAP.
#
#   run_kselftest.sh [-l] [AREA | AREA/TEST]...
#
# -l lists them instead. A test has 300 seconds, or what its "# timeout: N" line
# says, times $TIMEOUT_SCALE.

# shellcheck shell=dash
cd "$(dirname "$0")" || exit 2

# Bad page, oops, warning and soft lockup.
TAINTS=$((1 << 5 | 1 << 7 | 1 << 9 | 1 << 14))

find_tests() {
	local name test found

	for name; do
		found=
		for test in "$name" "$name.sh" "${name%/}"/*.sh; do
			[ -f "$test" ] && [ -x "$test" ] && echo "$test" && found=1
		done
		[ "$found" ] || {
			echo "no test or area '$name'" >&2
			return 1
		}
	done
}

taints() {
	echo $(($(cat /proc/sys/kernel/tainted) & TAINTS))
}

# The test leads a process group, so that nothing it started outlives it.
run_alone() {
	local seconds

	seconds=$(sed -n 's/^# timeout: //p' "$1")
	seconds=$((${seconds:-300} * ${TIMEOUT_SCALE:-1}))
	# shellcheck disable=SC2016
	sh -c 'echo $$ >"$0/group"; exec setsid timeout "$@"' "$work" "$seconds" "./$1" \
		</dev/null 2>&1
	echo $? >"$work/status"
	kill -KILL "-$(cat "$work/group")" 2>/dev/null
}

# Nests the test's output, and fails unless that is a whole plan with no failure.
# A command that the shell lacks fails it too, since that may have been a check.
nest_tap() {
	awk '{ print "# " $0; fflush() }
		/^ok / { ran++ }
		/^not ok / || /^[^#].*: (command )?not found$/ { failed = 1 }
		/^1\.\.[0-9]/ { planned = substr($1, 4) + 0 }
		END { exit failed || !ran || ran != planned }'
}

# run_test NUMBER TEST
run_test() {
	local name="selftests: ${2%/*}: ${2##*/}" before start whole status

	echo "# $name"
	before=$(taints)
	start=$(date +%s)
	run_alone "$2" | nest_tap
	whole=$?
	status=$(cat "$work/status")
	if [ "$(taints)" != "$before" ]; then
		echo "not ok $1 $name # the kernel warned"
	elif [ "$status" = 4 ]; then
		echo "ok $1 $name # SKIP"
		return
	elif [ "$status" = 0 ] && [ $whole = 0 ]; then
		echo "ok $1 $name # $(($(date +%s) - start)) s"
		return
	else
		echo "not ok $1 $name # exit=$status after $(($(date +%s) - start)) s"
	fi
	return 1
}

list=
[ "$1" != -l ] || { list=1 && shift; }
if [ $# = 0 ]; then
	tests=$(for test in */*.sh; do [ ! -x "$test" ] || echo "$test"; done)
else
	tests=$(find_tests "$@") || exit 2
fi
[ -z "$list" ] || exec echo "$tests"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo "TAP version 13"
echo "1..$(echo "$tests" | wc -w)"
number=0
result=0
for test in $tests; do
	number=$((number + 1))
	run_test $number "$test" || result=1
done
exit $result
