#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Places and values in optimized code of a module, as the kernel's own flags build it.
# timeout: 300
# shellcheck shell=dash disable=SC2016,SC2034,SC2154,SC2317
. "$(dirname "$0")/../module/common.sh"
. "$HERE/cases.sh"

can kprobes || skip_all "this kernel lacks kprobes"
load_module subject
control "debuginfo $(module_path subject)"
IN=subject: BUILD=gcc
! has_config CC_IS_CLANG || BUILD=clang

run_subject() {
	echo "${label:-0}" >/sys/module/subject/parameters/run
}

check_subject

expect "per-CPU data" 'in_kernel ticket now=*this_cpu_ptr(slot)' 'ticket=61 now=61'
for label in 0 1; do
	expect "a line that starts on a jump label, which is $label" "$jump_label n" 'n=4'
done

IN=
expect "a function of a module, with no MOD:" 'clamped v' 'v=3; v=1; v=2'
expect "a source file of a module, with no MOD:" "$cold b" 'b=8'

add 'reset'
check_sites "statics of one name are told apart" reset '*subject/uart.c:*; *subject/spi.c:*'
start_afresh

# The same name as the loaded module, and another build.
cp "$HERE/earlier.ko" "$TMP/subject.ko"
control "debuginfo $TMP/subject.ko"
refused "debug information of another build" 'subject:deliver d->len' "another build*$TMP/subject.ko"
refused "the same with no MOD:" 'deliver d->len' "another build*$TMP/subject.ko"
cp "$(module_path subject)" "$TMP/subject.ko"
expect "no answer outlives the file" 'deliver d->len' 'len=42'

finish
