# SPDX-License-Identifier: GPL-2.0
# What the tests read in the guest: the pages whose examples they run, and source text.

O ?= ../../build/cli

all:
	@mkdir -p $(O)/src
	cp $(wildcard ../../README.md) ../../docs/cookbook.md ../../docs/from-other-tools.md $(O)
	cp fx_why.c sensor.c $(O)/src

.PHONY: all
