// SPDX-License-Identifier: GPL-2.0
/* A program of known values. Its argument says which part of it to run. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
/* The compiler cannot see through this. */
#define OPAQUE(value) __asm__ volatile("" : "+r"(value) : : "memory")

enum state {
	IDLE,
	BUSY = 4
};

struct request {
#ifdef OTHER_BUILD
	long added;
#endif
	short id;
	enum state state;
	const char *name;
};

int total = 70;
static struct request latest = { .id = 3 };

static KEPT int scale(int v, int k)
{
	int sum = 0;

	for (int i = 0; i < k; i++)
		sum += v * i % k + total / k;
	return sum;
}

static KEPT int parse(int len)
{
	OPAQUE(len);
	return len + 1;
}

KEPT int handle(struct request *request, int flags)
{
	int result = -request->id;

	OPAQUE(result);
	request->id += flags; /* @update */
	latest.id++;
	OPAQUE(flags);
	return result;
}

KEPT int nap(int milliseconds)
{
	return usleep(milliseconds * 1000) + 5;
}

KEPT int depth(int n)
{
	int below = n ? depth(n - 1) : 0;

	OPAQUE(below);
	return below + 10;
}

KEPT long send_bytes(int fd, int size)
{
	static char bytes[5000];
	void *block = malloc(size);
	long sent;

	OPAQUE(block);
	sent = write(fd, bytes, size);
	free(block);
	return sent;
}

KEPT int add_constant(int value)
{
#ifdef EDITED_BUILD
	return value + 112;
#else
	return value + 111;
#endif
}

static KEPT int run_scale(int v)
{
	int (*volatile by_pointer)(int, int) = scale;
	volatile int direct = 30, indirect = 20;
	int sum = 0;

	for (int i = 0; i < direct; i++)
		sum += scale(v + i, 4);
	for (int i = 0; i < indirect; i++)
		sum += by_pointer(v + i, 9);
	return sum;
}

static KEPT int run_requests(void)
{
	struct request first = { .id = 7, .state = BUSY, .name = "eth0" };
	struct request second = { .id = -2, .state = IDLE, .name = "wlan1" };
	int len = 12;

	OPAQUE(len);
	len = parse(len);
	len += handle(&first, 100);
	return len + handle(&second, 200) + latest.id;
}

int main(int argc, char **argv)
{
	const char *part = argc > 1 ? argv[1] : "";

	if (!strcmp(part, "scale"))
		return !run_scale(argc);
	if (!strcmp(part, "add"))
		return add_constant(argc - 2);
	if (!strcmp(part, "nap"))
		return nap(50) != 5;
	if (!strcmp(part, "depth"))
		return depth(argc) != 30;
	if (!strcmp(part, "send"))
		return send_bytes(open("/dev/null", O_WRONLY), 4321) != 4321;
	return run_requests() != 13;
}
