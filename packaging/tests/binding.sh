#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The binding passes the schema check, and the overlays pass the binding.
# timeout: 300

# shellcheck source=packaging/tests/common.sh
. "$(dirname "$0")/common.sh"

DTS=$TOP/dts
LINUX=$("$VM/fetch" source 6.12)

# complaints DTB: about our node. The tools report through their output.
complaints() {
	dt-validate -s "$TMP/schema.json" -l linux,probes "$1" 2>&1
}

compile_board() {
	cpp -nostdinc -undef -x assembler-with-cpp -I "$LINUX/include" \
		"$LINUX/arch/arm64/boot/dts/rockchip/rk3588s-orangepi-5.dts" |
		dtc -q -@ -I dts -O dtb -o "$TMP/orangepi-5.base"
}

apply() {
	dtc -q -@ -I dts -O dtb -o "$TMP/$1.dtbo" "$DTS/$1.dtso" &&
		fdtoverlay -i "$TMP/$1.base" -o "$TMP/$1.dtb" "$TMP/$1.dtbo"
}

check_eq "dt-doc-validate" "" "$(dt-doc-validate -u "$DTS" "$DTS/linux,probes.yaml" 2>&1)"
check "the kernel's yamllint rules" yamllint --strict \
	-c "$LINUX/Documentation/devicetree/bindings/.yamllint" "$DTS/linux,probes.yaml"
# Given one file and not a folder, it takes that for a schema that is already processed.
dt-mk-schema -j -o "$TMP/schema.json" "$DTS"

dt-extract-example "$DTS/linux,probes.yaml" | dtc -q -I dts -O dtb -o "$TMP/example.dtb"
check_eq "its example" "" "$(complaints "$TMP/example.dtb")"

compile_board
"$VM/run" -k arm64-5.10 --dump-dtb "$TMP/qemu-virt.base" >/dev/null 2>&1
for name in orangepi-5 qemu-virt; do
	check "$name.dtso applies to its board's tree" apply $name
	check_eq "and is valid" "" "$(complaints "$TMP/$name.dtb")"
done

fdtput -t s "$TMP/qemu-virt.dtb" /probes prboes misspelt
check_match "a misspelt property is not" prboes "$(complaints "$TMP/qemu-virt.dtb")"
finish
