# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Compiles what Debian has no binary of.

# The files under config/ that describe the selected kernel.
config_fragments() {
	tr , '\n' <<<"base,$series,$arch,${origin#*:}" | sed "s|^|$VM/config/|"
}

# The last fragment to name an option decides it.
wanted_options() {
	config_fragments | xargs -d '\n' grep -hE '^(# )?CONFIG_' | tac |
		awk -F '[ =]' '!seen[$1 == "#" ? $2 : $1]++' | tac
}

# The kernel has data races of its own, so KCSAN is left to the modules built against it.
kernel_make() {
	nice -n 19 make -C "$source" "O=$PWD/build" KCSAN_SANITIZE=n "${kmake[@]}" "$@"
}

# Kconfig silently drops an option whose dependencies are not met.
configure_kernel() {
	local lost

	kernel_make -s tinyconfig >/dev/null
	wanted_options >>build/.config
	kernel_make -s olddefconfig 2>&1 | sed '/warning: override/d'
	lost=$(
		wanted_options | grep '^CONFIG_' | grep -vxFf build/.config || true
		wanted_options | sed -n 's/^# \(.*\) is not set/\1=y/p' | grep -xFf build/.config || true
	)
	[ -z "$lost" ] || die "$kernel is not configured as asked: $(xargs <<<"$lost")"
}

# Sets $release, and leaves the same files as a Debian kernel's packages do.
compile_kernel() {
	local source image debug=root/usr/lib/debug/boot

	source=$("$VM/fetch" source "$series")
	say "compiling the kernel $kernel, which takes some minutes"
	configure_kernel
	image=$(kernel_make -s image_name | sed 's/Image\.gz$/Image/')
	kernel_make -j"$(nproc)" "${image##*/}" modules |
		awk '$1 == "CC" && ++files % 100 == 0 { print "    " files " files"; fflush() }'
	release=$(<build/include/config/kernel.release)
	# Unsigned, since Debian's 6.12 checks a signature with a hash that is not built.
	kernel_make -s modules_install "INSTALL_MOD_PATH=$PWD/root" DEPMOD=true CONFIG_MODULE_SIG_ALL=
	rm -f "root/lib/modules/$release"/{build,source}
	install -D -m 644 build/.config "root/boot/config-$release"
	cp "build/$image" image
	mkdir -p "$debug"
	if [[ $origin == *vendor ]]; then
		mv build/vmlinux vmlinux
	else
		mv build/vmlinux "$debug/vmlinux-$release"
		ln -s "$debug/vmlinux-$release" vmlinux
	fi
	sed -i "s|$PWD/|$kcache/|" build/Makefile
	find build -path build/scripts -prune -o -path build/tools -prune -o -type f \
		\( -name '*.[oa]' -o -name '.tmp_*' -o -name '.*.o.cmd' \) -exec rm {} +
}

# Debian ships the x86 decoder that probectl uses only as a shared library.
compile_zydis() {
	local flags=(-Os -ffunction-sections -fdata-sections -DNDEBUG -DZYCORE_STATIC_BUILD
		-DZYDIS_{STATIC_BUILD,MINIMAL_MODE,DISABLE_{ENCODER,FORMATTER,KNC}})

	mkdir zydis
	(
		cd zydis || exit
		debian apt-get source -qq --download-only zydis
		tar -x --strip-components=1 -f zydis_*.orig.tar.*z
		"$triplet-gcc" -c "${flags[@]}" -Iinclude -Isrc -idirafter ../usr/include \
			src/{Decoder,DecoderData,SharedData,Register,MetaInfo,Mnemonic,Utils,String,Zydis}.c
		"$triplet-ar" rcs "../usr/lib/$triplet/libZydis.a" ./*.o
	)
	rm -r zydis
}
