# SPDX-License-Identifier: GPL-2.0
# The readers of SDT arguments, the cache, DWARF expressions and the index.

sources := kmod/spec/*.c userspace/util/*.c userspace/model/*.c \
	$(addprefix userspace/import/,cache-file.c sdt-argument.c index.c index-file.c index-name.c \
		index-scope.c index-unit.c) \
	$(addprefix userspace/resolve/,location.c term.c)
libraries := -lZydis -llzma -lz
fuzzers := argument cache expression index
longest-argument := 48
longest-cache := 1024
longest-expression := 64
longest-index := 8192
quick-runs := 10000
include ../../fuzz.mk

# These formats have few constants to guess, and tracing comparisons is a third of their time.
$(out)/userspace/import/index%.o $(out)/userspace/model/%.o $(out)/userspace/util/%.o \
$(out)/userspace/resolve/%.o $(here)/fuzz-index.o: guidance := -fno-sanitize-coverage=trace-cmp

$(out)/seeds/argument: forms.txt
	@mkdir -p $@
	@awk -F ' [|] ' 'NF > 2 { file = "$@/" NR; printf "%s", $$2 >file; close(file) }' $<

$(out)/seeds/cache: samples/version-1.cache
	@mkdir -p $@ && cp $< $@

$(out)/seeds/expression:
	@mkdir -p $@
	@printf '\000\163\010\006\061\042\237\223\004\243\001\125\237\223\004' >$@/pieces
	@printf '\001\160\000\022\050\001\000\037\237' >$@/branch

$(out)/seeds/index: samples/version-1.index
	@mkdir -p $@ && cp $< $@
	@python3 -B unpack-index.py <$< >$@/unpacked
	@$(top)/selftests/vm/build helper x86_64
	@gcc -O2 -g -r -nostdlib -Wl,--build-id -o $(out)/subject.ko \
		$(top)/selftests/resolver/subject/places.c $(top)/selftests/resolver/subject/values.c
	@$(top)/build/x86_64/probectl index -q -m $(out)/subject.ko -o $(out)/subject.index
	@python3 -B unpack-index.py <$(out)/subject.index >$@/subject
