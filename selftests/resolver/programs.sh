#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The same places and values from gcc and clang, with DWARF 4 and 5, at each level.
# timeout: 600
# shellcheck shell=dash disable=SC2034,SC2317
. "$(dirname "$0")/../module/common.sh"
. "$HERE/cases.sh"

can uprobes || skip_all "this kernel lacks uprobes"

run_subject() {
	"$program"
}

for program in "$HERE"/subject-*; do
	IN=$program: BUILD=${program##*/subject-}
	check_subject
done

finish
