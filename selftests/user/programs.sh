#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Functions, lines and values in programs of every kind of build.
. "$(dirname "$0")/common.sh"
need_uprobes

line=$(sed -n 's/^update=//p' "$HERE/lines")
for program in app app-O0 app-O1 app-fixed app-clang app-static app-musl app-stripped; do
	[ -e "$HERE/$program" ] || continue
	add "in=$HERE/$program:handle request->id request->name request->state flags total latest.id" \
		"at=$HERE/$program app.c:$line result" \
		"out=$HERE/$program:handle%return \$retval flags request->id was=\$entry(request->id)"
	check_run "$program: parameters, members, globals, a local and the return" \
		'in id=7 name="eth0" state=BUSY flags=100 total=70 id_1=3; at result=-7; out retval=-7 flags=100 id=107 was=7; in id=-2 name="wlan1" state=IDLE flags=200 total=70 id_1=4; at result=2; out retval=2 flags=200 id=198 was=-2' \
		"$HERE/$program"
	start_afresh
done

add "$APP:scale k do count(k)"
"$APP" scale
check_table "a function and its clone are both probed" scale "30 k=4; 20 k=9"
check_sites "and both sites are listed" probe_app/scale "armed *; armed *"
start_afresh

add "$APP:handle flags if request->name ~ \"wlan*\" && total == 70"
check_run "a condition picks the hits" "handle flags=200" "$APP"
check_stats "and the others count as filtered" handle "hits=2 filtered=1 *"
start_afresh

add "$APP:handle flags do limit(1)" "all=$APP:handle%return do sum(flags)"
check_run "limit() pauses the event" "handle flags=100" "$APP"
check_table "sum() adds entry values at the return" all 300
start_afresh

add "$APP:nap%return \$retval \$duration \$comm"
"$APP" nap
take
check_glob "a return has its value and its task" 'nap__return retval=5 duration=* comm="app"' "$got"
got=${got#*duration=}
check_range "and the time that the call took" 50000000 5000000000 "${got%% *}"
start_afresh

add "$APP-O1:depth%return n \$retval"
check_run "each level of a recursion keeps its own entry value" \
	"depth__return n=0 retval=10; depth__return n=1 retval=20; depth__return n=2 retval=30" \
	"$APP-O1" depth
start_afresh

# frames SPEC: sets $got to the first frames, each less its page, which differs between runs.
frames() {
	add "$1 if n == 0 do ustack"
	"$APP-O1" depth
	got=$(sed -n 's/^ => 0x.*\(...\)$/\1/p' $PROBES_D/trace | head -n 4 | xargs)
	start_afresh
}

frames "$APP-O1:depth"
at_entry=$got
case $(uname -m) in
arm*) check_match "ustack starts with the probe and its caller" '^... ...' "$got" ;;
*) check_match "ustack has the probe, two calls from one place, and main" '^... (...) \1 ...$' "$got" ;;
esac
frames "$APP-O1:depth%return"
check_eq "and is the same at the return" "$at_entry" "$got"

add "in=$APP-O1:depth \$func first=\$arg1:s32 if n == 0" "$APP-O1:depth:5 \$func if below == 0"
check_run "\$func and \$argN work in a program" 'in func="depth" first=0; depth_L5 func="depth"' \
	"$APP-O1" depth
start_afresh

add "in=$APP-O1:depth \$caller if n == 0" "on=$APP-O1:depth:5 \$caller if below == 0"
"$APP-O1" depth
take
first=${got%%;*}
check_match "\$caller is an address" '^in caller="0x[0-9a-f]+"$' "$first"
check_eq "and the same inside the function" "$first; on ${first#in }" "$got"
start_afresh

add "$APP:han*"
check_events "a glob makes an event of each function" probe_app/handle
slurp $PROBES
start_afresh
add "$text"
check_run "the listing can be written back" "handle; handle" "$APP"
start_afresh

add "$HERE/libsum.so:sum_fast n sum_limit"
one="sum_fast n=33 sum_limit=64"
check_run "a library's variable is read where the program keeps it" \
	"$one; $one; $one; $one; $one" "$HERE/client"
check_refused "an IFUNC is refused, with its implementations" EINVAL "*IFUNC*sum_fast*" \
	"$HERE/libsum.so:^sum n"
start_afresh

add "any=$HERE/libsum.so:reset level"
check_run "a name stands for all its versions" "any level=10; any level=20" "$HERE/client"
start_afresh
add "old=$HERE/libsum.so:reset@SUM_1 level" "new=$HERE/libsum.so:reset@@SUM_2 level"
check_run "a version picks one" "old level=10; new level=20" "$HERE/client"
start_afresh

add "new=$HERE/shapes:geo::Box::Box start" "grow=$HERE/shapes:Box::grow(int) by this->width" \
	"named=$HERE/shapes \"geo::Box::grow(const char *, long)\" name by" \
	"op=$HERE/shapes:Box::operator+= step" "t=$HERE/shapes:geo::twice%return \$retval:s32"
check_run "C++ names are taken as people write them" \
	'new start=10; grow by=2 width=10; named name="a" by=3; op step=4; t retval=10; t retval=12' \
	"$HERE/shapes"
start_afresh
add "grow=$HERE/shapes-bare:geo::Box::grow by=$R2:s32 if by == 2" "t=$HERE/shapes-bare:twice<long> v=$R1:s32"
check_run "also with only symbols" "grow by=2; t v=6" "$HERE/shapes-bare"
finish
