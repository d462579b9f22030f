# SPDX-License-Identifier: GPL-2.0
"""A module with damaged bytes gets an answer or a refusal, never a crash or a hang."""

import os
import random
import re
import subprocess
import tempfile
from pathlib import Path

PROBECTL = os.environ["PROBECTL"]
ROUNDS, SEED = int(os.environ.get("ROUNDS", 40)), int(os.environ.get("SEED", 1))
SOURCES = [str(Path(__file__).resolve().parents[1] / "subject" / name)
           for name in ("places.c", "values.c")]
SPECS = """* $params
*%return $params $retval
deliver *d d->next->name ((struct pair *)i)->x total if d->state == BUSY
computed:* $vars
by_value:* $vars
places.c:1-200 $vars
mix:5 t
clampde
"""


def sections(path):
    table = subprocess.check_output(["readelf", "-SW", path], text=True)
    return [(int(offset, 16), int(size, 16)) for offset, size in re.findall(
        r"\.(?:debug|rela|symtab|text|eh_frame)\S* +\w+ +\w+ (\w+) (\w+)", table) if int(size, 16)]


def survives(path):
    try:
        done = subprocess.run([PROBECTL, "-m", path, "-D", "-"], input=SPECS.encode(),
                              capture_output=True, timeout=20, check=False)
    except subprocess.TimeoutExpired:
        return False
    fault = re.search(rb".*(Sanitizer|runtime error).*(\n.*){0,6}", done.stderr)
    if fault:
        print("#", fault[0].decode(errors="replace").replace("\n", "\n# "))
    return done.returncode in (0, 1) and not fault


COMPILERS = ("gcc -gdwarf-5", "aarch64-linux-gnu-gcc -gdwarf-4", "clang -gdwarf-5")
print(f"TAP version 13\n1..{len(COMPILERS)}")
failures = 0
for number, compiler in enumerate(COMPILERS, 1):
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "subject.ko")
        subprocess.run([*compiler.split(), "-O2", "-r", "-nostdlib", "-o", module, *SOURCES],
                       check=True)
        whole, parts, crashes = module.read_bytes(), sections(module), []
        for seed in range(SEED, SEED + ROUNDS):
            chance, damaged = random.Random(seed), bytearray(whole)
            offset, size = chance.choice(parts)
            for _ in range(chance.choice((1, 3, 20))):
                damaged[offset + chance.randrange(size)] = chance.choice((0, 255, chance.randrange(256)))
            module.write_bytes(damaged)
            if not survives(module):
                crashes.append(seed)
    failures += bool(crashes)
    print(f"{'not ' * bool(crashes)}ok {number} {compiler} {crashes or ''}")
raise SystemExit(bool(failures))
