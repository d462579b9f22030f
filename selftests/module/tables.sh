#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# count, sum and hist.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

last=$((fx_cpus - 1))

add 'p:count fx_a do count' 'p:keyed fx_a v=$arg1:s32 do count(v)' 'p:sum fx_a do sum($arg1:s32)' \
	'p:sums fx_a v=$arg1:s32 do sum(v,odd=(v & 1):u8)' 'p:picky fx_a if $arg1:s32 > 0 do count print' \
	'p:where fx_a if $arg1:s32 == 5 do count($context, f=$func)'
fx 'cpu 0 repeat 2 a 5' "cpu $last a 5" 'irq a 5' 'repeat 2 a -30' 'a 8'
check_table "count adds up every CPU" count 7
check_table "rows are merged, largest first" keyed '4 v=5; 2 v=-30; 1 v=8'
check_table "sum keeps the sign" sum -32
check_table "sum takes keys" sums '20 odd=1; -52 odd=0'
check_table "a condition comes first" picky 5
check_table "built-in values are keys" where '3 context=task f="fx_a"; 1 context=irq f="fx_a"'
check_records "only print records" 'picky; picky; picky; picky; picky'
slurp $PROBES_D/tables
check_glob "a table has a heading" "kprobes/count count overflow=0$NL*kprobes/keyed count(v) overflow=0$NL*" "$text"
check_table "reading does not consume" count 7
control 'reset k*'
fx 'a 1'
check_table "reset empties the tables that it names" keyed '1 v=1'
check_table "and no others" count 8
control reset
fx 'a 1'
check_table "with no name it empties all" count 1

add 'p:hist fx_b do hist($arg1:s32)' 'p:hists fx_args do hist($arg1:u32,k=$arg2:u8)' \
	'p:top fx_use do hist(+8($arg1):u64) sum(+8($arg1):s64)'
fx 'repeat 16 step 1 b 16' 'b 15' 'b 32' 'b 8'
check_table "a histogram has powers of two for edges" hist '[8, 16) 2; [16, 32) 16; [32, 64) 1'
check_match "and bars" '\[16, 32\) +16 .*@@@@' "$(cat $PROBES_D/tables)"
control 'reset hist'
fx 'b 0' 'b 1' 'b -1' 'b -9' 'args 4 1' 'args 5 1' 'args 2 7' 'repeat 2 use &item'
table hist
check_glob "zero, one and negative values have rows" '*, 0) [12]; \[0, 1) 1; \[1, 2) 1' "$got"
check_table "a keyed histogram has a line for each key" hists 'k=1:; [4, 8) 2; k=7:; [2, 4) 1'
table top
check_glob "64-bit values fit" '\[9223372036854775808, *) 2; -10000000000' "$got"

add 'p:text fx_text s=+0($arg1):string do count(s)' 'p:comm fx_cfg do count($comm,$pid)'
fx 'repeat 4 text "ab"' 'repeat 3 text "a\nb"' 'repeat 2 text ""' 'text 0' cfg
check_table "text keys are escaped, and a fault is a key of its own" text \
	'4 s="ab"; 3 s="a\nb"; 2 s=""; 1 s=(fault)'
check_table '$comm and $pid are keys' comm "1 comm=\"tables.sh\" pid=$$"
control 'reset text'
stem=/a/path/that/is/long/enough/to/pass/the/first/sixty-four/bytes/of/a/key/in/a/table
fx "repeat 2 text \"$stem/1\"" "text \"$stem/2\""
check_table "long keys that differ at the end stay apart" text "2 s=\"$stem/1\"; 1 s=\"$stem/2\""

start_afresh
add 'p:faulty fx_text do sum(+0($arg1):u8) hist(+0($arg1):u8)'
fx 'text 0' 'text "A"'
check_table "a value that faults is not added" faulty '65; [64, 128) 1'
check_stats "but counted" faulty 'hits=2 *faults=[12]'

add 'p:full fx_a do count($arg1:u32)'
fx 'repeat 40000 step 1 a 0'
eval "$(awk '/overflow=/ { mine = $1 == "kprobes/full"; if (mine) print $NF; next }
	mine { total += $1 } END { print "total=" total }' $PROBES_D/tables)"
check_range "a table is bounded" 1000 39999 "$total"
check_eq "and what does not fit is counted" 40000 $((total + overflow))

add 'p:load fx_tick do count sum($arg3 - $arg2 - $arg1 + 1) count(one=$arg1 > 999)'
fx 'load 30000'
read_fx
read_stats load
n=$((fx_ticks - missed))
check_table "no hit is lost among CPUs and interrupts" load "$n; $n; $n one=0"

start_afresh
add 'p:empty fx_a nothing={} do count(nothing)'
fx 'a 1' 'a 2'
check_table "an empty struct is a key" empty '2 nothing={}'

finish
