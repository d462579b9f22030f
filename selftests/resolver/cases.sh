# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC1091,SC2016,SC2034,SC2086,SC2154
# What must hold of the subject however it was built. The caller sets $IN, which
# goes before each place, and $BUILD, and defines run_subject.

. "$HERE/lines"

# expect WHAT SPEC RECORDS: one run gives just these, less their event's name.
expect() {
	local rest all=

	add "e=$IN$2" || return
	run_subject
	take
	start_afresh
	rest="$got; "
	while [ -n "${rest%; }" ]; do
		got=${rest%%; *} rest=${rest#*; }
		got=${got#e}
		all=$all${all:+; }${got# }
		[ -n "$got" ] || all=${all}hit
	done
	check_eq "$BUILD: $1" "$3" "$all"
}

# refused WHAT SPEC GLOB
refused() {
	echo >$PROBES_D/errors
	echo "$IN$2" 2>/dev/null >$PROBES
	slurp $PROBES_D/errors
	check_glob "$BUILD: $1" "*$3*" "$text"
	start_afresh
}

# clang's arm code starts some lines before it says where their variables are.
is_lossy() {
	[ "$BUILD" = clang-O2 ] && [ "${R1-}" = %r0 ]
}

check_places() {
	expect "a function and its clones" 'scale v k' 'v=1 k=4; v=2 k=9'
	expect "a parameter that became a constant" 'only_four v k' 'v=5 k=4; v=6 k=4'
	is_lossy || expect "every inlined copy" 'clamped v' 'v=3; v=1; v=2'
	refused "an inlined function has no return" 'clamped%return' 'is inlined'
	expect "two inlined calls in a row" 'step round' 'round=10; round=20'
	is_lossy || expect "a line in a header" "$in_header v" 'v=3; v=1; v=2'
	expect "both statics of a name, each with its own global" 'reset port' 'port=1; port=2'
	expect "the static of one file" 'reset@uart.c port' 'port=1'
	refused "a line of two functions" 'reset:2' 'several*reset@*.c, reset@*.c'
	expect "one record a call, though the function is split" 'guarded n' 'n=1; n=11; n=2; n=12'
	expect "a line in the part that was split off" "$in_part n" 'n=11; n=12'
	expect "a line that was split in the middle" "$halved" 'hit; hit; hit'
	expect "one record a pass through a macro" "$macro a" 'a=0; a=1; a=7'
	expect "and through a condition that may stop early" "$condition b" 'b=1; b=0; b=8'
	expect "a cold line" "$cold b" 'b=8'
	expect "each round of a loop" "$loop_body i" 'i=0; i=1; i=2'
	expect "each test of a loop" "$loop_head" 'hit; hit; hit; hit'
	expect "a line that was copied onto two paths" "$copied flag" 'flag=0; flag=1'
	expect "a line from the function's start" 'loops:5 n' 'n=3; n=3; n=3'
	refused "a line with no code" "$comment" "no code*nearest*places.c:$((${comment#*:} + 1))"
	refused "a misspelt function" 'clampde' 'no such function*did you mean clamped'
	refused "a misspelt file" 'plcaes.c:20' 'no such source*did you mean places.c'
}

check_members() {
	expect "bitfields" 'configure c->on c->mode c->trim p->low p->across *c' \
		'on=1 mode=5 trim=-3 low=17 across=1000000 c={on=1, mode=5, trim=-3}'
	expect "members" 'deliver d->len d->state d->half d->tag d->name d.next.name' \
		'len=42 state=BROKEN half=257 tag="full" name="first" name_1="last"'
	expect "arrays" 'deliver d->grid[1][2] d->grid[i][i] d->pairs[i].z d->pairs[0] *(d->grid[1]+i)' \
		'grid=-6 grid_1=5 z=-6 pairs={x=1, y=2, z=3} arg5=5'
	expect "casts and types" 'deliver a=((struct pair*)d)->x b=(u8)d->state d->len:x8 d->state:s64' \
		'a=42 b=254 len=0x2a state=-2'
	expect "pointers count in elements" \
		'deliver a=(&d->pairs[i]-d->pairs) b=(d->grid[0]-d->grid[1]) c=*(2+d->grid[i]) e=(i+d->len-3)' \
		'a=1 b=-3 c=-6 e=40'
	expect "also under the name of an ARG" 'deliver i p=&d->pairs[0] if p + 1 != &d->pairs[i]' ''
	refused "unlike pointers have no difference" 'deliver (d->tag-d->grid[0])' 'other sizes*(char \*)'
	expect "globals and statics" 'deliver total calls last.len first.next->len' \
		'total=5000000000 calls=100 len=7 len_1=7'
	expect "a condition" 'deliver i if d->state == BROKEN && d->name == "first" && d->name && !d->next->next' 'i=1'
	expect "a condition that is false" 'deliver i if d->state == BUSY' ''
	refused "a misspelt member" 'deliver d->lne' 'no such member*did you mean len'
	refused "a misspelt variable" "$alive tt" 'no such variable*did you mean t'
	refused "an index past the end" 'deliver d->grid[2]' '2 elements'
}

check_parameters() {
	local at ten='a=1 b=-5000000000 c=3 d=-4 e=5 f=6 g=7 h=8 i=-9 j=6000000000'

	expect "parameters in registers, pairs and the stack" 'many $params' "$ten"
	if [ "$IN$BUILD$(uname -m)" = subject:gccx86_64 ] && has_config FRAME_POINTER &&
		kernel_config | grep -q '^CONFIG_GCC_VERSION=12'; then
		refused "with a frame pointer, gcc 12 loses those on the stack" "$many i" 'dropped this value'
		expect "but not the others" "$many b e" 'b=-5000000000 e=5'
	else
		expect "the same in the function's body" "$many b e i j" 'b=-5000000000 e=5 i=-9 j=6000000000'
	fi
	expect "structs by value" 'by_value p c big.words[4] after' \
		'p={x=-4, y=-5, z=-6} c={on=1, mode=5, trim=-3} words=5 after=6'
	if [ "$BUILD" != "${BUILD#gcc}" ]; then
		expect "the same in pieces" "$by_value p.x p.z after" 'x=-4 z=-6 after=6'
		# gcc 16 loses c at one of two lines, by the architecture.
		[ "$(uname -m)" = x86_64 ] && at=$by_value || at=by_value:2
		expect "and a bitfield of one" "$at c.trim" 'trim=-3'
	fi
	is_lossy || expect "an inner variable hides an outer one" "$inner level" 'level=2'
	is_lossy || expect "but not before it is declared" "$outer level" 'level=1'
	expect "a variable that is about to die" "$alive t" 't=9'
	can returns || return 0
	expect "parameters at the return" 'many%return $params $retval' "$ten retval=1000000000"
	expect "a struct that is returned" 'make_pair%return x $retval' 'x=1 retval={x=1, y=-2, z=3}'
	expect "the result of a clone" 'result_used%return $retval' 'retval=-3'
	expect "a pointer from the entry" 'deliver%return v=*($entry(&d->grid[0][0])+i)' 'v=2'
	expect "a negative result" 'deliver%return $retval d->len' 'retval=-1 len=42'
}

check_optimized() {
	refused "a dead variable names a line that has it" "$dead t" "dropped*: t*values.c:${alive#*:}"
	expect "a parameter that only the entry had" "$forgotten kept" 'kept=33'
	is_lossy || expect "values that are computed or constant" "$computed less twice fixed" \
		'less=-6 twice=4 fixed=-77'
	case $BUILD in
	clang*) ;;
	*) expect "a value that takes a branch to compute" "$computed least" 'least=2' ;;
	esac
}

check_subject() {
	check_places
	check_members
	check_parameters
	case $BUILD in
	*-O0*) ;;
	*) check_optimized ;;
	esac
}
