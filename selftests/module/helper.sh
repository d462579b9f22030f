#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The module survives any helper, and trusts none.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

SPEC='e=fx:fx_a value'

# helper BODY: a shell script takes probectl's place.
helper() {
	printf '#!/bin/sh\n%s\n' "$1" >"$TMP/helper"
	chmod +x "$TMP/helper"
	printf %s "$TMP/helper" >$PARAMETERS/helper
}

# answer LINE...: a helper that prints this.
answer() {
	printf '%s\n' "$@" >"$TMP/answer"
	helper "exec cat $TMP/answer"
}

gone() {
	! kill -0 "$1" 2>/dev/null || grep -q '^State:.Z' "/proc/$1/status"
}

echo /no/such/probectl >$PARAMETERS/helper
check_refused "a missing helper is named" ENOENT 'needs probectl*/no/such/probectl' "$SPEC"
add 'p:raw fx_a v=$arg1:u8' fx_b
check_records "raw specs and bare functions go on working" 'raw v=1; fx_b' 'a 1' b
check_sites "sites says what a bare function misses" fx_b 'armed *inlined copies*'
start_afresh

helper 'kill -SEGV $$'
check_refused "a crash is reported with its signal" EIO 'probectl failed*signal 11' "$SPEC"
helper 'echo "out of luck" >&2; exit 3'
check_refused "a failure is reported with its words" EIO 'probectl failed*out of luck' "$SPEC"
helper 'exit 0'
check_refused "silence is a failure" EIO 'probectl failed' "$SPEC"
helper 'exec yes "# spec: 0"'
check_refused "an endless answer is refused" any '*' "$SPEC"

echo 1 >$PARAMETERS/helper_timeout
helper "echo \$\$ >$TMP/pid; trap '' TERM; exec sleep 100"
check_refused "a hung helper times out" ETIMEDOUT 'did not answer in time' "$SPEC"
read -r pid <"$TMP/pid"
check "and is killed" wait_for 5 gone "$pid"

echo 100 >$PARAMETERS/helper_timeout
rm "$TMP/pid"
$FXDO write $PROBES "$SPEC$NL" >/dev/null &
writer=$!
wait_for 10 test -s "$TMP/pid"
add 'p:meanwhile fx_b'
check_records "raw specs and readers do not wait for it" meanwhile b
kill -KILL $writer
wait $writer 2>/dev/null
read -r pid <"$TMP/pid"
check "killing the writer ends the helper" wait_for 5 gone "$pid"
check_events "and changes nothing" kprobes/meanwhile
start_afresh

export FROM_WRITER=1
helper "{ echo \"\$*\"; cat; env; } >$TMP/seen; printf '# spec: 0\np:probe/e fx:fx_a+0 value=\$arg1:s32\n'"
add "$SPEC"
check_records "the answer is armed" 'e value=-4' 'a -4'
slurp "$TMP/seen"
check_glob "the helper gets its option and the spec" "--answer$NL$SPEC$NL*" "$text"
check_no_match "and nothing of the writer's environment" FROM_WRITER "$text"
slurp $PROBES
check_glob "the listing has the spec as it was meant" '*e=fx:fx_a value' "$text"
start_afresh

answer '# spec: 0' '# refused: NO_VARIABLE 10 value' '# try: valve'
check_refused "the helper's refusal is the module's" ENOENT "no such variable here: value${NL}try: valve" \
	'e=fx:fx_a ^value'
answer '# spec: 0' '# refused: NO_DEBUGINFO 0 none'
add 'fx:fx_b v=$arg1:u8'
check_records "with no debug information a bare function is armed" 'fx_b v=2' 'b 2'
while IFS= read -r line; do
	answer '# spec: 0' "$line"
	check_refused "refuses the answer $line" any '*' "$SPEC"
done <<'END'
p:probe/e fx_a value=%%
p:probe/e fx_forbidden
p:probe/e fx_a value
-:*
# spec: 7
# refused: NO_SUCH_CAUSE 0 what
# refused: NO_LINE 2000000000 far
# site: 1/2 a.c:1
END
check_events "no bad answer has changed anything" probe/fx_b

finish
