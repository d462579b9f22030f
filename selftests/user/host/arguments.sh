#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every form of a marker's argument, on every architecture.
. "$(dirname "$0")/../../lib.sh"
. "$HERE/notes.sh"

for triplet in x86_64-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf; do
	mapfile -t rows < <(sed -n "s/^${triplet%%-*} | //p" "$HERE/forms.txt")
	{
		printf '.data\ntab: .4byte 0, 0\n'
		for n in "${!rows[@]}"; do
			marker "m$n" "${rows[n]%% | *}"
		done
		marker both "${rows[4]%% | *} ${rows[6]%% | *}"
	} | assemble $triplet "$TMP/program"
	base=$(readelf -lW "$TMP/program" | awk '/LOAD.* E / { print $3 " - " $2 }')
	tab=$((0x$(nm "$TMP/program" | sed -n 's/ d tab$//p') - (base)))
	for n in "${!rows[@]}"; do
		form=${rows[n]%% | *} wanted=${rows[n]#* | }
		got=$("$PROBECTL" -D "$TMP/program %m$n" 2>&1)
		if [ "$wanted" = none ]; then
			check_match "$triplet: $form is reported" 'arg1 cannot be read' "$got"
			check_match "$triplet: and has no value" 'arg1=[$]optimized_out' "$got"
			check_fails "$triplet: and is refused by name" "$PROBECTL" -D "$TMP/program %m$n arg1"
			continue
		fi
		wanted=${wanted/TAB4/$(printf @+0x%x $((tab + 4)))}
		check_eq "$triplet: $form" "${wanted/TAB/$(printf @+0x%x $tab)}" "${got#* arg1=}"
		check "$triplet: and that is a spec" "$PROBECTL" -D "${got##*$'\n'}"
	done
	got=$("$PROBECTL" -D "$TMP/program %both")
	check_eq "$triplet: blanks inside an argument do not split it" \
		"${rows[4]#* | } arg2=${rows[6]#* | }" "${got#* arg1=}"
	check_eq "$triplet: -F lists the markers" "%sdt_fx:both" \
		"$("$PROBECTL" -x "$TMP/program" -F '%*' | head -n 1)"
done
finish
