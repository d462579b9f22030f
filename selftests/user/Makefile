# SPDX-License-Identifier: GPL-2.0
# Programs of known values, built in each way that a probe has to cope with.

O ?= ../../build/user

machine := $(shell $(CC) -dumpmachine)
clang := clang --target=$(machine) -fuse-ld=lld
objcopy := $(CROSS_COMPILE)objcopy
# Kernels cannot probe Thumb code in programs.
flags := -g -Wall -Werror $(if $(filter arm,$(ARCH)),-marm) \
	$(if $(SYSROOT),-idirafter $(SYSROOT)/usr/include/$(machine))
# The caller of a function is found by frame pointers.
frames := -fno-omit-frame-pointer -fno-optimize-sibling-calls

compile-app := $(CC) -O3 -fPIE -pie
compile-app-O0 := $(CC) -O0
compile-app-O1 := $(CC) -O1 $(frames)
compile-app-fixed := $(CC) -O2 -fno-PIE -no-pie
compile-app-other := $(CC) -O2 -DOTHER_BUILD
compile-app-clang := $(clang) -O2
# The smallest guest, an arm, has no room for another C library.
ifneq ($(ARCH),arm)
compile-app-static := $(CC) -O2 -static -Wl,--gc-sections
endif
ifneq ($(filter $(shell uname -m)-%,$(machine)),)
compile-app-musl := musl-gcc -O2 -static -Wl,--build-id
endif
compile-markers := $(CC) -O2
compile-markers-O0 := $(CC) -O0
compile-markers-fixed := $(CC) -O2 -fno-PIE -no-pie
compile-markers-clang := $(clang) -O2
compile-app-edited := $(CC) -O3 -fPIE -pie -DEDITED_BUILD
compile-flows := $(CC) -O2
compile-flows-O0 := $(CC) -O0
compile-fusefile := $(CC) -O1
builds := $(patsubst compile-%,%,$(filter compile-%,$(.VARIABLES)))

all: $(addprefix $(O)/,$(builds) app-stripped flows-bare client shapes shapes-bare lines)
# Only the host's architecture has a C++ library.
ifneq ($(filter $(shell uname -m)-%,$(machine)),)
all: $(O)/throws
endif

$(builds:%=$(O)/%): $(O)/%: programs/app.c programs/markers.c programs/flows.c programs/fusefile.c
	@mkdir -p $(O)
	$(compile-$*) $(flags) -o $@ programs/$(firstword $(subst -, ,$*)).c

$(O)/app-stripped: $(O)/app
	$(objcopy) --only-keep-debug --compress-debug-sections $< $(O)/app.debug
	$(objcopy) --strip-all --add-gnu-debuglink=$(O)/app.debug $< $@

$(O)/flows-bare: $(O)/flows
	$(objcopy) --strip-debug $< $@

$(O)/throws: programs/throws.cc
	@mkdir -p $(O)
	g++ -O2 $(flags) -static -o $@ $<

$(O)/libsum.so: programs/sum.c programs/sum.map
	@mkdir -p $(O)
	$(CC) -O2 $(flags) -fPIC -shared -Wl,--version-script=programs/sum.map -o $@ $<

# A program at a fixed address takes its own copy of a library's variable.
$(O)/client: programs/client.c programs/sum.h $(O)/libsum.so
	$(CC) -O2 $(flags) -fno-PIE -no-pie -o $@ $< -L$(O) -lsum -Wl,-rpath,'$$ORIGIN'

$(O)/shapes: programs/shapes.cc
	@mkdir -p $(O)
	$(clang) -O2 $(flags) -fno-exceptions -fno-rtti -o $@ $<

$(O)/shapes-bare: $(O)/shapes
	$(objcopy) --strip-debug $< $@

$(O)/lines: programs/app.c
	@mkdir -p $(O)
	sed -n '/@update/=' $< | sed 's/^/update=/' >$@

.PHONY: all
.DELETE_ON_ERROR:
