// SPDX-License-Identifier: GPL-2.0
/* Exceptions that cross probed functions. The status is 0 if each was caught. */
#define KEPT extern "C" __attribute__((noipa))

KEPT int throw_if_odd(int value)
{
	if (value % 2)
		throw value;
	return value;
}

static int (*volatile callback)(int value) = throw_if_odd;

KEPT int call_indirectly(int value)
{
	return callback(value) + 100;
}

KEPT int call_last(int value)
{
	return callback(value);
}

KEPT int catch_inside(int value)
{
	try {
		return callback(value) + 200;
	} catch (int thrown) {
		return -thrown;
	}
}

int main(void)
{
	int (*const functions[])(int value) = { call_indirectly, call_last, catch_inside };
	int sum = 0;

	for (auto function : functions) {
		for (int value = 1; value <= 2; value++) {
			try {
				sum += function(value);
			} catch (int thrown) {
				sum += 1000 * thrown;
			}
		}
	}
	return sum != 2305;
}
