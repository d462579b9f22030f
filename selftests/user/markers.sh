#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# SDT markers, and the cache.
# shellcheck disable=SC2119
. "$(dirname "$0")/common.sh"
need_uprobes

MARKERS=$HERE/markers

for program in markers markers-O0 markers-fixed markers-clang; do
	add "$HERE/$program %sdt_fx:s*" "$HERE/$program %places arg1 arg2 arg3 arg4 arg5:string"
	check_run "$program: arguments have their sizes and signs, at every site" \
		"slot arg1=-7; sizes arg1=-1 arg2=200 arg3=-3000 arg4=4000000000 arg5=-5000000000; places arg1=-5 arg2=-300 arg3=41 arg4=-7 arg5=\"text\"; step arg1=1 arg2=<optimized out>; step arg1=250 arg2=<optimized out>; step arg1=-70000 arg2=250" \
		"$HERE/$program"
	start_afresh
done

add "$MARKERS sdt_fx:step n=\$arg1 if n < 0" "$MARKERS:%fx:sizes do sum(arg3)"
check_events "a marker's group is its provider" "sdt_fx/step sdt_fx/sizes"
check_run "conditions take arguments" "step n=-70000" "$MARKERS"
check_table "and so do actions" sizes -3000
start_afresh

check_refusals <<ROWS
ENOENT | *did you mean slot* | $MARKERS %^slit
ENOENT | *has 1 argument* | $MARKERS %slot ^arg2
ENOENT | *no markers* | $APP %^slot
ROWS

# ask FD NUMBER: sets $got to the semaphore, as that process has it.
ask() {
	echo "$2" >&"$1"
	read -r got <&$(($1 + 1))
}

mkfifo "$TMP/in1" "$TMP/out1" "$TMP/in2" "$TMP/out2"
"$MARKERS" wait <"$TMP/in1" >"$TMP/out1" &
exec 5>"$TMP/in1" 6<"$TMP/out1"
ask 5 1
check_eq "a semaphore starts at 0" 0 "$got"
add "$MARKERS %fx:frame"
"$MARKERS" wait <"$TMP/in2" >"$TMP/out2" 5>&- &
exec 7>"$TMP/in2" 8<"$TMP/out2"
ask 5 2
ask 7 3
check_records "a running process and a later one both hit" "frame arg1=2; frame arg1=3"
start_afresh
ask 5 4
first=$got
ask 7 5
check_eq "the semaphore is 0 again in both" "0 0" "$first $got"
exec 5>&- 7>&-
wait

check_refused "a marker with no path needs the cache" ENOENT "*--cache*" sdt_fx:slot
defer "$PROBECTL" -q --cache -d "'sdt_fx:*|*:requests'"
"$PROBECTL" -q --cache -x "$MARKERS"
add sdt_fx:slot
check_run "once the file is cached, it needs none" "slot arg1=-7" "$MARKERS"
start_afresh

cp "$APP-stripped" "$HERE/app.debug" "$TMP"
"$PROBECTL" -q --cache -x "$TMP/app-stripped" -a "requests=handle request->id flags"
check_run "--cache -a adds the definition too" "requests id=7 flags=100; requests id=-2 flags=200" \
	"$TMP/app-stripped"
start_afresh
rm "$TMP/app.debug"
add %requests "later=%requests if flags > 100"
check_events "%EVENT adds it again, with no debug file" "probe_app/requests probe_app/later"
add -:requests
check_run "and can be given a name and a condition" "later id=-2 flags=200" "$TMP/app-stripped"
start_afresh
cp "$APP-other" "$TMP/app-stripped"
check_refused "it does not outlive a rebuild" ESTALE "*stored for build*" %requests
finish
