#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What trace -o writes in a guest, and report makes of it here, as other programs read it.
# shellcheck disable=SC2016
. "$(dirname "$0")/../../lib.sh"

FLAMEGRAPH=/usr/share/perl5/Devel/NYTProf/flamegraph.pl

cat >"$TMP/guest" <<'X'
set -e
FX=/selftests/target/fx.ko
insmod /probes.ko
insmod $FX
cat >/tmp/calls <<'Y'
outer 5
outer -6
text "quote\"back\\slash\n\xc3\xa9\xf0\x9f\x98\x80\xff" 1
use &item 2
Y
for format in raw json jsonl folded txt; do
	probectl trace -q -m $FX -o /out/trace.$format 'fx_outer%return value $duration' \
		'fx_middle value' 'fx_middle%return $retval' 'fx_a do stack' 'fx_text text other' \
		'fx_use item->samples item->wide' -- sh -c 'cat /tmp/calls >/proc/fx'
done
probectl trace -q -m $FX -o /out/table.folded 'fx_a do count(stack)' -- \
	sh -c 'echo repeat 7 outer 1 >/proc/fx' >/dev/null
X
"$SELFTESTS/vm/run" -n -k "${KERNELS%% *}" -s "$TMP/guest" -o "$TMP" >"$TMP/log" 2>&1 ||
	bail_out "the guest writes the traces" "$(cat "$TMP/log")"
cd "$TMP" || exit

for format in json jsonl folded txt raw; do
	check "report converts to .$format" "$PROBECTL" report trace.raw -o report.$format
done
check "raw to raw changes nothing" cmp trace.raw report.raw

slices() {
	jq -r --arg name "$2" '.traceEvents[] | select(.ph == "X" and .name == $name) | '"$3" "$1" | xargs
}

for from in trace report; do
	check_eq "$from.json has calls as slices, with values as args" '5 -6' \
		"$(slices $from.json fx_outer .args.value)"
	check_eq "a callee's slice is inside its caller's" true "$(jq '
		[.traceEvents[] | select(.ph == "X")] | sort_by(.ts) | .[0] as $a | .[1] as $b |
		$a.name == "fx_outer" and $b.name == "fx_middle" and $a.tid == $b.tid and
		$b.dur > 0 and $b.ts + $b.dur <= $a.ts + $a.dur' $from.json)"
	check_eq "the thread has its name" cat \
		"$(jq -r '.traceEvents[] | select(.name == "thread_name") | .args.name' $from.json)"
	check_eq "$from.jsonl has an object a record" 10 "$(jq -s length $from.jsonl)"
	check_eq "any text survives, and a fault is no text" \
		'{"text":"quote\"back\\slash\n\u00e9\ud83d\ude00\u00ff","other":{"missing":"fault"}}' \
		"$(jq -ac 'select(.event == "fx_text").args' $from.jsonl)"
	check_eq "arrays and numbers keep their kind" '["array",4,"number"]' \
		"$(jq -c 'select(.event == "fx_use").args | [(.samples | type, length), (.wide | type)]' $from.jsonl)"
	check_match "$from.folded has stacks from the outside in" '^cat;.*;fx_outer;fx_middle;fx_a 2$' \
		"$(cat $from.folded)"
	check_match "$from.txt has trace lines" 'cat-[0-9]+ +\[00.\] .* fx_middle: .* value=-6$' "$(cat $from.txt)"
done
check_match "a table of stacks is folded too" ';fx_outer;fx_middle;fx_a 7$' "$(cat table.folded)"
check_match "flamegraph.pl draws it" '<title>fx_middle \(7 samples' "$(perl $FLAMEGRAPH table.folded)"

check_eq "a trace that an earlier release stored still opens" "$(cat "$HERE/samples/version-1.txt")" \
	"$("$PROBECTL" report "$HERE/samples/version-1.raw" 2>&1 || echo refused)"
head -c -8 trace.raw >cut.raw
check_fails "a trace that is cut short is an error" "$PROBECTL" report cut.raw -o cut.json
check_eq "but what it has is converted" 2 "$(slices cut.json fx_outer 1 | wc -w)"
check_match "another file is refused" 'not a raw trace' "$("$PROBECTL" report trace.json -o report.raw 2>&1)"
check "and the output is left as it was" cmp trace.raw report.raw
check_fails "a file is not converted onto itself" "$PROBECTL" report trace.raw -o trace.raw

RANDOM=1
size=$(stat -c %s trace.raw)
for _ in {1..150}; do
	cp trace.raw damaged.raw
	for _ in 1 2 3; do
		printf %b "\\x$(printf %x $((RANDOM % 256)))" |
			dd of=damaged.raw bs=1 seek=$((RANDOM % size)) conv=notrunc status=none
	done
	for format in json folded; do
		timeout 10 "$PROBECTL" report damaged.raw -o damaged.$format 2>/dev/null
		echo $?
	done
	[ ! -e damaged.json ] || cat damaged.json >>all.json
done | sort -u >statuses
check_eq "damaged traces are read or refused" '0 1' "$(xargs <statuses)"
check "and give valid JSON" jq empty all.json
finish
