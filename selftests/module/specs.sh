#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Adding, naming, listing and removing events.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

add 'p fx_a' 'p:one fx:fx_a' 'p:mine/two fx_a+0' fx:fx_a 'three=fx:fx_a' 'mine:four=fx:fx_a'
check_events "each form has its default group and name" \
	'kprobes/p_fx_a_0 kprobes/one mine/two probe/fx_a probe/three mine/four'
fx 'a 1'
take
check_eq "every event at a place fires once" 6 "$(echo "$got" | wc -w)"
add fx:fx_a 'p fx_a' 'p:one fx:fx_a'
check_events "the same spec twice changes nothing" \
	'kprobes/p_fx_a_0 kprobes/one mine/two probe/fx_a probe/three mine/four'
add -:mine/t* -:kprobes:* -:thr??
check_events "removal takes globs, with or without a group" 'probe/fx_a mine/four'
add 'fx:fx_a $arg1' 'fx:fx_a $arg2'
check_events "a default name that is taken gets a number" \
	'probe/fx_a mine/four probe/fx_a_1 probe/fx_a_2'
check_refusals <<'END'
ENOENT | no such event | -:nothing
ENOENT | no such event | -:probe/four
ENOENT | no such event | -:z*
END
start_afresh
check_events "-:* removes everything" ''
check "-:* with nothing to remove succeeds" add '-:*'

add 'p:e fx_a v=$arg1:s32' 'p:e fx_b v=$arg1:s32' 'p:e fx_b v=$arg1:s32'
check_records "a given name gains new sites" 'e v=1; e v=2' 'a 1' 'b 2'
check_sites "sites has a line for each" e 'armed fx_a+0x0 - *; armed fx_b+0x0 - *'
check_stats "stats has one line for the event" e 'hits=2 filtered=0 missed=0 dropped=0 faults=0'
check_refusals <<'END'
EEXIST | other fields or actions | p:e fx_tail w=$arg1:s32
EEXIST | other fields or actions | p:e fx_tail v=$arg1:u32
EEXIST | other fields or actions | p:e fx_tail
EEXIST | other fields or actions | p:e fx_tail v=$arg1:s32 do count
END
add -:e 'p:e fx_a w=$arg1:u8'
check_records "one write can replace an event" 'e w=3' 'a 3' 'b 4'
fx 'a 5'
add -:e
check_records "records outlive their event" 'e w=5' 'a 6'

echo 'p:a fx_a' >$PROBES
echo 'p:b fx_b' >$PROBES
echo 'p:c fx_misspelt' 2>/dev/null >$PROBES
: >$PROBES
check_records "> never clears" 'a; b' a b

check_refused "a write with a bad line is refused" ENOENT fx_misspelt \
	"p:c fx_tail${NL}-:a${NL}p:b fx_outer${NL}p:d fx_misspelt${NL}p:e fx_middle"
check_events "and adds and removes nothing" 'kprobes/a kprobes/b'
check_records "nor any site" 'b; a' tail outer
check_refused "a late failure is refused too" EEXIST 'other fields' \
	"-:*${NL}p:c fx_tail${NL}p:c fx_outer \$arg1"
check_records "and leaves the old events firing" 'b; a' tail outer

start_afresh
$FXDO write $PROBES 'p:sp' 'lit fx_a v=$arg1' ":s32${NL}p:next" " fx_b$NL" >"$TMP/said"
check_records "a line may span writes" 'split v=-1; next' 'a -1' b
printf 'p:bytes fx_tail\r\np:last fx_outer' | $FXDO feed $PROBES 1 >"$TMP/said"
check_events "a byte at a time, and a last line with no newline is armed at close" \
	'kprobes/split kprobes/next kprobes/bytes kprobes/last'
echo >$PROBES_D/errors
printf 'p:x fx_misspelt' >$PROBES
slurp $PROBES_D/errors
check_glob "errors reports a bad line at close" '*error: *fx_misspelt*' "$text"
start_afresh
check_glob "after a refusal the open file refuses all else" "ENOENT${NL}E*${NL}E*" \
	"$($FXDO write $PROBES "p:x fx_misspelt${NL}p:y fx" "_a$NL" 'p:z fx_a')"
check_events "even at close" ''

exec 3>$PROBES
echo 'p:open fx_a' >&3
printf 'p:half fx_' >&3
add 'p:other fx_b'
check_records "a write arms before it returns, and open files keep their halves apart" \
	'open; other' a b
echo tail >&3
exec 3>&-

start_afresh
printf '\357\273\277# saved\r\n\r\n\tp:one\tfx_a\tv=$arg1:s32  # why\r\n \r\np:two fx_b\r\n' >$PROBES
check_records "a BOM, CRLF, tabs and comments change nothing" 'one v=1; two' 'a 1' b

start_afresh
add 'p fx_a s=\"a #b" if $arg1:s32 > 1 && $comm ~ "*" do print count($cpu) limit(9)' \
	'mine=fx:fx_b v=$arg1:s8' 'p:e fx_tail' 'p:e fx_outer' 'p:late fx_late:fx_setup' \
	'fx:fx_cfg'
slurp $PROBES
listing=$text
slurp $PROBES_D/sites
sites=$text
check_glob "the listing names each event" '*kprobes/p_fx_a_0*mine*fx_cfg*' "$listing"
add "$listing"
slurp $PROBES
check_eq "writing the listing over itself changes nothing" "$listing" "$text"
start_afresh
add "$listing"
slurp $PROBES
check_eq "the listing can be written back" "$listing" "$text"
slurp $PROBES_D/sites
check_eq "and gives the same sites" "$sites" "$text"
check_records "and the same records" 'p_fx_a_0 s="a #b"; mine v=-1' 'a 1' 'a 2' 'b 255'

start_afresh
add 'fx:fx_many_00[1-3]' 'all=fx:fx_many_01? n=$arg1:u8 if n > 17'
check_events "an unnamed glob makes an event a function, a named one a single event" \
	'probe/fx_many_001 probe/fx_many_002 probe/fx_many_003 probe/all'
check_records "and all fire" 'fx_many_001; fx_many_002; fx_many_003; all n=18; all n=19' 'many 30'

start_afresh
add "p:absolute $fx_fx_a v=\$arg1:u8" "$fx_fx_a"
check_events "an address has a default name" "kprobes/absolute probe/abs_${fx_fx_a#0x}"
add '-:abs_*'
check_records "an absolute address fires" 'absolute v=9' 'a 9'
check_sites "and is shown as a symbol" absolute 'armed fx_a+0x0 *'

mechanism=kprobe
can ftrace && mechanism=ftrace
check_sites "an entry uses the cheapest mechanism" absolute "* $mechanism"
if given kprobes "an offset uses a kprobe"; then
	add "p:inside fx_use+$fx_inside"
	check_sites "an offset uses a kprobe" inside "armed fx_use+$(printf %#x "$fx_inside") - kprobe*"
fi

start_afresh
if can ftrace; then count=1000; else count=100; fi
awk -v count=$count 'BEGIN { for (n = 0; n < count; n++)
	printf "p:many/e%d fx:fx_many_%03d n=$arg1:u16 if n != %d\n", n, n, n }' >"$TMP/specs"
check_eq "$count events are added in one write" ok "$($FXDO feed $PROBES 1000000 <"$TMP/specs")"
fx 'many 1000'
check_eq "each is hit once, by its own function" $count \
	"$(grep -c 'hits=1 filtered=1 missed=0' $PROBES_D/stats)"

check "the module can be removed with probes armed" rmmod probes
fx 'many 1000'
check_fails "and its files go with it" ls $PROBES $PROBES_D

finish
