#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# With no debug file, the running kernel's BTF gives parameters, members and results.
# shellcheck disable=SC2119
. "$(dirname "$0")/common.sh"

[ -e /sys/kernel/btf/vmlinux ] || skip_all "this kernel has no BTF"
mount -t tmpfs none /usr/lib/debug || bail_out "the debug files can be hidden"
defer umount /usr/lib/debug

add "vfs_write count file->f_inode->i_mode file->f_inode->i_sb->s_type->name if count == 4321" \
	"ksys_write%return \$retval count if count == 4321" \
	"do_filp_open%return pathname->name \$retval if pathname->name == \"/nope\""
check_run "parameters, members and results have their types" \
	'vfs_write count=4321 i_mode=8630 name="devtmpfs"; ksys_write__return retval=4321 count=4321' \
	"$APP" send
cat /nope 2>/dev/null
check_records "an error pointer has its name" 'do_filp_open__return name="/nope" retval=-ENOENT'
check_sites "sites says what is not covered" vfs_write "armed *inlined copies*not covered*"
start_afresh

check_refusals <<'ROWS'
ENOENT | *did you mean f_flags* | vfs_write file->^f_flag
ENOENT | *BTF*no source lines* | fs/read_write.c:575
ROWS

if modprobe dummy numdummies=1 && [ -e /sys/kernel/btf/dummy ]; then
	defer rmmod dummy
	add "dummy:dummy_change_carrier dev->name new_carrier:u8"
	ip link set dummy0 up
	echo 0 >/sys/class/net/dummy0/carrier
	check_records "a module's BTF continues the kernel's" 'dummy_change_carrier name="dummy0" new_carrier=0'
	start_afresh
else
	skip "a module's BTF continues the kernel's" "there is no module dummy with BTF"
fi

read -r restrict </proc/sys/kernel/kptr_restrict
echo 2 >/proc/sys/kernel/kptr_restrict
add "vfs_write count if count == 4321"
echo "$restrict" >/proc/sys/kernel/kptr_restrict
check_run "hidden addresses do not matter to a function's name" "vfs_write count=4321" "$APP" send
finish
