# SPDX-License-Identifier: GPL-2.0
"""Runs inside gdb: stops a guest once at each address, and notes the variables there."""

import json
import os

import gdb

job = json.load(open(os.environ["JOB"], encoding="utf-8"))
NUMBERS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_ENUM,
           gdb.TYPE_CODE_PTR)


def add_numbers(numbers, name, value):
    kind = value.type.strip_typedefs()
    if kind.code in NUMBERS:
        if not value.is_optimized_out:
            numbers[name] = int(value)
    elif kind.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION) and kind.sizeof <= 32:
        for field in kind.fields():
            add_numbers(numbers, f"{name}.{field.name}" if field.name else name, value[field])


def variables_at(address):
    numbers, seen = {}, set()
    block = gdb.block_for_pc(address)
    # From an inlined frame, gdb 13 takes the function around it for the caller of entry values.
    frame = gdb.newest_frame()
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
    while block and not block.is_static:
        for symbol in block:
            if (symbol.is_variable or symbol.is_argument) and symbol.name not in seen:
                seen.add(symbol.name)
                try:
                    add_numbers(numbers, symbol.name, symbol.value(frame))
                except gdb.error:
                    pass
        block = None if block.function else block.superblock
    return numbers


def stop_at(address):
    """Where it finds a kprobe's own breakpoint, gdb would not put in a software one."""
    return gdb.Breakpoint(f"*{address:#x}", gdb.BP_HARDWARE_BREAKPOINT)


gdb.execute(f"target remote {job['socket']}")
gdb.execute("set breakpoint always-inserted on")
waiting = {address: stop_at(address) for address in job["addresses"]}
stop_at(job["end"])
# The probes wait for this, so the first hit from now on is both theirs and ours.
gdb.execute(f"set var {job['gate']} = {job['open']}")
found = {}
while True:
    gdb.execute("continue", to_string=True)
    pc = int(gdb.parse_and_eval("(unsigned long)$pc"))
    if pc not in waiting:
        break
    found[pc] = {"sp": int(gdb.parse_and_eval("(unsigned long)$sp")), "numbers": variables_at(pc)}
    waiting.pop(pc).delete()
with open(job["result"], "w", encoding="utf-8") as result:
    json.dump(found, result)
gdb.execute("delete")
gdb.execute("detach")
