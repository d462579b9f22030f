#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# probectl --cache, and the files that its first version wrote.
. "$(dirname "$0")/../../lib.sh"
. "$HERE/notes.sh"

export PROBECTL_CACHE="$TMP/cache/probes"
cd "$TMP" || exit
{
	printf '.globl f, g\n.type f, %%function\n.type g, %%function\nf: nop\ng: nop\n'
	marker tick -4@%eax
} | assemble x86_64-linux-gnu app

check_eq "no folder is an empty cache" "" "$("$PROBECTL" --cache -l)"
check "a file's markers are stored" "$PROBECTL" --cache -x app
check_match "a marker then needs no path" "^p:sdt_fx/tick $TMP/app:0x.* arg1=%ax:s32" \
	"$("$PROBECTL" -D sdt_fx:tick)"
"$PROBECTL" -q --cache -x app -D '[fg] v=%di:s8' >wanted
check_eq "each event of a glob is stored" "$(sed -n '1p;4,5p' wanted)" "$("$PROBECTL" -D %probe_app:g)"
check_match "a name and a condition can be added" '^p:probe_app/low .* v=%di:s8 if v < 3$' \
	"$("$PROBECTL" -D 'low=%f if v < 3')"
check_eq "-l lists them" "sdt_fx:tick probe_app:f probe_app:g" \
	"$("$PROBECTL" --cache -l | awk 'NR > 1 { print $1 }' | xargs)"
"$PROBECTL" -q --cache -d f
check_fails "-d deletes one" "$PROBECTL" -D %f
check "and leaves the others" "$PROBECTL" -D %g

cp app copy
"$PROBECTL" -q --cache -x copy
check_match "two files with one marker are both named" "$TMP/(app and .*copy|copy and .*app)" \
	"$("$PROBECTL" -D sdt_fx:tick 2>&1)"
rm copy
{ printf '.globl g\nnop\ng: nop\n' && marker tick 8@%rbx; } | assemble x86_64-linux-gnu app
check_match "a definition does not outlive a rebuild" "g was stored for build" "$("$PROBECTL" -D %g 2>&1)"
check_match "a marker is read from the new build" "arg1=%bx:u64" "$("$PROBECTL" -D sdt_fx:tick)"
"$PROBECTL" -q --cache -d '*'
check_eq "deleting all leaves no file" "" "$(ls "$PROBECTL_CACHE")"

cp "$HERE/samples/version-1.cache" "$PROBECTL_CACHE"
check_eq "a file of version 1 is read" "p:probe/sent sample:send+0 extra=%si:s32" \
	"$("$PROBECTL" -D %sent | tail -n 1)"
sed -i '$d' "$PROBECTL_CACHE/version-1.cache"
check_match "one that is cut short is refused" "version-1.cache is damaged" "$("$PROBECTL" -D %sent 2>&1)"
sed '/^line/d' "$HERE/samples/version-1.cache" >"$PROBECTL_CACHE/version-1.cache"
check_match "so is a last definition with no lines" "version-1.cache is damaged" "$("$PROBECTL" -D %sent 2>&1)"
finish
