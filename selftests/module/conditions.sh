#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Conditions mean what they mean in C.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

check_values numbers "p fx:fx_use" 'use &item -7' <<'END'
if R2:s32 < 0 => recorded
if R2:u32 < 1 => nothing
if R2:s32 < 1u => nothing
if R2:s8 == -7 && R2:u8 == 249 => recorded
v=R2:s32 if v == -E2BIG => v=-7
v=R2:s32 if +4(R1):s32 < v => v=-7
if +64(R1):s32:errno == -ENODEV => recorded
if +20(R1):be16 == 8080 => recorded
if +16(R1):b4@4/32 == 7 && +2(R1):sb5@0/16 < 0 => recorded
if +1(R1):char == 'A' && +96(R1) != NULL => recorded
s=+128(R1):enum(s32,IDLE=0,BUSY=1) if s == BUSY => s=BUSY
if +8(R1):s64 == -5000000000 => recorded
if +8(R1):s64 == 0xd5fa0e00 => nothing
END

check_values text "p fx:fx_text" 'text "eth0" "a\"\n"' <<'END'
if +0(R1):string == "eth0" => recorded
if +0(R1):string == "eth" => nothing
if +0(R1):string == "eth00" => nothing
if +0(R1):string == "" => nothing
if "eth0" == +0(R1):string => recorded
if +0(R1):string != "eth0" => nothing
if +0(R1):string != "eth" => recorded
if +0(R2):string == "a\"\n" => recorded
if +0(R1):string == +0(R2):string => nothing
s=+0(R1):string if s == +0(R1):string => s="eth0"
if +0(R1):string ~ "eth*" => recorded
if +0(R1):string ~ "*t?[0-3]" => recorded
if +0(R1):string ~ "eth" => nothing
if +0(R1):string ~ "*[!0]" => nothing
if !(+0(R1):string ~ "wlan*") => recorded
if $comm ~ "cond*" && $comm != "cond" => recorded
if $func == "fx_text" && $func ~ "fx_*" => recorded
if $func == "fx_tex" => nothing
if $context == task && $context != "irq" => recorded
if $context == softirq => nothing
END

check_values callers "p fx:fx_a" outer <<'END'
if $caller == "fx_middle" => recorded
if $caller ~ "fx_m*" => recorded
if $caller == "fx_outer" => nothing
if $caller != "fx_middle" => nothing
END

check_values "faults and absent values" "p fx:fx_use" 'use &item 1' <<'END'
if +0(\0):u8 == 0 => nothing
if +0(\0):u8 != 0 => nothing
if !(+0(\0):u8 == 0) => nothing
if +0(\0):string != "x" => nothing
if $optimized_out:s32 != 1 => nothing
v=+0(\0):u8 if v == 0 => nothing
if R2:s32 == 1 || +0(\0):u8 => recorded
if !(R2:s32 == 2 && +0(\0):u8) => recorded
if 1 / (R2:s32 - 1) == 0 => nothing
END

add 'p:lazy fx_a v=+0(\0):u8 if $arg1 == 2' 'p:faulty fx_a if +0($arg1):u8' \
	'p:absent fx_a if $optimized_out:u8'
fx 'repeat 5 step 1 a 0'
check_stats "a rejected hit fetches nothing more" lazy 'hits=5 filtered=4 missed=0 dropped=0 faults=1'
check_stats "a condition that faults is false, and counted" faulty \
	'hits=5 filtered=5 missed=0 dropped=0 faults=5'
check_stats "so is one on an absent value" absent 'hits=5 filtered=5 missed=0 dropped=0 faults=5'
start_afresh

"$SELFTESTS/target/fxconditions" >"$TMP/verdict"
slurp "$TMP/verdict"
check_glob "random expressions agree with the C compiler" '1[0-2][0-9] agree' "$text"

finish
