#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The flight recorder's names: modules that move or stay away, and more labels than there is room for.
# shellcheck disable=SC2154,SC2016
. "$(dirname "$0")/common.sh"
require_region

next_boot
add "p:t/item fx_use code=+104($R1):symbol data=$R1:symbol"
fx "use &item 1"
take
wanted=$got before=$fx_item
check_glob "addresses in a module have names" "item code=fx_b+0x*[[]fx]* data=*" "$wanted"
unload_module fx
next_boot
records $PROBES_D/last
check_match "without the module, last gives offsets in it" \
	'^item code=<text>\+0x[0-9a-f]+ \[fx\] data=<data>\+0x[0-9a-f]+ \[fx\]$' "$got"
# They take the place that fx had.
load_module fx_late
load_module fx_driver
load_module fx
read_fx
[ "$before" != "$fx_item" ] || skip "the module comes back somewhere else" "the kernel put it in its old place"
records $PROBES_D/last
can data_symbols || wanted=${wanted% data=*} got=${got% data=*}
check_eq "and then last has the names" "$wanted" "$got"

unload_module fx_late
add "p:t/setup fx_late:fx_setup from=\$caller"
load_module fx_late
next_boot
records $PROBES_D/last
check_match "init code, which is gone, is given as an offset" \
	'^setup from="?<init>\+0x[0-9a-f]+ \[fx_late\]"?$' "$got"

# Room for the names of some 90 events.
next_boot 128K
add "p:t/kept fx_a v=$R1:s32"
fx "cpu 0 a 1"
add -:t/kept
check_refused "more sites than it can name are refused" E2BIG "*flight recorder*" 'p fx_many_[0-2]*'
check_events "all of them" ""
add 'p fx_many_[0-2]* do count'
check_eq "unless they make no records" 300 "$(grep -c ' armed ' $PROBES_D/sites)"
add '-:*'

# Each round's records overwrite the round's before, on one CPU.
round() {
	add "p fx_many_$1[0-3]* v=$R1:s32"
	fx "cpu $((fx_cpus - 1)) repeat 20 many 1000"
	add '-:*'
}

next_boot 128K
add "p:t/old fx_a v=$R1:s32"
fx "cpu 0 a 1"
add -:t/old
for hundred in 1 2 3 4 5 6; do
	round $hundred
done
next_boot 128K
check_no_match "labels that no record needs make room for new ones" LOST "$(cat $PROBES_D/last)"
check_match "the newest record has its name" 'p_fx_many_639_0: .* v=639$' "$(tail -n 1 $PROBES_D/last)"
if given smp "so has an old one, of a probe long gone"; then
	check_match "so has an old one, of a probe long gone" ' old: .* v=1$' "$(cat $PROBES_D/last)"
fi

for hundred in 1 2 3 4; do
	add "p fx_many_${hundred}[0-3]* v=$R1:s32"
	fx "cpu 0 many 1000"
	add '-:*'
done
next_boot 128K
check_eq "when all are needed the oldest give way, and their records are counted" "160 0" \
	"$(awk '/LOST/ { n += $3 } /v=/ { n++; wrong += $0 !~ "fx_many_" substr($NF, 3) "_0:" }
		END { print n, wrong }' $PROBES_D/last)"
finish
