# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Downloads and unpacks Debian packages of any suite and architecture. It keeps
# its own apt state, so the machine's packages are neither read nor changed.

# The suite that has current versions of GCC and QEMU.
# shellcheck disable=SC2034
TOOLS_SUITE=forky

# mirror LABEL DEFAULT: the machine's own mirror of that archive, if it has one.
mirror() {
	local uri

	# shellcheck disable=SC2016
	uri=$(apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p)
	echo "${uri:-$2}"
}

apt_sources() {
	local key="[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" main

	main=$(mirror Debian http://deb.debian.org/debian)
	echo "deb $key $main $1 main"
	case $1 in
	bookworm)
		echo "deb-src $key $main $1 main"
		echo "deb $key $(mirror Debian-Security "${main%/}-security") $1-security main"
		;;
	esac
}

# private_apt DIR apt-get|apt-cache ARG...
private_apt() {
	"$2" -o Dir::State::Lists="$1/lists" -o Dir::State::status="$1/status" \
		-o Dir::Cache="$1" -o Dir::Cache::pkgcache=pkgcache.bin \
		-o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=/dev/null \
		-o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts=/dev/null \
		-o APT::Architecture="$debarch" -o APT::Architectures="$debarch" \
		-o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1 \
		-o Acquire::Languages=none -o Acquire::Retries=3 "${@:3}"
}

apt_update() {
	mkdir -p lists/partial archives/partial
	touch status
	apt_sources "$suite" >sources.list
	private_apt "$PWD" apt-get -qq --error-on=any update
}

# debian apt-get|apt-cache ARG...: runs it for $suite and $debarch. Versioned
# packages leave the archive, so the lists are kept for a day only.
debian() {
	local state=$CACHE/apt/$suite-$debarch

	cached "$state" "$(date +%F)" apt_update
	private_apt "$state" "$@"
}

# dependencies PACKAGE PATTERN: the names it depends on that match.
dependencies() {
	debian apt-cache show --no-all-versions "$1" | sed -n 's/^Depends: //p' |
		tr , '\n' | awk -v pattern="$2" '$1 ~ pattern { print $1 }'
}

# download DIR PACKAGE...
download() {
	mkdir -p "$1"
	(cd "$1" && debian apt-get download "${@:2}")
}

# unpack_debs DEBS DIR: unpacks the folder of packages and removes it.
unpack_debs() {
	local deb

	mkdir -p "$2"
	for deb in "$1"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$2"
	done
	rm -r "$1"
}

# unpack DIR PACKAGE...: just these packages.
unpack() {
	download debs "${@:2}"
	unpack_debs debs "$1"
}

# unpack_system DIR PACKAGE...: these and all that they depend on, with /usr merged.
unpack_system() {
	local dir

	for dir in bin sbin lib lib64; do
		mkdir -p "$1/usr/$dir"
		ln -s "usr/$dir" "$1/$dir"
	done
	mkdir -p debs/partial
	debian apt-get install -qq --download-only --no-install-recommends \
		-o Dir::Cache::archives="$PWD/debs" "${@:2}"
	unpack_debs debs "$1"
}

# use_own_libraries PROGRAM...: programs of $TOOLS_SUITE need a newer C library than this machine
# may have, so they load the libraries that were unpacked with them into $dir.
use_own_libraries() {
	local program libraries=$dir/usr/lib/x86_64-linux-gnu

	for program in "$@"; do
		patchelf --print-interpreter "$program" &>/dev/null || continue
		patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" \
			--force-rpath --set-rpath "$libraries" "$program"
	done
}
