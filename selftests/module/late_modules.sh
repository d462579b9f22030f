#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Probes wait for their module, and follow it as it comes and goes.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

LATE=$SELFTESTS/target/fx_late.ko
SEND=/sys/module/fx_late/parameters/send
defer unload_module fx_late

add 'p:early fx_late:fx_setup v=$arg1:s32' 'p:init fx-late:fx_late_init' \
	'p:bye fx_late.ko:fx_teardown v=$arg1:s32' 'p:typo fx_late:fx_misspelt' \
	'p:send fx_late:fx_send len=+0($arg1):s32'
check_sites "a probe on an absent module waits" early 'waiting *fx_setup*'
insmod "$LATE"
take
check_glob "it sees the calls that the init function makes" '*early v=77' "$got"
check_glob "and the init function itself" 'init; *' "$got"
check_sites "then it is armed" early 'armed fx_setup+0x0 *'
check_sites "one in freed init code is not" init '[ws][ak]*'
check_sites "a name that the module lacks is skipped, with the reason" typo 'skipped *no such symbol*'
echo 5 >$SEND
rmmod fx_late
check_match "records name functions that have gone" ': send: \(fx_send\+0x0/' "$(cat $PROBES_D/trace)"
check_records "the exit function is seen" 'send len=5; bye v=77'
check_sites "after unloading it waits again" early 'waiting *'
insmod "$LATE" value=78
rmmod fx_late
check_records "and it follows a reload" 'init; early v=78; bye v=78'
insmod "$LATE" fail=1 2>/dev/null
take
check_glob "a failing init function is seen" 'init; early v=77*' "$got"
check_sites "and leaves the probe waiting" early 'waiting *'

control 'pause early'
insmod "$LATE"
check_records "a paused probe stays paused as its module loads" init
check_sites "and says so" early 'paused *'
start_afresh
rmmod fx_late

if given returns "returns in a late module"; then
	add 'r:result fx_late:fx_setup r=$retval:s32' 'r:init fx_late:fx_late_init r=$retval:s32'
	insmod "$LATE" fail=1 2>/dev/null
	take
	check_glob "return probes wait too" 'result r=-19; init r=-19*' "$got"
	start_afresh
fi

if given data_symbols "@SYM follows its module"; then
	add 'p:inner fx_late:fx_setup v=@fx_late_value:s32' 'p:outer fx_a v=@fx_late:fx_late_value+0:s32'
	fx a
	insmod "$LATE" value=1
	fx a
	rmmod fx_late
	fx a
	insmod "$LATE" value=2
	fx a
	rmmod fx_late
	check_records "@SYM follows its module" \
		'outer v=(fault); inner v=1; outer v=1; outer v=(fault); inner v=2; outer v=2'
	start_afresh
fi

insmod "$LATE"
add 'p:bare fx_send'
rmmod fx_late
insmod "$LATE"
echo 1 >$SEND
check_records "a symbol that was found in a module follows it too" bare
start_afresh

mkdir "$TMP/debug"
cp "$SELFTESTS/target/fx_stale.ko" "$TMP/debug/fx_late.ko"
control "debuginfo $TMP/debug"
check_refused "stale debug information is refused by name" ESTALE "$TMP/debug/fx_late.ko" \
	'fx_late:fx_send d->len'
check_events "before anything is placed" ''
cp "$LATE" "$TMP/debug/fx_late.ko"
add 'fx_late:fx_send d->len'
echo 12 >$SEND
check_records "no answer outlives the file it came from" 'fx_send len=12'
rmmod fx_late
start_afresh

add "right=$LATE:fx_setup value"
cp "$SELFTESTS/target/fx_stale.ko" "$TMP/debug/fx_late.ko"
add 'wrong=fx_late:fx_send d->len'
insmod "$LATE"
echo 12 >$SEND
check_records "a waiting probe is checked against the build that loads" 'right value=77'
check_sites "and one for another build is skipped, with the reason" wrong 'skipped *another build*'

finish
