#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# timeout: 600
exec python3 -B "$(dirname "$0")/test_kernels.py"
