#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A probed file that is touched, overwritten in place, or on a file system that hangs.
# shellcheck disable=SC2016,SC2119,SC2317
. "$(dirname "$0")/common.sh"
need_uprobes

check_sum() {
	"$TMP/app" add
	check_eq "$1" "$2" $?
}

cp "$APP" "$TMP/app"
add "$TMP/app:add_constant do count"
check_sum "a probed program computes its result" 111
for change in touch 'chmod 700' 'chown 1'; do
	$change "$TMP/app"
	"$TMP/app" add
done
cat "$APP" >"$TMP/app"
"$TMP/app" add
check_table "touch, chmod, chown and the same bytes again lose no hit" add_constant 5
check_eq "and report no loss" '' "$losses"

cat "$APP-edited" >"$TMP/app"
check_sum "a new build in the same file runs its own code" 112
table add_constant
check_eq "the table says that the probe no longer fires" '5 inactive=1' "$got $losses"
add "$TMP/app:add_constant do count"
check_sum "so it does with the spec written again" 112
check_table "which probes the new build" add_constant 1
start_afresh

add "out=$TMP/app:add_constant%return \$retval"
cat "$APP" >"$TMP/app"
add "new=$TMP/app:add_constant%return \$retval"
check_sum "a second event leaves the new build's code alone too" 111
check_records "and only it records" 'new retval=111'
start_afresh

has_waiting_request() {
	grep -q '^[1-9]' /sys/fs/fuse/connections/*/waiting
}

modprobe fuse 2>/dev/null
if [ -e /dev/fuse ]; then
	mount -t fusectl none /sys/fs/fuse/connections && defer umount /sys/fs/fuse/connections
	mkdir "$TMP/mount"
	"$HERE/fusefile" "$APP" "$TMP/mount" &
	server=$!
	wait_for 60 test -e "$TMP/mount/app"
	add "in=$TMP/mount/app:handle flags"
	check_run "a file on FUSE is probed" 'in flags=100; in flags=200' "$TMP/mount/app"
	offset_of "$APP" add_constant
	echo /nowhere >$PARAMETERS/helper
	echo 1 >/proc/sys/vm/drop_caches
	kill -STOP $server
	echo "p:blocked $TMP/mount/app:$offset" 2>/dev/null >$PROBES &
	writer=$!
	check "a writer waits for the hung file system" wait_for 60 has_waiting_request
	check "modules still load" timeout 60 insmod "$(module_path fx_late)"
	rmmod fx_late
	check "other probes are still added" timeout 60 sh -c "echo 'p:other fx_a' >$PROBES"
	kill -CONT $server
	wait $writer
	check_sites "the writer finishes when the file system answers" blocked 'armed *'
	start_afresh
	umount -l "$TMP/mount"
	kill $server 2>/dev/null
else
	skip "a hung file system" "this kernel has no FUSE"
fi
finish
