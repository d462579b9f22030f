#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The runner passes only a test that finished with every check good.

# shellcheck shell=dash disable=SC2016
. "$(dirname "$0")/../../lib.sh"

mkdir "$TMP/area"
cp "$SELFTESTS/lib.sh" "$SELFTESTS/run_kselftest.sh" "$TMP"

# expect WHAT RESULT BODY
expect() {
	printf '#!/bin/sh\n# timeout: 2\n. ./lib.sh\n%s\n' "$3" >"$TMP/area/test.sh"
	chmod +x "$TMP/area/test.sh"
	check_match "$1" "^$2" "$("$TMP/run_kselftest.sh" area 2>&1)"
}

expect "good checks pass" 'ok 1' 'check_eq a 1 1; check_match b ^x x; check_range c 1 3 3; finish'
expect "a test can skip" 'ok 1 .*SKIP' 'skip_all why'
expect "no check at all fails" 'not ok 1' 'finish'
expect "ending early fails" 'not ok 1' 'ok a; exit 0'
expect "a failure in a subshell fails" 'not ok 1' '(not_ok a); ok b; finish'
expect "a misspelt check fails" 'not ok 1' 'check_qe a 1 2; ok b; finish'
expect "a hang fails" 'not ok 1' 'ok a; sleep 99; finish'
for bad in 'check a false' 'check_fails a true' 'check_fails a no-such-command' 'check_eq a 1 2' \
	'check_match a ^x y' 'check_no_match a ^x x' 'check_glob a "x*" yx' 'check_range a 1 3 4' \
	'check_range a 0 3 ""'; do
	expect "$bad fails" 'not ok 1' "$bad; finish"
done
check_fails "an unknown test is refused" "$TMP/run_kselftest.sh" area/other
finish
