# SPDX-License-Identifier: GPL-2.0
# Builds parts of the product for the host, under ASan and UBSan, and fuzzes them.
#   make fuzz-quick      short, seeded runs
#   make fuzz RUNS=...   long ones, whose corpus is kept
#
# The including Makefile sets:
#   sources     what all its programs are linked with, as paths from the top
#   fuzzers     each NAME has a fuzz-NAME.c, a longest-NAME input and a target $(out)/seeds/NAME
#   quick-runs

top := $(abspath ../../..)
area := $(notdir $(abspath ..))
O ?= $(top)/build/$(area)-host
SEED ?= 1
RUNS ?= 10000000
clang := clang-22

out := $(abspath $(O))
objects := $(patsubst $(top)/%.c,$(out)/%.o,$(wildcard $(sources:%=$(top)/%)))
flags += -std=gnu23 -D_GNU_SOURCE -O2 -g -Wall -Werror -I$(top)/userspace -I$(top)/kmod \
	-fsanitize=address,undefined -fno-sanitize-recover=all

# A failing input is saved, and run alone it gives the allocations' stacks too.
run-fuzzer = ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=8 $< -seed=$(SEED) -timeout=20 \
	-max_len=$(longest-$*) -close_fd_mask=2 -print_funcs=0 -print_final_stats=1 \
	-artifact_prefix=$(out)/

fuzz: $(fuzzers:%=long-%)
fuzz-quick: $(fuzzers:%=quick-%)

long-%: $(out)/fuzz-% $(out)/seeds/%
	@mkdir -p $(out)/corpus-$*
	$(run-fuzzer) -runs=$(RUNS) $(out)/corpus-$* $(out)/seeds/$*

quick-%: $(out)/fuzz-% $(out)/seeds/%
	@rm -rf $(out)/quick-$* && mkdir $(out)/quick-$*
	$(run-fuzzer) -verbosity=0 -runs=$(quick-runs) $(out)/quick-$* $(out)/seeds/$*

$(out)/%.o: $(top)/%.c
	@mkdir -p $(@D)
	@$(clang) $(flags) -fsanitize=fuzzer-no-link $(guidance) -MMD -MP -c -o $@ $<

here := $(out)/selftests/$(area)/host

$(out)/fuzz-%: $(here)/fuzz-%.o $(objects)
	@$(clang) $(flags) -fsanitize=fuzzer -o $@ $^ $(libraries)

-include $(objects:.o=.d) $(wildcard $(here)/*.d)

.PHONY: fuzz fuzz-quick
.SECONDARY:
.DELETE_ON_ERROR:
