#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Runs the examples of the README and the cookbook, and compares the output that they show.
# One that needs a subsystem runs on each kernel that has it, and the others on one kernel.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154
# timeout: 400
. "$(dirname "$0")/common.sh"

has_vmlinux || skip_all "needs the kernel's debug information"
spare_the_emulator

# A reader of trace_pipe is stopped, as its user would stop it, once it has had a moment.
PRELUDE='cat() { case $1 in */trace_pipe) timeout 1 busybox cat "$1" || true ;; *) busybox cat "$@" ;; esac; }'

run_block() {
	local script="$TMP/blocks/$1.sh" lacking

	unload_module sensor
	unload_module probes
	grep -q 'insmod.* probes.ko' "$script" || insmod ./probes.ko
	# Many of the commands are meant to fail, so their status tells nothing.
	sh -c "$PRELUDE; . $script" >"$TMP/out" 2>&1 </dev/null
	lacking=$(awk -v shown="$TMP/blocks/$1.shown" -f "$HERE/examples.awk" "$TMP/out")
	if [ -z "$lacking" ] && ! grep -Eq '^(error|try): |: not found$' "$TMP/out" $PROBES_D/errors; then
		ok "$2"
	else
		not_ok "$2" "$(cat "$script")" "lacks: $lacking" "$(head -n 40 "$TMP/out")"
	fi
}

run_page() {
	local block needs title

	rm -rf "$TMP/blocks"
	mkdir "$TMP/blocks"
	awk -v into="$TMP/blocks" -f "$HERE/examples.awk" "$HERE/$1" >"$TMP/list"
	check "$1 has examples" test -s "$TMP/list"
	while read -r block needs title; do
		if [ "$needs" = - ]; then
			! on_one_kernel || run_block "$block" "$1: $title"
		elif given "$needs" "$1: $title" && given kprobes "$1: $title"; then
			run_block "$block" "$1: $title"
		fi
	done <"$TMP/list"
}

# The specs in the last column of its tables.
check_translations() {
	sed -n 's/^|.*| `\([^`]*\)` |$/\1/p' "$HERE/from-other-tools.md" | sed 's/\\|/|/g' |
		grep -vE '^(probectl|echo|cat) ' >"$TMP/specs"
	check_range "from-other-tools.md has specs" 20 1000 "$(wc -l <"$TMP/specs")"
	check "the module accepts each" dd bs=64k if="$TMP/specs" of=$PROBES || diag "$(cat $PROBES_D/errors)"
}

mkdir "$TMP/board"
cd "$TMP/board" || exit
ln -s "$(module_path probes)" "$(module_path sensor)" "$HERE/src" .
defer "cd /; unload_module sensor"
! on_one_kernel || check_translations
run_page README.md
run_page cookbook.md
finish
