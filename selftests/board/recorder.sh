#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The flight recorder from one boot to the next. host/reboots.sh has real reboots.
# shellcheck disable=SC2154,SC2016
. "$(dirname "$0")/common.sh"
require_region

A="p:t/a fx_a v=$R1:s32"
B="p:t/b fx_b w=$R1:x8"

check_last "without a region, last is empty" ""
check_not_loaded "a region needs an address" 'is not SIZE@ADDRESS' region=1M
check_not_loaded "and a number for it" 'is not SIZE@ADDRESS' "region=1M@${START}x"
check_not_loaded "a tiny one is refused" 'from 64 KB' "region=4K@$START"
check_not_loaded "so is part of a page" 'whole pages' "region=100000@$START"
ram=$(sed -n 's/^\([0-9a-f]*\)-.* : System RAM/\1/p' /proc/iomem | tail -n 1)
check_not_loaded "and memory that the kernel uses" 'the kernel uses it' "region=64K@0x$ram"
if [ -e /proc/device-tree ]; then
	check_not_loaded "and an address with no memory" 'no memory there' region=64K@0x0f000000
fi

head -c 2097152 /dev/zero | poke 0
next_boot
add "$A" 'p:t/item fx_use'" tag=+56($R1):string port=+20($R1):be16 gone=+0(\\8):u8 f=+104($R1):symbol"
fx "a -1" "use &item 1" "irq a 2" "cpu $((fx_cpus - 1)) a 3" "cpu 0 a 4"
grep -v '^#' $PROBES_D/trace >"$TMP/wanted"
check_last "this boot's records are not in last" ""
next_boot
check_eq "last has every line as trace had it" "$(cat "$TMP/wanted")" "$(grep -v '^#' $PROBES_D/last)"
check_eq "which is five" 5 "$(wc -l <"$TMP/wanted")"
check_match "it names the boot" "^# boot 0.*01, Linux [0-9.]+" "$(cat $PROBES_D/last)"

add "$A"
fx "a 10"
reload "region=1M@$START"
check_eq "a second load in one boot still has them" \
	"$(cat "$TMP/wanted")" "$(grep -v '^#' $PROBES_D/last)"
add "$B"
fx "b 11"
add -:t/b "$A"
fx "a 12"
cat $PROBES_D/trace >/dev/null
empty_trace
next_boot
check_last "both loads' records are kept, with their own names" "a v=10; b w=0xb; a v=12"
next_boot
check_last "a boot that recorded nothing leaves nothing" ""

add "$A" "p:t/stop fx_b do freeze" 'p:t/counted fx_outer do count'
fx "outer 1" "b 0" "a 2"
next_boot
check_last "freeze stops it too" "a v=1; stop"

# check_run WHAT LAST LEAST: last is one run of values up to LAST, at least LEAST long.
check_run() {
	check_eq "$1" "to $2" "$(awk -F 'v=' -v least="$3" '/^#/ { next }
		n++ && $2 + 0 != last + 1 && !told++ { print "gap at", $0 }
		{ last = $2 + 0 }
		END { print (n >= least ? "to " last : "only " n) }' $PROBES_D/last)"
}

control "overwrite off" "buffer_kb 16"
add "$A s=\\\"some_text\""
fx "cpu 0 repeat 30000 step 1 a 1"
next_boot
check_run "after many laps it has the newest, even with the buffer full" 30000 $((4000 / fx_cpus))

add "$A"
fx "cpu 0 repeat 20000 step 1 a 1"
reload "region=1M@$START"
add "$A"
fx "cpu 0 repeat 5 step 1 a 20001"
next_boot
check_run "a second load goes on where the ring stood" 20005 $((4000 / fx_cpus))

for size in 2M 1536K 2M 1900K; do
	add "$A"
	fx "cpu 0 a ${size%?}"
	next_boot $size
	reload "region=$size@$START"
	check_last "the region changes to $size" "a v=${size%?}"
done
finish
