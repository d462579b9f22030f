# SPDX-License-Identifier: GPL-2.0
$(O)/load: load.c
	$(CC) -O2 -g -Wall -Werror -static -o $@ $<
