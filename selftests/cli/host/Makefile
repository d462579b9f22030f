# SPDX-License-Identifier: GPL-2.0
# The raw trace's reader, and the writers behind it.

sources := userspace/trace/*.c kmod/record/*.c kmod/spec/*.c userspace/util/map.c \
	userspace/util/memory.c
fuzzers := trace
longest-trace := 4096
quick-runs := 20000
include ../../fuzz.mk

# The stored trace, with a last byte for each format and way of reading it.
$(out)/seeds/trace: samples/version-1.raw
	@mkdir -p $@
	@for way in 0 1 2 3 4 5 6 7; do printf "\\$$way" | cat $< - >$@/$$way; done
