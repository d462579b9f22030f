#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# An open session file owns its events and their records.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

SESSION=$PROBES_D/session

# Records are binary, so each carries a word that tells it apart.
check_words() {
	check_eq "$1" "$3" "$($FXDO drain "$2" | strings | grep -o 'word_[a-z]*' | xargs)"
}

SPEC='p:text fx_text s=+0($arg1):string'
exec 3<>$SESSION 4<>$SESSION
echo "$SPEC if \$arg2 == 3" >&3
echo "$SPEC if \$arg2 == 4" >&4
add "$SPEC if \$arg2 == 0"
check_eq "a session with no records is quiet" quiet "$($FXDO drain 3 >/dev/null && $FXDO poll 3 20)"
fx 'text "word_three" 3' 'text "word_four" 4' 'text "word_shared" 0'
check_eq "and ready with one" ready "$($FXDO poll 3 5000)"
check_words "a session reads its own records" 3 word_three
check_words "and another reads its own, under the same name" 4 word_four
check_words "reading consumes them" 3 ''
check_records "the shared trace has neither" 'text s="word_shared"'

fx 'text "word_raw" 0'
check_words "trace_raw has the shared records" $PROBES_D/trace_raw word_raw
check_records "and consumes them" ''

add '-:*'
fx 'text "word_still" 3'
check_words "removing the shared events leaves a session's" 3 word_still
add "$SPEC"
echo '-:*' >&4
fx 'text "word_gone" 4'
check_words "a session removes its own" 4 ''
check_records "and no others" 'text s="word_gone"'
check_refused "a session's refusal is in errors" ENOENT fx_misspelt 'p fx_misspelt' $SESSION
start_afresh
exec 3<&- 4<&-
slurp $PROBES_D/sites
check_eq "events go when the file closes" '' "$text"

mkfifo "$TMP/go"
{
	read -r _ <"$TMP/go"
	fx 'text "word_self"'
	(fx 'text "word_child"')
	$FXDO thread 'text "word_thread"' >/dev/null
	( (
		fx 'sleep 200' 'text "word_orphan"'
		: >"$TMP/done"
	) &)
} &
followed=$!
exec 3<>$SESSION
printf '%s\n' "follow $followed" "$SPEC" >&3
fx 'text "word_parent"'
echo >"$TMP/go"
wait $followed
wait_for 10 test -e "$TMP/done"
(fx 'text "word_sibling"')
check_words "follow sees a process and all its descendants, and no one else" 3 \
	'word_self word_child word_thread word_orphan'
exec 3<&-
check_refused "follow needs a process" any '*' 'follow 4000000' $SESSION

finish
