# SPDX-License-Identifier: GPL-2.0
"""Prints the figures of a benchmark, each with the verdict on its goal."""

import subprocess
from pathlib import Path

VERDICT = Path(__file__).resolve().parents[2] / "bench/verdict"


class Report:
    def __init__(self) -> None:
        self.kernel_name = "all"
        self.has_failed = False

    def start_kernel(self, name: str) -> None:
        self.kernel_name = name
        print(name, flush=True)

    def add_row(self, row: str, figure: str, is_met: bool = True) -> None:
        done = subprocess.run([VERDICT, self.kernel_name, row, "met" if is_met else "missed"],
                              stdout=subprocess.PIPE, text=True, check=False)
        verdict = done.stdout.strip()
        self.has_failed |= done.returncode != 0
        print(f"  {row:<34} {figure}{'' if verdict == 'met' else '   ' + verdict}", flush=True)
