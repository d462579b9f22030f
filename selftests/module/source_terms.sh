#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The main job: a source line and C values in, their values out.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

if given vmlinux "the kernel's own source lines" && given kprobes "source lines"; then
	add 'find=vfs_write:4 do limit(1)'
	lines_of sites find
	line=${got#* * } line=${line%% *}
	check_glob "sites shows the source line" 'fs/read_write.c:[1-9]*' "$line"
	start_afresh
	exec 3>>"$TMP/file"
	add "$line count file->f_flags if \$pid == $$ && count == 12"
	echo 'hello world' >&3
	$FXDO drain $PROBES_D/trace_pipe >"$TMP/lines"
	flags=$(sed -n 's/^flags:.//p' /proc/$$/fdinfo/3)
	records "$TMP/lines"
	check_eq "a line of the kernel gives its variables" "vfs_write count=12 f_flags=$((flags))" "$got"
	start_afresh
fi

if given vmlinux "the kernel's own functions"; then
	add "vfs_write count buf:string(3) if \$pid == $$ && count == 6"
	echo hello >/dev/null
	check_records "a function of the kernel gives its parameters" 'vfs_write count=6 buf="hel"'
	check_refusals <<'END'
ENOENT | no such function*vfs_write | ^vfs_wrte
ENOENT | no such variable*count | vfs_write ^cuont
ENOENT | no such member*f_flags | vfs_write file->f_flagz
END
	start_afresh
fi

use_debuginfo
check_values "C values" "p fx:fx_use" 'use &item -7' <<'END'
count item->half item->wide item->byte => count=-7 half=-300 wide=-5000000000 byte=254
item->name item->tag item->next->name item->next->tag => name="first" tag="eth0" name_1="second" tag_1="fullname"
item->port item->state item->samples[1] fx_global => port=8080 state=FX_BUSY samples=-2 fx_global=1234
item->next->next->word => word=(fault)
count if item->state == FX_BUSY && item->error == -ENODEV && item->name ~ "f*" => count=-7
count if item->state == FX_DONE => nothing
END

add 'fx:fx_name uname:ustring'
$FXDO names eth7 '' @untouched
check_records "a failed read never looks like empty text" \
	'fx_name uname="eth7"; fx_name uname=""; fx_name uname=(fault)'

if given returns "return values"; then
	add 'fx:fx_open%return $retval' 'fx:fx_open_unsigned%return $retval' \
		'fx:fx_wide%return value $retval if $retval < 0' \
		'fx:fx_fill%return value now=*slot then=$entry(*slot)'
	check_records "a return value has its C type" \
		'fx_open__return retval=-19; fx_open_unsigned__return retval=4294967277' open open_unsigned
	check_records "in all its width" 'fx_wide__return value=-5000000000 retval=-5000000000' \
		'wide 1' 'wide -5000000000'
	check_records "parameters are as at entry, and memory as at the return" \
		'fx_fill__return value=2 now=2 then=1' 'fill 1 2'
fi

finish
