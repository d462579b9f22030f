// SPDX-License-Identifier: GPL-2.0
#include "model/arch.h"

#include <sys/utsname.h>

#include "util/memory.h"

const struct arch *arch_by_machine(unsigned int elf_machine)
{
	static const struct arch *const all[] = { &arch_x86_64, &arch_arm64, &arch_arm };

	array_for_each(arch, all, ARRAY_SIZE(all))
		if ((*arch)->elf_machine == elf_machine)
			return *arch;
	return NULL;
}

const struct arch *arch_native(void)
{
#if defined(__aarch64__)
	return &arch_arm64;
#elif defined(__arm__)
	static const struct arch *running;
	struct utsname names;

	/* An arm64 kernel calls itself armv8l under linux32; a 32-bit one stops at armv7l. */
	if (!running)
		running = !uname(&names) && (span_starts(span_of(names.machine), "aarch64") ||
					     span_starts(span_of(names.machine), "armv8")) ?
				  &arch_arm64 :
				  &arch_arm;
	return running;
#else
	return &arch_x86_64;
#endif
}
