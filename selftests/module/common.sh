# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034,SC2154,SC3060
# What the module's tests share. It loads probes.ko and fx.ko. The helpers leave
# their results in variables, since a fork is the dearest thing in an emulator.

. "$(dirname "$0")/../lib.sh"

FXDO=$SELFTESTS/target/fxdo
PARAMETERS=/sys/module/probes/parameters
TRACING=/sys/kernel/tracing
NL='
'

# A function's first two arguments, and its result.
case $(uname -m) in
x86_64) R1=%di R2=%si RESULT=%ax ;;
aarch64) R1=%x0 R2=%x1 RESULT=%x0 ;;
arm*) R1=%r0 R2=%r1 RESULT=%r0 ;;
esac

# slurp FILE: sets $text.
slurp() {
	local line

	text=
	while IFS= read -r line || [ -n "$line" ]; do
		text=$text${text:+$NL}$line
	done <"$1"
}

# Sets $fx_item, $fx_cpus and so on.
read_fx() {
	local name value

	while read -r name value; do
		eval "fx_$name=$value"
	done </proc/fx
}

# can FEATURE: what the module says of this kernel.
can() {
	case "$NL$features$NL" in
	*"$NL$1 yes$NL"*) ;;
	*) return 1 ;;
	esac
}

# given FEATURE WHAT: succeeds, or reports WHAT as skipped.
given() {
	case $1 in
	smp) [ "$fx_cpus" -gt 1 ] ;;
	vmlinux) has_vmlinux ;;
	[A-Z]*) has_config "$1" ;;
	*) can "$1" ;;
	esac && return
	skip "$2" "this kernel lacks $1"
	return 1
}

# send FILE LINE...: one write, which must succeed.
send() {
	local file="$1"

	shift
	printf '%s\n' "$@" >"$file" && return
	slurp $PROBES_D/errors
	echo >$PROBES_D/errors
	not_ok "$file accepts $1" "$text"
}

add() { send $PROBES "$@"; }
control() { send $PROBES_D/control "$@"; }
fx() { send /proc/fx "$@"; }
empty_trace() { echo >$PROBES_D/trace; }

start_afresh() {
	add '-:*'
	empty_trace
}

# records FILE: sets $got to "EVENT FIELDS; EVENT FIELDS...", without the frames of stacks.
records() {
	local line fields

	got=
	while IFS= read -r line; do
		case $line in
		'#'* | ' => '*) continue ;;
		*'[LOST '*) ;;
		*)
			line=${line#*[0-9]: }
			fields=${line#*)}
			line=${line%%:*}$fields
			;;
		esac
		got=$got${got:+; }$line
	done <"$1"
}

# take: the same for what has been recorded, which it then empties.
take() {
	records $PROBES_D/trace
	empty_trace
}

# check_records WHAT WANTED [FX-COMMAND...]
check_records() {
	local what="$1" wanted="$2"

	shift 2
	[ $# = 0 ] || fx "$@"
	take
	check_eq "$what" "$wanted" "$got"
}

# lines_of FILE EVENT: sets $got to the rest of its lines there, with "; " between.
lines_of() {
	local name rest

	got=
	while read -r name rest; do
		case $name in
		"$2" | */"$2") got=$got${got:+; }$rest ;;
		esac
	done <"$PROBES_D/$1"
}

# read_stats EVENT: sets $hits, $filtered, $missed, $dropped, $faults and $overwritten.
read_stats() {
	hits='' filtered='' missed='' dropped='' faults=''
	lines_of stats buffer
	eval "$got"
	lines_of stats "$1"
	eval "$got"
}

check_stats() {
	lines_of stats "$2"
	check_glob "$1" "$3" "$got"
}

check_sites() {
	lines_of sites "$2"
	check_glob "$1" "$3" "$got"
}

# listed: sets $got to the names of the events, in the order of stats.
listed() {
	local name rest

	got=
	while read -r name rest; do
		[ "$name" = buffer ] || got=$got${got:+ }$name
	done <$PROBES_D/stats
}

check_events() {
	listed
	check_eq "$1" "$2" "$got"
}

# table EVENT: sets $got to the rows of its tables, less bars, $overflow, and $losses to "CAUSE=N ...".
table() {
	local first rest mine=

	got='' losses=''
	while read -r first rest; do
		case $rest in
		*overflow=*)
			mine=
			[ "${first#*/}" != "$1" ] || mine=1 overflow=${rest##*overflow=}
			continue
			;;
		esac
		[ -n "${mine:+$first}" ] || continue
		if [ "$first" = '#' ]; then
			rest=${rest#lost: }
			losses=$losses${losses:+ }${rest%% *}
			continue
		fi
		rest=${rest%%[|@]*}
		set -f
		# shellcheck disable=SC2086
		set -- "$1" $first $rest
		set +f
		rest="$*"
		got=$got${got:+; }${rest#* }
	done <$PROBES_D/tables
}

check_table() {
	table "$2"
	check_eq "$1" "$3" "$got"
}

errno_words() {
	case $1 in
	E2BIG) words='Argument list too long' ;;
	EBUSY) words='Device or resource busy' ;;
	EEXIST) words='File exists' ;;
	EINVAL) words='Invalid argument' ;;
	EIO) words='Input/output error' ;;
	ENOENT) words='No such file or directory' ;;
	ENOMEM) words='Cannot allocate memory' ;;
	EOPNOTSUPP) words='Operation not supported' ;;
	EPERM) words='Operation not permitted' ;;
	ESTALE) words='Stale file handle' ;;
	ETIMEDOUT) words='Connection timed out' ;;
	any) words='write error' ;;
	esac
}

# check_refused WHAT ERRNO GLOB TEXT [FILE]: the write fails so, and GLOB matches
# the error's words. A ^ in a single line marks where the caret must land.
check_refused() {
	local line="$4" shown='' words said

	case $line in
	*^*)
		shown=${line%%^*}
		line=$shown${line#*^}
		shown=$line$NL${shown//?/ }^$NL
		;;
	esac
	errno_words "$2"
	echo >$PROBES_D/errors
	echo "$line" >"${5:-$PROBES}" 2>"$TMP/said"
	slurp "$TMP/said"
	said=$text
	slurp $PROBES_D/errors
	# shellcheck disable=SC2254
	case $said/$text in
	*"$words"*/*"${shown}error: "*$3*) ok "$1" ;;
	*) not_ok "$1" "wanted: $2, $3, at $4" "   got: ${said:-no error}" "$text" ;;
	esac
}

# check_refusals [FILE]: rows of "ERRNO | GLOB | LINE" on standard input.
check_refusals() {
	local row rest

	while IFS= read -r row; do
		rest=${row#* | }
		check_refused "refuses ${rest#* | }" "${row%% | *}" "${rest%% | *}" "${rest#* | }" "$1"
	done
}

# expand TEXT: sets $text, with registers for R1 and R2 and addresses for <NAME>.
expand() {
	local name

	text=${1//R1/$R1}
	text=${text//R2/$R2}
	while :; do
		name=${text#*<fx_}
		[ "$name" != "$text" ] || return 0
		name=${name%%>*}
		eval "text=\${text//<fx_$name>/\$fx_$name}"
	done
}

# check_values TITLE "HEADER POINT" FX-COMMAND: standard input has rows of
# "ARGS => FIELDS". Each becomes an event, and one call must give all their FIELDS.
# A row whose FIELDS are "nothing" must make no record.
check_values() {
	local row rows='' n=0 wanted

	while IFS= read -r row; do
		expand "$row"
		rows=$rows$text$NL
		add "${2%% *}:values/v$((n += 1))_ ${2#* } ${text%% => *}"
	done
	empty_trace
	fx "$3"
	take
	add '-:values/*'
	got="; $got; " n=0
	while [ -n "$rows" ]; do
		row=${rows%%"$NL"*} rows=${rows#*"$NL"} n=$((n + 1))
		wanted=${row#* => }
		case $got in
		*"; v${n}_; "*) text=recorded ;;
		*"; v${n}_ "*) text=${got#*"; v${n}_ "} text=${text%%; *} ;;
		*) text=nothing ;;
		esac
		check_eq "$1: ${row%% => *}" "$wanted" "$text"
	done
}

# Debug information for a target module, as "debuginfo" takes it.
use_debuginfo() {
	control "debuginfo $SELFTESTS/target"
}

load_module probes
load_module fx
read_fx
slurp $PROBES_D/control
features=$text
