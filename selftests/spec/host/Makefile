# SPDX-License-Identifier: GPL-2.0
# The parser of specs. "make test" checks its tables and properties.

sources := kmod/spec/*.c selftests/spec/host/check.c selftests/spec/host/describe.c
fuzzers := spec
longest-spec := 512
quick-runs := 200000
flags := -I../../../kmod/spec
include ../../fuzz.mk

test: $(out)/tests
	$(out)/tests $(SEED)

$(out)/tests: $(objects) $(here)/tests.o $(here)/random.o
	@$(clang) $(flags) -o $@ $^

# One file for each line of the tables.
$(out)/seeds/spec: good.txt bad.txt
	@rm -rf $@ && mkdir -p $@
	@awk -F '\t+' 'NF == 2 { line = FILENAME ~ /bad/ ? $$2 : $$1; \
		file = "$@/" NR; printf "%s", line >file; close(file) }' $^

.PHONY: test
