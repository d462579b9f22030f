#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Lockdown cannot be lifted, so it is tested in a guest of its own.
exec "$(dirname "$0")/../../vm/run" -n -k "${KERNELS%% *}" -c 'sh /selftests/module/locked_down.sh'
