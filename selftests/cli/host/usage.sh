#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Misuse, doctor on a config, and that help, man page, manual and completion agree.
# shellcheck disable=SC2016
. "$(dirname "$0")/../../lib.sh"

TOP=$SELFTESTS/..
VMLINUX=$("$SELFTESTS/vm/fetch" kernel x86_64-6.12)/vmlinux

# check_says WHAT STATUS REGEX ARG...
check_says() {
	local said

	said=$("$PROBECTL" "${@:4}" 2>&1)
	check_match "$1" "^$2: .*$3" "$?: ${said//$'\n'/ }"
}

check_says "no arguments" 2 'no command'
check_says "an unknown option" 2 'try: probectl --help' --nonsense
check_says "two commands" 2 'cannot be used together' -a x -d x
check_says "a bad number" 2 'needs a number' --max-probes 0 -D x
check_says "an option of another command" 2 'goes with -V' --externs -D x
check_says "a missing argument" 2 'needs a SPEC' trace -- true
check_says "a bad filter" 2 "expected: '\)'" -F '(a | b'
check_says "a deep filter" 2 'nests' -F "$(printf '(%.0s' {1..100})a"
check_says "a refusal" 1 '\^ error: expected' -k "$VMLINUX" -D 'vfs_read (count'
check_says "bare words are one spec" 0 'count=%dx' -k "$VMLINUX" -D vfs_read count
check_says "--tracefs -D has the kernel's syntax" 0 'p:probe/vfs_read vfs_read\+0 file=%di:x64$' \
	-k "$VMLINUX" --tracefs -D 'vfs_read file'
check_says "it names what tracefs lacks" 1 'tracefs cannot express: actions' \
	-k "$VMLINUX" --tracefs -D 'vfs_read do count'
check_says "also a limit on text" 1 'tracefs cannot express: a limit on text' \
	-k "$VMLINUX" --tracefs -D 'vfs_write buf:string(3)'

printf 'CONFIG_%s=y\r\n' MODULES PROC_FS SYSFS KALLSYMS FTRACE FUNCTION_TRACER DYNAMIC_FTRACE \
	>"$TMP/vendor"
echo '# CONFIG_KPROBES is not set' >>"$TMP/vendor"
check_says "doctor names what a vendor's config lacks" 1 \
	'no +probes on source lines[a-z ]+needs CONFIG_KPROBES=y +yes +probes on function entries' \
	doctor "$TMP/vendor"
"$PROBECTL" doctor "$TMP/vendor" | sed -n 's/^    CONFIG/CONFIG/p' | cat "$TMP/vendor" - | gzip >"$TMP/mended.gz"
check "its advice is enough" "$PROBECTL" doctor "$TMP/mended.gz"
check_no_match "for everything" '^  no ' "$("$PROBECTL" doctor "$TMP/mended.gz")"
check_says "it passes a stock kernel" 0 'can run' doctor "${VMLINUX%/*}/config"
check_says "it refuses what is no config" 2 "not a kernel's config" doctor "$TOP/LICENSE"

"$PROBECTL" --help >"$TMP/help"
sed 's/\\f.//g; s/\\//g' "$TOP/userspace/probectl.8" >"$TMP/man"
while read -r option; do
	[[ $option =~ ^(answer|writer|help|(no-)?demangle)$ ]] && continue
	for place in "$TMP/help" "$TMP/man" "$TOP/docs/probectl.md" "$TOP/userspace/probectl.bash"; do
		grep -q -e "--$option\b" "$place" || undocumented+=" --$option"
	done
	count=$((${count:-0} + 1))
done < <(grep -oP '^\s*\{ "\K[a-z-]+(?=", \w+_argument)' "$TOP/userspace/main.c")
check_range "the options were found" 25 100 "${count:-0}"
check_eq "each is in the help, the man page, the manual and the completion" '' "${undocumented:-}"
check_eq "the man page formats" '' "$(groff -man -ww -z "$TOP/userspace/probectl.8" 2>&1)"

# completes LINE: what bash would offer at its end.
completes() {
	COMP_LINE="$PROBECTL $1"
	COMP_POINT=${#COMP_LINE}
	_probectl "$PROBECTL"
	echo "${COMPREPLY[*]}"
}

# shellcheck source=userspace/probectl.bash
. "$TOP/userspace/probectl.bash"
check_eq "completion of commands" doctor "$(completes docto)"
check_eq "of options" --tracefs "$(completes --trace)"
check_eq "of functions" 'vfs_read vfs_readlink vfs_readv' "$(completes "-k $VMLINUX -a vfs_read")"
check_eq "of variables, inside quotes" 'vfs_read count' "$(completes "trace -k $VMLINUX 'vfs_read cou")"
check_eq "of variables, as bare words" count "$(completes "-k $VMLINUX vfs_read cou")"
check_eq "of source files" read_write.c: "$(completes "-k $VMLINUX -L read_writ")"
check_eq "and their paths" cli/sensor.c: "$(completes "-s $SELFTESTS -L cli/sen")"
check_eq "of files" "$TMP/vendor" "$(completes "doctor $TMP/ven")"
finish
