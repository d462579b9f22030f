# SPDX-License-Identifier: GPL-2.0
"""Compares what the module records with what gdb reads, stopped at the same hit."""

import errno
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from kernel import TOP

# An int that nothing here depends on, which gdb sets and the probes test.
GATE, OPEN = "sysctl_max_map_count", 77777
# Files that the workload goes through, and that handling a probe does not.
BUSY = ("fs/namei.c", "fs/open.c", "fs/read_write.c", "fs/exec.c", "fs/binfmt_elf.c", "fs/pipe.c",
        "fs/dcache.c", "fs/stat.c", "fs/seq_file.c", "fs/file.c", "mm/mmap.c", "mm/memory.c",
        "mm/filemap.c", "kernel/fork.c", "kernel/exit.c", "lib/iov_iter.c", "fs/kernfs/file.c")

GUEST = f"""
insmod /probes.ko helper=/none
# "read" would take a byte at a time, each through the probes that are armed already.
(set -f; IFS=$'\\n'; for line in $(cat /specs); do echo "$line" >/proc/probes; done) 2>/dev/null
echo ARMED
until [ "$(cat /proc/sys/vm/max_map_count)" = {OPEN} ]; do sleep 1; done
mkdir /tmp/a; cp /bin/busybox /tmp/a/b; ln -s b /tmp/a/c; mv /tmp/a/b /tmp/a/d
ls -lR /tmp/a /sys/kernel/mm | sort | md5sum; cat /proc/self/maps /sys/kernel/notes | wc; rm -r /tmp/a
cp /proc/probes.d/trace /out/trace
hostname done
"""


def record(kernel, addresses, folder):
    """Arms $vars at each address with no helper in the guest, and runs gdb beside it."""
    start = kernel.symbols["_stext"]
    condition = f"if {GATE} == {OPEN} do limit(1)"
    sites = kernel.define([f"{address:#x} stack_pointer=$stack $vars {condition}"
                           for address in addresses])
    specs = [f"p:at/a{address - start:x} {found[0][0]}{found[0][2]}\n"
             for address, found in zip(addresses, sites) if found]
    (folder / "specs").write_text("".join(specs))
    (folder / "guest").write_text(GUEST)
    job = {"socket": str(folder / "gdb"), "addresses": addresses, "gate": GATE, "open": OPEN,
           "end": kernel.symbols["uts_proc_notify"], "result": str(folder / "gdb.json")}
    (folder / "job").write_text(json.dumps(job))
    with subprocess.Popen(
            [TOP / "selftests/vm/run", "-k", kernel.name, "--areas", "target", "--cpus", "1",
             "-a", "nokaslr", "-t", "900", "--gdb", job["socket"], "-f", f"{folder}/specs:/specs",
             "-o", folder, "-s", folder / "guest"], stdout=subprocess.PIPE, text=True) as guest:
        if not any(line.startswith("ARMED") for line in guest.stdout):
            raise RuntimeError("the guest did not arm its probes")
        time.sleep(0.2)
        kernel.gdb("-x", str(Path(__file__).with_name("stopped.py")),
                   env={**os.environ, "JOB": str(folder / "job")}, timeout=800)
        guest.communicate()
    if guest.returncode:
        raise RuntimeError("the guest failed")
    return json.loads((folder / "gdb.json").read_text()), (folder / "trace").read_text()


def fields_of(text):
    """The fields of a record, with members named as in C."""
    fields, path = {}, []
    for name, value in re.findall(r'(?:(\w+)=)?("(?:\\.|[^"\\])*"|<optimized out>|[{}]|[^ ,{}]+)',
                                  text):
        if value == "{":
            path.append(name or "[]")
        elif value == "}":
            path.pop()
        else:
            fields[".".join([*path, name or "[]"])] = value
    return fields


def number_of(text, spec):
    if re.fullmatch(r"-?\d+|0x[0-9a-f]+", text):
        return int(text, 0)
    if text[0] == "-" and hasattr(errno, text[1:]):
        return -getattr(errno, text[1:])
    enumerator = re.search(rf",{re.escape(text)}=(-?\d+)", spec)
    return int(enumerator[1]) if enumerator else None


def is_same(ours, theirs):
    # An error pointer is negative for us, and an address for gdb.
    return ours == theirs or (ours < 0 and theirs - ours in (1 << 32, 1 << 64))


def crosscheck(kernel, count, random):
    """Gives how many numbers agree, and a line for each that does not."""
    busy = sorted({address for (path, _), addresses in kernel.lines.items() if path in BUSY
                   for address in addresses})
    addresses = random.sample(busy, count)
    with tempfile.TemporaryDirectory() as folder:
        stops, trace = record(kernel, addresses, Path(folder))
        specs = dict(re.findall(r"^p:at/(\w+) (.*)", Path(folder, "specs").read_text(), re.M))
    agreed, wrong = 0, []
    for event, text in re.findall(r" (a[0-9a-f]+): \([^)]*\)(.*)", trace):
        stop = stops.get(str(kernel.symbols["_stext"] + int(event[1:], 16)))
        fields = fields_of(text)
        # A hit that the kernel missed leaves the two on different calls.
        if not stop or int(fields["stack_pointer"], 0) != stop["sp"]:
            continue
        for name, theirs in stop["numbers"].items():
            ours = number_of(fields.get(name, "?"), specs[event])
            if ours is not None and is_same(ours, theirs):
                agreed += 1
            elif ours is not None:
                wrong.append(f"{name} is {ours:#x}, but {theirs:#x} to gdb, in {specs[event]}")
    return agreed, wrong
