#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
. "$(dirname "$0")/../../lib.sh"

check "no raw trace crashes its reader or forges output" make -s -C "$HERE" fuzz-quick
finish
