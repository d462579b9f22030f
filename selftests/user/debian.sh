#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Programs that Debian built: its libc, with the debug package, and python3.
. "$(dirname "$0")/common.sh"
need_uprobes

ROOT=/opt/debian
[ -x $ROOT/usr/bin/python3 ] || skip_all "there is no Debian at $ROOT"
[ "$R1" != %r0 ] || skip_all "Debian's arm programs are Thumb code"
libc=/lib/$(uname -m)-linux-gnu/libc.so.6
cp "$APP" "$TMP/app"

# add_inside SPEC...: the writer's root is Debian's, so the paths are too.
add_inside() {
	printf '%s\n' "$@" >"$TMP/specs"
	chroot $ROOT /bin/busybox cat "$TMP/specs" >$PROBES && return
	not_ok "a writer in $ROOT adds $1" "$(cat $PROBES_D/errors)"
}

add_inside "$TMP/app:send_bytes size" "$libc:malloc bytes if bytes == 4321" \
	"$libc:write nbytes if nbytes == 4321" "$TMP/app:send_bytes%return \$retval"
add "p:kernel ksys_write count=\$arg3:u32 if count == 4321"
check_run "one trace has the program, libc and the kernel in order" \
	"send_bytes size=4321; malloc bytes=4321; write nbytes=4321; kernel count=4321; send_bytes__return retval=4321" \
	chroot $ROOT "$TMP/app" send
check_sites "malloc's line is from the debug package" malloc "armed * *malloc.c:[1-9]*"
start_afresh

# gcc splits write() in the middle of its one line, and inlines the part again.
add_inside "all=$libc:write:*" "one=$libc:write:2"
lines_of sites one
check_match "a line that was split has one site" '^armed [^;]*write.c:26[^;]*$' "$got"
check_sites "a range has it too, though it shares the entry's address" all "*write.c:25*write.c:26*"
start_afresh

add_inside "/usr/bin/python3 %sdt_python:audit name=arg1:string if name == \"greet\"" \
	"/usr/bin/python3 %sdt_python:gc__start if arg1 == 1"
check_run "python's markers have their arguments" 'audit name="greet"; gc__start arg1=1' \
	chroot $ROOT /usr/bin/python3 -I -S -c 'import gc, sys; gc.disable(); sys.audit("greet"); gc.collect(1)'
finish
