#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Memory that is torn, random, or from another machine.
# shellcheck disable=SC2154,SC2016,SC2119
. "$(dirname "$0")/common.sh"
require_region

# offset_of TEXT: in the region, the first time.
offset_of() {
	strings -t d /proc/fx_region | awk -v text="$1" '$2 ~ text { print $1; exit }'
}

record_four() {
	unload_module probes
	head -c 1048576 /dev/zero | poke 0
	next_boot
	add "p:t/text fx_text s=+0($R1):string" "p:t/named_so fx_b"
	fx 'cpu 0 text "first" 0' 'cpu 0 text "second" 0' 'cpu 0 b 0' 'cpu 0 text "third" 0'
	unload_module probes
}

record_four
printf S | poke "$(offset_of second)"
next_boot
check_last "a changed record is counted as lost" \
	'text s="first"; CPU:0 [LOST 1 EVENTS]; named_so; text s="third"'

record_four
head -c 16 /dev/zero | poke $(($(offset_of third) + 8))
next_boot
check_last "one that was cut off before its seal is not shown" \
	'text s="first"; text s="second"; named_so'

record_four
printf N | poke "$(offset_of named_so)"
next_boot
check_last "a changed name is not believed" \
	'text s="first"; text s="second"; CPU:0 [LOST 1 EVENTS]; text s="third"'

record_four
head -c 512 /dev/urandom | poke 0
next_boot
check_last "the directory has a second copy" \
	'text s="first"; text s="second"; named_so; text s="third"'

unload_module probes
head -c 1048576 /dev/urandom | poke 0
next_boot
check_eq "random contents give nothing" "" "$(cat $PROBES_D/last)"
check_match "and the kernel's log says so" "holds no records" "$(dmesg)"
add "p:t/a fx_a v=$R1:s32"
fx "a 5"
next_boot
check_last "and do not spoil the next recording" "a v=5"

unload_module probes
head -c $((1048576 - 1024)) /dev/urandom | poke 1024
next_boot
check_last "nor do random banks behind a good directory give anything" ""

unload_module probes
unload_module fx
zcat "$HERE/samples/version-1.region.gz" | poke 0
next_boot
check_eq "a stored region of version 1, from another kernel with three CPUs" \
	"$(cat "$HERE/samples/version-1.last")" "$(cat $PROBES_D/last)"
finish
