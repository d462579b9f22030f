#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A missed goal fails the benchmarks unless the goals file lists it, and then its reason is printed.
. "$(dirname "$0")/../../lib.sh"

printf 'known\tarm64-5.10\tline of a header\tthe reason\n' >"$TMP/goals"
while IFS='|' read -r kernel row outcome expected; do
	verdict=$(GOALS=$TMP/goals "$SELFTESTS/bench/verdict" "$kernel" "$row" "$outcome")
	check_eq "$row, $outcome on $kernel" "$expected" "$?: $verdict"
done <<'END'
arm64-5.10|record|met|0: met
arm64-5.10|record|missed|1: MISSED
arm64-5.10|line of a header|missed|0: missed, as known: the reason
arm64-5.10|line of a header|met|0: met, though known to miss: the reason
x86_64-6.12|line of a header|missed|1: MISSED
END
finish
