#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Ten thousand events work, and what is past a limit is refused whole.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

events() {
	awk -v first="$1" -v last="$2" -v sites="$3" 'BEGIN { for (n = first; n <= last; n++)
		printf "p:big/e%d fx:fx_many_%03d v=$arg1:u16 if v != %d\n", n, n % sites, n % sites }'
}

if can ftrace; then sites=1000; else sites=10; fi
count=$(scale 2000 10000)
check_eq "$count events are added" ok "$(events 1 "$count" $sites | $FXDO feed $PROBES 65536)"
fx 'many 1000'
check_eq "each is hit once" "$count" "$(grep -c 'hits=1 filtered=1' $PROBES_D/stats)"
check_eq "each is listed" "$count $count" "$(wc -l <$PROBES) $(wc -l <$PROBES_D/sites)"
check_eq "they are removed by name" ok \
	"$(seq "$count" | sed 's,^,-:big/e,' | $FXDO feed $PROBES 1000000)"
check_events "to the last" ''

if [ -n "$LONG" ]; then
	check_glob "events without end are refused" 'E[2N][BO]*' \
		"$(events 1 1000000 $sites | $FXDO feed $PROBES 1000000)"
	start_afresh
	check_glob "and so are tables without end" 'E[2N][BO]*' \
		"$(events 1 60000 $sites | sed 's/$/ do count($comm,v)/' | $FXDO feed $PROBES 65536)"
fi
# check_nesting HEAD OPEN MIDDLE CLOSE: each third depth is armed or refused. The smallest stack
# holds 9 of any shape, and none is armed at 84.
check_nesting() {
	local depth=0 text="$3" deepest=0 wrong=

	while [ $((depth += 1)) -le 84 ]; do
		text=$2$text$4
		[ $((depth % (depth > 42 ? 42 : 3))) = 0 ] || continue
		if echo "p:deep fx_a $1$text" 2>/dev/null >$PROBES; then
			deepest=$depth
			cat $PROBES >/dev/null
			add -:deep
		else
			tail -n 2 $PROBES_D/errors | grep -q 'nests' || wrong=1
		fi
	done
	check_range "$1$2$3$4 nests $deepest deep" 9 42 "${wrong:+-}$deepest"
}

check_nesting v= '(' '$arg1' ')'
check_nesting v= '+0(' '$arg1' ')'
check_nesting v= '{' '$arg1' '}'
check_nesting v= '(' '$arg1' ' + 1):u32'
check_nesting 'if ' '!' '$arg1' ''
check_nesting 'if ' '($arg1 || ' '$arg1' ')'
check_nesting 'if ' '' '$arg1' ' * $arg2'

check_refused "a buffer larger than memory is refused" any '*' 'buffer_kb 1000000' $PROBES_D/control
check_alive "the module still works"

finish
