#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A program behaves the same with return probes as without, and each return is recorded once.
# shellcheck shell=dash disable=SC2016,SC2119
. "$(dirname "$0")/common.sh"
need_uprobes

# check_returns WHAT EXPECTED PART FUNCTION...: in $program, with each function's result as r.
check_returns() {
	local what="$1" expected="$2" part="$3" function

	shift 3
	for function; do
		add "$function=$program:$function%return r=$RESULT:s32"
	done
	check_run "${program##*/}: $what" "$expected" "$program" "$part"
	start_afresh
}

for program in "$HERE/flows" "$HERE/flows-O0" "$HERE/flows-bare"; do
	check_returns "two coroutines inside one function" \
		'yield_to_scheduler r=10; yield_to_scheduler r=11' coroutines yield_to_scheduler
	check_returns "functions outside and inside a handler on another stack" \
		'add_in_handler r=5; raise_signal r=105' sigaltstack raise_signal add_in_handler
	check_returns "a call that longjmp ends has no return" 'jump_if_odd r=0; jump_if_odd r=2' \
		longjmp jump_if_odd
	check_returns "tail calls, direct and through a pointer" \
		'dispatch r=33; dispatch r=66; dispatch r=-3' tail dispatch
	check_returns "a callee and the function that jumps to it" \
		'triple r=33; dispatch r=33; triple r=66; dispatch r=66; dispatch r=-3; triple r=12' \
		tail dispatch triple
	check_returns "a jump table and a cold part" \
		"$(printf 'select_case r=%s; ' 1 17 10 35 20 19)select_case r=-1" switch select_case
done

program=$HERE/flows
add "$program:yield_to_scheduler%return index \$retval"
check_run "each coroutine keeps its own entry values" \
	'yield_to_scheduler__return index=0 retval=10; yield_to_scheduler__return index=1 retval=11' \
	"$program" coroutines
start_afresh
add "out=$program:dispatch%return value \$retval"
expected='out value=1 retval=33; out value=2 retval=66; out value=3 retval=-3'
check_run "so does a call that leaves by a jump" "$expected" "$program" tail
check_stats "and nothing is missed" out 'hits=3 filtered=0 missed=0 *'
saved=$("$PROBECTL" -D "out=$program:dispatch%return value \$retval")
start_afresh
without_helper add "$saved"
check_run "a resolved spec needs no helper" "$expected" "$program" tail
check_match "and is listed with its exits" '^# function-exits: .*jump=' "$(cat $PROBES)"
start_afresh
without_helper add "$(echo "$saved" | grep -v '^# function-exits:')"
check_run "saved specs that list no exits give the same" "$expected" "$program" tail
start_afresh

program=$HERE/throws
if [ -e "$program" ]; then
	check_returns "an exception from a direct throw" \
		'throw_if_odd r=2; throw_if_odd r=2; throw_if_odd r=2' all throw_if_odd
	check_returns "exceptions through a pointer, past a tail call, and caught inside" \
		'call_indirectly r=102; call_last r=2; catch_inside r=-1; catch_inside r=202' all \
		call_indirectly call_last catch_inside
else
	skip "exceptions" "no C++ library for this architecture"
fi

# The helper must read the file's code, and not the breakpoints that are armed in it.
add "in=$APP:handle flags"
add "out=$APP:handle%return \$retval"
check_run "a return probe follows an entry probe" \
	'in flags=100; out retval=-7; in flags=200; out retval=2' "$APP"
start_afresh
offset_of "$APP" add_constant
add "$APP:add_constant"
check_refused "an armed entry does not make the next byte an instruction" any '*' \
	"p $APP:$(printf 0x%x $((offset + 1)))"
finish
