# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
# Makes small programs for any architecture, from assembly.

# assemble TRIPLET OUTPUT: the program's text is on standard input.
assemble() {
	"$1-gcc" -nostdlib -static -Wl,--build-id,-z,noexecstack,-e,0 -x assembler -o "$2" -
}

# marker NAME ARGUMENTS: prints a site of fx:NAME, as <sys/sdt.h> would.
marker() {
	cat <<-END
		.text
		1: nop
		.section .note.stapsdt, "", %note
		.balign 4
		.4byte 8, 3f - 2f, 3
		.asciz "stapsdt"
		2: .dc.a 1b, 0, 0
		.asciz "fx", "$1", "$2"
		3: .balign 4
		.text
	END
}
