#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Programs whose DWARF was rewritten by dwz or the linker, and names in C++ methods.
# shellcheck disable=SC2016
. "$(dirname "$0")/../../lib.sh"

PROBECTL=$(realpath "$PROBECTL")
SUBJECT=$(cd "$SELFTESTS/resolver/subject" && pwd)
cd "$TMP" || exit

# values SPEC: what follows the place of each site.
values() {
	"$PROBECTL" -D "$1" 2>&1 | sed '/^#/d; s/^[pr]:[^ ]* [^ ]* *//'
}

gcc -O2 -g -o app "$SUBJECT"/{program,opaque,places,values,uart,spi}.c || bail_out "cannot build app"
printf 'e=./app:%s\n' '* $vars' '*%return $retval' {places.c,values.c,subject.h}':1-200 $vars' \
	'deliver *d total last.len ((struct pair *)d)->x if d->state == BUSY' >specs
"$PROBECTL" -D - <specs >wanted 2>&1
check_range "the specs have sites" 100 1000 "$(grep -c '^[pr]:' wanted)"
cp app twin
check "dwz moves what two programs share to a third file" dwz -m shared.debug -M shared.debug app twin
check_eq "and the answers stay the same" "" "$("$PROBECTL" -D - <specs 2>&1 | diff wanted -)"

cat >main.c <<'END'
extern volatile long level;
int rise(int by);
int main(int argc, char **argv) { return rise(argc) + level; }
END
cat >rise.c <<'END'
volatile long level = 3;
__attribute__((noinline)) int rise(int by) { return level += by; }
END
for compiler in gcc 'clang -fuse-ld=lld'; do
	$compiler -O2 -g -flto -o linked main.c rise.c
	for function in rise main; do
		check_match "$compiler -flto: a global in $function" '^level=@\+0x[0-9a-f]+:s64$' \
			"$(values "./linked:$function level")"
	done
done

cat >method.cc <<'END'
int size = 1, other = 2;
struct Base { int kind; };
struct Box : Base { int size; Box() {} Box(const Box &); int grow(int kind); };
Box::Box(const Box &from) : Base(from), size(from.size) {}
__attribute__((noinline)) int Box::grow(int by) { return size += by + kind + other; }
__attribute__((noinline)) int copied(Box box) { return box.size; }
int main(int argc, char **) { Box box; return box.grow(argc) + copied(box); }
END
for compiler in g++ clang++; do
	$compiler -O1 -g -o method method.cc
	check_match "$compiler: a member hides a global of its name" \
		'^size=\+4\(%di\):s32 kind=\+0\(%di\):s32 other=@' "$(values './method:Box::grow size kind other')"
	check_eq "$compiler: also at the return" 'size=+4($entry(%di)):s32' \
		"$(values './method:Box::grow%return size')"
	check_eq "$compiler: an object that is passed by its address" 'size=+4(%di):s32' \
		"$(values './method:copied box.size')"
done
finish
