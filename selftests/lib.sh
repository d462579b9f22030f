# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034
# TAP helpers for tests, in the shell that busybox has. A test sources this,
# makes its checks and calls finish; one that ends any other way has failed.

HERE=$(cd "$(dirname "$0")" && pwd)
SELFTESTS=$HERE
while [ ! -e "$SELFTESTS/run_kselftest.sh" ] && [ "$SELFTESTS" != / ]; do
	SELFTESTS=$(dirname "$SELFTESTS")
done
PROBES=/proc/probes
PROBES_D=/proc/probes.d
PROBECTL=${PROBECTL:-/usr/sbin/probectl}
TMP=$(mktemp -d)

KSFT_SKIP=4
tap_count=0
tap_failed=0
tap_deferred=

# defer COMMAND: runs it when the test ends, the latest first.
defer() {
	tap_deferred="$*
$tap_deferred"
}

trap 'eval "$tap_deferred"; rm -rf "$TMP"' EXIT
trap 'exit 1' INT TERM
echo "TAP version 13"

diag() {
	printf '%s\n' "$@" | sed 's/^/# /'
}

# ok WHAT
ok() {
	tap_count=$((tap_count + 1))
	printf 'ok %d %s\n' "$tap_count" "$1"
}

# not_ok WHAT [DETAIL...]
not_ok() {
	tap_count=$((tap_count + 1))
	tap_failed=1
	printf 'not ok %d %s\n' "$tap_count" "$1"
	shift
	[ $# = 0 ] || diag "$@"
	return 1
}

# skip WHAT WHY
skip() {
	ok "$1 # SKIP $2"
}

# skip_all WHY: before any check.
skip_all() {
	echo "1..0 # SKIP $1"
	exit $KSFT_SKIP
}

# bail_out WHY: the test cannot go on.
bail_out() {
	not_ok "$@"
	finish
}

finish() {
	echo "1..$tap_count"
	exit $tap_failed
}

# check WHAT COMMAND...: the command succeeds.
check() {
	local what="$1"

	shift
	if "$@" >"$TMP/.output" 2>&1; then
		ok "$what"
	else
		not_ok "$what" "failed: $*" "$(cat "$TMP/.output")"
	fi
}

# check_fails WHAT COMMAND...: the command exists and fails.
check_fails() {
	local what="$1"

	shift
	"$@" >"$TMP/.output" 2>&1
	case $? in
	0 | 126 | 127) not_ok "$what" "did not run and fail: $*" "$(cat "$TMP/.output")" ;;
	*) ok "$what" ;;
	esac
}

# check_eq WHAT WANTED GOT
check_eq() {
	if [ "$2" = "$3" ]; then
		ok "$1"
	else
		not_ok "$1" "wanted: $2" "   got: $3"
	fi
}

# check_match WHAT REGEX TEXT: some line matches the extended regular expression.
check_match() {
	if printf '%s\n' "$3" | grep -Eq -e "$2"; then
		ok "$1"
	else
		not_ok "$1" "wanted: $2" "   got: $3"
	fi
}

# check_glob WHAT GLOB TEXT
check_glob() {
	# shellcheck disable=SC2254
	case $3 in
	$2) ok "$1" ;;
	*) not_ok "$1" "wanted: $2" "   got: $3" ;;
	esac
}

# check_no_match WHAT REGEX TEXT
check_no_match() {
	printf '%s\n' "$3" | grep -Eq -e "$2"
	case $? in
	1) ok "$1" ;;
	*) not_ok "$1" "unwanted: $2" "     got: $3" ;;
	esac
}

# check_range WHAT LOW HIGH GOT: both ends included.
check_range() {
	if [ "$4" -ge "$2" ] && [ "$4" -le "$3" ]; then
		ok "$1"
	else
		not_ok "$1" "wanted: $2 to $3" "   got: $4"
	fi
}

# wait_for SECONDS COMMAND...: retries until the command succeeds.
wait_for() {
	local tries=$(($1 * 20))

	shift
	until "$@"; do
		[ $((tries -= 1)) -gt 0 ] || return 1
		sleep 0.05
	done
}

kernel_config() {
	if [ -e /proc/config.gz ]; then
		zcat /proc/config.gz
	else
		cat "/boot/config-$(uname -r)"
	fi
}

# has_config OPTION: the running kernel has it, as in "has_config KPROBES".
has_config() {
	[ -e "$TMP/.config" ] || kernel_config >"$TMP/.config"
	grep -q "^CONFIG_$1=[ym]" "$TMP/.config"
}

has_vmlinux() {
	[ -e "/usr/lib/debug/boot/vmlinux-$(uname -r)" ]
}

# require_config OPTION...
require_config() {
	local option

	for option; do
		has_config "$option" || skip_all "needs CONFIG_$option"
	done
}

# kernel_at_least MAJOR MINOR
kernel_at_least() {
	uname -r | awk -F '[.-]' -v want=$(($1 * 1000 + $2)) '{ exit $1 * 1000 + $2 < want }'
}

# module_path NAME: probes.ko, or a module of any area.
module_path() {
	find "$SELFTESTS" -name "$1.ko" | head -n 1
}

unload_module() {
	[ ! -e "/sys/module/$1" ] || rmmod "$1"
}

# load_module NAME [PARAMETER...]: loads it afresh, until the test ends.
load_module() {
	local name="$1"

	shift
	unload_module "$name"
	insmod "$(module_path "$name")" "$@" || bail_out "$name.ko loads"
	defer unload_module "$name"
}
