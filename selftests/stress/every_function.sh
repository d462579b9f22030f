#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Any function of the kernel is armed or refused with a reason, and none hangs it.
# PASSES, such as "inside" or "entry,return", picks some of the passes.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

BATCH=$(scale 100 500)
# The helper checks each batch there, in what may be little memory.
! has_config THUMB2_KERNEL || BATCH=100

awk '$2 ~ /^[tT]$/ && $3 !~ /^(__pfx_|__cfi_|\$|fx_many)/ && !seen[$1]++ { print $1, $3 }' /proc/kallsyms |
	sample "$(scale 100 1000000)" | in_batches "$BATCH"

# probe_batch FILE HEADER OFFSET REGISTER: one event, whose sites may be skipped one by one.
probe_batch() {
	awk -v header="$2" -v offset="$3" -v reg="$4" '
		function hex(digits, i, n) {
			for (i = 1; i <= length(digits); i++)
				n = n * 16 + index("0123456789abcdef", substr(digits, i, 1)) - 1
			return n
		}
		{ high[NR] = substr($1, 1, length($1) - 6); low[NR] = hex(substr($1, length($1) - 5)) }
		END {
			values = " +0(\\8):u8 +0(+0(" reg ")):string(16) do print limit(20000)"
			for (n = 1; n <= NR; n++)
				printf "# site: %d/%d -\n%s:all/e 0x%s%06x%s\n", n, NR + 1, header,
					high[n], (low[n] + offset) % 16777216, values
			printf "# site: %d/%d -\n%s:all/e fx_a%s\n", n, n, header, values
		}' "$1" >"$TMP/specs"
	[ "$($FXDO feed $PROBES 1000000 <"$TMP/specs")" = ok ] ||
		not_ok "a batch is accepted" "$(cat $PROBES_D/errors)"
	exercise
	cat $PROBES_D/sites >>"$TMP/sites"
	start_afresh
}

# probe_all WHAT HEADER OFFSET [REGISTER]
probe_all() {
	local batch tried=0 armed silent

	case ,${PASSES:-$1}, in *",$1,"*) ;; *) return ;; esac
	: >"$TMP/sites"
	for batch in "$TMP"/batch*; do
		[ -z "$LONG" ] || diag "$1: ${batch##*/}"
		probe_batch "$batch" "$2" "$3" "${4:-$R1}"
		tried=$((tried + 1 + $(wc -l <"$batch")))
	done
	armed=$(grep -c '^all/e \(armed\|paused\) ' "$TMP/sites")
	silent=$(awk '$2 == "skipped" && NF < 6' "$TMP/sites")
	diag "$1: $armed of $tried armed"
	check_eq "$1: each site is listed" $tried "$(wc -l <"$TMP/sites")"
	check_eq "$1: each skipped one has a reason" '' "$silent"
	check_range "$1: many arm" $((tried / 10)) $tried "$armed"
	check_alive "$1: the module still works"
}

probe_all entry p 0
given returns return && probe_all return r 0

# The offset is just past the call that ftrace patches, and ftrace does not save the register.
case $(uname -m) in
x86_64) register=%bx offset=5 && has_config X86_KERNEL_IBT && offset=9 ;;
aarch64) register=%x9 offset=12 ;;
*) register=%r4 offset=12 ;;
esac
given kprobes "kprobes at entries and inside" || finish
! can ftrace || probe_all entry-by-kprobe p 0 $register
# In Thumb-2 only the helper knows where an instruction starts.
if has_config THUMB2_KERNEL; then
	for batch in "$TMP"/batch*; do
		sed "s/.* \(.*\)/\1+$offset/" "$batch" | probectl -D - 2>/dev/null |
			sed -n "s/^p:[^ ]* \([^+]*\)+$offset\$/ \1\$/p" >"$TMP/aligned"
		grep -f "$TMP/aligned" "$batch" >"$TMP/kept"
		mv "$TMP/kept" "$batch"
	done
fi
probe_all inside p $offset

finish
