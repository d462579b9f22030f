#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# An index answers as DWARF does, is found on a board, and is refused if damaged.
# timeout: 600
# shellcheck disable=SC2016
. "$(dirname "$0")/../../lib.sh"

sample=$HERE/samples/version-1.index
got=$("$PROBECTL" -k "$sample" -D 'sample:send packet->kind packet->len limit' -D 'clamp value' \
	-D 'sample.c:21 len' 2>&1)
check_match "version 1: members and globals" \
	'sample:send\+0 kind=\+0\(%di\):s16 len=.*b12@.* limit=@sample:limit\(\.data\+0\)\+0:s32' "$got"
check_match "version 1: an inlined copy" '^p:probe/clamp sample:send\+[0-9]+ value=.*%' "$got"
check_match "version 1: a line" '^p:probe/send_1 sample:send\+[0-9]+ len=%bx:s32' "$got"

size=$(wc -c <"$sample")
for at in 9 17 25 40 $((size / 2)) $((size - 1)); do
	cp "$sample" "$TMP/damaged"
	printf '\252' | dd of="$TMP/damaged" bs=1 seek=$at conv=notrunc status=none
	check_match "a wrong byte at $at is noticed" 'error: .*damaged' \
		"$("$PROBECTL" -k "$TMP/damaged" -D sample:send 2>&1 | sed "s|$TMP/damaged||")"
done
head -c $((size - 100)) "$sample" >"$TMP/short"
check_match "so is a missing end" 'damaged index' "$("$PROBECTL" -k "$TMP/short" -D sample:send 2>&1)"

seen=
for kernel in ${KERNELS:-x86_64-6.12}; do
	case " $seen " in *" ${kernel%%-*} "*) continue ;; esac
	vmlinux=$("$SELFTESTS/vm/fetch" kernel "$kernel")/vmlinux
	module=$SELFTESTS/../build/$kernel/root/selftests/target/fx.ko
	readelf -SW "$vmlinux" | grep -q debug_info || continue
	seen="$seen ${kernel%%-*}"
	check "$kernel: an index of some folders and a module is made" \
		"$PROBECTL" index -k "$vmlinux" -m "$module" --only kernel/time --only fs/read_write.c -o "$TMP/index"
	"$PROBECTL" -m "$module" -F 'fx_*' | grep -v '[.]\|many' | sed 's/.*/fx:&:* $vars\nfx:&%return $retval/' >"$TMP/specs"
	for line in $(seq 100 7 1500); do
		printf '%s $vars\n' "kernel/time/hrtimer.c:$line" "fs/read_write.c:$line"
	done >>"$TMP/specs"
	check "$kernel: it answers as DWARF does" python3 -B "$HERE/compare.py" "$PROBECTL" "$vmlinux" \
		"$module" "$TMP/index" "$TMP/specs"
	check_match "$kernel: it says what it leaves out" "the index covers only kernel/time" \
		"$("$PROBECTL" -k "$TMP/index" -D filp_close)"
	check_match "$kernel: a board finds it in /usr/lib/probes" 'fs/read_write.c:[0-9]+ .*count=4321' \
		"$("$SELFTESTS/vm/run" -n -k "$kernel" --no-debuginfo -f "$TMP/index:/usr/lib/probes/index" -c '
			insmod /probes.ko; echo "vfs_write count if count == 4321" >/proc/probes
			head -c 4321 /dev/zero | dd of=/dev/null bs=4321 iflag=fullblock 2>/dev/null
			echo $(cat /proc/probes.d/sites /proc/probes.d/trace)')"
done
check_match "a folder with no code is refused" "no code from drivers/none" \
	"$("$PROBECTL" index -k "$vmlinux" --only drivers/none -o "$TMP/none" 2>&1)"
check_fails "and leaves no file" ls "$TMP"/none*
finish
