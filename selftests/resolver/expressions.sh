#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Seeded expressions of C variables, pointers and casts have the values that the compiler gives.
# shellcheck shell=dash disable=SC2154
. "$(dirname "$0")/../module/common.sh"

can uprobes || skip_all "this kernel lacks uprobes"

"$HERE/evaluator" >"$TMP/wanted"
awk -v place="$HERE/evaluator:subject" '{ $1 = ""; print "e" NR "=" place " v=(" $0 "):s64" }' \
	"$TMP/wanted" >"$TMP/specs"
check_eq "all are accepted" ok "$($FXDO feed $PROBES 1000000 <"$TMP/specs")$(cat $PROBES_D/errors)"
"$HERE/evaluator" >/dev/null
$FXDO drain $PROBES_D/trace_pipe | sed 's/.* e\([0-9]*\): .* v=/\1 /' >"$TMP/got"
count=$(wc -l <"$TMP/wanted")
check_eq "each of $count is recorded" "$count" "$(wc -l <"$TMP/got")"
check_eq "each has the compiler's value" '' "$(awk 'NR == FNR { got[$1] = $2; next }
	got[FNR] "" != $1 "" { print got[FNR] " is not " $0 }' "$TMP/got" "$TMP/wanted")"

finish
