// SPDX-License-Identifier: GPL-2.0
#include "subject.h"

int main(void)
{
	run_places();
	run_values();
	return 0;
}
