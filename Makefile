# SPDX-License-Identifier: GPL-2.0
# The front end. Kbuild describes the module and userspace/Makefile the helper.

KDIR ?= /lib/modules/$(shell uname -r)/build
prefix ?= /usr
VM := selftests/vm

MAKEFLAGS += --no-print-directory

all: module helper

define HELP
For a board or this machine:
  module      probes.ko           KDIR=... [ARCH=... CROSS_COMPILE=... CC=...]
  helper      userspace/probectl  [STATIC=1 CROSS_COMPILE=... SYSROOT=...]
  install     both of them        [DESTDIR=...]; or install-module, install-helper
  install-dkms  the module's source, for DKMS
  deb         Debian packages, in build/deb
  static      static helpers for x86-64, arm64 and arm, in build/static

In QEMU; each installs and fetches what it needs:
  demo        show the main job              [KERNEL=...]
  shell       that guest's prompt            [KERNEL=...]
  test        the tests, on three kernels    [KERNELS=... TESTS=...]
  test-all    on every supported kernel, and the packages
  stress      the long storms and races      [KERNELS=... SEED=...]
  coverage    the lines of kmod/ that the tests run
  fuzz        each fuzzer's long run, on the host
  bench       the cost of a hit and of resolving, beside other tools

For the source:
  lint        all the linters                [FILES=...]
  format      apply clang-format             [FILES=...]
  clean       remove all that was built, but not the cache of kernels
endef

help:
	@$(info $(HELP)):

module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

# Debian's toolchains lack static libraries, and may be too old; a board's SDK has its own.
static_toolchain = $(if $(SYSROOT),,$(shell $(VM)/fetch static-for $(CROSS_COMPILE)gcc))

helper:
	$(MAKE) -C userspace $(if $(STATIC),$(static_toolchain))

install: install-module install-helper

# Kbuild runs depmod only if the kernel's tree has a System.map, and headers do not.
release = $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' $(KDIR)/include/generated/utsrelease.h)

install-module: module
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules_install INSTALL_MOD_PATH=$(abspath $(DESTDIR)) \
		INSTALL_MOD_STRIP=1 DEPMOD=true
	PATH="$$PATH:/usr/sbin:/sbin" depmod -b $(abspath $(DESTDIR)/) $(release)

install-helper: helper
	install -D userspace/probectl $(DESTDIR)$(prefix)/sbin/probectl
	$(foreach page,$(wildcard userspace/probectl.8),\
		install -D -m 644 $(page) $(DESTDIR)$(prefix)/share/man/man8/probectl.8)
	$(foreach script,$(wildcard userspace/probectl.bash),\
		install -D -m 644 $(script) $(DESTDIR)$(prefix)/share/bash-completion/completions/probectl)

dkms_tree = $(DESTDIR)/usr/src/probes-$(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' packaging/dkms.conf)

install-dkms:
	mkdir -p $(dkms_tree)
	find Kbuild kmod -type f ! -name '*.o' ! -name '.*' | xargs cp --parents -t $(dkms_tree)
	cp packaging/dkms.conf $(dkms_tree)

deb:
	@$(VM)/setup demo deb
	packaging/build-deb build/deb

static:
	@$(VM)/setup demo host
	@set -e; for arch in x86_64 arm64 arm; do \
		$(VM)/build helper $$arch; \
		install -vD build/$$arch/probectl build/static/probectl-$$arch; \
	done

demo:
	@$(VM)/setup demo
	@$(VM)/run $(KERNEL:%=-k %) --areas '' -s $(VM)/demo

shell:
	@$(VM)/setup demo
	@$(VM)/run $(KERNEL:%=-k %) --areas '' -i \
		-c 'insmod probes.ko && echo "probes.ko is loaded: write to /proc/probes. Ctrl-D leaves."'

test:
	@$(VM)/setup demo host
	@KERNELS='$(KERNELS)' $(VM)/suite quick $(TESTS)

test-all:
	@$(VM)/setup demo host deb full
	@KERNELS='$(KERNELS)' $(VM)/suite all $(TESTS)

stress:
	@$(VM)/setup demo host full bench
	@set -e; for kernel in $(or $(KERNELS),x86_64-6.12 arm64-6.12-debug); do \
		$(VM)/run -k $$kernel --cpus 4 -t 0 $$([ $$kernel != x86_64-6.12 ] || echo -d peers) \
			-a 'LONG=1 $(SEED:%=SEED=%) TIMEOUT_SCALE=100' stress module/accounting; \
	done

coverage:
	@$(VM)/setup demo host full
	@$(VM)/coverage

fuzz:
	@$(VM)/setup demo host
	@set -e; for makefile in selftests/*/host/Makefile; do \
		$(MAKE) -C $${makefile%/*} fuzz; \
	done

bench:
	@$(VM)/setup demo host bench
	@$(VM)/build helper x86_64
	@status=0; for bench in selftests/bench/run $(wildcard selftests/*/bench); do \
		PROBECTL=$(CURDIR)/build/x86_64/probectl $$bench || status=1; \
	done; exit $$status

lint:
	@$(VM)/setup demo host lint
	@.ci/lint $(FILES)

format:
	@$(VM)/setup lint
	@.ci/lint --format $(FILES)

clean:
	$(MAKE) -C userspace clean
	rm -rf build probes.ko probes.mod* .module-common.o modules.order Module.symvers
	find . -maxdepth 1 \( -name '*.o' -o -name '.*.cmd' \) -delete
	find kmod \( -name '*.o' -o -name '.*.cmd' -o -name '.*.d' \) -delete

.PHONY: all help module helper install install-module install-helper install-dkms deb static \
	demo shell test test-all stress coverage fuzz bench lint format clean
