#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What goes on a board is small, and needs no library there.
# timeout: 600

# shellcheck source=packaging/tests/common.sh
. "$(dirname "$0")/common.sh"

check "make static" make -C "$TOP" static
for helper in "$TOP"/build/static/probectl-{x86_64,arm64,arm}; do
	check_range "${helper##*/} is at most 2.5 MB" 1 2500000 "$(stat -c %s "$helper")"
	check_no_match "${helper##*/} is static" INTERP "$(readelf -l "$helper")"
done
finish
