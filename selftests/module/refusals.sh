#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What the module cannot do safely or correctly, it refuses in words.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

check_refusals <<'END'
EINVAL | no such type | p fx_a $arg1:^u12
EINVAL | no such register | p fx_a a=^%zz
EINVAL | only at a return | p fx_a ^$retval
EINVAL | only at a return | p fx_a ^$duration
EINVAL | only at a return | p fx_a ^$entry($arg1)
EINVAL | a number is needed | p fx_a if ^$comm + 1
EINVAL | a number is needed | p fx_a do sum(^$comm)
EINVAL | text is needed | p fx_a if $arg1 ~ "a*"
EINVAL | is needed | p fx_a if $arg1 == "a"
EINVAL | has no address | p fx_a &$arg1
EINVAL | constant*:s | p fx_a if $arg1 < 0
EINVAL | constant | p fx_a if $arg1:u8 == 256
EINVAL | constant | p fx_a if $arg1:u16 == -1
any | * | p fx_a if $context == interrupt
any | * | p fx_a +0($arg1):hex[nothing]
any | * | p fx_a a=+0($arg1):hex[n] n=$arg2
any | * | p fx_a @+0x10
ENOENT | no such symbol*fx_misspelt | p ^fx_misspelt
ENOENT | no such symbol*fx_misspelt | p fx:fx_misspelt
ENOENT | no such symbol*fx_misspelt | p fx_a ^@fx_misspelt
ENOENT | no such event | p fx_a ^$since(nothing)
EINVAL | several symbols*fx_reset | p ^fx_reset
EINVAL | several symbols*fx_reset | p fx:fx_reset
EPERM | not safe | p fx_forbidden
any | * | p 0x10
any | * | p fx_a+0x7000000
END
check_refused "refuses an address in data" any '*' "p $fx_item"
check_refused "refuses an address in device memory" any '*' "p $fx_iomem"
check_refused "refuses a record past its limit" E2BIG 'do not fit' \
	"p fx_a$(for _ in $(seq 128); do printf ' +0($arg1):hex[1024]'; done)"
check_eq "refuses an endless line" E2BIG "$(yes | tr -d '\n' | head -c 5000000 | $FXDO feed $PROBES 4096)"

if given kprobes "places inside a function"; then
	if [ "$(uname -m)" = x86_64 ]; then
		# Its offset depends on the kernel's flags, and errors keeps only the latest.
		for offset in $(seq 24); do
			echo >$PROBES_D/errors
			echo "p fx_prefixed_call+$offset" 2>/dev/null >$PROBES || cat $PROBES_D/errors
		done >"$TMP/errors"
		check_eq "refuses a call with a prefix" 1 "$(grep -c 'this instruction wrongly' "$TMP/errors")"
		start_afresh
	fi
	check_refused "refuses an offset inside an instruction" EINVAL 'start of an instruction' 'p fx_a+1'
	check_refused 'refuses $argN past the entry' EINVAL "only at a function's entry" \
		"p fx_use+$fx_inside ^\$arg1"
else
	check_refused "an offset is refused with the option it needs" EOPNOTSUPP KPROBES \
		"p fx_use+$fx_inside"
fi
if given returns "tests of a return value"; then
	check_refused "a test of an untyped return value is refused with the type to add" \
		EINVAL 'constant*:s' 'r fx_open if $retval < 0'
else
	check_refused "a return is refused with the option it needs" EOPNOTSUPP KPROBES 'r fx_a'
fi
can ftrace && check_refused "refuses a function that the kernel keeps from tracers" \
	EPERM 'not safe' 'p fx_untraced'
check_events "no refusal has left an event" ''

add 'p:first fx:fx_reset#1 unit=$arg1:u8' 'p:second fx:fx_reset#2 unit=$arg1:u8'
check_records "#N tells symbols of one name apart" 'first unit=1; second unit=2' uart spi

echo >$PROBES_D/errors
for name in one two; do
	echo "p fx_wrong_$name" 2>/dev/null >$PROBES
done
slurp $PROBES_D/errors
check_glob "errors keeps each line with a caret, the cause and what to try" \
	"p fx_wrong_one$NL  ^${NL}error: *${NL}try: *p fx_wrong_two$NL  ^${NL}error: *${NL}try: *" "$text"
check_match "a refusal goes to the kernel log" 'probes: .*fx_wrong_two' "$(dmesg | tail -n 20)"
n=0
while [ $((n += 1)) -le 300 ]; do
	echo "p fx_a \$wrong_$n" 2>/dev/null >$PROBES
done
check_range "errors is bounded" 1 100 "$(grep -c ^error: $PROBES_D/errors)"
check "and keeps the latest" grep -q wrong_300 $PROBES_D/errors
printf 'p fx_a \033[2J\n' 2>/dev/null >$PROBES
check_fails "errors passes no escape to the terminal" grep -q "$(printf '\033')" $PROBES_D/errors
echo >$PROBES_D/errors
slurp $PROBES_D/errors
check_eq "a write empties errors" '' "$text"

check_refusals $PROBES_D/control <<'END'
EINVAL | not a command | ^stop
EINVAL | not a value | buffer_kb ^lots
EINVAL | not a value | overwrite ^maybe
any | * | buffer_kb 0
any | * | buffer_kb 99999999999
ENOENT | no such event | pause nothing
ENOENT | no such event | reset nothing
ENOENT | * | debuginfo /no/such/file
END

finish
