#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# $since times one event against another.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

MS=1000000

add 'p:start fx_a id=$arg1:u32 do count' 'p:any fx_b t=$since(start)' \
	'p:keyed fx_tail id=$arg1:u32 t=$since(kprobes/start,id) if id < 100' \
	'p:task fx_cfg t=$since(start,$tid)' 'p:cpu fx_open t=$since(start,$cpu)'
check_records "it is absent until the event has fired" 'any t=<optimized out>' b
fx 'a 1' 'spin 20000' b
take
check_range "then it is the time since" $((19 * MS)) $((5000 * MS)) "${got#any t=}"
add -:any

fx 'a 1' 'sleep 200' 'a 2' 'tail 1' 'tail 2' 'tail 3'
take
old=${got#keyed id=1 t=} new=${got#*id=2 t=}
check_range "each key has its own time" $((190 * MS)) $((9000 * MS)) $((${old%%;*} - ${new%%;*} + 5 * MS))
check_glob "and a key that was never seen has none" '*id=3 t=<optimized out>' "$got"

$FXDO thread cfg >/dev/null
fx cfg
take
check_glob '$tid keeps tasks apart' 'task t=<optimized out>; task t=[1-9]*' "$got"

check_refusals <<'END'
EBUSY | times itself against | -:start
any | * | p fx_b $since(start,other=$arg1)
END
check "both can be removed together" add '-:*'

if given smp '$cpu keeps CPUs apart'; then
	add 'p:start fx_a if $arg1 == 1 do count' 'p:cpu fx_b t=$since(start,$cpu)' \
		'p:slow fx_b if $since(start) > 0 do count'
	fx 'cpu 1 a 0' 'cpu 1 b' 'cpu 0 a 1' 'cpu 1 b' 'cpu 0 b'
	take
	check_glob '$cpu keeps CPUs apart, and a rejected hit starts no clock' \
		'cpu t=<optimized out>; cpu t=<optimized out>; cpu t=[1-9]*' "$got"
	check_table "a condition on an absent time is false" slow 2
fi

finish
