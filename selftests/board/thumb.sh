#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Probes on 16-bit instructions, which a Thumb-2 kernel may not step over by itself.
# shellcheck disable=SC2016,SC2154
. "$(dirname "$0")/common.sh"
require_config THUMB2_KERNEL KPROBES

use_debuginfo
# fx_middle() is a PUSH, a call and a POP of the program counter.
add 'p:push fx_middle v=%r0:s32' 'p:pop fx_middle+6' 'r:back fx_middle' 'r:outer fx_outer'
check_records "the code goes on as it would have" "push v=5; pop; back; outer" "outer 5"
add '-:*' 'p:push fx_middle' 'p:pop fx_middle+6 sp=%sp' 'p:again fx_outer+6 sp=%sp'
fx "outer 5"
take
before=${got#*pop sp=} after=${got##*sp=}
check_eq "the stack pointer moves by two registers" 8 $((after - ${before%%;*}))

load_module fx_thumb
MIXED=/sys/module/fx_thumb/parameters/mixed
alone=$(cat $MIXED)
add '-:*'
for offset in $(seq 0 2 60); do
	add "p:at$offset fx_thumb:thumb_mix+$offset do count"
done
check_eq "with a probe on each instruction, a function gives the same" "$alone" "$(cat $MIXED)"
# One arm of its last IT block is passed over.
check_eq "and each that runs is hit" 30 "$(grep -c 'hits=1 ' $PROBES_D/stats)"

SHARE=/sys/module/fx_thumb/parameters/share
echo 1 >$SHARE
rmmod probes
check_match "another tracer's kprobe is left with the kernel's handler" '^t16_[a-z_]*$' "$(cat $SHARE)"
load_module probes

load_module fx_thumb_scan
check_eq "a broken emulator is found in the helper that it calls" 'back=1 forward=1 sound=0' \
	"$(cat /sys/module/fx_thumb_scan/parameters/verdicts)"
finish
