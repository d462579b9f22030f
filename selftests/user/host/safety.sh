#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What would break a program or a kernel is refused, on every architecture.
. "$(dirname "$0")/../../lib.sh"
. "$HERE/notes.sh"

# verdicts FILE: rows of "POINT | REGEX". A program's points are also tried as file offsets.
verdicts() {
	while IFS= read -r row; do
		point=${row%% | *}
		case $1 in
		*.ko) got=$("$PROBECTL" -m "$1" -D "p $point" 2>&1) ;;
		*) got=$("$PROBECTL" -D "p $1:$point" 2>&1) ;;
		esac
		check_match "${1##*/}: $point" "${row#* | }" "$got"
		case $1:$point in
		*.ko:*) ;;
		*:f+*)
			start=$("$PROBECTL" -D "p $1:f" | sed -n 's/^p:.*://p')
			check_match "${1##*/}: the same by its offset" "${row#* | }" \
				"$("$PROBECTL" -D "p $1:$(printf 0x%x $((start + ${point#f+})))" 2>&1)"
			;;
		esac
	done
}

# function_of NAME INSTRUCTIONS
function_of() {
	printf '.text\n.globl %s\n.type %s, %%function\n%s: %s\n.size %s, . - %s\n' "$1" "$1" "$1" "$2" "$1" "$1"
}

{
	# shellcheck disable=SC2016
	function_of f '.cfi_startproc; mov $1, %eax; lock incl (%rdi); vmovdqu %ymm0, (%rdi); hlt
		push %rbp; .cfi_adjust_cfa_offset 8; ret; .cfi_endproc'
	function_of setjmp ret
} | assemble x86_64-linux-gnu "$TMP/x86"
verdicts "$TMP/x86" <<'ROWS'
f+2 | not at the start of an instruction: the nearest are
f+5 | lock or segment prefix
f+8 | vector instruction
f+12 | cannot step
f+13 | ^p:
f | ^# site: 1/1 - entry$
f $func | =.?"f"$
f%return | ^r:
setjmp%return | returns twice
0x0 | not in the code
0x1000(0x1002) | no place for a semaphore
ROWS
strip -o "$TMP/stripped" "$TMP/x86"
verdicts "$TMP/stripped" <<'ROWS'
0x1000%return | ^r:
0x1002 | the nearest are 0x1000 and 0x1005
0x100e%return | needs a function's entry
0x1000 | ^# site: 1/1 - entry$
0x100d | ^# site: 1/1 -$
0x100d $func | no symbol names the function
ROWS
objcopy --add-section .go.buildinfo="$HERE/forms.txt" "$TMP/x86" "$TMP/go"
verdicts "$TMP/go" <<'ROWS'
f | ^p:
f%return | Go moves its stacks
ROWS

arm64=$(function_of f 'nop; ldxr x1, [x0]; add x1, x1, 1; stxr w2, x1, [x0]; svc 0; ret; .word 7; ret')
echo "$arm64" | assemble aarch64-linux-gnu "$TMP/arm64"
verdicts "$TMP/arm64" <<'ROWS'
f+2 | not at the start of an instruction
f+8 | atomic sequence
f+16 | cannot step
f+20 | ^p:
f+24 | a constant among the instructions
ROWS
check_match "a kernel cannot probe another architecture's program" '^# refused: WOULD_BREAK' \
	"$(echo "$TMP/arm64:f" | "$PROBECTL" --answer)"

# A writer's root, in which /bin/app is another file than it is here.
mkdir -p "$TMP/root/bin"
cp "$TMP/x86" "$TMP/root/bin/app"
if [ "$(id -u)" = 0 ]; then
	check_match "--writer takes paths from descriptors 3 and 4" '^p:probe_app/f /bin/app:0x1000' \
		"$(echo ./app:f | "$PROBECTL" --answer --writer 3<"$TMP/root" 4<"$TMP/root/bin")"
else
	skip "--writer takes paths from descriptors 3 and 4" "only root can change its root"
fi

thumb=$(echo '.syntax unified; .thumb' && function_of t 'nop; add.w r0, r1, #256; bx lr; .word 0xf000f000; nop; bx lr')
{
	echo .arm
	function_of f 'ldr r0, 1f; bx lr; 1: .word 7'
	echo "$thumb"
} | assemble arm-linux-gnueabihf "$TMP/arm"
verdicts "$TMP/arm" <<'ROWS'
f+4 | ^p:
f+8 | a constant among the instructions
t | Thumb code
ROWS
arm-linux-gnueabihf-objcopy --strip-all -K f -K t "$TMP/arm" "$TMP/arm-unmarked"
verdicts "$TMP/arm-unmarked" <<'ROWS'
f+4 | ^p:
f+8 | a constant among the instructions
t | Thumb code
ROWS

cat >"$TMP/throws.cc" <<'END'
#define KEPT extern "C" __attribute__((noinline, visibility("protected")))
static __attribute__((noinline)) void fail(int n) { if (n > 3) throw n; }
KEPT int direct(int n) { if (n) throw n; return 1; }
KEPT int through(int n) { fail(n); return n; }
KEPT int rounds(int n) { return n ? rounds(n - 1) * through(n) : 1; }
KEPT int *quiet(int n) { return new int(n); }
int main() {}
END
for build in 'gcc -O2' 'gcc -O2 -fno-plt -s' 'gcc -O0 -fcf-protection -Wl,-z,ibtplt' \
	'aarch64-linux-gnu -O2' 'arm-linux-gnueabihf -O2 -marm' static; do
	file=$TMP/throws-$(echo "$build" | tr -cd 'a-zA-Z0-9')
	# shellcheck disable=SC2086
	case $build in
	gcc*) $build -fPIC -shared -nostdlib -o "$file" "$TMP/throws.cc" ;;
	static) g++ -O2 -static -o "$file" "$TMP/throws.cc" ;;
	*) clang --target=$build -fuse-ld=lld -fPIC -shared -nostdlib -o "$file" "$TMP/throws.cc" ;;
	esac
	verdicts "$file" <<'ROWS'
direct%return | ^# function-exits:.* 0x
through%return | ^# function-exits:.* 0x
ROWS
	check_match "${file##*/}: the kernel's own return probes are refused" 'uses exceptions' \
		"$("$PROBECTL" --tracefs -D "r $file:quiet" 2>&1)"
done

{
	function_of plain '.cfi_startproc; test %edi, %edi; jz 1f; ret; 1: jmp shared; .cfi_endproc'
	function_of table '.cfi_startproc; ret; .byte 0xc3, 0xc3; .cfi_endproc'
	function_of shared '.cfi_startproc; nop; 1: ret; .cfi_endproc'
	function_of sharer '.cfi_startproc; jmp 1b; .cfi_endproc'
	# shellcheck disable=SC2016
	function_of popping '.cfi_startproc; nop; ret $8; .cfi_endproc'
	function_of f ret
} | assemble x86_64-linux-gnu "$TMP/exits"
while IFS='|' read -r what function expected; do
	check_eq "$what" "$expected" \
		"$("$PROBECTL" -D "r $TMP/exits:$function" | sed -n 's/^# function-exits: //p')"
done <<'ROWS'
returns and tail calls are listed|plain|0x1004 jump=0x1005
a constant is not taken for a return|table|
nor is one that another function shares|shared|
a return that the module cannot emulate is seen at the caller|popping|jump=0x100e
ROWS

echo 'enum e { ABCD, OTHER }; int main(enum e value) { return value; }' |
	gcc -g -w -O1 -x c -o "$TMP/names" -
sed -i 's/ABCD/A\rp)/' "$TMP/names"
check_match "a name in DWARF cannot add to a spec's syntax" ':enum\(u32,A_p_=0,OTHER=1\)$' \
	"$("$PROBECTL" -D "$TMP/names:main value")"

echo "$arm64" | aarch64-linux-gnu-gcc -c -x assembler -o "$TMP/arm64.ko" -
verdicts "$TMP/arm64.ko" <<'ROWS'
f+20 | ^p:.* arm64:f\+20
f+24 | a constant among the instructions
ROWS
echo "$thumb" | arm-linux-gnueabihf-gcc -c -x assembler -o "$TMP/thumb.ko" -
verdicts "$TMP/thumb.ko" <<'ROWS'
t+2 | ^p:.* thumb:t\+2
t+4 | the nearest are t\+2 and \+6
t+8 | a constant among the instructions
t+14 | ^p:.* thumb:t\+14
ROWS
finish
