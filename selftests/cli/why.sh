#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# probectl why finds the line that made an error, in each shape that fx_why.c has.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154
# timeout: 300
. "$(dirname "$0")/common.sh"

can kprobes || skip_all "needs CONFIG_KPROBES"
spare_the_emulator

# check_way N ERRNO FUNCTION WHAT: the Nth failure that was printed.
check_way() {
	marked "way $1"
	check_glob "$4" "*$NL-$2 (-*) comes from $3() at *fx_why.c:${line}[,.]*" "$(failure "$1")"
}

failure() {
	awk -v RS= "NR == $1" "$TMP/out"
}

# check_frame WHAT N FUNCTION MARK
check_frame() {
	marked "$4"
	check_match "$1" "^  $3 +[^ ]*fx_why.c:$line " "$(failure "$2")"
}

ctl why -s "$HERE/src" why_init -- insmod "$WHY_KO" fail=7
check_glob "a module that the command loads" '0: why_init() returned -ETIMEDOUT (-110) in insmod-*' "$status: $out"
marked 'way 7'
check_glob "is followed from its init function" "*why_init*why_run*comes from why_start() at *:${line}[,.]*" "$out"

load_module fx_why
ctl why -m "$WHY_KO" -s "$HERE/src" why_run -- sh -c 'for way in $(seq 0 15) 1; do
	echo $way >/sys/module/fx_why/parameters/run; done 2>/dev/null'
check_way 1 EINVAL why_leaf "an error from two calls down"
check_frame "with the line of the first call" 1 why_run 'calls why_middle'
check_frame "and of the second" 1 why_middle 'calls why_leaf'
check_glob "a repeat is counted" 'why_run() returned -EINVAL (-22) in sh-* (2 times):*' "$(failure 1)"
check_way 2 ERANGE why_thrice "the first of three like returns"
check_way 3 ERANGE why_thrice "the second"
check_way 4 ERANGE why_thrice "the third"
check_way 5 EBUSY why_unwind "the first of two gotos to a clean-up"
check_way 6 EBUSY why_unwind "the second"
check_way 7 ETIMEDOUT why_start "through a pointer"
check_frame "with the line of that call" 7 why_run 'calls why_start'
check_way 8 ENOSPC why_inlined "in an inlined function"
check_frame "with the line of its call" 8 why_run 'calls why_inlined'
check_way 9 EPROBE_DEFER why_last "through a tail call"
check_way 10 ENOENT why_required "not the same error that was ignored earlier"
check_way 11 ENODEV why_detect "an error that answers another"
check_frame "leads on to that one" 11 why_read_id answered
check_way 12 EACCES why_get "an error pointer"
check_way 13 EPIPE why_recall "an error from memory"
check_way 14 EMEDIUMTYPE why_announced "inlined, and after a message that may be off"
if has_vmlinux; then
	check_glob "out of the module, into the kernel" '*why_parse*kstrtoint*-EINVAL (-22) comes from *kstrto*' "$(failure 15)"
fi

check_ctl "a function that does not fail" 1 '*called 1 time, and did not fail' \
	why -m "$WHY_KO" why_leaf -- sh -c 'echo 0 >/sys/module/fx_why/parameters/run'
if has_vmlinux; then
	check_ctl "a module with no debug information" 0 '*comes from why_leaf()*of fx_why with -m PATH.ko*' \
		why why_leaf -- sh -c 'echo 1 2>/dev/null >/sys/module/fx_why/parameters/run'
fi
check_ctl "a function that cannot" 1 '*why_busy returns no errno*' why -m "$WHY_KO" why_busy

$PROBECTL why -m "$WHY_KO" why_thrice >"$TMP/out" 2>/dev/null &
wait_for 60 has_session $!
echo 3 2>/dev/null >/sys/module/fx_why/parameters/run
wait $!
marked 'way 3'
check_match "with no command it waits for a failure; with no source, it names the test" \
	"comes from why_thrice.. at .*:($line, after line $((line - 1))|$((line - 1)))[,.]" "$(cat "$TMP/out")"

if on_one_kernel; then
	ctl why do_mkdirat -- sh -c "exec 2>/dev/null; echo run >>$TMP/log; mkdir $TMP/new; mkdir /sys/kernel/x"
	check_eq "the command runs once" run "$(cat "$TMP/log")"
	check_glob "so the answer is of its own failure" 'do_mkdirat() returned -EPERM *' "$out"
	ctl why -k "$WHY_KO" vfs_write -- sh -c 'echo 1 2>/dev/null >/sys/module/fx_why/parameters/run'
	marked 'way 1'
	check_glob "one run reaches a module that the command names" "*fx_why.c:${line}[,.]*" "$out"
	ctl why --rerun vfs_write -- sh -c 'exec 2>/dev/null; echo >/dev/full'
	check_glob "a pointer into the rest of the kernel takes --rerun" \
		'0: *vfs_write*-ENOSPC (-28) comes from write_full() at drivers/char/mem.c:*running the command again*' \
		"$status: $out$err"
	ctl why --once vfs_write -- sh -c 'exec 2>/dev/null; echo >/dev/full'
	check_glob "without it, the answer says how to go on" \
		'*write_full(), or from what that calls*why vfs_write write_full*--rerun*' "$out"
fi
check_events "nothing is left" ''
finish
