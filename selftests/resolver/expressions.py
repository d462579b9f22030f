# SPDX-License-Identifier: GPL-2.0
"""Writes a program that prints seeded C expressions with their values, for expressions.sh."""

import random
import sys

PROGRAM = """#include <stdbool.h>
#include <stdio.h>

struct node {
	signed char small;
	unsigned int low : 5, wide : 31;
	int trim : 7;
	unsigned short half;
	long long big;
	short row[64];
};

struct node nodes[64];

#define SHOW(e) printf("%%lld %%s\\n", (long long)(e), #e)

__attribute__((noipa)) void subject(struct node *p, short *s, int i, unsigned char u, long w)
{
%s
}

int main(void)
{
	unsigned long long seed = 1;

	for (unsigned int at = 0; at < sizeof(nodes); at++)
		((char *)nodes)[at] = (seed = seed * 6364136223846793005ULL + 1) >> 56;
	subject(&nodes[32], &nodes[3].row[32], -2, 200, -70000);
	return 0;
}
"""
CASTS = ["char", "signed char", "unsigned short", "int", "unsigned", "long", "long long", "bool"]
OPERATORS = "+ + - - * & | ^ < <= == != && ||".split()


def pick(*makers):
    return random.choice(makers)()


def step(depth):
    """So small that no pointer leaves its array."""
    return pick(lambda: str(random.randrange(4)), lambda: "i",
                lambda: f"({number(depth - 1)} & 3)")


def pointer(name, depth):
    if depth <= 0:
        return name
    inner = lambda: pointer(name, depth - 1)
    return pick(lambda: name,
                lambda: f"({inner()} + {step(depth)})",
                lambda: f"({step(depth)} + {inner()})",
                lambda: f"({inner()} - {step(depth)})",
                lambda: f"(&{inner()}[{step(depth)}])",
                lambda: f"({number(depth - 1)} ? {inner()} : {inner()})")


def number(depth):
    if depth <= 0:
        return random.choice(["i", "u", "w", "7", "p->trim", "p->wide", "s[1]"])
    inner = lambda: number(depth - 1)
    name = random.choice("ps")
    return pick(lambda: f"{pointer('p', depth - 1)}->"
                        + random.choice(["small", "low", "wide", "trim", "half", "big"]),
                lambda: f"{pointer('p', depth - 1)}->row[8 + {step(depth)}]",
                lambda: f"(*{pointer('s', depth - 1)})",
                lambda: f"({pointer(name, depth - 1)} {random.choice(['-', '-', '<', '=='])} "
                        f"{pointer(name, depth - 1)})",
                lambda: f"(({random.choice(CASTS)}){inner()})",
                lambda: f"({random.choice('-~!')}{inner()})",
                lambda: f"({inner()} {random.choice(['/', '%', '>>'])} {random.randrange(1, 9)})",
                lambda: f"({inner()} ? {inner()} : {inner()})",
                lambda: f"({inner()} {random.choice(OPERATORS)} {inner()})",
                lambda: f"({inner()} {random.choice(OPERATORS)} {inner()})")


random.seed(int(sys.argv[1]))
count, depth = map(int, sys.argv[2:])
print(PROGRAM % "\n".join(f"\tSHOW({number(1 + n % depth)});" for n in range(count)))
