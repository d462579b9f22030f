#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Random raw specs are refused in words, or run, print and can be written back.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

generate() {
	awk -v seed="$1" -v count="$2" -v r1="$R1" -v r2="$R2" -v inside="$fx_inside" '
	function pick(list, parts) { return parts[int(rand() * split(list, parts, " ")) + 1] }
	function leaf() {
		return pick(r1 " " r1 " " r1 " " r2 " " r2 " $stack $stack2 \\0 \\-1 \\7 3 0x80000000 @0x10 " \
			"@fx_global $pid $cpu $current $optimized_out $comm $func $caller $context \"eth0\" " \
			(is_return ? "$retval $duration $arg1" : "64"))
	}
	function type() {
		if (rand() < 0.6)
			return pick("u8 s8 x16 s32 u32 s64 x64 b3@2/8 sb9@3/32 char errno be16 be64 ipv4 ptr")
		return pick("string ustring string(5) symbol symstr %pd %pD dev ipv6 mac hex[3] hex[1024] " \
			"hex[n] u8[64] s64[3] string[4] symbol[2] enum(s8,A=1,B=-2)")
	}
	function value(depth, roll) {
		roll = rand()
		if (depth <= 0 || roll < 0.15) return leaf()
		if (roll < 0.4) return pick("+0 +4 +56 +88 +96 -8 +u0 +4090") "(" value(depth - 1) ")"
		if (roll < 0.6) return "(" value(depth - 1) "):" type()
		if (roll < 0.8) return "(" value(depth - 1) " " pick("+ - * / % << >> & | < == != ~ && ||") " " value(depth - 1) ")"
		if (roll < 0.85) return "(" value(depth - 1) " ? " value(depth - 1) " : " value(depth - 1) ")"
		if (roll < 0.89) return "{" value(depth - 1) ",m=" value(depth - 1) "}"
		if (roll < 0.93 && is_return) return "$entry(" value(depth - 1) ")"
		if (roll < 0.95) return "this_cpu_ptr(" value(depth - 1) ")"
		return "(" pick("- ! ~ &") "(" value(depth - 1) "))"
	}
	BEGIN {
		srand(seed)
		for (n = 0; n < count; n++) {
			place = pick("p:fx_use p:fx_use p:fx_use+" inside " r:fx_use")
			is_return = place ~ /^r/
			sub(/:/, ":e" n " ", place)
			printf "%s n=%s:s32 a=%s b=(%s):%s", place, r2, value(3), value(2), type()
			if (rand() < 0.4) printf " if %s", rand() < 0.3 ? pick("a b") " " pick("== < ~") " " value(1) : value(3)
			if (rand() < 0.5) printf " do %s", pick("stack ustack count(a) count(b,stack) sum(a,b) hist(b) hist(n,a,b) count(" r1 ":" type() ")")
			print ""
		}
	}'
}

# On arm each offset would be checked by a run of the helper, which is not under test here.
echo /no/such/probectl >$PARAMETERS/helper
round=0 rounds=$(scale 1 100) accepted=0
while [ $((round += 1)) -le "$rounds" ]; do
	generate $((SEED * 1000 + round)) 300 >"$TMP/specs"
	while IFS= read -r spec; do
		printf '%s\n' "$spec" 2>/dev/null >$PROBES && accepted=$((accepted + 1))
	done <"$TMP/specs"
	fx 'use &item 3' 'irq use &edge 5000' 'use &endless -1' 'use &iomem 64' 'use &long 1024' 'use 0 0' \
		'softirq use &device 1' 'use -1 -1'
	check_eq "round $round: every event saw every call" '' "$(grep -v 'hits=8 .*missed=0\|^buffer' $PROBES_D/stats)"
	cat $PROBES_D/trace $PROBES_D/tables >"$TMP/output"
	check_eq "round $round: all output is printable" 0 "$(tr -d '\n -~' <"$TMP/output" | wc -c)"
	cp $PROBES "$TMP/listing"
	start_afresh
	$FXDO feed $PROBES 1000000 <"$TMP/listing" >/dev/null
	check "round $round: the listing can be written back" cmp $PROBES "$TMP/listing"
	start_afresh
done
# Without kprobes, only those at an entry can.
if can kprobes; then share=30; else share=15; fi
check_range "a fair share of the specs run" $((rounds * share)) $((rounds * 300)) $accepted

finish
