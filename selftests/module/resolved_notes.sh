#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The comment lines of resolved specs: build ids, sites and skipped sites.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

# build_id FILE: the id among a sysfs file's notes, which is 20 bytes of type 3.
build_id() {
	od -An -v -tx1 "$1" | tr -d ' \n' | sed -n 's/.*040000001400000003000000474e5500\(.\{40\}\).*/\1/p'
}

kernel=$(build_id /sys/kernel/notes)
module=$(build_id /sys/module/fx/notes/.note.gnu.build-id)
OTHER=00112233445566778899aabbccddeeff00112233
echo /no/such/probectl >$PARAMETERS/helper

add "# build-id: $kernel" 'p:k vfs_write do limit(1)' "# build-id: $module fx" 'p:m fx:fx_a'
check_events "the right build ids are accepted" 'kprobes/k kprobes/m'
slurp $PROBES
check_glob "and listed before what they bind" \
	"*# build-id: $kernel$NL*kprobes/k*# build-id: $module fx$NL*kprobes/m*" "$text"
add 'p:free fx:fx_b'
slurp $PROBES
check_glob "a spec that none binds is listed so" "*kprobes/m*# build-id: none fx$NL*kprobes/free*" "$text"
start_afresh

check_refused "another kernel's id is refused" ESTALE 'another build' "# build-id: $OTHER${NL}p vfs_read"
check_refused "another module's too" ESTALE 'another build' "# build-id: $OTHER fx${NL}p fx:fx_a"
check_refused "also where the spec leaves the module out" ESTALE 'another build' \
	"# build-id: $OTHER fx${NL}p fx_a"
check_refused "and part of an id" ESTALE 'another build' "# build-id: ${kernel%????}${NL}p vfs_read"
check_eq "a binding lasts from one write to the next" "ok${NL}ESTALE" \
	"$($FXDO write $PROBES "# build-id: $OTHER$NL" "p vfs_read$NL")"
add "# build-id: $OTHER fx" '# build-id: none fx' 'p:a fx:fx_a' "# build-id: $OTHER ext9" 'p:b fx:fx_b'
check_events "none ends a binding, and one binds only its own module" 'kprobes/a kprobes/b'
start_afresh

add '# site: 1/3 a.c:10 inlined in f' 'p:g/e fx:fx_a+0' '# site: 2/3 a.c:20' 'p:g/e fx:fx_forbidden+0' \
	'# site: 3/3 -' 'p:g/e fx:fx_b+0' '# skipped: g/e fx_tail+4 in a jump table'
lines_of sites e
check_glob "sites shows the source line and the note" '*armed fx_a+0x0 a.c:10 *inlined in f*' "$got"
check_glob "a site that cannot be probed is skipped" '*skipped fx_forbidden+0x0 a.c:20 *safe*' "$got"
check_glob "as is one that the helper skipped" '*skipped fx_tail+*4 *in a jump table*' "$got"
check_records "and the others arm" 'e; e' a b forbidden
check_refused "an event is refused when all its sites are" EPERM 'not safe' \
	"# site: 1/1 a.c:20${NL}p:g/none fx:fx_forbidden+0"
start_afresh

if given KALLSYMS_ALL "places from _stext"; then
	eval "$(awk '$3 == "_stext" || $3 == "vfs_write" { print "at_" $3 "=0x" substr($1, length($1) - 7) }' /proc/kallsyms)"
	add "p:far _stext+$((at_vfs_write - at__stext)) n=\$arg3:u32 a=(&@_stext+8 - &@_stext):u8 if n == 4 && \$pid == $$"
	echo abc >/dev/null
	check_records "a place can be given from _stext" 'far n=4 a=8'
	start_afresh
fi

if given kprobes "entry values inside a function"; then
	# The frame address is the stack pointer before the call, which on x86 pushes.
	case $(uname -m) in
	x86_64) frame='$stack+8' ;;
	*) frame='$stack' ;;
	esac
	if has_config FRAME_POINTER && [ "$(uname -m)" != aarch64 ] || has_config KASAN; then
		skip "entry values inside a function" "fx_use has a frame of its own in this kernel"
	else
		add "p:inside fx_use+$fx_inside v=\$entry($R2,$frame,$fx_inside):s32"
		check_records "entry values inside a function" 'inside v=5; inside v=6' 'use 0 5' 'irq use 0 6'
	fi
fi

finish
