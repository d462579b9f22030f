# SPDX-License-Identifier: GPL-2.0
# Prints one kernel's table from "goals" and the guest's lines, and fails on a
# missed goal or a row that went wrong. Takes "column" (of goals), "rows", and "judge", which is
# the verdict command with its kernel.

function cheapest_peer(row,    i, best)
{
	for (i = 2; i <= tools; i++)
		if ((row, tool[i]) in cost && (best == "" || cost[row, tool[i]] < best))
			best = cost[row, tool[i]]
	return best
}

# The number that a row's goal comes to, or "" if it has none or lacks its base.
function limit_of(row,    part, base)
{
	if (split(goal[row], part, /[*+]/) == 1)
		return goal[row] == "-" ? "" : goal[row] + 0
	if (part[1] == "peer")
		base = cheapest_peer(row)
	else if ((part[1], "probes") in cost)
		base = cost[part[1], "probes"]
	if (base == "")
		return ""
	return int(goal[row] ~ /\*/ ? base * part[2] : base + part[2])
}

function get_verdict(row, is_met,    command, verdict)
{
	command = judge " " row (is_met ? " met" : " missed")
	if ((command | getline verdict) <= 0)
		verdict = "FAILED: no verdict"
	close(command)
	return verdict
}

function print_row(row,    i, limit, verdict)
{
	limit = limit_of(row)
	if (row in error)
		verdict = "FAILED:" error[row]
	else if (!((row, "probes") in cost))
		verdict = "FAILED: no result"
	else if (limit != "")
		verdict = get_verdict(row, cost[row, "probes"] <= limit)
	else if (goal[row] != "-")
		verdict = "not judged: needs " goal[row]
	printf "%-10s %-34s", row, what[row]
	for (i = 1; i <= tools; i++)
		printf " %8s", (row, tool[i]) in cost ? cost[row, tool[i]] : "-"
	printf " %6s  %s\n", limit == "" ? "-" : limit, verdict
	failed += verdict ~ /^[A-Z]/
}

BEGIN { tools = split("probes events kprobe fentry ply", tool) }

NR == FNR {
	goal[$1] = $column
	name = $1
	$1 = $2 = $3 = ""
	what[name] = substr($0, 4)
	next
}

$1 == "result" && $4 ~ /^-?[0-9]+$/ { cost[$2, $3] = $4 + 0 }
$1 == "result" && $4 !~ /^-?[0-9]+$/ { error[$2] = error[$2] " " $3 " gave no figure" }
$1 == "error" { error[$2] = error[$2] substr($0, length($1 $2) + 2) }

END {
	format = "%-45s %8s %8s %8s %8s %8s %6s\n"
	printf format, "", "", "kprobe", "bpftrace", "bpftrace", "", ""
	printf format, "instructions, unless stated", "probes", "_events", "kprobe", "fentry", "ply", "goal"
	count = split(rows, order)
	for (n = 1; n <= count; n++)
		print_row(order[n])
	exit failed > 0
}
