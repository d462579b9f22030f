# SPDX-License-Identifier: GPL-2.0
# With -v into=DIR, takes a page apart. Each fenced block that has commands after a root
# prompt gives N.sh, N.shown with the output that the page shows, and a line "N NEEDS TITLE".
#
# With -v shown=FILE, reads a block's real output and prints the shown lines that it lacks.
# What differs from one run or kernel to the next is not compared.

function plain(line) {
	sub(/^.*\[[0-9][0-9][0-9]\] [^ ]+ +[0-9]+\.[0-9]+: /, "", line)
	sub(/: \([^)]*\)/, ":", line)
	gsub(/[^ (@]*\.[ch]:[0-9]+/, "SRC", line)
	gsub(/[^ (@]*\.[ch]([ ,)]|$)/, "SRC ", line)
	gsub(/0x[0-9a-f][0-9a-f][0-9a-f]+|\+0x[0-9a-f]+\/0x[0-9a-f]+/, "HEX", line)
	gsub(/line [0-9]+/, "line N", line)
	gsub(/[a-z]-[0-9]+/, "-PID", line)
	gsub(/duration=[0-9]+|since=[0-9]+|[0-9]+ records/, "N", line)
	gsub(/[ \t]+/, " ", line)
	sub(/^ /, "", line)
	sub(/ $/, "", line)
	return line
}

function is_in(wanted, lines, line) {
	if (!sub(/ ?\.\.\.$/, "", wanted))
		return wanted in lines
	for (line in lines)
		if (wanted == "" || index(line, wanted) == 1)
			return 1
	return 0
}

shown { seen[plain($0)]; next }
!inside && /^#+ / { title = $0; sub(/^#+ /, "", title) }
/^<!-- needs: .* -->$/ { needs = $3 }
/^```/ {
	if (inside && commands)
		print block, needs ? needs : "-", title
	if (inside)
		needs = ""
	inside = !inside
	block++
	commands = continued = 0
	next
}
inside && (/^# / || continued) {
	print (continued ? $0 : substr($0, 3)) >(into "/" block ".sh")
	printf "" >(into "/" block ".shown")
	commands++
	continued = /\\$/
	next
}
inside && commands { print >(into "/" block ".shown") }

END {
	# The rows of a histogram are a matter of timing.
	while (shown && (getline line <shown) > 0)
		if (line !~ /^\[/ && plain(line) != "" && !is_in(plain(line), seen))
			print line
}
