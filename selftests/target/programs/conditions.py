# SPDX-License-Identifier: GPL-2.0
"""Prints seeded C expressions for conditions.c, with no needless brackets."""
import random
import re
import sys

COUNT = 120
# As conditions.c lays them out: registers, then a struct in user memory.
FETCHES = {
    "a": "$arg1:s8",
    "b": "$arg1:u16",
    "c": "$arg2:s32",
    "d": "$arg3:u32",
    "e": "+0($arg4):s64",
    "f": "+8($arg4):u64",
    "g": "+16($arg4):s32",
    "h": "+20($arg4):s16",
    "i": "+22($arg4):u8",
}
CONSTANTS = ["1", "2", "7", "100", "127", "010", "3u", "5LL", "9ULL", "0xff", "'A'"]
WIDE = ["0x7fffffff", "0x80000000", "2147483648", "0xffffffff", "0x100000000"]
LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"]
BINDING = {op: n for n, ops in enumerate(LEVELS, 1) for op in ops.split()}
UNARY = len(LEVELS) + 1
TESTS = ["==", "!=", "<", "<=", ">", ">="]


def leaf():
    return random.choice(list(FETCHES))


def right_operand(op, depth):
    """One for which C defines the result."""
    if op in ("<<", ">>"):
        return f"({expression(depth, BINDING['&'])} & 15)"
    if op in ("/", "%"):
        return f"(({expression(depth, BINDING['&'])} & 60) - 30)"
    if random.random() < 0.25:
        return random.choice(CONSTANTS * 3 + WIDE)
    return expression(depth, BINDING[op] + 1)


def expression(depth, binding=0):
    roll = random.random()
    if depth == 0 or roll < 0.1:
        return leaf()
    if roll < 0.22:
        own, text = UNARY, f"{random.choice('-~!')} {expression(depth - 1, UNARY)}"
    elif roll < 0.3:
        parts = [expression(depth - 1, level) for level in (1, 0, 0)]
        own, text = 0, "{} ? {} : {}".format(*parts)
    else:
        op = random.choice(list(BINDING))
        own = BINDING[op]
        text = f"{expression(depth - 1, own)} {op} {right_operand(op, depth - 1)}"
    return f"({text})" if own < binding else text


def simple_test():
    """What people write most, and so what has paths of its own."""
    other = random.choice([leaf(), random.choice(CONSTANTS), "-2"])
    return f"{leaf()} {random.choice(TESTS + ['&'])} {other}"


def main():
    random.seed(int(sys.argv[1]))
    for n in range(COUNT):
        text = simple_test() if n % 3 == 0 else expression(random.randint(2, 4))
        spec = re.sub(r"\b[a-i]\b", lambda m: FETCHES[m[0]], text) if n % 2 else text
        print(f'CONDITION("{spec}", {text})')
    print('#define ARGS "%s"' % " ".join(f"{k}={v}" for k, v in FETCHES.items()))


main()
