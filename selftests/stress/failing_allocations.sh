#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Whichever allocation fails, the write does all or nothing.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

require_config FAILSLAB FAIL_PAGE_ALLOC

FAULTS=/sys/kernel/debug
for kind in failslab fail_page_alloc; do
	echo N >$FAULTS/$kind/ignore-gfp-wait
	echo 0 >$FAULTS/$kind/verbose
done
echo 0 >$FAULTS/fail_page_alloc/min-order
STEP=$(scale 7 1)

state() {
	cat $PROBES $PROBES_D/sites $PROBES_D/control
}

# fail_each WHAT FILE TEXT UNDO
fail_each() {
	local n=$((SEED % STEP + 1)) before after outcome refused=0

	before=$(state)
	send "$2" "$3"
	after=$(state)
	send "$2" "$4"
	while outcome=$($FXDO failing $n "$2" "$3$NL"); do
		if [ "${outcome#* }" = ok ]; then
			[ "$(state)" = "$after" ] || not_ok "$1: allocation $n: all is done" "$(state)"
			send "$2" "$4"
		else
			refused=$((refused + 1))
			[ "$(state)" = "$before" ] || not_ok "$1: allocation $n: nothing has changed" "$(state)"
		fi
		[ "${outcome% *}" = injected ] || break
		n=$((n + STEP))
	done
	check_glob "$1: $refused of $n writes refused, and then it works" 'spared ok' "$outcome"
}

use_debuginfo
control 'buffer_kb 32'
add 'p:old fx_a v=$arg1:u8'
fail_each "entry probes" $PROBES "p:new/a fx_b s=+0(\$arg1):string do print count(s)${NL}p:new/a fx_tail s=+0(\$arg1):string do print count(s)${NL}p:new/b fx_middle \$since(new/a,\$tid)" '-:new/*'
fail_each "a waiting probe" $PROBES 'p:new/a fx_late:fx_setup' '-:new/*'
fail_each "a replacement" $PROBES "-:old${NL}p:old fx_b" "-:old${NL}p:old fx_a v=\$arg1:u8"
fail_each "the helper's answer" $PROBES 'new:a=fx:fx_use count' '-:new/*'
fail_each "a new buffer" $PROBES_D/control 'buffer_kb 64' 'buffer_kb 32'
given kprobes "kprobes and returns" && fail_each "kprobes and returns" $PROBES \
	"p:new/a fx_use+$fx_inside do hist($R2)${NL}r4:new/b fx_b \$arg1" '-:new/*'
check_records "the event that was there all along still fires" 'old v=1' 'a 1'

finish
