# SPDX-License-Identifier: GPL-2.0
# The static programs that drive the target modules.

O ?= ../../build/target
SEED ?= 1

flags := -std=gnu11 -O1 -Wall -Wextra -Werror -static -s

all: $(O)/fxdo $(O)/fxconditions

$(O)/fxdo: programs/fxdo.c
	@mkdir -p $(O)
	$(CC) $(flags) -pthread -o $@ $<

$(O)/conditions-$(SEED).h: programs/conditions.py
	@mkdir -p $(O)
	python3 $< $(SEED) >$@

# The expressions are meant to be all that a compiler warns of.
$(O)/fxconditions: programs/conditions.c $(O)/conditions-$(SEED).h
	$(CC) $(flags) -w -fwrapv -DCONDITIONS='"$(abspath $(lastword $^))"' -o $@ $<

.PHONY: all
.DELETE_ON_ERROR:
