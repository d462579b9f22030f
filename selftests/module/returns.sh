#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# One record a call, with its result, its arguments and its duration.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

can returns || skip_all "this kernel has no return probes"

check_values "at a return" "r fx:fx_args" 'args 1 2 3 4 5 6 7 -40' <<'END'
r=$retval:s32 => r=-12
a=$arg1:s32 b=$arg4:s32 c=$arg8:s32 => a=1 b=4 c=-40
a=$entry(R1):s32 b=$entry(R2):s32 f=$func => a=1 b=2 f="fx_args"
r=$retval:s32 if $arg1 == 1 && r < 0 => r=-12
if $arg1 == 2 => nothing
r=$retval:errno => r=-ENOMEM
END
check_values "memory" "r fx:fx_fill" 'fill 1 2' <<'END'
now=+0($arg1):s32 then=$entry(+0($arg1):s32) => now=2 then=1
if $entry(+0($arg1):s32) + 1 == +0($entry(R1)):s32 => recorded
a=$entry(+0(\0):u8) b=$entry($optimized_out:u8) => a=(fault) b=<optimized out>
END
check_values "text" "r fx:fx_text" 'text "kept"' <<'END'
a=$entry(+0($arg1):string) b=+0($entry(R1)):string c=$entry(+0($arg2):string) => a="kept" b="kept" c=(fault)
END

add "r:a fx_a r=$RESULT:s32 c=\$caller" 'r:middle fx_middle c=$caller' 'p:entry fx_a c=$caller'
fx 'outer 3'
slurp $PROBES_D/trace
check_glob "the place is the caller and the function" '*: a: (fx_middle+0x*/0x* <- fx_a*) r=3*' "$text"
take
check_glob "no trampoline stands in for a caller" \
	'entry c="fx_middle+*"; a r=3 c="fx_middle+*"; middle c="fx_outer+*"' "$got"
check_sites "sites names the mechanism" a 'armed fx_a+0x0 - *probe'
start_afresh

add 'r:deep fx_recurse depth=$arg1:u8 r=$retval:u8' 'r:tail fx_tail v=$arg1:u8 r=$retval:u8' \
	'r:b fx_b v=$arg1:u8 r=$retval:u8'
check_records "nested calls keep their own arguments" \
	'deep depth=0 r=0; deep depth=1 r=10; deep depth=2 r=20' 'recurse 2'
check_records "a tail call returns from both functions" 'b v=5 r=5; tail v=4 r=5' 'tail 4'
check_records "returns are seen in interrupts" 'b v=1 r=1; b v=2 r=2' 'irq b 1' 'softirq b 2'

add 'r:spin fx_spin d=$duration' 'r:sleep fx_sleep d=$duration if $duration > 20000000'
fx 'spin 5000'
take
check_range '$duration is in nanoseconds' 4900000 2000000000 "${got#spin d=}"
fx 'sleep 50'
take
check_range "and includes sleep" 49000000 5000000000 "${got#sleep d=}"
start_afresh

add 'r:done fx_wait id=$arg1:u32 r=$retval:u32 if id == r do count sum(r)'
# A small board allows fewer tasks.
read -r most </proc/sys/kernel/threads-max
n=$((most < 2000 ? most / 2 : 1000))
fx "sleepers $n" wake
check_stats "$n sleeping calls lose no return" 'done' "hits=$n filtered=0 missed=0 *"
check_table "and each has its own arguments" 'done' "$n; $((n * (n - 1) / 2))"
add -:done 'r2:few fx_wait'
fx 'sleepers 64' wake
read_stats few
check_eq "past MAXACTIVE, returns and misses add up" 64 $((hits + missed))
check_range "and the misses are visible" 1 63 "$missed"

start_afresh
fx 'sleepers 2'
add 'r:late fx_wait id=$arg1:u8'
check_records "a call that began before the probe makes no record" 'late id=2' 'sleepers 1' wake
fx 'sleepers 8'
add -:late 'r:other fx_wait id=$arg1:u8'
check_records "a probe can be removed while calls are in flight" '' wake
fx 'sleepers 8'
check "and so can the module" rmmod probes
check "and those calls still return" fx wake

load_module probes
if [ "$RESULT" = %r0 ]; then
	check_refused "a register that a return does not save is refused" any 'does not save' 'r fx_a $stack'
fi
if [ "$RESULT" != %r0 ] || kernel_at_least 5 11; then
	add 'r:flags fx_a'
	fx 'a 1' 'irq a 2'
	check_eq "a return says whether interrupts were off" '. d' \
		"$(sed -n 's/.*\] \(.\).* flags: .*/\1/p' $PROBES_D/trace | xargs)"
fi

finish
