#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The same raw specs give the same records here and in the kernel's kprobe_events.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

require_config KPROBE_EVENTS
[ -e $TRACING/kprobe_events ] || mount -t tracefs tracefs $TRACING || bail_out "tracefs mounts"

# since MAJOR MINOR: specs that kprobe_events takes from that kernel on. Where
# it has BTF it names and types $argN and $retval by that, so these specs say both.
since() {
	local spec

	kernel_at_least "$1" "$2" || return 0
	while read -r spec; do
		expand "$spec"
		echo "$text"
	done >>"$TMP/specs"
}

since 5 10 <<'END'
p:both/registers fx_use R1 R2 a=R2:u8 b=R2:s16 c=R2:x32 R2:s32
p:both/sizes fx_use +0(R1):u8 +0(R1):s8 +2(R1):x16 +4(R1):s32 +8(R1):u64 +8(R1):s64 +8(R1)
p:both/chains fx_use +4(+96(R1)):s32 +0(+88(+96(R1))):string +56(R1):string
p:both/backward fx_text -3(R1):x8 -0x10(R1):u32 +0(R1):string
p:both/bits fx_use +16(R1):b4@4/32 +16(R1):b12@20/32 +8(R1):b8@32/64 +0(R1):b1@0/8
p:both/arrays fx_use +68(R1):s16[4] +80(R1):x8[8] +112(R1):string[2] +16(R1):b4@4/32[1]
p:both/constants fx_use \7 \-1:s32 \0x10:u8 \"text" $comm
p:both/absolute fx_use @<fx_global>:s32 @<fx_item>:x16
p:both/symbol fx_use +104(R1):symbol
p:both/inside fx_use+<fx_inside> R1 $stack $stack0 $stack3 +4(R1):s32
p:both/user fx_name +0(R1):ustring +u1(R1):u8 +u0(R1):string
p:both/fault fx_use +0(+96(+96(R1))):string
r:both/result fx_a $retval:x32 $retval:s32
p:both/suffix fx_a%return r=$retval:u8
END
can data_symbols && since 5 10 <<'END'
p:both/symbols fx_use @fx_global:s32 @fx_table+4:s32 @fx_table:s32[4]
END
has_config HAVE_FUNCTION_ARG_ACCESS_API && since 5 10 <<'END'
p:both/arguments fx_args a=$arg1:x64 b=$arg2:u8 d=$arg4:s32 f=$arg6:s32 g=$arg7:s32 h=$arg8:s32
END
since 6 1 <<'END'
p:both/symstr fx_use +104(R1):symstr
END
since 6 12 <<'END'
p:both/chars fx_use +1(R1):char +56(R1):char[4]
END
has_config HAVE_FUNCTION_ARG_ACCESS_API && since 6 12 <<'END'
p:both/names fx_objects file=$arg2:%pD dentry=$arg3:%pd
r:both/saved fx_args a=$arg1:s32 f=$arg6:s32
END

defer "echo 0 >$TRACING/events/enable; echo >$TRACING/kprobe_events"
check "kprobe_events accepts the specs" cp "$TMP/specs" $TRACING/kprobe_events
check "the module accepts the specs" cp "$TMP/specs" $PROBES
echo >$TRACING/trace
echo 1 >$TRACING/events/both/enable
fx 'use &item -7' 'text &edge' 'a -3' 'args 1 2 3 4 5 6 7 8' objects
$FXDO names eth7

# The place is left out: with two return probes, the second sees a trampoline.
records $TRACING/trace
theirs="; $got; "
take
ours="; $got; "
while read -r name _; do
	name=${name#*/}
	case $theirs in
	*"; $name "*) wanted=${theirs#*"; $name "} got=${ours#*"; $name "} ;;
	*) wanted="a record from kprobe_events" got=none ;;
	esac
	check_eq "the same fields: $name" "${wanted%%; *}" "${got%%; *}"
done <"$TMP/specs"

echo 0 >$TRACING/events/both/enable
echo >$TRACING/kprobe_events
fx 'a 4'
take
check_glob "emptying kprobe_events leaves our probes" '*result arg1=0x4 arg2=4*' "$got"

start_afresh
printf '%s\n' 'p fx_a' "p fx_use+$fx_inside" 'r fx_b' 'p:named fx_tail' >"$TMP/specs"
cp "$TMP/specs" $TRACING/kprobe_events
cp "$TMP/specs" $PROBES
check_events "default names are the same" \
	"$(sed 's/^[^:]*:\([^ ]*\).*/\1/' $TRACING/kprobe_events | xargs)"

finish
