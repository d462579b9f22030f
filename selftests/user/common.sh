# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034,SC2154
# What the tests of user programs share.

. "$(dirname "$0")/../module/common.sh"

APP=$HERE/app

need_uprobes() {
	can uprobes || skip_all "this kernel has no uprobes"
}

# check_run WHAT WANTED COMMAND...: the command succeeds, and makes those records.
check_run() {
	local what="$1" wanted="$2" status=

	shift 2
	"$@" >/dev/null || status=" (and $1 failed with $?)"
	take
	check_eq "$what" "$wanted" "$got$status"
}

# offset_of PATH POINT: sets $offset, as probectl finds it.
offset_of() {
	offset=$("$PROBECTL" -D "p $1:$2")
	offset=${offset##*:}
}

# without_helper COMMAND...
without_helper() {
	slurp $PARAMETERS/helper
	local helper="$text"

	echo /nowhere >$PARAMETERS/helper
	"$@"
	echo "$helper" >$PARAMETERS/helper
}
