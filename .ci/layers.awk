# SPDX-License-Identifier: GPL-2.0
# Holds the sources to the table of layers, which is the first file, and keeps
# tests of the kernel's version and architecture where they belong.

function complain(what)
{
	print FILENAME ":" FNR ": " what
	failed = 1
}

function folder_of(path)
{
	while (sub(/[^\/]+\/\.\.\//, "", path))
		;
	sub(/\/[^\/]*$/, "", path)
	return path
}

function exists(path,    line, found)
{
	found = (getline line < path) >= 0
	close(path)
	return found
}

# The folder of an included file, looked for as the compiler does.
function locate(header)
{
	if (exists(folder "/" header))
		return folder_of(folder "/" header)
	if (folder ~ /^userspace/ && exists("userspace/" header))
		return folder_of("userspace/" header)
	return exists("kmod/" header) ? folder_of("kmod/" header) : folder
}

NR == FNR {
	for (i = 1; i <= NF && $1 != "#"; i++)
		allowed[$1, $i] = 1
	next
}

FNR == 1 {
	folder = folder_of(FILENAME)
	is_main = FILENAME ~ /^[a-z]+\/main\.c$/
	if (!is_main && !((folder, folder) in allowed))
		complain(folder " is not in .ci/layers")
}

/^#[ \t]*include "/ && !is_main {
	split($0, quoted, "\"")
	other = locate(quoted[2])
	if (!((folder, other) in allowed))
		complain(folder " may not include from " other)
}

/LINUX_VERSION_CODE/ && folder != "kmod/compat" {
	complain("a version test belongs in kmod/compat")
}

/CONFIG_(X86|X86_64|ARM|ARM64)([^A-Z0-9_]|$)/ && folder ~ /^kmod/ && folder !~ /arch|compat/ {
	complain("an architecture test belongs in kmod/arch")
}

END { exit failed }
