# SPDX-License-Identifier: GPL-2.0
# The subject as programs, from each compiler and level of optimization.

O ?= ../../build/resolver

sources := $(filter-out %/module.c,$(wildcard subject/*.c))
clang := clang --target=$(shell $(CC) -dumpmachine) -fuse-ld=lld
# Kernels cannot probe Thumb code in programs.
flags := -g -Wall -Werror $(if $(filter arm,$(ARCH)),-marm)

compiler-gcc-O0 := $(CC) -O0
compiler-gcc-O2-dwarf4 := $(CC) -O2 -gdwarf-4 -gz
compiler-gcc-O3 := $(CC) -O3
compiler-clang-O0-dwarf4 := $(clang) -O0 -gdwarf-4
compiler-clang-O2 := $(clang) -O2
builds := $(patsubst compiler-%,%,$(filter compiler-%,$(.VARIABLES)))

all: $(builds:%=$(O)/subject-%) $(O)/evaluator $(O)/earlier.ko $(O)/lines

$(O)/subject-%: $(sources) subject/subject.h
	@mkdir -p $(O)
	$(compiler-$*) $(flags) -o $@ $(sources)

SEED ?= 1
EXPRESSIONS ?= 300
# Some of the deepest do not fit in 32-bit arm's kernel stack, and are refused.
depth := $(if $(filter arm,$(ARCH)),3,4)

# They overflow and compare oddly on purpose.
$(O)/evaluator: expressions.py
	@mkdir -p $(O)
	python3 $< $(SEED) $(EXPRESSIONS) $(depth) | $(CC) $(flags) -w -O1 -fwrapv -xc -o $@ -

# Debug information of another build, in which a member was somewhere else.
$(O)/earlier.ko: subject/values.c subject/subject.h
	@mkdir -p $(O)
	$(CC) -O2 -g -DEARLIER_BUILD -r -nostdlib -Wl,--build-id -o $@ $<

# NAME=FILE:LINE for each line that a comment names.
$(O)/lines: $(wildcard subject/*)
	@mkdir -p $(O)
	grep -n '/\* @' $^ | sed 's|^subject/\([^:]*:[0-9]*\):.*@\([a-z_]*\).*|\2=\1|' >$@

.PHONY: all
.DELETE_ON_ERROR:
