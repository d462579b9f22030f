#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The module links against kernels that export file I/O in a namespace, as Android's trees do.
# shellcheck disable=SC2154
. "$(dirname "$0")/../../lib.sh"

first_kernel=${KERNELS%% *}
build=$("$SELFTESTS/vm/fetch" kernel "$first_kernel")/build

# link_module NAMESPACE: runs modpost on the module's objects, with the kernel's exports moved there.
link_module() {
	awk -F '\t' -v OFS='\t' -v namespace="$1" \
		'$2 ~ /^(kernel_read|kernel_write|filp_open|kern_path)$/ { $5 = namespace } 1' \
		"$build/Module.symvers" >"$TMP/kernel/Module.symvers"
	rm -f "$TMP/output/probes/"{probes.ko,Module.symvers}
	"$SELFTESTS/vm/build" module "$first_kernel" "KDIR=$TMP/kernel" "O=$TMP/output" 2>&1 |
		grep -v 'Skipping BTF'
	test -e "$TMP/output/probes/probes.ko"
}

mkdir "$TMP/kernel"
find "$(realpath "$build")" -mindepth 1 -maxdepth 1 ! -name Module.symvers ! -name vmlinux \
	-exec ln -s -t "$TMP/kernel" {} +
for namespace in VFS_internal_I_am_really_a_filesystem_and_am_NOT_a_driver ANDROID_GKI_VFS_EXPORT_ONLY; do
	check_eq "it links, with no warning, to $namespace" 'status 0' "$(link_module $namespace && echo status 0)"
done
check_match "modpost does check namespaces" 'from namespace UNKNOWN_NAMESPACE' "$(link_module UNKNOWN_NAMESPACE)"
finish
