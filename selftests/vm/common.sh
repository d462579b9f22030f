# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Shared by the host's scripts: paths, the kernel list and the cache.

set -euo pipefail
shopt -s nullglob inherit_errexit

VM=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
TOP=$(realpath "$VM/../..")
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/probes
PATH=$PATH:/usr/sbin:/sbin
DEFAULT_KERNEL=x86_64-6.12

# A calling make's variables describe the user's board, not a test kernel.
unset MAKEFLAGS MFLAGS MAKELEVEL ARCH CROSS_COMPILE KDIR CC O STATIC SYSROOT DESTDIR

say() {
	echo "==> $*" >&2
}

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

# Prints the comment at the head of the running script.
usage() {
	sed -n '3,/^$/s/^# \?//p' "$0"
}

# Prints a list file without its comments and blank lines.
entries() {
	sed -e 's/[[:space:]]*#.*//' -e '/^$/d' "$@"
}

# kernel_names [TIER]
kernel_names() {
	entries "$VM/kernels" | awk -v tier="${1:-}" '!tier || $2 == tier { print $1 }'
}

select_arch() {
	arch=$1
	case $arch in
	x86_64) karch=x86 debarch=amd64 triplet=x86_64-linux-gnu ;;
	arm64) karch=arm64 debarch=arm64 triplet=aarch64-linux-gnu ;;
	arm) karch=arm debarch=armhf triplet=arm-linux-gnueabihf ;;
	*) die "no architecture '$arch': there are x86_64, arm64 and arm" ;;
	esac
	compiler=$CACHE/compiler/$arch/usr/bin/$triplet-
}

# Sets the variables that describe one kernel of the list.
select_kernel() {
	read -r kernel _ cpus memory origin < <(entries "$VM/kernels" | awk -v k="$1" '$1 == k') ||
		die "no kernel '$1': there are $(kernel_names "" | xargs)"
	IFS=- read -r arch series _ <<<"$kernel"
	select_arch "$arch"
	kcache=$CACHE/kernels/$kernel
	# A module is built by its kernel's compiler.
	case $origin in
	clang-22:*) kmake=("CROSS_COMPILE=$triplet-" LLVM=-22 HOSTCC=gcc HOSTCXX=g++) ;;
	gcc-16:*) kmake=("CROSS_COMPILE=$compiler" "CC=${compiler}gcc") ;;
	*) kmake=("CROSS_COMPILE=$triplet-" "CC=$triplet-gcc") ;;
	esac
	kmake+=("ARCH=$karch")
}

# cached DIR RECIPE COMMAND...
# Runs COMMAND in an empty folder that then becomes DIR, unless DIR was already
# made from the same RECIPE text. Checkouts share the cache, hence the lock; the
# rename means that an interrupted run leaves nothing that looks finished.
cached() {
	local dir=$1 recipe=$2

	shift 2
	is_cached "$dir" "$recipe" && return
	mkdir -p "${dir%/*}"
	(
		if ! flock -n 9; then
			say "waiting for another run to finish ${dir#"$CACHE"/}"
			flock 9
		fi
		is_cached "$dir" "$recipe" && exit
		rm -rf "$dir.new" "$dir.old"
		mkdir "$dir.new"
		cd "$dir.new"
		"$@" >&2
		echo "$recipe" >"$dir.new/.recipe"
		[ ! -e "$dir" ] || mv "$dir" "$dir.old"
		mv "$dir.new" "$dir"
		rm -rf "$dir.old"
	) 9>"$dir.lock"
}

is_cached() {
	[ -e "$1/.recipe" ] && [ "$(<"$1/.recipe")" = "$2" ]
}
