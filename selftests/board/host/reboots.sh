#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A panic, an oops, a hang that the watchdog ends and a reset, each with a real warm reboot.
# timeout: 3600
# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../../lib.sh"

WAYS=(panic oops hang reset)
CRASHES='Kernel panic|Oops|BUG: kernel NULL|Unable to handle|Internal error|general protection'

# lines_of trace|last BOOT: from 0. A boot prints its last, its way and then its trace.
lines_of() {
	awk -v file="$1:" -v boot="$2" '/^way: / { seen++ }
		$1 == file && seen == boot + (file == "trace:") && $2 != "#"' "$TMP/job" | cut -d ' ' -f 2-
}

for kernel in ${KERNELS:?}; do
	if ! "$SELFTESTS/vm/run" -n -k "$kernel" -t 900 --reserve --reboot --allow "$CRASHES" \
		--console "$TMP/console" -s "$HERE/../crash-job" >"$TMP/job" 2>&1; then
		not_ok "$kernel: five boots" "$(tail -n 30 "$TMP/job")"
		continue
	fi
	check_eq "$kernel: the first boot has no last" "" "$(lines_of last 0)"
	for boot in 0 1 2 3; do
		wanted=$(lines_of trace $boot)
		check_match "$kernel: a kernel address has its name before the ${WAYS[boot]}" \
			' write: .* from="?(ksys_write|[a-z0-9_]*sys_write)\+0x' "$wanted"
		check "$kernel: last has each line after the ${WAYS[boot]}" \
			diff <(echo "$wanted") <(lines_of last $((boot + 1)))
	done
	# QEMU gives an arm64 kernel the same seed at each reboot.
	[[ $kernel != x86_64* ]] || check_range "$kernel: the kernel moved between boots" 2 5 \
		"$(awk '/^way: / { print $3 }' "$TMP/job" | sort -u | wc -l)"
	check_eq "$kernel: dump_on_oops prints once for the panic and once for the oops" 2 \
		"$(grep -ac 'probes: the last 100 records' "$TMP/console")"
	check_eq "$kernel: those are the newest" "$(seq 54 150; seq 54 150)" \
		"$(sed -n 's/.* many: .* n=//p' "$TMP/console")"
	check_match "$kernel: with their types and symbols" \
		'error=-ENODEV mac=02:00:5e:10:ab:cd callback=fx_b\+0x' "$(cat "$TMP/console")"
done
finish
