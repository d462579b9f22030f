# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for probectl. It reads the line itself, since a spec has blanks and colons.

# Sets words, and quote to the one that the last word has left open.
_probectl_split() {
	local line=${COMP_LINE:0:COMP_POINT} word='' c i

	for ((i = 0; i < ${#line}; i++)); do
		c=${line:i:1}
		if [[ $c == "$quote" ]]; then
			quote=
		elif [[ -z $quote && $c == [\'\"] ]]; then
			quote=$c
		elif [[ -z $quote && $c == ' ' ]]; then
			[[ -z $word ]] || words+=("$word")
			word=
		else
			word+=$c
		fi
	done
	words+=("$word")
}

# Sets where to the options that say where to look, tree to -s, and mode and point.
_probectl_survey() {
	local i

	for ((i = 1; i < ${#words[@]} - 1; i++)); do
		case ${words[i]} in
		-[kmxs] | --vmlinux | --module | --exec | --source)
			where+=("${words[i]}" "${words[i + 1]/#\~/$HOME}")
			[[ ${words[i]} != -s && ${words[i]} != --source ]] || tree=${where[-1]}
			((++i))
			;;
		-[op] | --output | --pid | --only | --filter | --max-probes | --target-ns) ((++i)) ;;
		--tracefs | --cache) where+=("${words[i]}") ;;
		--) mode=shell && return ;;
		-[dl] | --del | --list) mode=events ;;
		-[LVF] | --line | --vars | --funcs) mode=points ;;
		-[aPD] | --add | --definition) mode=spec point= ;;
		-*) ;;
		*)
			[[ -n $mode || ! ${words[i]} =~ ^(trace|why|report|doctor|index)$ ]] || mode=${words[i]}
			[[ ${mode:=spec} != spec ]] || point=${point:-${words[i]}}
			;;
		esac
	done
}

_probectl_ask() {
	"${words[0]/#\~/$HOME}" "${where[@]}" "$@" 2>/dev/null
}

# A path is looked for on the disk, and a file's own name in the debug information.
_probectl_points() {
	local name=${1##*[:=]} module offer

	module=${1%"$name"}
	module=${module##*=}
	if [[ $name == */* ]]; then
		(cd "${tree:-.}" 2>/dev/null && compgen -d -S / -- "$name"; compgen -f -X '!*.[ch]' -S : -- "$name")
	else
		_probectl_ask ${module:+-m "${module%:}"} -F "$name*"
		_probectl_ask ${module:+-m "${module%:}"} -F "$name*.c" | sed 's/$/:/'
	fi | while IFS= read -r offer; do
		echo "${1%"$name"}$offer"
	done
}

# shellcheck disable=SC2016
_probectl_values() {
	_probectl_ask -V "${1%% *}" | sed -n 's/^\t\t.*\t//p' | sort -u
	printf '%s\n' '$params' '$vars' '$retval' '$duration' '$comm' '$pid' '$tid' '$cpu' '$caller'
}

_probectl_spec() {
	local value=${1##* }

	if [[ $1 == *' '* ]]; then
		_probectl_values "$1" | awk -v start="$value" -v before="${1%"$value"}" \
			'start == "" || index($0, start) == 1 { print before $0 }'
	elif [[ -n $point ]]; then
		_probectl_values "$point" | awk -v start="$1" 'start == "" || index($0, start) == 1'
	else
		[[ -n $mode ]] || compgen -W 'trace why report doctor index' -- "$1"
		# With no letters typed, the kernel has too many functions to be of use.
		[[ -z $1 ]] || _probectl_points "$1"
	fi
}

_probectl_offers() {
	local current=${words[-1]}

	case $mode:${words[-2]}:$current in
	shell:--:*) compgen -c -- "$current" ;;
	shell:* | *:-[kxso]:* | *:--vmlinux:* | *:--exec:* | *:--source:* | *:--output:* | *:--only:*)
		compgen -f -- "$current"
		;;
	*:-m:* | *:--module:*)
		compgen -f -- "$current"
		compgen -W "$(cut -d ' ' -f 1 /proc/modules 2>/dev/null)" -- "$current"
		;;
	*:-p:* | *:--pid:* | *:--target-ns:* | *:--max-probes:* | *:--filter:*) ;;
	*:*:-*)
		compgen -W '--add --del --list --definition --line --vars --funcs --vmlinux --module
			--exec --source --output --pid --dry-run --force --verbose --quiet --help
			--no-inlines --max-probes --externs --range --filter --cache --target-ns
			--tracefs --only --lines --all --once --rerun' -- "$current"
		;;
	report:* | doctor:* | index:*) compgen -f -- "$current" ;;
	events:*)
		compgen -W "$(_probectl_ask -l | awk '{ print $1; sub(/.*:/, "", $1); print $1 }')" \
			-- "$current"
		;;
	*) _probectl_spec "$current" ;;
	esac
}

_probectl() {
	local words=() where=() quote='' mode='' point='' tree='' kept offers

	_probectl_split
	_probectl_survey
	offers=$(_probectl_offers | sort -u)
	COMPREPLY=()
	[[ -z $offers ]] || mapfile -t COMPREPLY <<<"$offers"
	# Outside quotes, bash replaces only what follows the last colon or equals sign.
	kept=${words[-1]%"${words[-1]##*[:=]}"}
	[[ -n $quote ]] || COMPREPLY=("${COMPREPLY[@]#"$kept"}")
	if [[ -n $quote || ${COMPREPLY[0]:-} == *[:/] ]]; then
		compopt -o nospace 2>/dev/null
	elif [[ -e ${COMPREPLY[0]:-} ]]; then
		compopt -o filenames 2>/dev/null
	fi
	return 0
}

complete -F _probectl probectl
