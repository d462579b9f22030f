#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
. "$(dirname "$0")/../../lib.sh"

check "no index, cache file, marker argument or DWARF expression crashes its reader" make -s -C "$HERE" fuzz-quick
finish
