#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# probectl -D and --answer on the subject, built as a module for each architecture.
# shellcheck disable=SC2016,SC2154
. "$(dirname "$0")/../../lib.sh"

SUBJECT=$(cd "$HERE/../subject" && pwd)
PROBECTL=$(realpath "$PROBECTL")
cd "$TMP" || exit

# build FILE COMPILER...: its paths are those of a tree that is not here.
build() {
	(cd "$SUBJECT" && "${@:2}" -O2 -g -fno-pic -fdebug-prefix-map="$SUBJECT=/elsewhere" \
		-r -nostdlib -Wl,--build-id -o "$TMP/$1" {places,values,uart,spi}.c) ||
		bail_out "cannot build $1"
}

# values FILE SPEC: what follows the place of each site.
values() {
	"$PROBECTL" -m "$1" -D "$2" 2>&1 | sed '/^#/d; s/^[pr][0-9]*:[^ ]* [^ ]* *//'
}

# lines ARGUMENT...: the lines that have sites.
lines() {
	"$PROBECTL" "$@" 2>&1 | sed -n 's/^# site: [^:]*:\([0-9]*\).*/\1/p; /^error/p' | sort -nu | xargs
}

line_of() {
	grep -n "/\* @$1 " "$SUBJECT/places.c" | cut -d : -f 1
}

for version in 4 5; do
	build little.ko aarch64-linux-gnu-gcc -gdwarf-$version
	build big.ko aarch64-linux-gnu-gcc -gdwarf-$version -mbig-endian
	build clang.ko clang --target=aarch64_be-linux-gnu -fuse-ld=lld -gdwarf-$version
	bits='configure c->on c->mode c->trim'
	check_eq "bitfields, little-endian, DWARF $version" \
		'on=+0(%x0):b1@0/32 mode=+0(%x0):b3@1/32 trim=+0(%x0):sb5@4/32' \
		"$(values little.ko "$bits" | tail -n 1 | sed 's/:[us]32//g')"
	for file in big clang; do
		check_eq "bitfields, big-endian, DWARF $version, $file.ko" \
			'on=+0(%x0):b1@31/32 mode=+0(%x0):b3@28/32 trim=+0(%x0):sb5@23/32' \
			"$(values $file.ko "$bits" | tail -n 1 | sed 's/:[us]32//g')"
	done
done

build x86.ko x86_64-linux-gnu-gcc
build arm.ko arm-linux-gnueabihf-gcc -marm
build thumb.ko arm-linux-gnueabihf-gcc -mthumb
check_eq "members fold into one chain of fetches" 'len=+0(+56(%di)):s32 name=+0(+16(%di)):string' \
	"$(values x86.ko 'deliver d->next->len d->name')"
check_eq "a global is found from its symbol, or its section" \
	"total=@x86:total(.data+$((0x$(nm x86.ko | sed -n 's/ D total$//p'))))+0:u64" "$(values x86.ko 'mix total')"
check_match "statics of one name are numbered" '^rate=@x86:rate#2\(\.data\+[0-9]+\)\+0:s32$' \
	"$(values x86.ko 'run_spi rate')"
for file in arm thumb; do
	check_eq "a pair of registers, and the stack, on $file" \
		'b=(%r2:u64 | (%r3:u64 << 32)):s64 j=+32(%sp):s64' "$(values $file.ko 'many b j')"
	check_eq "one site for a macro of three statements, on $file" 'a=%r0:s32' \
		"$(values $file.ko "places.c:$(line_of macro) a" | sed 's/%r[0-9]*/%r0/')"
done
check_eq "enumerators become numbers, and ARG names stay" 'i=%si:s32 if +4(%di):s32 == \5:s32 && i' \
	"$(values x86.ko 'deliver i if d->state == BUSY && i')"
check_eq "keys keep their names" 'do count(len=+0(%di):s32)' "$(values x86.ko 'deliver do count(d->len)')"
check_match "an inlined copy has its own \$func" 'func=\\"clamped"' "$(values x86.ko 'clamped $func')"
check_match "and no \$argN" 'takes other parameters' "$(values x86.ko 'clamped $arg1')"
check_match "nor has a clone" 'takes other parameters' "$(values x86.ko 'only_four $arg2')"
check_match "a void function has no \$retval" 'mix returns void' "$(values x86.ko 'mix%return $retval')"
for file in x86 arm little; do
	check_eq "a clone's result that is used, in $file.ko" 'retval=$retval:s32' \
		"$(values $file.ko 'result_used%return $retval')"
	check_match "and one that is not" 'dropped the result' "$(values $file.ko 'result_unused%return $retval')"
done
"$PROBECTL" index -q -m little.ko -o little.index
for file in little.ko little.index; do
	check_match "gcc marks a loop's body before its test, in $file" 'moved past the test that guards it' \
		"$("$PROBECTL" -k $file -D "little:places.c:$(line_of loop_body) i" 2>&1)"
done
check_match "a local is gone at the return" 'gone at the return' "$(values x86.ko 'mix%return t')"
check_match "an offset inside an instruction" 'not at the start' "$(values thumb.ko 'mix+1')"
check_match "an offset past the end" 'bytes long' "$(values x86.ko 'mix+4000')"

first=$(line_of macro)
check_eq "a range of lines" "$first $((first + 1)) $((first + 2))" "$(lines -m x86.ko -D 'pieces:2-4')"
check_match "every line" " $first .* $(line_of cold) " " $(lines -m x86.ko -D 'pieces:*') "
check_eq "a pattern, with the source elsewhere" "$(line_of cold)" \
	"$(lines -m x86.ko -s "$SUBJECT" -D 'pieces;"complain( b );*"')"
check_match "a pattern with no source" 'cannot open' "$(lines -m x86.ko -D 'pieces;*put*')"
check_eq "a glob makes an event of each function" 'run_places run_spi run_uart run_values' \
	"$("$PROBECTL" -m x86.ko -D 'run_*' | sed -n 's|^p:probe/\([a-z_]*\) .*|\1|p' | xargs)"
check_match "and skips those that lack the value" '^# skipped: probe/many .*no such variable' \
	"$("$PROBECTL" -m x86.ko -D 'ma* x')"
cat >twins.c <<'END'
#define TWINS int one(int n) { return n + 1; } int other(int n) { return n * 7; }
TWINS
END
gcc -O2 -g -r -nostdlib -o twins.ko twins.c
check_eq "a function's lines leave out what the same macro defines" 'twins:one+0' \
	"$("$PROBECTL" -m twins.ko -D 'one:*' | grep -o 'twins:[a-z]*+[0-9]*' | xargs)"
build reload.ko "$("$SELFTESTS/vm/fetch" compiler arm64)gcc"
read -r at _ < <(readelf -wo reload.ko | grep 'x1); DW_OP_GNU_uninit')
read -r start _ < <(nm reload.ko | grep ' by_value$')
check_glob "a parameter that gcc 16 calls uninitialized is read" 'trim=%x1:*' \
	"$(values reload.ko "by_value+$((0x$at - 0x$start)) c.trim")"
cat >parts.c <<'END'
void put(int n);
#define WORK(n) do { put(n); put(n + 1); put(n + 2); put(n + 3); put(n + 4); put(n + 5); } while (0)
#define CHECK(n) do { if (__builtin_expect(n > 9, 0)) WORK(n); } while (0)
void before(int n)
{
	if (__builtin_expect(n < 10, 1))
		return;
	WORK(n);
}
void within(int n)
{
	CHECK(-n);
}
void caller(int a, int b) { before(a); within(a); put(0); before(b); within(b); }
int get(int n);
void looping(int n)
{
	if (__builtin_expect(n > 9, 0)) for (int i = 0; i < get(2); i++)
		WORK(n);
}
void other(int a, int b) { looping(a); looping(b); }
END
gcc -O2 -g -r -nostdlib -o parts.ko parts.c
functions_at() {
	"$PROBECTL" -m parts.ko -D "parts.c:$1" | sed -n 's/^p:.* parts:\(.*\)+.*/\1/p' | sort | xargs
}
check_eq "a line that starts a split part is only there" before.part.0 "$(functions_at 8)"
check_glob "a line that was split in the middle is only at its tests" 'caller caller*within' \
	"$(functions_at 12)"
check_match "a loop's test in the part says that it repeats the first pass" \
	'one pass can hit this and an earlier site' "$("$PROBECTL" -m parts.ko -D parts.c:18)"
check_eq "a long sum is resolved once" 36 \
	"$(timeout 60 "$PROBECTL" -m x86.ko -D "mix v=$(printf 'a+%.0s' {1..35})a" | grep -o %di | wc -l)"
printf '%s\n' '#include <stdbool.h>' 'bool odd(int n, char c) { return n & c; }' >odd.c
for sign in signed:s8 unsigned:u8; do
	x86_64-linux-gnu-gcc -O2 -g "-f${sign%:*}-char" -r -nostdlib -o odd.ko odd.c
	check_glob "a plain char is ${sign%:*} as the build has it" "n=%di:*${sign#*:}" \
		"$(values odd.ko 'odd (char)n')"
done
check_glob "a cast to bool tests the whole value" 'n=(%di:s32 != 0)*:u8' "$(values odd.ko 'odd (bool)n')"
check_match "--no-inlines" 'only inlined copies' "$(lines -m x86.ko --no-inlines -D clamped)"
check_match "--max-probes" 'limit of.* 2 sites' "$(lines -m x86.ko --max-probes 2 -D clamped)"
check_eq "two specs do not share a default name" 'p:probe/mix p:probe/mix_1' \
	"$(printf '\357\273\277mix\r\n\r\n# note\r\n\tmix a\r\n' | "$PROBECTL" -m x86.ko -D - |
		grep -o '^p:[^ ]*' | xargs)"
check_eq "a bare CR ends a line, as it does for the module" 'p:probe/mix p:probe/mix_1' \
	"$(printf '# note\rmix\rmix a\r' | "$PROBECTL" -m x86.ko -D - | grep -o '^p:[^ ]*' | xargs)"
check_eq "the module is told of each spec" \
	'# spec: 0|# refused: NO_VARIABLE 10 tt|# try: did you mean t?|# spec: 1|p:probe/mix x86:mix+0 a=%di:s32' \
	"$(printf 'x86:mix:2 tt\nx86:mix a\n' | "$PROBECTL" --answer -k x86.ko |
		sed '/^# [bs][ui]/d' | paste -s -d '|')"

mkdir plain && cp x86.ko plain/my-mod.ko
spec='my_mod:pieces:* $vars'
wanted=$("$PROBECTL" -k plain -D "$spec")
check_match "a module is found in a folder, with - for _" '^p:probe/pieces my_mod:pieces\+' "$wanted"
for packer in xz gzip zstd; do
	mkdir $packer && cp x86.ko $packer/my-mod.ko && $packer -q $packer/my-mod.ko
	rm -f $packer/my-mod.ko
	check_eq "a module packed with $packer" "$wanted" "$("$PROBECTL" -k $packer -D "$spec" 2>&1)"
done
for packer in zlib zlib-gnu zstd; do
	mkdir "sections-$packer"
	objcopy --compress-debug-sections=$packer x86.ko "sections-$packer/my-mod.ko"
	check_eq "DWARF packed with $packer" "$wanted" "$("$PROBECTL" -k "sections-$packer" -D "$spec" 2>&1)"
done

mkdir split
objcopy --only-keep-debug x86.ko split/my-mod.debug
objcopy --strip-debug --add-gnu-debuglink=split/my-mod.debug x86.ko split/my-mod.ko
check_eq "a stripped module and its debuglink" "$wanted" "$("$PROBECTL" -k split -D "$spec" 2>&1)"
build split/my-mod.debug x86_64-linux-gnu-gcc -DEARLIER_BUILD
check_match "a debug file of another build is named" 'another build: split/my-mod.debug has' \
	"$(values split/my-mod.ko 'deliver d->len')"
check_eq "and symbols go on working" 'arg1=%di' "$(values split/my-mod.ko 'p deliver %di')"

head -c 3000 x86.ko >short.ko
xz <x86.ko | head -c 3000 >short.ko.xz
echo text >text.ko
mkfifo pipe.ko
for fault in 'short.ko is cut short' 'short.ko.xz cannot be decompressed' 'text.ko is not an ELF' \
	'pipe.ko is not a regular' 'absent.ko: No such file'; do
	check_match "$fault" "$fault" "$(values "${fault%%[ :]*}" mix)"
done

finish
