#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The reader of the flight recorder's memory, under the sanitizers, on a stored region.
# timeout: 300
. "$(dirname "$0")/../../lib.sh"

BUILT=$SELFTESTS/../build/board-host

check "the reader builds" make -s -C "$HERE" tool || finish
check_eq "it reads version 1" "$(cat "$HERE/../samples/version-1.txt")" \
	"$("$BUILT/tool" print "$BUILT/version-1.region")"
check_match "no flip, lost write or cut changes a record, or costs them all" \
	'^records=[1-9][0-9]* harmful=[1-9][0-9]* fatal=0$' \
	"$("$BUILT/tool" damage "$BUILT/version-1.region")"
check "no region crashes it" make -s -C "$HERE" fuzz-quick
finish
