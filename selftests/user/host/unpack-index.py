# SPDX-License-Identifier: GPL-2.0
"""Rewrites an index of one part with its blocks stored as they are, as a seed for the fuzzer.

Damage to a compressed block seldom gets past zlib. The checksum is left for the fuzzer to mend.
"""

import io
import struct
import sys
import zlib

HEADER_SIZE = 32


def take_number(stream):
    number = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        number |= (byte & 0x7f) << shift
        shift += 7
    return number | byte << shift


def encoded(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7f | 0x80]) + encoded(number >> 7)


whole = sys.stdin.buffer.read()
magic, version, start, _ = struct.unpack("<8sQQQ", whole[:HEADER_SIZE])
packed, old = io.BytesIO(whole[HEADER_SIZE:start]), io.BytesIO(whole[start:])
*texts, _ = whole[start:].split(b"\0", 3)
blocks = b""
directory = old.read(sum(len(text) + 1 for text in texts)) + encoded(take_number(old)) + old.read(1)
while start + old.tell() < len(whole):
    count = take_number(old)
    directory += encoded(count)
    for _ in range(count):
        records, size, packed_size = (take_number(old) for _ in range(3))
        block = zlib.compress(zlib.decompress(packed.read(packed_size), -15), 0)[2:-4]
        blocks += block
        directory += encoded(records) + encoded(size) + encoded(len(block))
sys.stdout.buffer.write(struct.pack("<8sQQQ", magic, version, HEADER_SIZE + len(blocks), 0) +
                        blocks + directory)
