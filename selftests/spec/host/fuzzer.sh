#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
. "$(dirname "$0")/../../lib.sh"

check "no line crashes the parser or prints as another spec" make -s -C "$HERE" fuzz-quick
finish
