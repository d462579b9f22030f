#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The files are root's alone.
# shellcheck shell=dash disable=SC2016,SC2119,SC2154,SC2317
. "$(dirname "$0")/common.sh"

for file in $PROBES "$PROBES_D"/*; do
	check_glob "$file has no mode bits for others" '[46]00 0' "$(stat -c '%a %u' "$file")"
done

add 'p:a fx_a' 'p:b fx_b do count'
chmod 755 "$TMP"
cp "$FXDO" "$TMP/fxdo"

# refused_to WHO: even through a descriptor that root opened.
refused_to() {
	local file

	fx a
	check_glob "$1 cannot add a probe" 'E[AP]*' "$($FXDO "$1" "$TMP/fxdo" write $PROBES "p fx_tail$NL")"
	check_glob "$1 cannot read the trace" 'E[AP]*' "$($FXDO "$1" "$TMP/fxdo" drain $PROBES_D/trace)"
	for file in $PROBES $PROBES_D/session $PROBES_D/control $PROBES_D/trace $PROBES_D/errors; do
		check_eq "$1 cannot write to an inherited $file" EPERM \
			"$($FXDO "$1" "$TMP/fxdo" write 3 "p fx_tail$NL" 3>"$file")"
	done
	for file in $PROBES "$PROBES_D"/*; do
		check_eq "$1 cannot read an inherited $file" EPERM \
			"$($FXDO "$1" "$TMP/fxdo" drain 3 3<"$file")"
	done
	check_events "$1 has changed nothing" 'kprobes/a kprobes/b'
}

given MULTIUSER "another user" && refused_to nobody
given USER_NS "root of a user namespace" && refused_to userns

finish
