#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The specs of probes=: each stands alone, and waits for what a later file system may bring.
# shellcheck disable=SC2154,SC2016
. "$(dirname "$0")/common.sh"

is_armed() {
	grep -q "^$1 armed" "$PROBES_D/sites"
}

reload "probes=\"p:t/a fx_a v=$R1:s32;;p:t/bad fx_nowhere;; ;;p:t/worse fx_a %%;;p:t/b fx_b v=$R1:s32;;\""
check_events "good specs arm around bad ones" "t/a t/b"
check_records "and record" "a v=1; b v=2" "a 1" "b 2"
check_match "errors has the unknown function" 'error: .*fx_nowhere' "$(cat $PROBES_D/errors)"
check_match "and the bad syntax" '^p:t/worse fx_a %%$' "$(cat $PROBES_D/errors)"
check_match "the kernel's log has it too" 'probes: .*fx_nowhere' "$(dmesg)"

reload 'probes="p:t/a fx_a s=\";;";;p:t/b fx_b"'
check_records "a quoted ;; is text" 'a s=";;"; b' "a 1" "b 2"

reload 'probes="p:t/a fx_a;;# build-id: 00112233 fx;;p:t/b fx_b;;p:t/c fx_outer;;p:t/k vfs_read"'
check_events "a build id binds every later spec of its module" "t/a t/k"

reload 'probes="# build-id: 0g fx;;p:t/b fx_b"'
check_events "a damaged build id lets nothing through" ""

reload "probes=\"p:t/setup fx_late:fx_setup v=$R1:s32\""
load_module fx_late value=5
check_records "a module that comes later is seen from its start" "setup v=5"

waits="probes=\"t:w=vfs_write count if count == 4321;;p:t/a fx_a\""
reload "helper=$TMP/later" "$waits"
check_sites "a spec waits for the helper" t/w "waiting - - *helper*"
check_sites "and holds up no other" t/a "armed *"
check_eq "waiting is no error" "" "$(cat $PROBES_D/errors)"
check "the module unloads while it waits" rmmod probes

reload "helper=$TMP/later" "$waits"
check "it can be removed" sh -c "echo -:t/w >$PROBES"
check_sites "and then waits no more" t/w ""

reload "helper=$TMP/later" wait=1 "$waits"
check "one that has waited in vain is reported" wait_for 20 grep -q "error: " $PROBES_D/errors
check_match "with the cause" "$TMP/later" "$(cat $PROBES_D/errors)"
check_sites "and waits no more" t/w ""

if "$PROBECTL" -D "vfs_write count" >/dev/null 2>&1; then
	reload "helper=$TMP/later" "$waits"
	ln -s "$PROBECTL" "$TMP/later"
	check "it arms once the helper is there" wait_for 60 is_armed t/w
	dd if=/dev/zero of=/dev/null bs=4321 count=1 2>/dev/null
	check_records "and reads its variable" "w count=4321"
else
	skip "it arms once the helper is there" "needs probectl and the kernel's debug information"
fi

if given uprobes "a program's probe waits for its file"; then
	reload "probes=\"p:t/u $TMP/program:0\"" helper=
	check_sites "a program's probe waits for its file" t/u "waiting - - *"
	cp "$FXDO" "$TMP/part" && mv "$TMP/part" "$TMP/program"
	check "and arms when that comes" wait_for 60 is_armed t/u
fi
finish
