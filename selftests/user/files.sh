#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Which file a path means, file offsets, and what keeps a program from breaking.
# shellcheck disable=SC2119
. "$(dirname "$0")/common.sh"

if ! can uprobes; then
	check_refused "a kernel without uprobes says so" EOPNOTSUPP "*UPROBE*" "p $APP:0x1000"
	finish
fi
cd "$TMP" || exit
both="handle flags=100; handle flags=200"

offset_of "$APP" handle
without_helper add "p:in $APP:$offset flags=$R2:s32" "r:out $APP:$offset \$retval:s32" "p:zero $APP:0x0"
check_sites "with no helper, an offset is armed unchecked" in "armed *unchecked*"
check_sites "offset 0 is one too" zero "armed *"
add -:zero
check_run "and it fires" "in flags=100; out arg1=-7; in flags=200; out arg1=2" "$APP"
start_afresh
without_helper check_refused "a name needs the helper" ENOENT "*probectl*" "$APP:handle"

add "p:in $APP:$offset flags=$R2:s32"
lines_of sites in
check_no_match "with the helper it is checked" unchecked "$got"
start_afresh
check_refusals <<ROWS
EPERM | *not in the code* | p $APP:0x0
EPERM | *break the program* | $APP:_start%return
ENOENT | *did you mean handle* | $APP:^handel
ENOENT | *$TMP/none* | $TMP/none:main
ROWS
for inside in 1 2 3 4 5 6 7 8; do
	"$PROBECTL" -D "$APP:handle+$inside" >/dev/null 2>&1 || break
done
check_refused "the middle of an instruction is refused" any "*" \
	"p $APP:$(printf 0x%x $((offset + inside)))"
check_run "and the program is unharmed" "" "$APP"

mkdir bin
cp "$APP" bin/app
ln -s bin/app link
add "./bin/../bin/app:handle flags"
check_run "a relative path is from the writer's folder" "$both" bin/app
check_run "and a copy of the file is another file" "" "$APP"
start_afresh
add "./link:handle flags"
check_run "a symbolic link is followed" "$both" bin/app
lines_of sites handle
check_no_match "a file that is still there is not reported" replaced "$got"
cp "$APP-other" bin/new
mv bin/new bin/app
check_sites "one that was replaced on disk is" handle "*replaced*"
start_afresh
add "./link:handle request->id"
check_run "a new spec is for the new file" "handle id=7; handle id=-2" bin/app
start_afresh

resolved=$("$PROBECTL" -D "./link:handle request->id")
cp "$APP" bin/app
check_refused "specs that were resolved for another build are refused" ESTALE "*build*" "$resolved"

cp "$APP-stripped" "$HERE/app.debug" .
add "./app-stripped:parse len"
check_run "a stripped program has its debug file beside it" "parse len=12" ./app-stripped
start_afresh
rm app.debug
check_refused "without it, the refusal names it" ENOENT "*app.debug*" "./app-stripped:parse len"
cp "$APP-other" app.debug
check_refused "one of another build is not used" any "*app.debug*another build*" "./app-stripped:parse len"
rm app.debug

id=$("$PROBECTL" -D "$APP:main" | sed -n 's/^# build-id: \(..\)\([^ ]*\).*/\1\/\2/p')
mkdir -p "/usr/lib/debug/.build-id/${id%/*}"
cp "$HERE/app.debug" "/usr/lib/debug/.build-id/$id.debug"
defer rm "/usr/lib/debug/.build-id/$id.debug"
add "./app-stripped:parse len"
check_run "a debug file is found by build id" "parse len=12" ./app-stripped
start_afresh

mkdir private
unshare -m sh -c "mount -t tmpfs none private && cp $APP-other private/app &&
	echo '$TMP/private/app:handle request->id' >$PROBES && private/app"
check_records "a path is the one in the writer's mount namespace" "handle id=7; handle id=-2"
start_afresh

modprobe overlay 2>/dev/null
mkdir layers
mount -t tmpfs none layers
defer umount "$TMP/layers"
mkdir layers/lower layers/upper layers/work layers/merged
cp "$APP" layers/lower
if mount -t overlay none -o lowerdir=layers/lower,upperdir=layers/upper,workdir=layers/work \
	layers/merged 2>/dev/null; then
	add "./layers/merged/app:handle flags"
	check_run "a file on overlayfs is probed" "$both" layers/merged/app
	lines_of sites handle
	check_no_match "and is not taken for replaced" replaced "$got"
	start_afresh
	check "a removed probe lets go of the mount" umount layers/merged
else
	skip "a file on overlayfs is probed" "this kernel has no overlayfs"
fi
cd /
finish
