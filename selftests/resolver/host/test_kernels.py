# SPDX-License-Identifier: GPL-2.0
"""Lines and values of real kernels, against readelf and gdb. The sample is always the same."""

import os
import random
import re
import sys

from crosscheck import crosscheck
from kernel import Kernel, strays

results = []


def check(what, is_right, detail=""):
    results.append(is_right)
    print(f"{'' if is_right else 'not '}ok {len(results)} {what}", flush=True)
    if not is_right:
        print(f"# {detail}")


print("TAP version 13")
# Debian's kernels are the ones named ARCH-SERIES alone. The first of each architecture will do.
firsts = {}
for name in os.environ["KERNELS"].split():
    if name.count("-") == 1:
        firsts.setdefault(name.split("-")[0], name)
names = list(firsts.values())
for name in names:
    kernel, sample = Kernel(name), random.Random(name)
    lines = sample.sample(sorted(kernel.lines), 500)
    found = kernel.define([f"{path}:{line} $vars" for path, line in lines])
    lost = [line for line, sites in zip(lines, found) if not sites]
    check(f"{name}: 97% of lines resolve, with their variables", len(lost) <= 15, lost)
    wrong = [place for line, sites in zip(lines, found) for place in strays(kernel, line, sites)]
    check(f"{name}: no site is on another line", not wrong, wrong)
    below = [rest for sites in found for _, _, rest in sites if re.search(r"=-\d+\(%sp\)", rest)]
    check(f"{name}: nothing is read from below the stack", not below, below[:1])
    exact, ambiguous, freed = kernel.define(["fs/file.c:1-2000", "file.c:1-2000", "start_kernel"])
    check(f"{name}: a path from the root wins over longer ones", exact and not ambiguous)
    check(f"{name}: boot code is refused", not freed)
    # gcc splits one of its callers in the middle of the call.
    calls, first_lines = kernel.define(["skb_ext_find", "skb_ext_find:2"])
    check(f"{name}: a call that was split has one site", 0 < len(calls) <= len(first_lines),
          (len(calls), len(first_lines)))
    # Most error returns leave code, but no statement.
    everything, = kernel.define(["fs/namei.c:1-9999"])
    notes = [note for _, note, _ in everything if "not a statement" in note]
    check(f"{name}: a range has lines that are no statements, unless they may run early",
          notes and not any("early" in note for note in notes), set(notes))
    # Its lock has a key, which is an empty struct, in scope on only some of the lines.
    keyed, = kernel.define(["kernfs_create_root:* $vars"])
    shapes = {"__key={}" in rest for _, _, rest in keyed}
    check(f"{name}: an empty struct has one shape at every site", len(shapes) == 1, shapes)
    typed, cast = kernel.define(["schedule $current->pid",
                                 "schedule ((struct task_struct *)$current)->pid"])
    check(f"{name}: $current is a task", typed and typed == cast, typed)
    if name == names[0]:
        agreed, differing = crosscheck(kernel, 250, sample)
        check(f"{name}: {agreed} values are those that gdb reads", agreed > 50 and not differing,
              differing)
print(f"1..{len(results)}")
sys.exit(not all(results))
