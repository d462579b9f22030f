# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The guest that "run" boots: its initramfs, its machine and the verdict on it.

KERNEL_TROUBLE='WARNING:|BUG:|kernel BUG|Oops|Internal error|Unable to handle|Kernel panic'
KERNEL_TROUBLE+='|general protection fault|UBSAN:|INFO: (task|rcu|possible|trying)|detected stall'
KERNEL_TROUBLE+='|unreferenced object|Out of memory:|page allocation failure'

make_root() {
	local base list release

	base=$("$VM/fetch" base "$arch")
	release=$(<"$kcache/release")
	mkdir -p "$root"/{bin,dev,etc,"lib/$triplet",opt/kernel,out,proc,sys,tmp,usr/{bin,lib,sbin}}
	cp "$base/bin/busybox" "$root/bin/"
	ln -s busybox "$root/bin/sh"
	cp "$VM/init" "$root/init"
	cp -a "$base/lib/$triplet"/{ld-*,libc.so.6,libm.so.6} "$root/lib/$triplet/"
	cp -a "$base"/lib/ld-* "$base"/lib6[4] "$root/lib/"
	[ ! -e "$root/lib/lib64" ] || mv "$root/lib/lib64" "$root/"
	cp -a "$kcache/boot-modules" "$root/"
	echo 'root:x:0:0::/:/bin/sh
nobody:x:65534:65534::/:/bin/sh' >"$root/etc/passwd"

	mkdir -p "$root/boot" "$root/lib/modules"
	ln -s "/opt/kernel/boot/config-$release" "$root/boot/"
	ln -s "/opt/kernel/usr/lib/modules/$release" "$root/lib/modules/"
	if [ -n "$debuginfo" ]; then
		# A real folder, so that tests can add debug files of their own.
		mkdir "$root/usr/lib/debug"
		ln -s /opt/kernel/usr/lib/debug/{boot,lib} "$root/usr/lib/debug/"
	fi
	for list in "${disks[@]}"; do
		mkdir "$root/opt/${list%%=*}"
	done
}

select_machine() {
	local root

	root=$("$VM/fetch" qemu)
	case $arch in
	x86_64)
		qemu=(qemu-system-x86_64 -machine 'q35,smm=off,sata=off,smbus=off')
		bus=pci console=ttyS0
		append="no_timer_check tsc=reliable $append"
		;;
	arm64)
		qemu=(qemu-system-aarch64 -machine virt -cpu cortex-a72)
		bus=device console=ttyAMA0
		;;
	arm)
		qemu=(qemu-system-arm -machine 'virt,highmem=off' -cpu cortex-a15)
		bus=device console=ttyAMA0
		;;
	esac
	qemu[0]=$root/usr/bin/${qemu[0]}
	qemu+=(-L "$root/usr/share/qemu" -L "$root/usr/share/seabios")
}

# Where neither the firmware nor the loading of the kernel writes.
reserve_region() {
	local start

	if [ "$arch" = x86_64 ]; then
		start=$((memory / 2))
		append="memmap=2M\$${start}M $append"
	else
		start=$((1024 + memory - 2))
		append="mem=$((memory - 2))M $append"
	fi
	append="REGION=2M@$(printf %#x $((start << 20))) $append"
}

# attach_disk NAME IMAGE
attach_disk() {
	qemu+=(-drive "file=$2,format=raw,if=none,id=$1,readonly=on,file.locking=off"
		-device "virtio-blk-$bus,drive=$1,serial=$1,num-queues=1")
}

# attach_terminal NAME BACKEND
attach_terminal() {
	qemu+=(-chardev "$2,id=$1" -device "virtconsole,chardev=$1")
}

describe_machine() {
	local list image

	select_machine
	[ -z "$reserve" ] || reserve_region
	qemu+=(-nodefaults -display none -accel tcg -smp "$cpus" -m "$memory"
		-kernel "$kcache/image" -initrd "$work/initramfs" -serial "file:$work/console"
		-append "console=$console loglevel=$([ "$verbose" ] && echo 7 || echo 5) panic=-1 \
oops=panic cryptomgr.notests pty.legacy_count=0 $append"
		-device "virtio-serial-$bus,max_ports=4")
	if [ -n "$interactive" ]; then
		attach_terminal job stdio,signal=off
	else
		attach_terminal job file,path=/dev/stdout,append=on
	fi
	attach_terminal verdict "file,path=$work/verdict"
	attach_terminal output "file,path=$work/output"
	attach_disk kernel "$kcache/disk.img"
	for list in "${disks[@]}"; do
		image=${list#*=}
		[[ $list == *=* ]] || image=$("$VM/fetch" disk "$arch" "$list")/disk.img
		attach_disk "${list%%=*}" "$image"
	done
	[ -n "$reboot" ] || qemu+=(-no-reboot)
	[ -z "$dump_dtb" ] || qemu+=(-machine "dumpdtb=$dump_dtb")
	qemu+=("${qemu_args[@]}")
}

boot() {
	(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initramfs"
	describe_machine
	touch "$work/console" "$work/verdict"
	qemu=(timeout --foreground -k 5 "$seconds" "${qemu[@]}")
	qemu_status=0
	if [ -n "$interactive" ]; then
		"${qemu[@]}" || qemu_status=$?
	else
		"${qemu[@]}" </dev/null | cat || qemu_status=$?
	fi
}

first_trouble() {
	grep -aE "$KERNEL_TROUBLE" "$work/console" | grep -aEv -m1 -e "$allow" || true
}

# Prints why the run failed whatever the job said, or nothing.
find_fault() {
	local trouble

	trouble=$(first_trouble)
	if [ -n "$trouble" ]; then
		echo "the kernel reported: $trouble"
	elif [ "$qemu_status" = 124 ] || [ "$qemu_status" = 137 ]; then
		echo "timed out after $seconds seconds"
	elif [ "$qemu_status" != 0 ]; then
		echo "QEMU ended with status $qemu_status"
	elif ! grep -q '^booted' "$work/verdict"; then
		echo "the guest did not boot"
	elif ! grep -q '^exit ' "$work/verdict"; then
		echo "the guest stopped without a verdict"
	fi
}

judge() {
	local fault log=${console_log:-$TOP/build/$kernel.console}

	sed -i 's/\r$//' "$work/console" "$work/verdict"
	install -D -m 644 "$work/console" "$log"
	fault=$(find_fault)
	if [ -n "$verbose" ]; then
		cat "$work/console" >&2
	elif [ -n "$(first_trouble)" ]; then
		grep -aF -m1 -B3 -A60 -e "$(first_trouble)" "$work/console" >&2
	elif [ -n "$fault" ]; then
		tail -n 20 "$work/console" >&2
	fi
	if [ -n "$output" ] && [ -s "$work/output" ]; then
		mkdir -p "$output"
		base64 -di "$work/output" | tar -x -m --no-same-owner -C "$output"
	fi
	if [ -n "$fault" ]; then
		echo "Bail out! $kernel: $fault (log: $log)"
		exit 125
	fi
	exit "$(sed -n 's/^exit //p' "$work/verdict")"
}
