#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# "make install" from a fresh clone gives a system that runs the main job.
# timeout: 900

# shellcheck source=packaging/tests/common.sh
. "$(dirname "$0")/common.sh"

root=$TMP/root
mkdir -p "$root/usr/lib"
ln -s usr/lib "$root/lib"

check "clone by URL" git clone -q "file://$TOP" "$TMP/clone"
check "make install" make -C "$TMP/clone" install "KDIR=$KERNEL/build" "DESTDIR=$root" || finish
check_match "depmod knows the module" 'probes\.ko' "$(cat "$root/lib/modules/$RELEASE/modules.dep")"
check_eq "building leaves the clone clean" "" "$(git -C "$TMP/clone" status --short)"
make -s -C "$TMP/clone" clean
check_eq "make clean removes all that was built" "" \
	"$(git -C "$TMP/clone" status --short --ignored)"

# The libraries that the machine it was built on has.
mkdir "$root/lib/x86_64-linux-gnu"
ldd "$root/usr/sbin/probectl" | grep -o '/[^ ]*' | xargs cp -t "$root/lib/x86_64-linux-gnu"
check "the main job runs in a clean guest" run_main_job "$root"
finish
