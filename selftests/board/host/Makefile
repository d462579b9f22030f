# SPDX-License-Identifier: GPL-2.0
# The flight recorder's reader. "make tool" builds tool.c.

sources := kmod/board/bank.c kmod/record/*.c kmod/spec/*.c selftests/board/host/reader.c
fuzzers := region
longest-region := 4096
quick-runs := 50000
include ../../fuzz.mk

tool: $(out)/tool $(out)/version-1.region

$(out)/tool: $(objects) $(here)/tool.o
	@$(clang) $(flags) -o $@ $^

$(out)/%.region: ../samples/%.region.gz
	@mkdir -p $(out)
	@gzip -dc $< >$@

$(out)/seeds/region: $(out)/tool $(out)/version-1.region
	@mkdir -p $@
	@$< shrink $(out)/version-1.region >$@/version-1

.PHONY: tool
