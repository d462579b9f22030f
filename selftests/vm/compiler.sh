# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
# Debian's GCC 16 for each architecture, made to run from the cache.

# The native compiler has the machine's assembler and linker built in, by path, and no option
# overrides them. With that path spoilt it looks beside itself, as a cross compiler does.
use_own_binutils() {
	sed -i "s|/usr/bin/$triplet-|/not/bin/$triplet-|g" "usr/bin/$triplet-gcc-16" \
		"usr/libexec/gcc/$triplet/16/collect2"
	mkdir -p "usr/$triplet/bin"
	ln -sr "usr/bin/$triplet-as" "usr/$triplet/bin/as"
	ln -sr "usr/bin/$triplet-ld" "usr/$triplet/bin/ld"
}

# What it builds runs in the guests, and so links with the sysroot's older C library.
unpack_compiler() {
	local program programs sysroot suite=$TOOLS_SUITE debarch=amd64

	sysroot=$("$VM/fetch" sysroot "$arch")
	say "fetching GCC 16 for $arch"
	unpack_system . "gcc-16-${triplet/_/-}"
	mapfile -t programs < <(find usr/bin usr/libexec -type f -executable)
	use_own_libraries "${programs[@]}"
	[ "$arch" != x86_64 ] || use_own_binutils
	printf '#!/bin/sh\nexec "%s" "--sysroot=%s" "$@"\n' "$dir/usr/bin/$triplet-gcc-16" "$sysroot" \
		>"usr/bin/$triplet-gcc"
	chmod +x "usr/bin/$triplet-gcc"
}
