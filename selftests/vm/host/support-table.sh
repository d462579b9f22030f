#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Supported means tested.

# shellcheck shell=dash disable=SC2016
. "$(dirname "$0")/../../lib.sh"

check_eq "docs/kernels.md lists exactly the kernels that are tested" \
	"$(awk '/^[a-z]/ { print $1 }' "$SELFTESTS/vm/kernels" | sort)" \
	"$(sed -n 's/^| `\([a-z][^`]*\)` |.*/\1/p' "$SELFTESTS/../docs/kernels.md" | sort)"
finish
