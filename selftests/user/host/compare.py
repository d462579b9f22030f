# SPDX-License-Identifier: GPL-2.0
"""Asks the same of a vmlinux and of its index."""

import re
import subprocess
import sys
from pathlib import Path


def answers(probectl, debuginfo, specs):
    """For each spec, its lines and its refusal."""
    text = "".join(f"e{n}={spec}\n" for n, spec in enumerate(specs))
    done = subprocess.run([probectl, "-k", debuginfo, "-D", "-"], input=text,
                          capture_output=True, text=True, errors="replace", check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(f"probectl -k {debuginfo} ended with {done.returncode}")
    found = [[] for _ in specs]
    for lines, number in re.findall(r"^((?:# site: .*\n[pr]:|# skipped: )probe/e(\d+) .*)",
                                    re.sub(" the index covers only .*", "", done.stdout), re.M):
        found[int(number)].append(lines)
    for number, error in re.findall(r"^e(\d+)=.*\n.*\n(error: .*\ntry: .*)", done.stderr, re.M):
        found[int(number)].append(error)
    return found


def differences(probectl, vmlinux, index, specs):
    """How many sites there were, and the specs whose answers differ."""
    wanted, got = (answers(probectl, file, specs) for file in (vmlinux, index))
    sites = sum(line.startswith("# site") for lines in wanted for line in lines)
    return sites, [(spec, a, b) for spec, a, b in zip(specs, wanted, got) if a != b or not a]


def main(probectl, vmlinux, module, index, file):
    specs = Path(file).read_text().splitlines()
    in_module = [spec for spec in specs if spec.startswith("fx:")]
    sites, wrong = differences(probectl, vmlinux, index, specs[len(in_module):])
    module_sites, module_wrong = differences(probectl, module, index, in_module)
    print(sites, module_sites, *(wrong + module_wrong)[:3], sep="\n")
    return bool(wrong or module_wrong or sites < 50 or module_sites < 50)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
