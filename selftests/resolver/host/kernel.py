# SPDX-License-Identifier: GPL-2.0
"""What binutils and gdb say of a vmlinux: the yardstick for probectl's answers."""

import bisect
import os
import pickle
import re
import resource
import subprocess
import time
from collections import defaultdict
from pathlib import Path

TOP = Path(__file__).resolve().parents[3]
PROBECTL = os.environ.get("PROBECTL", str(TOP / "userspace/probectl"))


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True, errors="replace", check=False, **options).stdout


def clock():
    """CLOCK=cpu suits a busy machine, and gives probectl no credit for its second thread."""
    if os.environ.get("CLOCK") != "cpu":
        return time.perf_counter()
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def measure(command, stdin=None):
    """Runs it, and gives its seconds, peak megabytes and output."""
    start = clock()
    # A child of this large process would start with its peak, so time(1) goes between.
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], input=stdin,
                          capture_output=True, text=True, errors="replace", check=False)
    seconds = clock() - start
    return seconds, int(done.stderr.split()[-1]) / 1024, done.stdout


class Kernel:
    def __init__(self, name):
        self.name = name
        folder = output(str(TOP / "selftests/vm/fetch"), "kernel", name).strip()
        self.vmlinux = os.path.realpath(f"{folder}/vmlinux")
        self.symbols = {}
        code = []
        for address, kind, symbol in (
                line.split() for line in output("nm", self.vmlinux).splitlines() if line[0] != " "):
            # The lowest bit marks Thumb code.
            self.symbols[symbol] = int(address, 16) & (~1 if name.startswith("arm-") else ~0)
            if kind in "tTwW" and symbol[0] != "$":
                code.append((self.symbols[symbol], symbol))
        self.code = sorted(code)
        rows = self.cached(self.read_lines)
        self.lines = {line: addresses for line, addresses in rows.items() if "/" in line[0]}
        self.pathless = {line: addresses for line, addresses in rows.items() if "/" not in line[0]}

    def cached(self, read):
        path = TOP / "build" / f"{self.name}.lines"
        if not path.exists() or path.stat().st_mtime < os.stat(self.vmlinux).st_ctime:
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(pickle.dumps(read()))
        return pickle.loads(path.read_bytes())

    def read_lines(self):
        """The addresses of the statements of each (path, line), in code that outlasts boot."""
        lines = defaultdict(set)
        start, end = self.symbols["_stext"], self.symbols["_etext"]
        # A row has only a base name. readelf does not always repeat the path above it, and
        # gives none for the file that a unit starts in.
        paths = {}
        with subprocess.Popen(["readelf", "-W", "--debug-dump=decodedline", self.vmlinux],
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as dump:
            for text in dump.stdout:
                if text.endswith(":\n"):
                    if text.startswith("CU: "):
                        paths = {}
                    path = os.path.normpath(text[:-2].removeprefix("CU: "))
                    paths[os.path.basename(path)] = path
                elif text.endswith(" x\n"):
                    name, line, address = text.split()[:3]
                    path = paths.get(os.path.basename(name), os.path.basename(name))
                    if line != "-" and path.endswith((".c", ".h")) and start <= int(address, 0) < end:
                        lines[path, int(line)].add(int(address, 0))
        return dict(lines)

    def address_of(self, place):
        symbol, _, offset = place.partition("+")
        return self.symbols[symbol] + int(offset or "0", 0)

    def function_at(self, address):
        return self.code[bisect.bisect_right(self.code, (address, "~")) - 1]

    def define(self, specs):
        """probectl's sites for each spec, as (place, note, the rest of the line)."""
        text = "".join(f"e{n}={spec}\n" for n, spec in enumerate(specs))
        sites = [[] for _ in specs]
        for note, number, place, rest in re.findall(
                r"^# site: \S+ \S+(.*)\np:probe/e(\d+) (\S+)(.*)",
                output(PROBECTL, "-k", self.vmlinux, "-D", "-", input=text), re.M):
            sites[int(number)].append((place, note, rest))
        return sites

    def gdb(self, *arguments, **options):
        return output("gdb-multiarch", "-q", "-batch", "-nx", "-iex", "set auto-load off",
                      self.vmlinux, *arguments, **options)

    def located(self, addresses):
        """The variables that gdb finds a location for at each address."""
        commands = [word for address in addresses
                    for word in ("-ex", "echo @@\\n", "-ex", f"info scope *{address:#x}")]
        scopes = self.gdb("-ex", "set width 0", *commands).split("@@\n")[1:]
        return [located_in(scope, address) for scope, address in zip(scopes, addresses)]


def located_in(scope, address):
    names, seen = set(), set()
    for symbol in scope.split("\nSymbol ")[1:]:
        name, _, where = symbol.partition(" is ")
        ranges = re.findall(r"Range (0x\w+)-(0x\w+)", where)
        if name not in seen and not where.startswith(
                ("optimized out", "a label", "a typedef", "a function", "a constant with value")):
            if "multi-location" not in where or any(
                    int(low, 0) <= address < int(high, 0) for low, high in ranges):
                names.add(name)
        seen.add(name)
    return names


def strays(kernel, line, sites):
    """The sites that are not on a statement of the line."""
    def is_on_line(place, note):
        address = kernel.address_of(place)
        is_entry = kernel.function_at(address)[0] == address
        # An entry stands for what follows its nops, and a moved site for the next instruction.
        reach = range(16) if is_entry or "moved back" in note else [0]
        # The line of a function's name stands for its entry, which is on the line of its brace.
        lines = [(line[0], line[1] + n) for n in range(12 if is_entry else 1)]
        # These have no statement to be on, and say so. The bench counts them apart.
        return "moved past" in note or "unmarked" in note or any(
            address + n in kernel.lines.get((path, number), ()) or
            address + n in kernel.pathless.get((os.path.basename(path), number), ())
            for n in reach for path, number in lines)
    return [place for place, note, _ in sites if not is_on_line(place, note)]
