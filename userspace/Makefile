# SPDX-License-Identifier: GPL-2.0
# make [O=DIR] [STATIC=1] [CROSS_COMPILE=PREFIX] [SYSROOT=DIR]

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
CFLAGS ?= -O2 -g

out := $(or $(O),.)
machine := $(shell $(CC) -dumpmachine)
release := $(shell $(CC) -dumpversion)
# Each kind of build keeps its objects apart, so that none is ever stale.
objdir := $(out)/.build/$(machine)-$(release)$(if $(STATIC),-static)

ifneq ($(filter-out clean flags,$(or $(MAKECMDGOALS),all)),)
ifneq ($(shell test 0$(firstword $(subst ., ,$(release))) -ge 16 || echo older),)
$(error probectl needs GCC 16 or later, and $(CC) is $(or $(release),missing). Name another with \
	CC= or CROSS_COMPILE=; on Debian and Ubuntu, "make helper STATIC=1" fetches one)
endif
endif

sources := $(wildcard *.c */*.c)
shared := $(patsubst ../kmod/%,%,$(wildcard ../kmod/spec/*.c ../kmod/record/*.c))
objects := $(sources:%.c=$(objdir)/%.o) $(shared:%.c=$(objdir)/kmod/%.o)

cflags := -std=gnu23 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -I../kmod \
	-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers \
	-Wno-sign-compare -Wmissing-prototypes $(if $(WERROR),-Werror) \
	-ffunction-sections -fdata-sections -pthread
ldflags := -Wl,--gc-sections -Wl,--as-needed -pthread
libs := -ldw -lelf -lZydis -liberty -lzstd -llzma -lz

ifneq ($(STATIC),)
cflags += -DZYDIS_STATIC_BUILD -DZYCORE_STATIC_BUILD -fno-asynchronous-unwind-tables
ldflags += -static -s
endif
ifneq ($(SYSROOT),)
cflags += -idirafter $(SYSROOT)/usr/include \
	-idirafter $(SYSROOT)/usr/include/$(machine)
ldflags += -L$(SYSROOT)/usr/lib/$(machine) -L$(SYSROOT)/usr/lib
endif

compile = $(CC) $(cflags) $(CPPFLAGS) $(CFLAGS) $(small) -MMD -MP -c -o $@ $<

.PHONY: all clean flags
all: $(objdir)/probectl
	@cmp -s $< $(out)/probectl || cp -f $< $(out)/probectl

$(objdir)/probectl: $(objects)
	$(CC) $(CFLAGS) $(ldflags) $(LDFLAGS) -o $@ $^ $(libs) $(LDLIBS)

$(objdir)/kmod/%.o: ../kmod/%.c
	@mkdir -p $(@D)
	$(compile)

# The helper has to be small, and these spend their time in the other folders.
$(objdir)/cmd/%.o: small := $(if $(STATIC),-Os)
$(objdir)/why/%.o: small := $(if $(STATIC),-Os)

$(objdir)/%.o: %.c
	@mkdir -p $(@D)
	$(compile)

# For linters, which run in this folder.
flags:
	@echo $(cflags)

clean:
	rm -rf $(out)/.build $(out)/probectl

-include $(objects:.o=.d)
