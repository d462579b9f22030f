// SPDX-License-Identifier: GPL-2.0
#include "subject.h"

long long sunk;
const void *sunk_address;

int get(int value)
{
	return value;
}

void put(long long value)
{
	sunk += value;
}

void put_address(const void *address)
{
	sunk_address = address;
}
