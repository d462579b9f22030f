// SPDX-License-Identifier: GPL-2.0
/*
 * The benchmark's workloads. Under QEMU's -icount shift=0 a nanosecond is one
 * instruction, so the times printed are instruction counts.
 */
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

/* The one write that a rejecting filter lets through, to show that it is armed. */
#define MARKER_SIZE 12345

static char text[MARKER_SIZE] = "twenty-four letters long";
static int null_fd;

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void write_null(size_t size)
{
	if (write(null_fd, text, size) != (ssize_t)size)
		err(1, "write");
}

__attribute__((noipa)) void user_target(size_t size)
{
	static size_t total;

	total += size;
	asm("" : : "m"(total));
}

/* Keeps a tracer's reader, and all else, off the CPU while the clock runs. */
static void take_cpu(void)
{
	struct sched_param param = { .sched_priority = 1 };

	if (sched_setscheduler(0, SCHED_FIFO, &param))
		err(1, "sched_setscheduler");
}

/* So that equal bursts have equally many of the kernel's ticks in them. */
static void wait_for_tick(void)
{
	struct timespec first, time;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &first);
	do
		clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
	while (time.tv_nsec == first.tv_nsec);
}

/* Between bursts a reader can empty its buffer. A burst's first call only warms up. */
static void repeat(void (*call)(size_t), int bursts, int calls)
{
	long long total = 0;

	null_fd = open("/dev/null", O_WRONLY);
	take_cpu();
	call(MARKER_SIZE);
	for (int burst = 0; burst < bursts; burst++) {
		long long start;

		usleep(50000);
		wait_for_tick();
		call(24);
		start = now();
		for (int i = 0; i < calls; i++)
			call(24);
		total += now() - start;
	}
	printf("%.0f\n", (double)total / bursts / calls);
}

/* Prints the time, bytes and lines that it took to empty a pipe-like file. */
static void drain(const char *path)
{
	static char data[8 << 20];
	int fd = open(path, O_RDONLY | O_NONBLOCK);
	size_t size = 0, lines = 0;
	long long elapsed;
	ssize_t got;

	if (fd < 0)
		err(1, "%s", path);
	memset(data, 1, sizeof(data));
	take_cpu();
	elapsed = -now();
	while (size < sizeof(data) - 65536 && (got = read(fd, data + size, 65536)) > 0)
		size += got;
	elapsed += now();
	for (size_t i = 0; i < size; i++)
		lines += data[i] == '\n';
	printf("%lld %zu %zu\n", elapsed, size, lines);
}

static void time_command(const char *command)
{
	long long start = now();

	if (system(command))
		errx(1, "failed: %s", command);
	printf("%lld\n", (now() - start) / 1000000);
}

static void print_offset(void)
{
	/* The program headers follow the ELF header, at the start of the file. */
	unsigned long start = getauxval(AT_PHDR) & ~0xfffUL;

	printf("%#lx\n", (unsigned long)user_target - start);
}

int main(int argc, char **argv)
{
	if (argc == 4 && !strcmp(argv[1], "write"))
		repeat(write_null, atoi(argv[2]), atoi(argv[3]));
	else if (argc == 4 && !strcmp(argv[1], "call"))
		repeat(user_target, atoi(argv[2]), atoi(argv[3]));
	else if (argc == 3 && !strcmp(argv[1], "drain"))
		drain(argv[2]);
	else if (argc == 3 && !strcmp(argv[1], "time"))
		time_command(argv[2]);
	else if (argc == 2 && !strcmp(argv[1], "offset"))
		print_offset();
	else
		errx(2, "usage: load write|call BURSTS CALLS | drain FILE | time COMMAND | offset");
	return 0;
}
