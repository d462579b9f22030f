#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# -L, -V and -F, which only read files; and beside perf probe where that is installed.
# shellcheck disable=SC2016
. "$(dirname "$0")/../../lib.sh"

KERNEL=x86_64-6.12
VMLINUX=$("$SELFTESTS/vm/fetch" kernel $KERNEL)/vmlinux
SOURCE=$("$SELFTESTS/vm/fetch" source 6.12)
TAB=$'\t'
NO_NUMBER='s/^ [ 0-9]\{6\}/       /'

cat >"$TMP/app.c" <<'X'
#include <sys/sdt.h>
int counter = 5;
__attribute__((noipa)) int scale(int value, const char *name)
{
	/* Twice. */
	int twice = value * 2;

	counter += twice;
	STAP_PROBE1(app, scaled, twice);
	return twice + *name;
}

int main(int argc, char **argv)
{
	return scale(argc, *argv);
}
X
gcc -O2 -g -o "$TMP/app" "$TMP/app.c" || bail_out "the program compiles"

app() {
	"$PROBECTL" -x "$TMP/app" "$@" 2>&1
}

ours() {
	"$PROBECTL" -k "$VMLINUX" -s "$SOURCE" "$@" 2>&1
}

theirs() {
	perf --no-pager --buildid-dir "$TMP/perf" probe -k "$VMLINUX" -s "$SOURCE" "$@" 2>&1
}

check_eq "-L numbers the lines of a range that have code" "<scale@$TMP/app.c:2>
         $TAB/* Twice. */
      3  ${TAB}int twice = value * 2;" "$(app -L scale:2-3)"
check_eq "-L FUNC ends at its brace" '}' "$(app -L scale | tail -n 1 | tr -d ' 0-9')"
check_eq "-L SRC:N+COUNT counts from the file's start" "<$TMP/app.c:8>
      8  ${TAB}counter += twice;" "$(app --line app.c:8+1)"
check_eq "-L SRC is the whole file" 17 "$(app -L app.c | wc -l)"
check_match "-L past the end is refused" 'scale ends at line 8' "$(app -L scale:50)"
check_eq "-V has types and names" "Available variables at scale
$TAB@<scale+0>
$TAB${TAB}char*${TAB}name
$TAB${TAB}int${TAB}value" "$(app -V scale --filter '!twice')"
check_match "--externs adds globals" "int${TAB}counter" "$(app -V scale --externs)"
check_match "--range says where" "\[VAL\]${TAB}int${TAB}twice$TAB@<scale\+\[[0-9]+-[0-9]+" \
	"$(app -V scale:5 --range)"
check_match "no variable matches" 'No matched variables' "$(app -V scale --filter nothing)"
check_eq "-F takes a filter" 'main scale' "$(app -F 'scale | m*' | xargs)"
check_eq "-F '%*' lists markers" '%sdt_app:scaled' "$(app -F '%*')"
check_eq "also by provider" '%sdt_app:scaled' "$(app -F 'sdt_app:*')"
check_eq "-F of the kernel" 'vfs_read vfs_readlink' "$(ours --funcs='vfs_read* & !*v' | xargs)"
check_match "a misspelt function" 'did you mean.*vfs_read' "$(ours -L vfs_raed)"
check_match "with no source, -L still has the numbers" '^ +[0-9]+ *$' \
	"$("$PROBECTL" -q -k "$VMLINUX" -L vfs_read)"
check_eq "-x applies to the specs that follow it" '/app /true' \
	"$("$PROBECTL" -x "$TMP/app" -D main -x /bin/true -D 'p 0x2000' 2>&1 |
		grep -oE '/(app|true)\b' | uniq | xargs)"

if perf probe -h 2>&1 | grep -q -e --vars; then
	# perf leaves some lines that can be probed without a number.
	for range in vfs_read:6-20 fs/read_write.c:570-580; do
		ours -L $range >"$TMP/ours"
		theirs -L $range >"$TMP/theirs"
		check_eq "-L $range has perf probe's text" \
			"$(sed "$NO_NUMBER" "$TMP/theirs")" "$(sed "$NO_NUMBER" "$TMP/ours")"
		check_eq "and each of its numbers" "$(grep -E '^ +[0-9]+  ' "$TMP/theirs" || echo none)" \
			"$(grep -Fxf "$TMP/theirs" "$TMP/ours" | grep -E '^ +[0-9]+  ')"
	done
	for query in '-V vfs_read' '-F vfs_re*'; do
		read -ra words <<<"$query"
		check_eq "$query is as perf probe prints it" "$(theirs "${words[@]}")" "$(ours "${words[@]}")"
	done
else
	skip "the output is as perf probe prints it" "perf is not installed"
fi
finish
