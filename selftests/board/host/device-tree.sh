#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Guests that boot with the overlay of dts/, and with more specs in it.
# timeout: 900
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../../lib.sh"

RUN=$SELFTESTS/vm/run

# make_tree KERNEL OVERLAY...
make_tree() {
	local overlay

	"$RUN" -k "$1" --memory 1024 --dump-dtb "$TMP/tree.dtb" >/dev/null 2>&1 || return
	for overlay in "${@:2}"; do
		dtc -q -@ -I dts -O dtb -o "$TMP/overlay.dtbo" "$overlay" &&
			fdtoverlay -i "$TMP/tree.dtb" -o "$TMP/tree.dtb" "$TMP/overlay.dtbo" || return
	done
}

# boot KERNEL JOB: sets $said.
boot() {
	said=$("$RUN" -n -k "$1" --memory 1024 --dtb "$TMP/tree.dtb" --reboot \
		-c "sh /selftests/board/tree-job $2" 2>&1) || not_ok "$1: the guest's $2 job" "$said"
}

[[ " ${KERNELS:?}" == *' arm'* ]] || skip_all "needs an arm or arm64 kernel"
for kernel in $KERNELS; do
	[[ $kernel == arm* ]] || continue
	check "$kernel: the overlay applies" make_tree "$kernel" "$SELFTESTS/../dts/qemu-virt.dtso"
	boot "$kernel" overlay
	check_match "$kernel: the node loads the module and arms its specs" '^boot/probe armed' "$said"
	check_match "$kernel: its region survives a reboot" '^last: .* probe: \(really_probe' "$said"

	make_tree "$kernel" "$SELFTESTS/../dts/qemu-virt.dtso" "$HERE/failing-driver.dtso"
	boot "$kernel" driver
	check_match "$kernel: a bad spec is reported" 'probes: .*no_such_function' "$said"
	check_match "$kernel: the driver's probe() is seen during boot" \
		' enter: \(fx_driver_probe.* name="fx-device"' "$said"
	if grep -q '^returns yes' <<<"$said"; then
		check_match "$kernel: with the call that failed" \
			' rate: \(fx_driver_probe\+.* <- fx_set_rate.* error=-ERANGE' "$said"
	fi
	check_match "$kernel: a spec waits for the root file system" '^early: t/late waiting' "$said"
	[[ $kernel == *vendor ]] ||
		check_match "$kernel: and arms when that is there" ' late: .* count=4321' "$said"
	check_match "$kernel: binding it again shows the same" '^rebound: .* enter: ' "$said"

	fdtput -d "$TMP/tree.dtb" /reserved-memory/flight-recorder@60000000 no-map
	boot "$kernel" load
	check_match "$kernel: a region without no-map is refused" 'no flight recorder .* no-map' "$said"
	check_match "$kernel: and the specs are still armed" '^t/enter waiting' "$said"

	fdtput -t s "$TMP/tree.dtb" /probes status disabled
	boot "$kernel" load
	check_no_match "$kernel: a disabled node does nothing" '^t/|flight recorder' "$said"
done
finish
